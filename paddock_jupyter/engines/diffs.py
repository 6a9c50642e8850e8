"""Builds diffs: lists of lines that start with "+", "-", " " or, between hunks, "@"."""

from collections.abc import Mapping
from typing import Any

_NEW_TEXT_FIELDS = ("new_string", "content", "new_source", "source", "new")
_MAX_LINES = 400
_MAX_LINE_CHARACTERS = 2000


def proposed_diff(arguments: Mapping[str, Any]) -> list[str]:
    """Built from a call's arguments alone, so that the user can see it before approving."""
    if isinstance(cells := arguments.get("cells"), list):
        sources = (cell.get("source", "") for cell in cells if isinstance(cell, dict))
        return cut(
            [line for source in sources for line in ["@ …", *_prefix_lines("+", source)]][1:]
        )
    old = arguments.get("old_string") or arguments.get("old") or ""
    new = next((arguments[field] for field in _NEW_TEXT_FIELDS if arguments.get(field)), "")
    return cut(_prefix_lines("-", old) + _prefix_lines("+", new))


def applied_diff(details: Mapping[str, Any]) -> list[str]:
    """Built from Claude Code's report of an edit that it has made."""
    lines = []
    for hunk in details.get("structuredPatch") or []:
        lines += [f"@ line {hunk['newStart']}", *hunk["lines"]]
    if details.get("type") == "create":
        lines = _prefix_lines("+", details.get("content", ""))
    return lines


def summary(diff: list[str]) -> str:
    added = sum(line.startswith("+") for line in diff)
    removed = sum(line.startswith("-") for line in diff)
    return f"+{added} \N{MINUS SIGN}{removed}"


def cut(diff: list[str]) -> list[str]:
    """Truncate a diff to a size that the transcript can show."""
    shown = [
        line[:_MAX_LINE_CHARACTERS] + "…" if len(line) > _MAX_LINE_CHARACTERS else line
        for line in diff[:_MAX_LINES]
    ]
    if len(diff) > _MAX_LINES:
        shown.append(f"@ {len(diff) - _MAX_LINES:,} more lines")
    return shown


def _prefix_lines(prefix: str, text: object) -> list[str]:
    return [prefix + line for line in str(text).splitlines()]
