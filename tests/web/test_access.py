"""One table of every route and the socket, as allowed and as denied."""

import json
from http.cookies import SimpleCookie

import pytest
from tornado.httpclient import HTTPClientError

from harness.chat import new_id
from harness.scripts import run
from paddock_jupyter.web.routes import ROUTES

IDS = {"chat": new_id(), "message": new_id(), "request": new_id()}

# In an order in which each succeeds.
TABLE = [
    ("POST", "projects", {"path": ""}),
    ("GET", "projects", None),
    ("GET", "panel/folder", None),
    ("GET", "panel/engine", None),
    ("POST", "panel/chats/{chat}/warm", {}),
    ("POST", "chats/{chat}/messages", {"id": new_id(), "text": "ask me twice"}),
    ("GET", "chats", None),
    ("GET", "chats/{chat}", None),
    ("GET", "chats/{chat}/events", None),
    ("POST", "panel/chats/{chat}/locate", {"names": []}),
    ("PATCH", "chats/{chat}", {"dont_ask": False}),
    ("PATCH", "chats/{chat}/queue/{message}", {"text": "changed"}),
    ("DELETE", "chats/{chat}/queue/{message}", None),
    ("POST", "chats/{chat}/requests/{request}", {"decision": "deny"}),
    ("POST", "chats/{chat}/stop", None),
    ("POST", "chats/{chat}/queue/send", None),
]


def test_the_table_has_every_route():
    assert {(method, path) for method, path, _ in TABLE} == set(ROUTES)


@pytest.fixture
def log_in(fetch):
    """Gives the headers of a browser that has logged in, and has no token."""

    async def log_in():
        cookies = SimpleCookie((await fetch("GET", "chats")).headers["Set-Cookie"])
        login = "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())
        return {"Cookie": f"{login}; _xsrf=abcd", "X-XSRFToken": "abcd"}

    return log_in


async def next_frame(socket, wanted):
    while not wanted(frame := json.loads(await socket.read_message())):
        pass
    return frame


@pytest.mark.parametrize("by", ["token", "cookie"])
async def test_allowed(by, fetch, connect, log_in, jp_auth_header, model):
    model.scripts["ask me twice"] = [run("true"), run("true")]
    headers = jp_auth_header if by == "token" else await log_in()
    socket, ids = await connect(headers), dict(IDS)
    assert json.loads(await socket.read_message())["type"] == "hello"
    for method, path, body in TABLE:
        response = await fetch(method, path.format(**ids), body, headers)
        assert response.code == 200, (method, path, response.body)
        if path.endswith("messages"):
            await fetch(method, path.format(**ids), {"id": ids["message"], "text": "queued"})
            frame = await next_frame(socket, lambda frame: frame.get("chat", {}).get("pending"))
            ids["request"] = frame["chat"]["pending"][0]["id"]
    socket.close()


@pytest.mark.parametrize("who", ["no login", "wrong token", "foreign origin", "no execute"])
async def test_denied(who, fetch, connect, log_in, jp_auth_header, jp_serverapp, assert_untouched):
    headers = {
        "no login": {},
        "wrong token": {"Authorization": "token wrong"},
        "foreign origin": {**await log_in(), "Origin": "http://elsewhere.example"},
        "no execute": jp_auth_header,
    }[who]
    jp_serverapp.authorizer.may_execute = who != "no execute"
    for method, path, body in TABLE:
        response = await fetch(method, path.format(**IDS), body, headers)
        assert response.code == 403, (method, path, response.body)
    with pytest.raises(HTTPClientError, match="403"):
        await connect(headers)

    jp_serverapp.authorizer.may_execute = True
    await assert_untouched()
    assert json.loads((await fetch("GET", "projects")).body) == {"projects": []}
