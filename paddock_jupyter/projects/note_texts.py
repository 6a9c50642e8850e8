"""Pure functions that merge the text that the sweep writes with the text that a person wrote."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from paddock_jupyter.protocol.notes import NoteName

# Paddock recognises the files that it manages by these lines.
MARKS: dict[NoteName, str] = {
    "OVERVIEW.md": "<!-- Paddock rewrites what follows. Your words there move up, and stay. -->",
    "CHANGELOG.md": "<!-- Paddock adds its entries below this line, and changes nothing else. -->",
}
# A paragraph, with the blank lines after it.
_PARAGRAPH = re.compile(r"(?:[^\S\n]*\S.*\n?)+(?:[^\S\n]*\n)*")
_BLANK_END = re.compile(r"\n[^\S\n]*\n\Z")
_LIST_ITEM = re.compile(r"^(?=(?:[-*+]|\d+[.)]) )", re.MULTILINE)


class Overview(NamedTuple):
    user_text: str
    sweep_text: str


def parts_of(overview: str, drafts: Iterable[str]) -> Overview:
    """Split an overview into what a person wrote and what the sweep wrote.

    The person's text is everything above the mark, and each paragraph or list item below it that
    is not in the closest of `drafts`. Such a passage takes along its heading and its list's
    lead-in, without which it could mean the opposite.
    """
    above, _, below = overview.partition(MARKS["OVERVIEW.md"])
    passages = _passages(below)
    drafted = max(
        (_passages_in_draft(passages, draft) for draft in drafts), key=len, default=set[int]()
    )
    kept, heading, lead_in = [], "", ""
    for index, passage in enumerate(passages):
        if passage.startswith("#"):
            heading = passage.partition("\n")[0] + "\n\n" if index in drafted else ""
        if not _LIST_ITEM.match(passage):
            is_lead_in = index in drafted and passage.rstrip().rstrip("*_").endswith(":")
            lead_in = passage.partition("\n")[2] if passage.startswith("#") else passage
            lead_in = lead_in if is_lead_in else ""
        if index not in drafted:
            kept.append(heading + lead_in + passage)
            heading = lead_in = ""
    sweep_text = _rejoined(passages[index] for index in sorted(drafted))
    return Overview(_joined(above, _rejoined(kept)), sweep_text.strip())


def _passages(text: str) -> list[str]:
    """The paragraphs, with each list split into its items."""
    passages: list[str] = []
    for paragraph in _PARAGRAPH.findall(text):
        is_code = "```" in paragraph or "~~~" in paragraph
        passages += [paragraph] if is_code else filter(None, _LIST_ITEM.split(paragraph))
    return passages


def _rejoined(passages: Iterable[str]) -> str:
    """An item from the middle of a list lacks the blank line that must come before a paragraph."""
    parts: list[str] = []
    for passage in passages:
        if parts and not _LIST_ITEM.match(passage) and not _BLANK_END.search(parts[-1]):
            parts.append("\n")
        parts.append(passage)
    return "".join(parts)


def _passages_in_draft(passages: list[str], draft: str) -> set[int]:
    found, drafted = list(map(_normalised, passages)), list(map(_normalised, _passages(draft)))
    blocks = SequenceMatcher(None, found, drafted, autojunk=False).get_matching_blocks()
    return {block.a + offset for block in blocks for offset in range(block.size)}


def with_draft(user_text: str, draft: str) -> str:
    return _joined(user_text, MARKS["OVERVIEW.md"], draft) + "\n"


def with_entry(changelog: str, heading: str, entry: str) -> str:
    above, mark, below = marked("CHANGELOG.md", changelog).partition(MARKS["CHANGELOG.md"])
    return _joined(above, mark, f"## {heading}", entry, below) + "\n"


def marked(name: NoteName, text: str) -> str:
    if MARKS[name] in text:
        return text
    parts = (text, MARKS[name]) if name == "OVERVIEW.md" else (MARKS[name], text)
    return _joined(*parts) + "\n"


def unmarked(text: str) -> str:
    for mark in MARKS.values():
        text = text.replace(mark, "")
    return text.strip()


def _normalised(paragraph: str) -> str:
    """Collapse white space, since an editor may wrap lines again or trim their ends."""
    return " ".join(paragraph.split())


def _joined(*parts: str) -> str:
    return "\n\n".join(part.lstrip("\n").rstrip() for part in parts if part.strip())
