"""One table of every route and the socket, as allowed and as denied."""

import asyncio
import json
import re
from http.cookies import SimpleCookie

import pytest
from tornado.httpclient import HTTPClientError

from harness.chat import new_id
from harness.scripts import run, say
from harness.waiting import until
from paddock_jupyter.web.routes import ROUTES

IDS = {name: new_id() for _, path in ROUTES for name in re.findall(r"{(\w+)}", path)}
FIRST_MESSAGE = new_id()

# In an order in which each succeeds.
TABLE = [
    ("POST", "projects", {"path": ""}),
    ("GET", "projects", None),
    ("GET", "projects/{project}/notes", None),
    ("PATCH", "projects/{project}/notes", {"sweep": False}),
    ("GET", "panel/folder", None),
    ("GET", "panel/engine", None),
    ("POST", "panel/chats/{chat}/warm", {}),
    ("POST", "chats/{chat}/messages", {"id": FIRST_MESSAGE, "text": "ask me twice"}),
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
    ("POST", "attachments", "content"),
    ("GET", "attachments/{attachment}", None),
    ("GET", "search", None),
    ("GET", "chats/{chat}/export", None),
    ("GET", "panel/chats/{chat}/files", None),
    ("GET", "panel/chats/{chat}/page-before", None),
    ("GET", "panel/chats/{chat}/page-at", None),
    ("GET", "panel/chats/{chat}/terminal", None),
    ("POST", "panel/chats/{chat}/read", {"seq": 1}),
    ("POST", "panel/chats/{chat}/enhance", {"text": "enhance me"}),
    ("POST", "chats/{chat}/fork", {}),
    ("GET", "panel/chats/{chat}/tail/{message}", None),
    ("POST", "chats/{chat}/revert", {"message_id": FIRST_MESSAGE}),
    ("POST", "panel/chats/{chat}/restore", {"seq": 0}),
    ("POST", "chats/{chat}/promote", {"path": "promoted"}),
    ("POST", "chats/{chat}/clear", None),
    ("POST", "chats/{chat}/compact", None),
    ("POST", "chats/{chat}/reset", None),
    ("DELETE", "chats/{chat}", None),
    ("PUT", "agents/{agent}", {"name": "Analyst"}),
    ("POST", "agents/{agent}/publish", None),
    ("GET", "agents", None),
    ("GET", "agents/{agent}/export", None),
    ("POST", "agents/import", {"paddock_agent": 1, "agent": {"name": "Copy"}}),
    ("DELETE", "agents/{agent}", None),
    ("POST", "routines", {"name": "a", "prompt": "b"}),
    ("GET", "routines", None),
    ("PATCH", "routines/{routine}", {"name": "c"}),
    ("POST", "routines/{routine}/run", None),
    ("GET", "routines/{routine}/runs", None),
    ("POST", "routines/{routine}/webhook", None),
    ("DELETE", "routines/{routine}/webhook", None),
    ("DELETE", "routines/{routine}", None),
    ("GET", "panel/schedule", None),
    ("POST", "mcp", {"id": 1, "method": "ping"}),
]


# These need a repository, a checkpoint, a notebook, a review, a speech model, a moved folder or a
# second queued message, or they stream. They succeed in other tests.
ELSEWHERE = [
    (method, path, None)
    for (method, path), route in ROUTES.items()
    if route.__module__.endswith(
        ("change_routes", "evidence_routes", "report_routes", "result_routes", "variant_routes")
    )
    or route.__module__.endswith(
        ("assist_routes", "cell_routes", "opinion_routes", "snapshot_routes")
    )
    or "speech" in path
    or path.endswith(("{message}/send", "{project}/move"))
    or (method, path) == ("GET", "mcp")
]
KEYED = {(method, path) for method, path in ROUTES if path.startswith(("kernel/", "hooks/"))}


def test_the_table_has_every_route():
    assert {(method, path) for method, path, _ in TABLE + ELSEWHERE} == set(ROUTES) - KEYED


async def test_a_kernels_routes_and_webhooks_take_only_their_keys(
    fetch, jp_auth_header, assert_untouched
):
    for headers in ({}, jp_auth_header, {"X-Paddock-Key": ""}, {"X-Paddock-Key": "wrong"}):
        for method, path in KEYED:
            response = await fetch(method, path.format(**IDS), None, headers)
            assert response.code == 403, (method, path, response.body)
    await assert_untouched()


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


async def wait_until_stored(data, chat_id):
    """Claude Code stores a prompt a moment late, and until then there is nothing to resume."""
    transcript = data / "memory/claude" / chat_id / f"{chat_id}.jsonl"
    await asyncio.to_thread(until, lambda: b'"type":"user"' in transcript.read_bytes())


@pytest.mark.parametrize("by", ["token", "cookie"])
async def test_allowed(by, fetch, connect, log_in, jp_auth_header, model, tmp_path):
    model.scripts["ask me twice"] = [run("true"), run("true")]
    model.one_shot_replies["enhance me"] = say("Goal")
    headers = jp_auth_header if by == "token" else await log_in()
    socket, ids = await connect(headers), dict(IDS)
    assert json.loads(await socket.read_message())["type"] == "hello"
    reply = {}
    for method, path, body in TABLE:
        body = {"seq": reply["seq"]} if path.endswith("restore") else body
        query = {"attachments": "?name=a.txt", "panel/schedule": "?schedule=@daily"}.get(path, "")
        response = await fetch(method, path.format(**ids) + query, body, headers)
        assert response.code == 200, (method, path, response.body)
        reply = json.loads(response.body) if method == "POST" else {}
        if method == "POST" and path in ("attachments", "projects", "routines"):
            ids[path.removesuffix("s")] = reply["id"]
        if path.endswith("fork"):
            ids["message"] = FIRST_MESSAGE
        if path.endswith("compact"):
            await fetch("GET", f"chats/{ids['chat']}/events?follow=1")
        if path.endswith("messages"):
            await fetch(method, path.format(**ids), {"id": ids["message"], "text": "queued"})
            frame = await next_frame(socket, lambda frame: frame.get("chat", {}).get("pending"))
            ids["request"] = frame["chat"]["pending"][0]["id"]
            await wait_until_stored(tmp_path / "paddock", ids["chat"])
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
    for method, path, body in TABLE + ELSEWHERE:
        response = await fetch(method, path.format(**IDS), body, headers)
        assert response.code == 403, (method, path, response.body)
    for socket in ("panel/socket", "panel/notebooks"):
        with pytest.raises(HTTPClientError, match="403"):
            await connect(headers, socket)

    jp_serverapp.authorizer.may_execute = True
    await assert_untouched()
    assert json.loads((await fetch("GET", "projects")).body) == {"projects": []}
