"""Converts Codex's items to our tool calls, results and actions."""

from pathlib import Path
from typing import TypeAlias, assert_never

from paddock_jupyter.engines import diffs, tool_events
from paddock_jupyter.engines.codex import models
from paddock_jupyter.engines.codex.base_models import Json
from paddock_jupyter.engines.codex.extra_models import UserInputQuestion
from paddock_jupyter.engines.codex.shell_commands import bundled_ripgrep, unwrap_shell
from paddock_jupyter.engines.interface import Action, Shell
from paddock_jupyter.protocol.events import (
    Choice,
    Question,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
)

# The items that are calls of Codex's tools. Calls of Paddock's own tools arrive as requests.
ToolItem: TypeAlias = (
    models.CommandExecutionThreadItem
    | models.FileChangeThreadItem
    | models.McpToolCallThreadItem
    | models.ImageViewThreadItem
)

_STATUSES: dict[str, ToolStatus] = {"completed": "succeeded", "declined": "rejected"}
_LINE_PREFIXES = {"add": "+", "delete": "-"}


def to_tool_call(item: ToolItem, folder: Path) -> ToolCall:
    def call(name: str, kind: ToolKind, title: str, subject: str, arguments: Json) -> ToolCall:
        return ToolCall(
            call_id=item.id, name=name, kind=kind, title=title, subject=subject, input=arguments
        )

    match item:
        case models.CommandExecutionThreadItem():
            command = _display_command(item, folder)
            return call("exec_command", "command", "Run", command, {"command": command})
        case models.FileChangeThreadItem():
            names = ", ".join(_display_path(path, folder) for path in _changed_paths(item))
            changes = [change.as_received() for change in item.changes]
            edit = call("apply_patch", "edit", "Edit", names, {"changes": changes})
            edit.diff = diffs.cut(_diff(item, folder))
            return edit
        case models.McpToolCallThreadItem():
            name = f"mcp__{item.server}__{item.tool}"
            arguments = item.arguments if isinstance(item.arguments, dict) else {}
            return call(name, "other", tool_events.english_title(name), "", arguments)
        case models.ImageViewThreadItem():
            return call("view_image", "read", "Look at", _display_path(item.path, folder), {})
        case _:
            assert_never(item)


def to_tool_result(item: ToolItem, folder: Path) -> ToolResult:
    if isinstance(item, models.ImageViewThreadItem):
        return tool_events.plain_result(item.id, "succeeded", "")
    status = _STATUSES.get(item.status, "failed")
    result = tool_events.plain_result(item.id, status, _output(item))
    if isinstance(item, models.FileChangeThreadItem) and status == "succeeded":
        diff = _diff(item, folder)
        result.diff = diffs.cut(diff)
        result.summary = diffs.summary(diff)
    return result


def to_action(item: ToolItem, folder: Path) -> Action:
    call = to_tool_call(item, folder)
    if isinstance(item, models.CommandExecutionThreadItem):
        shell = Shell(folder / item.cwd, is_used_for_reading=True, ripgrep=bundled_ripgrep())
        script = unwrap_shell(item.command)
        return Action(call.call_id, call.name, call.title, call.kind, script, shell=shell)
    targets = [call.subject]
    if isinstance(item, models.FileChangeThreadItem):
        targets = _changed_paths(item)
    first, *more = targets
    return Action(call.call_id, call.name, call.title, call.kind, first, more_targets=tuple(more))


def to_question(question: UserInputQuestion) -> Question:
    options = question.options or []
    choices = [Choice(label=option.label, description=option.description) for option in options]
    return Question(text=question.question, choices=choices)


def _output(item: ToolItem) -> str:
    match item:
        case models.CommandExecutionThreadItem():
            return item.aggregated_output or ""
        case models.McpToolCallThreadItem() if item.error and item.error.message:
            return item.error.message
        case models.McpToolCallThreadItem() if item.result:
            parts = item.result.content
            return "\n".join(part.get("text") or f"[{part['type']}]" for part in parts)
    return ""


def _display_command(item: models.CommandExecutionThreadItem, folder: Path) -> str:
    """Shows the working directory if it is not the chat's, since the user approves that too."""
    script = unwrap_shell(item.command)
    return script if Path(item.cwd) == folder else f"cd {item.cwd} && {script}"


def _changed_paths(item: models.FileChangeThreadItem) -> list[str]:
    paths = []
    for change in item.changes:
        paths.append(change.path)
        if isinstance(change.kind, models.UpdatePatchChangeKind) and change.kind.move_path:
            paths.append(change.kind.move_path)
    return paths


def _display_path(path: str, folder: Path) -> str:
    return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path


def _diff(item: models.FileChangeThreadItem, folder: Path) -> list[str]:
    lines = []
    for change in item.changes:
        if len(item.changes) > 1:
            lines.append(f"@ {_display_path(change.path, folder)}")
        # For an added or deleted file, Codex sends the file's text and not a diff.
        prefix = _LINE_PREFIXES.get(change.kind.type, "")
        prefixed = (prefix + line for line in change.diff.splitlines())
        lines += ["@ …" if line.startswith("@@") else line for line in prefixed]
    return lines
