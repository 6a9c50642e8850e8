"""Edits as lines that start with "+", "-", " " or, between hunks, "@"."""

from collections.abc import Mapping
from typing import Any

_NEW_TEXT_FIELDS = ("new_string", "content", "new_source", "source")
_MAX_LINES = 400
_MAX_LINE_CHARACTERS = 2000


def proposed_diff(arguments: Mapping[str, Any]) -> list[str]:
    """From a call's input alone, for the approval that comes before the edit."""
    old = arguments.get("old_string", "")
    new = next((arguments[field] for field in _NEW_TEXT_FIELDS if field in arguments), "")
    return cut(_marked("-", old) + _marked("+", new))


def applied_diff(details: Mapping[str, Any]) -> list[str]:
    """From what Claude Code reports of an edit that it made."""
    lines = []
    for hunk in details.get("structuredPatch") or []:
        lines += [f"@ line {hunk['newStart']}", *hunk["lines"]]
    if details.get("type") == "create":
        lines = _marked("+", details.get("content", ""))
    return lines


def summary(diff: list[str]) -> str:
    added, removed = (sum(line.startswith(mark) for line in diff) for mark in "+-")
    return f"+{added} \N{MINUS SIGN}{removed}"


def cut(diff: list[str]) -> list[str]:
    shown = [
        line[:_MAX_LINE_CHARACTERS] + "…" if len(line) > _MAX_LINE_CHARACTERS else line
        for line in diff[:_MAX_LINES]
    ]
    if len(diff) > _MAX_LINES:
        shown.append(f"@ {len(diff) - _MAX_LINES:,} more lines")
    return shown


def _marked(mark: str, text: object) -> list[str]:
    return [mark + line for line in str(text).splitlines()]
