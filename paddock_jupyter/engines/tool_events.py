"""Builds the `tool_call` and `tool_result` events that are the same for every engine."""

import re
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

from paddock_jupyter.engines import diffs
from paddock_jupyter.engines.interface import OwnCall, PicturedResult, ToolReply, ToolSpec
from paddock_jupyter.protocol.events import ToolCall, ToolResult, ToolStatus

OWN_SERVER = "paddock"
_SUBJECTS = ("path", "title", "name")
_OUTPUT_CHARACTERS = 100_000
_SUMMARY_CHARACTERS = 120
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def english_title(name: str) -> str:
    """`mcp__linear__create_issue` is "Linear · Create issue"."""
    parts = name.removeprefix("mcp__").split("__", maxsplit=1)
    spaced = (re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]+", " ", part) for part in parts)
    return " · ".join(words.strip().capitalize() for words in spaced)


def plain_result(call_id: str, status: ToolStatus, output: str) -> ToolResult:
    output = _TERMINAL_CODES.sub("", output)
    summary = output.lstrip().partition("\n")[0]
    if len(summary) > _SUMMARY_CHARACTERS:
        summary = summary[:_SUMMARY_CHARACTERS] + "…"
    if (excess := len(output) - _OUTPUT_CHARACTERS) > 0:
        output = f"{output[:_OUTPUT_CHARACTERS]}\n[{excess:,} more characters are not kept]"
    return ToolResult(call_id=call_id, status=status, summary=summary, output=output)


def own_call(
    spec: ToolSpec, call_id: str, arguments: dict[str, Any], parent: str | None = None
) -> ToolCall:
    return ToolCall(
        call_id=call_id,
        parent_call_id=parent,
        name=f"mcp__{OWN_SERVER}__{spec.name}",
        kind=spec.kind,
        title=spec.title,
        subject=str(next((arguments[key] for key in _SUBJECTS if arguments.get(key)), "")),
        input=arguments,
        diff=diffs.proposed_diff(arguments),
    )


def own_action(spec: ToolSpec, call_id: str, arguments: Mapping[str, Any]) -> OwnCall:
    return OwnCall(call_id, spec.name, arguments)


def own_result(call_id: str, reply: ToolReply) -> PicturedResult:
    result = plain_result(call_id, "failed" if reply.failed else "succeeded", reply.text)
    if reply.summary is not None:
        result.summary = reply.summary
    if reply.diff:
        result.diff, result.summary = diffs.cut(reply.diff), diffs.summary(reply.diff)
    return PicturedResult(result, reply.pictures)


def failed_connection(name: str) -> tuple[ToolCall, ToolResult]:
    call = ToolCall(
        call_id=str(uuid4()),
        name="Connect",
        kind="other",
        title="Connect to",
        subject=name,
        input={},
    )
    return call, plain_result(call.call_id, "failed", "It did not start, so its tools are missing.")
