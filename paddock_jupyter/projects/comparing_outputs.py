"""Two versions of a cell's outputs, with what differs marked. Everything here blocks."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby

from paddock_jupyter.notebooks.outputs.rendering import Rendered, cut, render
from paddock_jupyter.protocol.changes import Shown, TextPart
from paddock_jupyter.protocol.notebooks import Json

_OUTPUT_CHARACTERS = 4000
_MAX_PICTURES = 8
_CONTEXT_LINES = 2
_LEFT_OUT = "…\n"
# Matching takes quadratic time, so longer stretches are paired line by line, or marked whole.
_MAX_MATCHED = 400
# A number is one word, so that 0.91 against 0.93 marks all of it.
_WORDS = re.compile(r"\d+(?:[.,]\d+)*|\w+|[^\S\n]+|.", re.S)

# A piece of text, and whether it differs from the other side.
_Piece = tuple[str, bool]


def visible(outputs: Sequence[Json]) -> Rendered | None:
    """What a reader would see of the outputs. Two that give the same count as equal."""
    if not outputs:
        return None
    shown = render(outputs)
    text = "\n".join(line for line in shown.text.splitlines() if line != "[a picture]")
    return Rendered(text, shown.pictures)


def compared(before: Rendered | None, after: Rendered | None) -> tuple[Shown | None, Shown | None]:
    """If only one side has outputs, nothing in it is marked."""
    if before is None or after is None:
        return _unmarked(before), _unmarked(after)
    is_long = max(len(before.text), len(after.text)) > _OUTPUT_CHARACTERS
    old, new = _marked_texts(before.text, after.text, shortens=is_long)
    return _shown(before, old, after), _shown(after, new, before)


def _unmarked(side: Rendered | None) -> Shown | None:
    return _shown(side, [(cut(side.text, _OUTPUT_CHARACTERS), False)], side) if side else None


def _shown(side: Rendered, pieces: Sequence[_Piece], other: Rendered) -> Shown:
    pictures = side.pictures[:_MAX_PICTURES]
    return Shown(
        text=cut(side.text, _OUTPUT_CHARACTERS),
        parts=_joined(pieces),
        pictures=[f"data:{kind};base64,{data}" for kind, data in pictures],
        differing_pictures=[at for at, one in enumerate(pictures) if one not in other.pictures],
    )


def _marked_texts(before: str, after: str, *, shortens: bool) -> tuple[list[_Piece], list[_Piece]]:
    """With `shortens`, the lines that are the same are left out, but for those near a change."""
    old_lines, new_lines = (f"{text}\n".splitlines(keepends=True) for text in (before, after))
    old: list[_Piece] = []
    new: list[_Piece] = []
    size = 0
    for removed, added in _stretches(old_lines, new_lines):
        if removed == added:
            if shortens and len(removed) > 2 * _CONTEXT_LINES + 1:
                removed = [*removed[:_CONTEXT_LINES], _LEFT_OUT, *removed[-_CONTEXT_LINES:]]
            old_words = new_words = [("".join(removed), False)]
        else:
            old_words, new_words = _marked_words("".join(removed), "".join(added))
        old += old_words
        new += new_words
        size += min(len("".join(text for text, _ in words)) for words in (old_words, new_words))
        if size > 2 * _OUTPUT_CHARACTERS:
            break
    return old, new


def _stretches(old: list[str], new: list[str]) -> list[tuple[list[str], list[str]]]:
    """Cuts both sides into stretches of lines that correspond."""
    start = _equal_at_start(old, new)
    end = _equal_at_start(old[start:][::-1], new[start:][::-1])
    old_middle, new_middle = old[start : len(old) - end], new[start : len(new) - end]
    blocks = [(old_middle, new_middle)]
    if max(len(old_middle), len(new_middle)) <= _MAX_MATCHED:
        opcodes = SequenceMatcher(None, old_middle, new_middle, autojunk=False).get_opcodes()
        blocks = [(old_middle[a:b], new_middle[c:d]) for _, a, b, c, d in opcodes]
    stretches = [(old[:start], new[:start])]
    for removed, added in blocks:
        stretches += _line_by_line(removed, added)
    return [*stretches, (old[len(old) - end :], new[len(new) - end :])]


def _line_by_line(removed: list[str], added: list[str]) -> list[tuple[list[str], list[str]]]:
    """The rows of a table correspond one to one. A run of equal rows stays together."""
    if len(removed) != len(added):
        return [(removed, added)]
    stretches = []
    for is_equal, pairs in groupby(zip(removed, added, strict=True), lambda two: two[0] == two[1]):
        if is_equal:
            lines = [line for line, _ in pairs]
            stretches.append((lines, lines))
        else:
            stretches += [([old], [new]) for old, new in pairs]
    return stretches


def _equal_at_start(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _marked_words(before: str, after: str) -> tuple[list[_Piece], list[_Piece]]:
    old, new = (_WORDS.findall(text[: 2 * _OUTPUT_CHARACTERS]) for text in (before, after))
    if max(len(old), len(new)) > _MAX_MATCHED:
        return [(before, True)], [(after, True)]
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[a:b]), tag != "equal") for tag, a, b, _, _ in opcodes],
        [("".join(new[c:d]), tag != "equal") for tag, _, _, c, d in opcodes],
    )


def _joined(pieces: Sequence[_Piece]) -> list[TextPart]:
    parts, room = [], 2 * _OUTPUT_CHARACTERS
    for differs, group in groupby((one for one in pieces if one[0]), lambda piece: piece[1]):
        text = "".join(text for text, _ in group)
        parts.append(TextPart(text=text[:room], differs=differs))
        room -= len(text)
        if room < 0:
            return [*parts, TextPart(text="\n[The rest is left out.]", differs=False)]
    return parts
