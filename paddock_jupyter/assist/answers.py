"""Turns the model's words into text for a cell, both while they arrive and when they are whole."""

import re

from paddock_jupyter.assist.prompts import REFUSAL_MARK
from paddock_jupyter.protocol.assist import CellRequest, EditRequest

_FENCE = re.compile(r"(`{3,})\s*([\w+#-]*)\s*")
# A line such as "Here is the new cell:", which no programming language would take for code.
_INTRODUCTION = re.compile(r"[A-Z][^=#\"]* [^=#\"]*[:.!]\s*")
_APOLOGY = re.compile(
    r"(I.m|I am) (sorry|unable|not able)"
    r"|I (apologi[sz]e|can.t|cannot|won.t|will not)|Sorry, (but|I) "
)
_REASON_CHARACTERS = 300
_SHORTEST_ECHO = 4


class UnusableAnswerError(Exception):
    """Its message tells the user why."""


def partial_edit(edit: EditRequest, words: str) -> str:
    if _may_be_refusal(edit, words):
        return ""
    text, _ = _without_fence(edit, _without_unfinished_fence(words), edit.selected)
    return _fit_start(edit, text) if text.strip() else ""


def whole_edit(edit: EditRequest, words: str) -> str:
    if _is_refusal(edit, words):
        reason = " ".join(words.strip().removeprefix(REFUSAL_MARK).split())[:_REASON_CHARACTERS]
        raise UnusableAnswerError(f"The model declined: {reason or 'it gave no reason.'}")
    text, is_closed = _without_fence(edit, words, edit.selected)
    if not is_closed:
        raise UnusableAnswerError("The model's answer was cut off. Try again.")
    if not text.strip():
        raise UnusableAnswerError("The model's answer was empty. Try again, or reword the request.")
    # Models drop or add white space at the end, which would join or part the lines after it.
    ending = edit.selected[len(edit.selected.rstrip()) :] if edit.selected.strip() else ""
    return _fit_start(edit, text.rstrip()) + ending


def partial_completion(request: CellRequest, words: str) -> str:
    if _may_be_refusal(request, words):
        return ""
    text, _ = _without_fence(request, _without_unfinished_fence(words), "")
    typed = _typed_on_line(request)
    return "" if typed.startswith(text.lstrip()) else _without_echo(typed, text)


def whole_completion(request: CellRequest, words: str) -> str:
    if _is_refusal(request, words):
        return ""
    text, _ = _without_fence(request, words, "")
    return _without_echo(_typed_on_line(request), text)


def _is_refusal(request: CellRequest, words: str) -> bool:
    """Prose may well begin with an apology, so in Markdown only the agreed mark counts."""
    start = words.lstrip()
    is_apology = request.cell_type == "code" and _APOLOGY.match(start) and "```" not in words
    return start.startswith(REFUSAL_MARK) or bool(is_apology)


def _may_be_refusal(request: CellRequest, words: str) -> bool:
    return REFUSAL_MARK.startswith(words.lstrip()) or _is_refusal(request, words)


def _without_unfinished_fence(words: str) -> str:
    head, _, last_line = words.rpartition("\n")
    return head if last_line.startswith("`") else words


def _without_fence(request: CellRequest, words: str, replaced: str) -> tuple[str, bool]:
    """Returns what a code fence around the answer holds, and whether that fence is closed."""
    lines = words.replace("\r\n", "\n").split("\n")
    start = _opening_fence(request, lines, replaced)
    if start is None:
        return "\n".join(lines), True
    marker = lines[start][: len(lines[start]) - len(lines[start].lstrip("`"))]
    body = lines[start + 1 :]
    closings = [index for index, line in enumerate(body) if line.rstrip() == marker]
    if not closings:
        return "\n".join(body), False
    # The text itself may have fences: in Markdown, or in a string of the code.
    inner_openings = any(line.startswith("```") for line in body[: closings[0]])
    has_own_fences = request.cell_type != "code" or "```" in replaced or inner_openings
    return "\n".join(body[: closings[-1] if has_own_fences else closings[0]]), True


def _opening_fence(request: CellRequest, lines: list[str], replaced: str) -> int | None:
    for index, line in enumerate(lines):
        if fence := _FENCE.fullmatch(line):
            if request.cell_type == "code":
                return index
            # In Markdown, any other fence is a part of the text.
            is_wrapper = fence[2] in ("markdown", "md") and not replaced.startswith(line)
            return index if is_wrapper else None
        is_introduction = request.cell_type == "code" and _INTRODUCTION.fullmatch(line)
        if line.strip() and not is_introduction:
            return None
    return None


def _fit_start(edit: EditRequest, text: str) -> str:
    """Begin as the selection does: with its blank lines, and unindented if it starts in a line."""
    if edit.before.rpartition("\n")[2] and not edit.selected[:1].isspace():
        return text.lstrip()
    blank_lines = re.compile(r"(\s*\n)?")
    kept = blank_lines.match(edit.selected) if edit.selected.strip() else None
    return (kept[0] if kept else "") + blank_lines.sub("", text, count=1)


def _typed_on_line(request: CellRequest) -> str:
    return request.before.rpartition("\n")[2].lstrip()


def _without_echo(typed: str, text: str) -> str:
    """Models often begin by repeating the line that they complete."""
    if len(typed) >= _SHORTEST_ECHO and text.lstrip().startswith(typed):
        text = text.lstrip().removeprefix(typed)
    return text.rstrip()
