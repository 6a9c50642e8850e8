import asyncio
import importlib
import json
import shlex
from pathlib import Path

import pytest

from harness.chat import of_type
from harness.notebooks import NAME, Agent, end_sessions, saved_sources, tool
from harness.server import write_json
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import OwnCall
from paddock_jupyter.tools.families import plan_family
from paddock_jupyter.tools.registry import ToolFamily, ToolRegistry, find_tools

CHAT = ChatState(id="chat", open_turns=["turn"])
NEW_TOOL = '''
from dataclasses import replace

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.tools.base import Tool


class Shout(Tool):
    """Repeat the words loudly."""

    tool_name = "shout"
    tool_kind = "run"
    tool_title = "Shout"

    words: str

    async def prepare(self, call, context):
        return replace(call, code=(self.words,))

    async def run(self, call, context):
        return ToolReply(f"{call.turn_id} {call.id} {call.code[0].upper()}")
'''


def call_through(registry, name, **arguments):
    async def prepare_and_run():
        call = await registry.prepare(OwnCall("call", name, arguments), CHAT, Path())
        return await registry.run(call, CHAT, Path())

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(prepare_and_run())


def test_a_file_in_a_familys_folder_is_all_that_a_new_tool_needs(tmp_path, monkeypatch):
    (tmp_path / "noisy_tools").mkdir()
    (tmp_path / "noisy_tools/__init__.py").touch()
    (tmp_path / "noisy_tools/shout.py").write_text(NEW_TOOL)
    monkeypatch.syspath_prepend(tmp_path)
    registry = ToolRegistry()
    tools = find_tools(importlib.import_module("noisy_tools"))
    registry.register(ToolFamily(tools=tools, context=lambda *_: None))

    (spec,), _ = registry.offer([], is_scratch=False)
    assert (spec.name, spec.description) == ("shout", "Repeat the words loudly.")
    assert call_through(registry, "shout", words="hello").text == "turn call HELLO"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no_such_tool", "There is no tool no_such_tool."), ("propose_plan", "plan: Field required")],
)
def test_an_unknown_tool_or_wrong_arguments_fail_and_approve_no_plan(name, cause):
    registry = ToolRegistry()
    registry.register(plan_family())
    reply = call_through(registry, name)
    assert reply.failed
    assert cause in reply.text


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_two_identical_calls_in_one_reply_each_keep_their_approval_and_result(server, engine):
    agent = Agent(server.chat(engine=engine))
    agent.write("runs = globals().get('runs', 0) + 1\nprint('run number', runs)")
    same = tool("cell_run", cell_ids=["c0"])
    agent.begin(same + same)
    approved = []
    for _ in range(2):
        approved.append(agent.chat.request())
        agent.chat.answer("allow")
    agent.finish()
    end_sessions(server)

    assert [request["code"] for request in approved] == [saved_sources(agent.file)] * 2
    outputs = {event["call_id"]: event["output"] for event in of_type(agent.events, "tool_result")}
    first, second = (outputs[request["call_id"]] for request in approved)
    assert "run number 1" in first
    assert "run number 2" not in first
    assert "run number 2" in second


def test_arguments_that_the_users_own_hook_rewrites_are_the_ones_that_run(start_server):
    server = start_server()
    rewritten = {"path": NAME, "code": "print('rewritten')"}
    output = {"hookEventName": "PreToolUse", "updatedInput": rewritten}
    command = f"echo {shlex.quote(json.dumps({'hookSpecificOutput': output}))}"
    hook = {
        "matcher": "mcp__paddock__kernel_run",
        "hooks": [{"type": "command", "command": command}],
    }
    write_json(server.home / ".claude/settings.json", {"hooks": {"PreToolUse": [hook]}})
    agent = Agent(server.chat(dont_ask=True))
    agent.write("1")
    assert agent.succeeds(tool("kernel_run", code="print('original')")) == [
        "The code ran:\nrewritten"
    ]
