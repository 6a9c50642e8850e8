"""The scripted model refuses what the real service would, and Paddock's histories pass."""

import base64
import json

import pytest

from harness.chat import Chat
from harness.scripts import PNG, run, say
from paddock_jupyter.testing import request_rules

CALL = {"type": "tool_use", "id": "a", "name": "Bash", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "done"}
TEXT = {"type": "text", "text": "words"}


def request(*contents, **fields):
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": one} for n, one in enumerate(contents)]
    return {"messages": messages, **fields}


def picture(side=1, media_type="image/png", padding=0):
    data = base64.b64encode(PNG[:16] + side.to_bytes(4) + PNG[20:] + bytes(padding)).decode()
    return {"type": "image", "source": {"media_type": media_type, "data": data}}


@pytest.mark.parametrize(
    ("contents", "reason"),
    [
        (("hi", [CALL], "no result"), "needs one tool_result"),
        (("hi", [TEXT], [RESULT]), "needs one tool_result"),
        (("hi", [CALL], [TEXT, RESULT]), "must come before"),
        (("hi", [], "again"), "non-empty"),
        ((" ",), "non-whitespace"),
        (([picture()] * 101,), "at most 100"),
        (([picture(8001)],), "8000 pixels"),
        (([picture(2001)] * 21,), "2000 pixels"),
        (([picture(padding=4_000_000)],), "5 MB"),
        (("hi", [CALL], [RESULT | {"content": [picture(media_type="image/bmp")]}]), "media_type"),
    ],
)
def test_a_malformed_history_is_refused(contents, reason):
    assert reason in request_rules.why_refused(request(*contents))


def test_a_thinking_block_is_taken_only_after_the_prefix_that_it_was_made_for():
    signature = request_rules.signature(request("hi", system="Be brief."), 1)
    later = ([{"type": "thinking", "thinking": "hm", "signature": signature}, CALL], [RESULT])
    assert request_rules.why_refused(request("hi", *later, system="Be brief.")) is None
    for changed in (request("hi", *later, system="Be long."), request("ho", *later)):
        assert "different conversation" in request_rules.why_refused(changed)


def test_earlier_thinking_outlasts_a_fork_a_promotion_new_instructions_and_trust(
    start_server, model
):
    server = start_server("--PaddockApp.self_management=True")
    chat = Chat(server, dont_ask=True)

    def heard_by(chat):
        chat.ask(prompt := model.script([{"thinking": "Pondering."}, *run("true")], say("ok")))
        return json.dumps(model.requests_with(prompt)[-1].body)

    heard_by(chat)
    assert heard_by(chat.fork()).count("Pondering.") == 2
    chat.do("promote", path="kept")
    assert "call chat_spawn for each part" in heard_by(chat)
    (server.root / "kept/CLAUDE.md").write_text("Speak of walruses.")
    for _ in range(2):
        server.restart()
        assert heard_by(chat).count("Speak of walruses.") == 1
    server.json("POST", "projects", {"path": "kept", "trusted": True})
    assert (heard_by(chat).count("Pondering."), model.refusals) == (5, [])
