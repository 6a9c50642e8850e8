"""A conversation as a Markdown document or as a notebook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import nbformat

from paddock_jupyter.protocol import events

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
_PYTHON = ("python", "python3", "py", "ipython")
_SUBJECT_CHARACTERS = 200


@dataclass(frozen=True)
class _Block:
    """`python` is the code alone, where the block is a fence of Python."""

    markdown: str
    python: str | None = None


def as_markdown(title: str, conversation: Sequence[events.Event]) -> str:
    return "\n\n".join(block.markdown for block in _blocks(title, conversation)) + "\n"


def as_notebook(title: str, conversation: Sequence[events.Event]) -> str:
    """The agent's Python becomes code cells, which have not been run."""
    cells = []
    for is_code, run in groupby(_blocks(title, conversation), lambda b: b.python is not None):
        if is_code:
            cells += [_cell("code", block.python or "") for block in run]
        else:
            cells.append(_cell("markdown", "\n\n".join(block.markdown for block in run)))
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells)],
    }
    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n"


def _cell(kind: str, source: str) -> dict[str, object]:
    unrun: dict[str, object] = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **unrun}


def _blocks(title: str, conversation: Sequence[events.Event]) -> Iterator[_Block]:
    prose: dict[str, list[str]] = {}
    results: dict[str, events.ToolResult] = {}
    for event in conversation:
        match event:
            case events.Text():
                prose.setdefault(event.message_id, []).append(event.text)
            case events.Withdrawn():
                prose.pop(event.message_id, None)
            case events.ToolResult():
                results[event.call_id] = event

    yield _Block(f"# {_plain(title)}")
    for event in conversation:
        if isinstance(event, events.Text):
            yield from _split_at_fences("".join(prose.pop(event.message_id, [])))
        elif isinstance(event, events.ToolCall) and event.parent_call_id is None:
            yield from map(_Block, _call(event, results.get(event.call_id)))
        elif words := _words(event):
            yield _Block(words)


def _call(call: events.ToolCall, result: events.ToolResult | None) -> Iterator[str]:
    status = result.status if result else "stopped"
    yield f"- {_plain(call.title)} {_code(call.subject)}({status})"
    is_cut = "\n" in call.subject or len(call.subject) > _SUBJECT_CHARACTERS
    if code := call.subject if is_cut else call.kind == "run" and call.input.get("code"):
        yield _fenced(str(code))
    if result and result.diff:
        yield _fenced("\n".join(result.diff), "diff")
    elif result and result.output and call.kind in ("command", "run"):
        yield _fenced(result.output)


def _fenced(text: str, language: str = "text") -> str:
    ticks = "`" * max(_longest_ticks(text) + 1, 3)
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"


def _as_typed(text: str) -> Iterator[str]:
    """Lines that show as the user wrote them, except that their fenced code stays code."""
    closing = None
    for line in text.splitlines():
        if closing:
            closing = None if re.fullmatch(closing, line) else closing
        elif opening := _FENCE.match(line):
            closing = _closing(opening[1])
        else:
            line = f"{_plain(line)}  "
        yield line


def _closing(fence: str) -> str:
    return rf" {{0,3}}{fence}{fence[0]}*\s*"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _words(event: events.Event) -> str | None:
    match event:
        case events.UserMessage():
            attached = [f"Attached: {file.name}" for file in event.attachments]
            lines = [*_as_typed(event.text), *(f"{_plain(line)}  " for line in attached)]
            return (
                f"## {_plain(event.sender) or 'You'}\n\n"
                + "\n".join(f"> {line}" for line in lines).rstrip()
            )
        case events.TurnStarted() if event.origin != "compaction":
            return "## Agent"
        case events.RequestClosed() if event.answers:
            return f"> You answered: {_plain('; '.join(event.answers))}"
        case events.TurnEnded() if event.outcome != "completed":
            cause = f": {_plain(event.failure.message)}" if event.failure else ""
            return f"*{event.outcome.capitalize()}*{cause}"
        case events.ContextCleared():
            return "*Context cleared*"
        case events.Marker(kind="compacted"):
            return "*Context compacted*"
    return None


def _plain(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"[\\`*\[\]<>&$~|#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.splitlines()))


def _code(text: str) -> str:
    line = " ".join(text.split())[:_SUBJECT_CHARACTERS]
    ticks = "`" * (_longest_ticks(line) + 1)
    space = " " * (len(ticks) > 1)
    return f"{ticks}{space}{line}{space}{ticks} " if line else ""


def _split_at_fences(text: str) -> Iterator[_Block]:
    """A fence that a Stop left open is closed, or it would swallow the rest of the document."""
    plain: list[str] = []
    lines = iter(text.strip().split("\n"))
    for line in lines:
        opening = _FENCE.match(line)
        if opening is None:
            plain.append(line)
            continue
        fence, language = opening.groups()
        code = []
        for inner in lines:
            if re.fullmatch(_closing(fence), inner):
                break
            code.append(inner)
        indented = line.partition(fence)[0]
        fenced = [line, *code, indented + fence]
        if indented or language.lower() not in _PYTHON:
            plain += fenced
            continue
        if before := "\n".join(plain).strip():
            yield _Block(before)
        plain = []
        yield _Block("\n".join(fenced), python="\n".join(code))
    if rest := "\n".join(plain).strip():
        yield _Block(rest)
