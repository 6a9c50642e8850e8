"""Cuts a line of plain text out of a message, around the word that was searched for."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from paddock_jupyter.storage.folding import without_accents

_CHARACTERS_BEFORE = 24
_CHARACTERS_AFTER = 100
# Only this much on each side of the match is parsed, since a message can be a megabyte long.
_MARKDOWN_CHARACTERS = 600

_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


class Excerpt(NamedTuple):
    before: str
    match: str
    after: str


def excerpt(text: str, term: str) -> Excerpt:
    """The Markdown stays only if the match is in the markup itself, such as a link's address."""
    start, end = _find(text, term) or (0, 0)
    nearby_start = max(0, start - _MARKDOWN_CHARACTERS)
    nearby = text[nearby_start : end + _MARKDOWN_CHARACTERS]
    plain = _plain_text(nearby)
    shown = plain if _find(plain, term) else nearby
    start, end = _find(shown, term) or (0, 0)
    before = shown[max(0, start - _CHARACTERS_BEFORE) : start]
    is_cut = nearby_start > 0 or len(before) < start
    return Excerpt(
        f"…{before}" if is_cut else before, shown[start:end], shown[end : end + _CHARACTERS_AFTER]
    )


def _find(text: str, term: str) -> tuple[int, int] | None:
    found = re.search(re.escape(term), without_accents(text), re.IGNORECASE)
    return found.span() if found else None


def _plain_text(markdown: str) -> str:
    pieces = []
    for block in _markdown.parse(markdown):
        for token in block.children or [block]:
            pieces.append(" " if token.type.endswith("break") else token.content)
        pieces.append(" ")
    return " ".join("".join(pieces).split())
