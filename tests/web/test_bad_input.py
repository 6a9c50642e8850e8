import json

from harness.chat import new_id

CHAT = f"chats/{new_id()}"
SEND = f"{CHAT}/messages"


def message(**fields):
    return {"id": new_id(), "text": "hello", **fields}


CASES = [
    ("POST", SEND, '{"id": ', 400, "Invalid JSON"),
    ("POST", SEND, b"\xff\xfe", 400, "Invalid JSON"),
    ("POST", SEND, "", 400, "id: must be given"),
    ("POST", SEND, "[]", 400, "object"),
    ("POST", SEND, message(text="half \ud83d"), 400, "Invalid JSON"),
    ("POST", SEND, {"text": "hello"}, 400, "id: must be given"),
    ("POST", SEND, message(id="../up"), 400, "id: must be a UUID"),
    ("POST", SEND, message(text=7), 400, "text: Input should be a valid string"),
    ("POST", SEND, message(text=" \n"), 400, "text must not be empty"),
    ("POST", SEND, message(dont_ask="yes"), 400, "dont_ask"),
    ("POST", SEND, message(dontask=True), 400, "dontask"),
    ("POST", SEND, message(access="root"), 400, "access"),
    ("POST", SEND, message(engine="other"), 400, "engine"),
    ("POST", SEND, message(model="--help"), 400, "model"),
    ("POST", SEND, message(project_id=new_id()), 404, "no project"),
    ("POST", SEND, message(text="é" * 501), 413, "1,002 bytes, and the limit is 1,000"),
    ("POST", SEND, message(text="x" * 200_000), 413, "limit is 1,000"),
    ("POST", "chats/seven/messages", message(), 400, "chat id must be a UUID"),
    ("GET", CHAT, None, 404, "no chat"),
    ("PATCH", CHAT, {"model": "haiku"}, 404, "no chat"),
    ("GET", f"{CHAT}/events?follow=1", None, 404, "no chat"),
    ("GET", f"{CHAT}/events?after=-1", None, 400, "after"),
    ("GET", f"{CHAT}/events?after={'9' * 30}", None, 400, "after"),
    ("GET", f"{CHAT}/events?follow=maybe", None, 400, "follow"),
    ("POST", f"{CHAT}/stop", None, 404, "no chat"),
    ("POST", f"{CHAT}/queue/send", None, 404, "no chat"),
    ("POST", f"{CHAT}/requests/{new_id()}", {"decision": "allow"}, 404, "no chat"),
    ("POST", f"{CHAT}/requests/{new_id()}", {"decision": "maybe"}, 400, "decision"),
    ("POST", f"panel/{CHAT}/warm", {"path": ".."}, 400, "outside the Jupyter root"),
    ("POST", "projects", {"path": "../"}, 400, "outside the Jupyter root"),
    ("POST", "projects", {"path": "/etc"}, 400, "outside the Jupyter root"),
    ("POST", "projects", {"path": "way-out"}, 400, "outside the Jupyter root"),
    ("POST", "projects", {"path": "100%s missing"}, 404, "no folder “100%s missing”"),
    ("POST", "projects", {"path": "file.txt"}, 400, "is a file"),
    ("POST", "projects", {"path": "a\0b"}, 400, "null"),
    ("POST", "projects", {"path": "x" * 5000}, 400, "too long"),
    ("POST", "projects", {"path": None}, 400, "path"),
    ("GET", "nothing/here", None, 404, "no route"),
]


async def test_bad_input_is_refused_with_its_cause_and_leaves_nothing(
    fetch, jp_root_dir, assert_untouched, subtests
):
    (jp_root_dir / "file.txt").touch()
    (jp_root_dir / "way-out").symlink_to(jp_root_dir.parent)
    for method, path, body, status, cause in CASES:
        with subtests.test(cause, path=path):
            response = await fetch(method, path, body)
            assert response.code == status
            assert cause in json.loads(response.body)["message"]
    await assert_untouched()
    assert json.loads((await fetch("GET", "projects")).body) == {"projects": []}


async def test_a_message_of_exactly_the_limit_is_taken_and_an_unknown_request_is_not(fetch):
    assert (await fetch("POST", SEND, message(text="é" * 500))).code == 200
    unknown = await fetch("POST", f"{CHAT}/requests/{new_id()}", {"decision": "allow"})
    assert (unknown.code, b"no request" in unknown.body) == (404, True)
