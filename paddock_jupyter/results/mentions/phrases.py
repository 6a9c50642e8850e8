"""Finds the words in a reply that may name a cell. It knows nothing of any notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from paddock_jupyter.results.evidence.prose import FENCED_CODE, INDENTED_CODE, INLINE_CODE

# A link already says where it leads.
_LINK = re.compile(r"\[[^\[\]\n]{0,500}\]\([^)\n]{1,500}\)|\b(?:https?://|www\.)\S+")
_CODE_THAT_NAMES_A_CELL = re.compile(r"`(?:[Cc]ell )?[\w-]{1,64}`")
# Not the start of "1,500", "2.5", "3%" or "3 times".
_NUMBER = r"[1-9][0-9]{0,3}(?![\w%]|[.,][0-9]| times\b)"
_ONE = re.compile(rf"(?<![\w-])cell[ \xa0]#?{_NUMBER}", re.I)
_RANGE = rf"{_NUMBER}(?:(?: ?[-–] ?| to | through ){_NUMBER})?"  # noqa: RUF001 - an en dash
_SEVERAL = re.compile(
    rf"(?<![\w-])cells[ \xa0]{_RANGE}(?:, {_RANGE}){{0,50}}(?:,? (?:and|or|&) {_RANGE})?", re.I
)
# After these words, the number counts something other than all the notebook's cells as they are.
_OTHER_COUNT = re.compile(
    r"\b(?:code|markdown|text|grid|table|matrix|battery|each|every|per|this|these|a"
    r"|old|former|formerly|previously|was|were|deleted|removed) \W{0,3}\Z",
    re.I,
)
# After these, the number may be that of a cell that is yet to come.
_NEW_PLACE = re.compile(
    r"\b(?:as|new|be|becomes?|add(?:ing)?|insert(?:ing)?|creat(?:e|ing)) \W{0,3}\Z", re.I
)
_WORD = re.compile(r"(?<![\w./=-])[A-Za-z0-9][\w-]{1,63}(?![\w/-]|\.\w)", re.A)
_INTRODUCES_ID = re.compile(r"\b(?:cell|id):? (`?)\Z", re.I)
_LOOKS_GENERATED = re.compile(r"[0-9a-f]{8}|(?=.*[0-9])(?=.*[A-Za-z]).{12,}")
_LOOKBEHIND_CHARACTERS = 20


@dataclass(frozen=True)
class NumberPhrase:
    """Such as "cell 12", or the "4" of "cells 3 and 4"."""

    start: int
    text: str
    number: int
    may_be_planned: bool


@dataclass(frozen=True)
class IdPhrase:
    start: int
    text: str


Phrase = NumberPhrase | IdPhrase


def phrases_in(markdown: str) -> list[Phrase]:
    """In the order of the text. Each `start` is an index into `markdown`."""
    prose = markdown
    for pattern in (FENCED_CODE, INDENTED_CODE, _LINK):
        prose = pattern.sub(_blanked, prose)
    prose = INLINE_CODE.sub(_blanked_unless_a_name, prose)
    phrases: list[Phrase] = [*_numbers(prose), *_ids(prose)]
    return sorted(phrases, key=lambda phrase: phrase.start)


def _numbers(prose: str) -> Iterator[NumberPhrase]:
    for found in [*_ONE.finditer(prose), *_SEVERAL.finditer(prose)]:
        before = _text_before(found)
        numbers = list(re.finditer(r"[0-9]+", found[0]))
        # "In those cells 20 values are missing" names no cell.
        if _OTHER_COUNT.search(before) or (found.re is _SEVERAL and len(numbers) == 1):
            continue
        may_be_planned = bool(_NEW_PLACE.search(before))
        for number in numbers:
            start = 0 if number is numbers[0] else number.start()
            text = found[0][start : number.end()]
            yield NumberPhrase(found.start() + start, text, int(number[0]), may_be_planned)


def _ids(prose: str) -> Iterator[IdPhrase]:
    """An id that a person chose, such as "plot", counts only where the text calls it a cell's."""
    for found in _WORD.finditer(prose):
        word = found[0]
        introduction = _INTRODUCES_ID.search(_text_before(found))
        is_no_plain_word = introduction and (introduction[1] or not word.isalpha())
        if _LOOKS_GENERATED.fullmatch(word) or (is_no_plain_word and not word.isdigit()):
            yield IdPhrase(found.start(), word)


def _text_before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LOOKBEHIND_CHARACTERS, 0) : found.start()]


def _blanked(found: re.Match[str]) -> str:
    return "\n" * len(found[0])


def _blanked_unless_a_name(code: re.Match[str]) -> str:
    return code[0] if _CODE_THAT_NAMES_A_CELL.fullmatch(code[0]) else _blanked(code)
