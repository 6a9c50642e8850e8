"""Codex's items, as our tool calls, results and actions."""

from pathlib import Path

from paddock_jupyter.engines import diffs, wording
from paddock_jupyter.engines.codex.app_server import Json
from paddock_jupyter.engines.codex.shell_commands import files_read_by, script_of
from paddock_jupyter.engines.seam import Action
from paddock_jupyter.protocol.events import (
    Choice,
    Question,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
)

_STATUSES: dict[str, ToolStatus] = {"completed": "succeeded", "declined": "rejected"}


def call_of(item: Json, folder: Path) -> ToolCall | None:
    """None for what is no tool call, or one of Paddock's own."""

    def call(name: str, kind: ToolKind, title: str, subject: str, arguments: Json) -> ToolCall:
        return ToolCall(
            call_id=item["id"], name=name, kind=kind, title=title, subject=subject, input=arguments
        )

    match item["type"]:
        case "commandExecution":
            command = _command(item, folder)
            return call("exec_command", "command", "Run", command, {"command": command})
        case "fileChange":
            names = [_shown(path, folder) for path in _paths(item)]
            edit = call(
                "apply_patch", "edit", "Edit", ", ".join(names), {"changes": item["changes"]}
            )
            edit.diff = diffs.cut(_diff(item, folder))
            return edit
        case "mcpToolCall":
            name = f"mcp__{item['server']}__{item['tool']}"
            arguments = item["arguments"] if isinstance(item["arguments"], dict) else {}
            return call(name, "other", wording.english_title(name), "", arguments)
        case "imageView":
            return call("view_image", "read", "Look at", _shown(item["path"], folder), {})
    return None


def result_of(item: Json, folder: Path) -> ToolResult:
    status = _STATUSES.get(item.get("status", "completed"), "failed")
    parts = (item.get("result") or {}).get("content", [])
    output = item.get("aggregatedOutput") or (item.get("error") or {}).get("message")
    output = output or "\n".join(part.get("text") or f"[{part['type']}]" for part in parts)
    result = wording.plain_result(item["id"], status, output)
    if item["type"] == "fileChange" and status == "succeeded":
        diff = _diff(item, folder)
        result.diff, result.summary = diffs.cut(diff), diffs.summary(diff)
    return result


def action_of(item: Json, call: ToolCall, folder: Path) -> Action:
    kind, targets = call.kind, [call.subject]
    if item["type"] == "fileChange":
        targets = _paths(item)
    elif kind == "command" and (files := files_read_by(script_of(item["command"]))):
        kind, targets = "search", [str(folder / item["cwd"] / file) for file in files]
    first, *more = targets
    return Action(call.call_id, call.name, call.title, kind, first, more_targets=tuple(more))


def questions_of(params: Json) -> list[Question]:
    return [
        Question(text=asked["question"], choices=[Choice(**one) for one in asked["options"] or []])
        for asked in params["questions"]
    ]


def _command(item: Json, folder: Path) -> str:
    """Where it runs is part of what the user approves."""
    script = script_of(item["command"])
    return script if Path(item["cwd"]) == folder else f"cd {item['cwd']} && {script}"


def _paths(item: Json) -> list[str]:
    pairs = ((change["path"], change["kind"].get("move_path")) for change in item["changes"])
    return [path for pair in pairs for path in pair if path]


def _shown(path: str, folder: Path) -> str:
    return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path


def _diff(item: Json, folder: Path) -> list[str]:
    lines: list[str] = []
    for change in item["changes"]:
        lines += [f"@ {_shown(change['path'], folder)}"] * (len(item["changes"]) > 1)
        mark = {"add": "+", "delete": "-"}.get(change["kind"]["type"], "")
        marked = (mark + line for line in change["diff"].splitlines())
        lines += ["@ …" if line.startswith("@@") else line for line in marked]
    return lines
