"""How the sweep's words are joined with a person's. Pure."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from paddock_jupyter.protocol.notes import NoteName

# Paddock knows its own files by these lines.
MARKS: dict[NoteName, str] = {
    "OVERVIEW.md": "<!-- Paddock rewrites what follows. Your words there move up, and stay. -->",
    "CHANGELOG.md": "<!-- Paddock adds its entries below this line, and changes nothing else. -->",
}
# A paragraph, with the blank lines after it.
_PARAGRAPH = re.compile(r"(?:[^\S\n]*\S.*\n?)+(?:[^\S\n]*\n)*")


class Overview(NamedTuple):
    persons: str
    sweeps: str


def parts_of(overview: str, drafts: Iterable[str]) -> Overview:
    """A person's is all above the mark, and each paragraph below it that the draft lacks there.

    Such a paragraph takes its heading along, without which it could mean the opposite.
    """
    above, _, below = overview.partition(MARKS["OVERVIEW.md"])
    paragraphs = _PARAGRAPH.findall(below)
    drafted = max((_shared(paragraphs, draft) for draft in drafts), key=len, default=set[int]())
    kept, heading = "", ""
    for index, paragraph in enumerate(paragraphs):
        if paragraph.startswith("#"):
            heading = paragraph.partition("\n")[0] + "\n\n" if index in drafted else ""
        if index not in drafted:
            kept, heading = kept + heading + paragraph, ""
    return Overview(_joined(above, kept), "".join(paragraphs[i] for i in sorted(drafted)).strip())


def _shared(paragraphs: list[str], draft: str) -> set[int]:
    found, drafted = list(map(_words, paragraphs)), list(map(_words, _PARAGRAPH.findall(draft)))
    blocks = SequenceMatcher(None, found, drafted, autojunk=False).get_matching_blocks()
    return {block.a + offset for block in blocks for offset in range(block.size)}


def with_draft(persons: str, draft: str) -> str:
    return _joined(persons, MARKS["OVERVIEW.md"], draft) + "\n"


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


def _words(paragraph: str) -> str:
    """An editor may wrap lines anew, or trim their ends."""
    return " ".join(paragraph.split())


def _joined(*parts: str) -> str:
    return "\n\n".join(part.lstrip("\n").rstrip() for part in parts if part.strip())
