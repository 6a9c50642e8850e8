"""Codex's typed messages: where they come from, and what they tolerate."""

import json
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from codex_cli_bin import bundled_codex_path

import harness
from harness.chat import outcomes, prose
from harness.folders import write
from harness.scripts import say
from paddock_jupyter.engines.codex import models

GENERATOR = Path(__file__).parents[2] / "scripts/generate_codex_models.py"
RELAY = Path(harness.__file__).parent / "newer_codex.py"


@pytest.fixture
def without_extra(tmp_path):
    """Variables with which a server cannot import the packages of the extra `codex`."""
    hide = "import sys; sys.modules.update(openai_codex=None, codex_cli_bin=None)"
    write(tmp_path, {"hidden/sitecustomize.py": hide})
    return {"PYTHONPATH": str(tmp_path / "hidden")}


def test_the_generated_models_match_the_installed_package():
    expected = runpy.run_path(str(GENERATOR))["generate"]()
    actual = Path(models.__file__).read_text(encoding="utf-8")
    assert actual == expected, "Run .venv/bin/python scripts/generate_codex_models.py"


def test_half_an_emoji_is_neither_refused_nor_lost():
    text = "half \ud83d"
    reply = models.InputTextDynamicToolCallOutputContentItem(text=text)
    assert reply.to_wire() == {"type": "inputText", "text": text}
    params = {"threadId": "a", "turnId": "b", "itemId": "c", "delta": text}
    assert models.AgentMessageDeltaNotification.model_validate(params).delta == text


def test_without_the_extra_codex_is_not_installed_and_claude_chats_work(
    start_server, without_extra
):
    server = start_server(env=without_extra)
    problem = server.json("GET", "panel/engine?name=codex")["problem"]
    assert problem["message"] == "Codex is not installed."
    chat = server.chat()
    chat.exchange("a")
    fork = chat.fork()
    assert server.http.delete(f"chats/{chat.id}").is_success
    assert fork.knows().split() == ["asked-a", "said-a"]


def test_codex_path_works_without_the_extra(start_server, without_extra, model):
    server = start_server(f"--PaddockApp.codex_path={bundled_codex_path()}", env=without_extra)
    events = server.chat(engine="codex").ask(model.script(say("Hello.")))
    assert (prose(events), outcomes(events)) == ("Hello.", ["completed"])


def test_unknown_and_malformed_messages_are_logged_and_the_reply_is_whole(
    start_server, model, tmp_path
):
    relay = shlex.join(map(str, [sys.executable, RELAY, bundled_codex_path()]))
    program = tmp_path / "codex"
    program.write_text(f'#!/bin/sh\nexec {relay} "$@"\n')
    program.chmod(0o755)
    server = start_server(f"--PaddockApp.codex_path={program}", "--debug")
    events = server.chat(engine="codex").ask(model.script(say("Every word is here.")))
    assert (prose(events), outcomes(events)) == ("Every word is here.", ["completed"])
    assert "Passed over a notification from Codex: item/hologram" in server.log()
    assert "Passed over an item from Codex: teleport" in server.log()
    assert "Passed over a message from Codex" in server.log()


def test_a_stored_thread_is_resumed_whatever_the_order_of_its_tools(start_server):
    server = start_server()
    chat = server.chat(engine="codex")
    chat.exchange("a")
    server.stop()
    (file,) = server.data.glob(f"**/codex/{chat.id}/*.json")
    stored = json.loads(file.read_text())
    # These are all the fields that the first release stored.
    stored = {name: stored[name] for name in ("thread_id", "tools", "turns")}
    stored["tools"].reverse()
    file.write_text(json.dumps(stored))
    server.start()
    chat.exchange("b")
    assert json.loads(file.read_text())["thread_id"] == stored["thread_id"]
