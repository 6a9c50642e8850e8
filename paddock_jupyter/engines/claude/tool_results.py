"""Converts Claude Code's tool results to our events."""

import re
from collections.abc import Mapping
from typing import Any

from claude_agent_sdk import ToolResultBlock

from paddock_jupyter.engines import diffs
from paddock_jupyter.engines.tool_events import plain_result
from paddock_jupyter.protocol.events import TodoChange, ToolCall, ToolResult, ToolStatus

_ERROR_TAGS = re.compile(r"</?tool_use_error>")
_DENIED_BY_A_RULE = re.compile(
    r"Permission to use .* has been denied|denied by your permission", re.S
)


def tool_result(call: ToolCall, block: ToolResultBlock, details: Mapping[str, Any]) -> ToolResult:
    """`details` is Claude Code's structured form of the result. It is empty for some tools."""
    output = _output(block)
    if block.is_error:
        status: ToolStatus = "rejected" if _DENIED_BY_A_RULE.match(output) else "failed"
        return plain_result(call.call_id, status, _ERROR_TAGS.sub("", output))
    result = plain_result(call.call_id, "succeeded", output)
    if call.kind == "edit":
        diff = diffs.applied_diff(details) or call.diff
        result.diff, result.summary = diffs.cut(diff), diffs.summary(diff)
    elif call.kind == "read":
        result.summary = _line_count(details.get("file", {}).get("numLines"))
    elif call.kind == "todo":
        result.summary, result.todo = "", _todo_change(call, details)
    elif call.kind == "question":
        result.summary = ""
    return result


def _line_count(count: int | None) -> str:
    if count is None:
        return ""
    return "1 line" if count == 1 else f"{count:,} lines"


def _output(block: ToolResultBlock) -> str:
    if isinstance(block.content, list):
        return "\n".join(
            part.get("text") or part.get("tool_name") or f"[{part.get('type')}]"
            for part in block.content
        )
    return block.content or ""


def _todo_change(call: ToolCall, details: Mapping[str, Any]) -> TodoChange | None:
    if call.name == "TaskCreate" and (task := details.get("task")):
        return TodoChange(id=task["id"], text=task["subject"], status="pending")
    if call.name == "TaskUpdate" and details.get("success"):
        text, status = call.input.get("subject"), call.input.get("status")
        return TodoChange(id=details["taskId"], text=text, status=status)
    return None
