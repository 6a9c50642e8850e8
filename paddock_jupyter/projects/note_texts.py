"""How the sweep's words are joined with a person's. Pure."""

import re
from collections.abc import Iterable

from paddock_jupyter.protocol.notes import NoteName

# Paddock knows its own files by these lines.
MARKS: dict[NoteName, str] = {
    "OVERVIEW.md": "<!-- Paddock rewrites what follows. Your words there move up, and stay. -->",
    "CHANGELOG.md": "<!-- Paddock adds its entries below this line, and changes nothing else. -->",
}
# A paragraph, with the blank lines after it.
_PARAGRAPH = re.compile(r"(?:[^\S\n]*\S.*\n?)+(?:[^\S\n]*\n)*")


def persons_part(overview: str, drafts: Iterable[str]) -> str:
    """All that stands above the mark, and each paragraph below it that is not a draft's."""
    above, _, below = overview.partition(MARKS["OVERVIEW.md"])
    drafted = {_words(found) for draft in drafts for found in _PARAGRAPH.findall(draft)}
    kept = "".join(found for found in _PARAGRAPH.findall(below) if _words(found) not in drafted)
    return _joined(above, kept)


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
