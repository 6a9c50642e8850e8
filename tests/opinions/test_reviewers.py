"""Who may review, and how a very long turn is told, without a server."""

import asyncio
from types import SimpleNamespace

from harness.stores import turn
from paddock_jupyter.opinions.brief import brief
from paddock_jupyter.opinions.reviewers import reviewers_of
from paddock_jupyter.opinions.turns import finished_turn
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.resources import EngineStatus

CREATED = events.ChatCreated(
    project_id=None, engine="claude", access="edit", model=None, dont_ask=False
)


def engine_with(status):
    async def get_status():
        return status

    return SimpleNamespace(status=get_status)


def test_with_no_other_engine_or_model_the_notes_say_why():
    *opening, ending = turn("Sum it.", "Done.")
    ending.model = "claude-sonnet-4-5"
    work = finished_turn([CREATED, *opening, ending], ending.turn_id)
    signed_out = Failure(cause="sign_in", message="Codex is signed out.", remedy="Sign in.")
    engines = {
        "claude": engine_with(EngineStatus()),
        "codex": engine_with(EngineStatus(problem=signed_out)),
    }

    def offered(*models, access=("edit", "plan")):
        options = SimpleNamespace(
            engines=list(engines), access=access, models={"claude": models}, default_models={}
        )
        return asyncio.run(reviewers_of(work, engines, options))

    assert [one.model for one in offered("sonnet", "haiku").reviewers] == ["haiku"]
    nobody = offered("sonnet", "sonnet[1m]")
    assert (nobody.reviewers, nobody.notes[0]) == ([], "Codex is signed out. Sign in.")
    assert "no other model" in nobody.notes[1]
    assert "allowed_access" in offered("haiku", access=["edit"]).notes[0]


def test_a_long_turn_fits_in_a_message_and_says_what_is_left_out():
    *opening, ending = turn("Start " + "📈" * 90_000 + " end.", "The answer is 42.")
    steps = []
    for number in range(2000):
        call = {"name": "Bash", "kind": "command", "title": "Run", "input": {}}
        steps.append(events.ToolCall(call_id=str(number), subject=f"step-{number}", **call))
        steps.append(events.ToolResult(call_id=str(number), status="succeeded", output="📈" * 999))
    work = finished_turn([CREATED, *opening, *steps, ending], ending.turn_id)
    text = brief(work, ["File big\n" + "📈" * 90_000, "File small\n+ 1: x"], max_bytes=50_000)
    assert len(text.encode()) <= 50_000
    for words in ("Start", "end.", "step-1999", "items are left out", "+ 1: x", "answer is 42"):
        assert words in text
