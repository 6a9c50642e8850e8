"""Translates Claude Code's tool calls. Their input comes from the model, and may have any shape."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paddock_jupyter.engines.diffs import proposed_diff
from paddock_jupyter.engines.interface import Action, Shell
from paddock_jupyter.engines.tool_events import english_title
from paddock_jupyter.protocol.events import Choice, Question, ToolCall, ToolKind


class _Tool(NamedTuple):
    kind: ToolKind
    title: str
    subject_field: str = ""
    harmless: bool = False


_TOOLS = {
    "Bash": _Tool("command", "Run", "command"),
    "PowerShell": _Tool("command", "Run", "command"),
    "Read": _Tool("read", "Read", "file_path"),
    "Glob": _Tool("search", "Find files", "pattern"),
    "Grep": _Tool("search", "Search for", "pattern"),
    "Edit": _Tool("edit", "Edit", "file_path"),
    "Write": _Tool("edit", "Write", "file_path"),
    "NotebookEdit": _Tool("edit", "Edit notebook", "notebook_path"),
    "WebFetch": _Tool("web", "Fetch", "url"),
    "WebSearch": _Tool("web", "Search the web", "query"),
    "AskUserQuestion": _Tool("question", "Ask you"),
    # Each call that a sub-agent makes is judged by itself.
    "Agent": _Tool("agent", "Sub-agent", "description", harmless=True),
    "Task": _Tool("agent", "Sub-agent", "description", harmless=True),
    "TaskCreate": _Tool("todo", "Add to-do", "subject", harmless=True),
    "TaskUpdate": _Tool("todo", "Update to-dos", harmless=True),
    "TaskGet": _Tool("todo", "Look at a to-do", harmless=True),
    "TaskList": _Tool("todo", "List to-dos", harmless=True),
    "TaskStop": _Tool("other", "Stop a background task", harmless=True),
    "ToolSearch": _Tool("other", "Look up tools", "query", harmless=True),
    "Skill": _Tool("other", "Use skill", "skill", harmless=True),
}


def tool_call(
    call_id: str, name: str, arguments: dict[str, Any], parent: str | None, folder: Path
) -> ToolCall:
    tool = _tool(name)
    subject = _text(arguments, tool.subject_field)
    if tool.kind in ("read", "edit") and Path(subject).is_relative_to(folder):
        subject = Path(subject).relative_to(folder).as_posix()
    return ToolCall(
        call_id=call_id,
        parent_call_id=parent,
        name=name,
        kind=tool.kind,
        title=tool.title,
        subject=subject,
        description=_text(arguments, "description") if tool.kind == "command" else "",
        input=arguments,
        diff=proposed_diff(arguments) if tool.kind == "edit" else [],
    )


def action(call_id: str, name: str, arguments: Mapping[str, Any], cwd: Path) -> Action:
    """`cwd` is where a relative path starts. A command's `cd` moves it."""
    tool = _tool(name)
    target = _text(arguments, tool.subject_field)
    if tool.kind == "search":
        start = _path(cwd, _text(arguments, "path"))
        target = str(_glob_reach(start, target) if name == "Glob" else start)
    elif tool.kind in ("read", "edit"):
        target = str(_path(cwd, target))
    elif name == "WebSearch":
        target = ""
    questions = _questions(arguments) if tool.kind == "question" else []
    # An isolated sub-agent gets a git branch and worktree, made with no tool call to judge.
    harmless = tool.harmless and not arguments.get("isolation")
    shell = Shell(cwd) if name == "Bash" else None
    return Action(call_id, name, tool.title, tool.kind, target, harmless, questions, shell=shell)


def _tool(name: str) -> _Tool:
    return _TOOLS.get(name) or _Tool("other", english_title(name))


def names_of(kinds: Collection[ToolKind]) -> list[str]:
    return [name for name, tool in _TOOLS.items() if tool.kind in kinds]


def _text(arguments: Mapping[str, Any], field: str) -> str:
    value = arguments.get(field)
    return value if isinstance(value, str) else ""


def _path(start: Path, text: str) -> Path:
    """As Claude Code reads a path: trimmed, and with `~` for the home folder."""
    text = text.strip()
    if text == "~" or text.startswith("~/"):
        return Path.home() / text[1:].lstrip("/")
    return start / text


def _glob_reach(start: Path, pattern: str) -> Path:
    """The folder that holds whatever the pattern can match."""
    fixed, *rest = re.split(r"[*?\[{]", pattern, maxsplit=1)
    if not rest:
        return _path(start, fixed)
    # A ".." after a wildcard, or an absolute path inside "{a,b}", can match any file at all.
    if ".." in rest[0] or re.search(r"[{,][/~]", pattern):
        return Path(start.anchor)
    return _path(start, fixed[: fixed.rfind("/") + 1])


def _questions(arguments: Mapping[str, Any]) -> list[Question]:
    """Claude Code has checked these against the tool's schema before it asks us."""
    return [
        Question(
            text=question["question"],
            multiple=bool(question.get("multiSelect")),
            choices=[
                Choice(label=option["label"], description=option.get("description", ""))
                for option in question.get("options", [])
            ],
        )
        for question in arguments.get("questions", [])
    ]
