"""Splits Markdown into sentences, without its code, and finds the links that cite cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from paddock_jupyter.results.evidence.notation import blank_out

FENCED_CODE = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t>]*\1|\Z)", re.M | re.S)
INDENTED_CODE = re.compile(r"(?:\A|(?<=\n\n))(?:(?: {4}|\t)(?![ \t]*[-*+0-9]).*(?:\n|\Z))+")
INLINE_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,2000}?(?<!`)\1(?!`)")
# Some models set their figures as code. A single digit there is more likely a label or an index.
_NUMBER_AS_CODE = re.compile(r"`[-+$€£]?[0-9][0-9.,]*[0-9]%?`")
_MATHS = re.compile(
    r"\$\$[^$]{1,2000}\$\$|(?<!\\)\$(?![\s$])[^$\n]{1,500}(?<![\s\\])\$(?![0-9])"
    r"|\\\([^\n]{1,500}?\\\)"
    # Markdown also writes plain brackets this way, so a formula must have one of these signs.
    r"|\\\[[^\\^=+]{0,500}(?!\\\])[\\^=+](?s:.{0,2000}?)\\\]",
)
# Of a formula, only a number that ends it as a result is a figure, as in $R^2 = 0.87$.
_RESULT_OF_FORMULA = re.compile(r"(?:=|\\approx) ?(-?[0-9.,]+(?:\\%)?)\s*(?:\$+|\\[)\]])\Z")
_LINK = re.compile(r"\[(?P<text>[^\[\]\n]{0,500})\]\((?P<target><[^>\n]{1,500}>|[^)\n]{1,500})\)")
_NOT_PROSE = re.compile(
    r"""
    (?<=\])\((?:<[^>\n]{1,500}>|[^)\n]{1,500})\)       # a link's target
  | !\[[^\[\]\n]{0,500}\](?:\([^)\s]*\))?              # a picture
  | \b(?:https?://|www\.|data:)\S+
  | </?[A-Za-z][^<>\n]{0,500}>
  | &\#?\w{1,10};
  | \[\^?[0-9]{1,3}\](?!\()                            # a footnote
  | ^[ \t>]*(?:\#{1,6}\ |[-*+]\ )?\**\(?[0-9]{1,3}(?:\.[0-9]{1,2})*[.)]\**(?=\s)   # a list's number
  | ^\#{1,6}\ [0-9]{1,2}(?:\.[0-9]{1,2})*(?=\ [A-Z])   # a section's number
  | ^\|\ *[0-9]{1,2}\ *(?=\|)                          # the number of a table's row
    """,
    re.M | re.VERBOSE,
)
_UNDERSCORE_EMPHASIS = re.compile(r"(?<!\w)_{1,3}|_{1,3}(?!\w)")
_SENTENCE_END = re.compile(r"\n(?![a-z(])|(?<=[.!?])[*_)]{0,3} +(?=[A-Z0-9*\[`])")
_CELL_FRAGMENT = "#cell-id="


@dataclass(frozen=True)
class Citation:
    """A link to a cell. `name` is the notebook's file name, which may be empty."""

    name: str
    cell_id: str


@dataclass(frozen=True)
class CellLink:
    start: int
    end: int
    citation: Citation


@dataclass(frozen=True)
class Sentence:
    """`prose` is `source` with all but its prose blanked out. Links count from its own start."""

    start: int
    source: str
    prose: str
    links: list[CellLink]


def sentences(markdown: str) -> Iterator[Sentence]:
    """A row of a table and an item of a list each count as a sentence."""
    text = blank_out(INDENTED_CODE, blank_out(FENCED_CODE, markdown))
    text = _MATHS.sub(_only_the_result, INLINE_CODE.sub(_only_a_number, text))
    prose = blank_out(_UNDERSCORE_EMPHASIS, blank_out(_NOT_PROSE, text))
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        links = list(_cell_links(text[start:end]))
        yield Sentence(start, markdown[start:end], prose[start:end], links)


def _only_a_number(code: re.Match[str]) -> str:
    if _NUMBER_AS_CODE.fullmatch(code[0]):
        return code[0].replace("`", " ")
    return " " * len(code[0])


def _only_the_result(maths: re.Match[str]) -> str:
    result = _RESULT_OF_FORMULA.search(maths[0])
    kept = " " * result.start(1) + result[1] if result else ""
    return kept.ljust(len(maths[0]))


def _cell_links(text: str) -> Iterator[CellLink]:
    for link in _LINK.finditer(text):
        path, is_cell, cell_id = link["target"].strip("<> ").partition(_CELL_FRAGMENT)
        if is_cell:
            name = unquote(path).rpartition("/")[2]
            yield CellLink(link.start(), link.end(), Citation(name, unquote(cell_id)))
