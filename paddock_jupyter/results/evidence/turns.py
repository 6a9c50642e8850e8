"""Reads from a chat's log what the agent was shown, and what it wrote, turn by turn."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from paddock_jupyter.engines.tool_events import OWN_SERVER
from paddock_jupyter.protocol import events
from paddock_jupyter.results.agent_runs import AgentRun
from paddock_jupyter.results.evidence.outputs import text_of
from paddock_jupyter.results.evidence.pool import Output

_OWN_TOOL = f"mcp__{OWN_SERVER}__"
_NOTEBOOK_TOOL = re.compile(rf"{_OWN_TOOL}(?:notebook|cell|kernel|table)_")
# These follow the wording of the tools' results, and the tests of evidence run the real tools.
_READ_CELL = re.compile(r"^Cell [0-9]+ \(id (\S+)\), (\w+).*\n<source>\n", re.M)
_READ_OUTPUTS = re.compile(r"(?s:(.*?))\n</source>\n(?:.*\n){0,2}?Its outputs:\n(?s:(.*))")
_ADDED_CELL = re.compile(r"^Added cell [0-9]+ \(id (\S+)\)\.$", re.M)
_CELL_ID = re.compile(r"\(id (\S+)\)")
_CLOSING_NOTES = re.compile(r"\n\n(?:Environment: |These did not fit|\[You get )(?s:.*)")
_SHOWED_OUTPUT = re.compile(r"^(?:Cell [0-9]+.*|The code) ran:", re.M)


@dataclass
class Reply:
    message_id: str
    pieces: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Writing:
    """Text that the agent put into a cell. The log does not say whether an edited one is code."""

    file: Path
    cell_id: str
    text: str


@dataclass
class Turn:
    """A user's turn, with any turns that the engine took by itself inside it."""

    message_id: str = ""
    turn_id: str = ""
    steps: list[events.FromUser | Output | Reply | Writing] = field(default_factory=list)
    # The agent's context was cleared just before it.
    follows_clear: bool = False
    # It ran code whose record has been deleted, or is from before Paddock kept one.
    lacks_record: bool = False


def split_turns(log: Sequence[events.Event]) -> tuple[list[list[events.Event]], list[events.Event]]:
    """The events of each turn that has ended, and the events that follow the last of those."""
    ended, current, open_turns = [], [], set()
    for event in log:
        current.append(event)
        if isinstance(event, events.TurnStarted):
            open_turns.add(event.turn_id)
        elif isinstance(event, events.TurnEnded):
            open_turns.discard(event.turn_id)
        elif isinstance(event, events.Reverted | events.Forked):
            open_turns.clear()
        else:
            continue
        if not open_turns:
            ended.append(current)
            current = []
    return ended, current


def read_turn(
    log: Sequence[events.Event], runs_by_call: Mapping[str, Sequence[AgentRun]], folder: Path
) -> Turn:
    """`folder` is the one that the agent's paths start from. This blocks."""
    turn, calls, replies = Turn(), {}, dict[str, Reply]()
    for event in log:
        if isinstance(event, events.FromUser):
            turn.message_id = turn.message_id or event.message_id
            turn.steps.append(event)
        elif isinstance(event, events.TurnStarted):
            turn.turn_id = turn.turn_id or event.turn_id
        elif isinstance(event, events.ContextCleared):
            turn.follows_clear = True
        elif isinstance(event, events.Text):
            if event.message_id not in replies:
                replies[event.message_id] = Reply(event.message_id)
                turn.steps.append(replies[event.message_id])
            replies[event.message_id].pieces.append(event.text)
        elif isinstance(event, events.Withdrawn) and event.message_id in replies:
            replies.pop(event.message_id).pieces.clear()
        elif isinstance(event, events.ToolCall):
            calls[event.call_id] = event
        elif isinstance(event, events.ToolResult) and (call := calls.get(event.call_id)):
            runs = runs_by_call.get(call.call_id, ())
            turn.steps += outputs_of_runs(runs)
            turn.steps += _outputs_shown(call, event, folder)
            turn.steps += _writings(call, event, folder)
            if not runs and _NOTEBOOK_TOOL.match(call.name):
                turn.lacks_record |= bool(_SHOWED_OUTPUT.search(event.output))
    return turn


def outputs_of_runs(runs: Sequence[AgentRun]) -> Iterator[Output]:
    for run in runs:
        text = text_of(run.outputs)
        output = Output(
            id=run.id, code=run.code, text=text, file=run.file, cell_id=run.cell_id, at=run.at
        )
        if run.cell_id is None:
            yield replace(output, text=text if run.has_failed else run.text)
            continue
        # The model is also told a chart's data, and the columns that pandas hides.
        in_cell = set(text.splitlines())
        more = [line for line in run.text.splitlines() if line not in in_cell]
        if more and not run.has_failed:
            shown_as = "a part of a result that its cell does not show"
            hidden = replace(output, id=f"{run.id}+", text="\n".join(more), cell_id=None)
            yield replace(hidden, tool_result=shown_as)
        yield output


def _outputs_shown(
    call: events.ToolCall, result: events.ToolResult, folder: Path
) -> Iterator[Output]:
    """What a call showed without running anything in a kernel."""
    if result.status != "succeeded":
        return
    text, tool = _CLOSING_NOTES.sub("", result.output), call.name.removeprefix(_OWN_TOOL)
    shown = Output(id=call.call_id, code="", text=text, at=result.at / 1000)
    if call.kind == "command":
        command = str(call.input.get("command", ""))
        yield replace(shown, code=command, tool_result="the output of a shell command")
    elif tool == "table_profile":
        yield replace(shown, tool_result="the profile of a table")
    elif tool in ("kernel_variables", "cell_read"):
        shown = replace(shown, file=_file_of(call, folder))
        if tool == "cell_read":
            yield from _cells_read(shown)
        else:
            name = str(call.input.get("name") or "")
            yield replace(shown, code=name, tool_result="a description of the kernel's variables")


def _cells_read(shown: Output) -> Iterator[Output]:
    parts = _READ_CELL.split(shown.text)[1:]
    for cell_id, kind, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind == "code" and (found := _READ_OUTPUTS.match(rest)):
            code, text = found[1], found[2].rstrip("\n")
            yield replace(shown, id=f"{shown.id}/{cell_id}", cell_id=cell_id, code=code, text=text)


def _writings(call: events.ToolCall, result: events.ToolResult, folder: Path) -> Iterator[Writing]:
    tool, given = call.name.removeprefix(_OWN_TOOL), call.input
    first_paragraph = result.output.partition("\n\n")[0]
    if tool == "cell_insert":
        cell_ids = _ADDED_CELL.findall(first_paragraph)
        for cell_id, cell in zip(cell_ids, given.get("cells") or [given], strict=False):
            if isinstance(cell, dict) and cell.get("cell_type") == "markdown":
                yield Writing(_file_of(call, folder), cell_id, str(cell.get("source")))
    elif tool in ("cell_edit", "notebook_replace") and result.status == "succeeded":
        for cell_id in _CELL_ID.findall(first_paragraph):
            text = str(given.get("source") or given.get("new") or "")
            yield Writing(_file_of(call, folder), cell_id, text)


def _file_of(call: events.ToolCall, folder: Path) -> Path:
    return Path(os.path.realpath(folder / str(call.input.get("path"))))
