"""Tells the values of a printed table from its headings and its row index."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

# A row of a table whose heading is missing, a row of an HTML or Markdown table, and R's "[1]".
_LEADING_INDEX = re.compile(r" ?[0-9]+(?= {2,}\S| -[0-9])|\| *[0-9]+ *(?=\|)| *\[[0-9]+,?\](?= )")
_SERIES_FOOTER = re.compile(r"(?:(?:Name|Freq|Length): .*)?dtype: \S+")
_SERIES_ROW = re.compile(r"(.*\S) {3,}\S+")
_INDEX_NAMES = re.compile(r"[^\W\d][\w .-]*? {4,}")
_MAX_HEADING_LINES = 4


@dataclass(frozen=True)
class Line:
    """The first `index_width` characters of `text` name the row. `index` has any blanks filled."""

    text: str
    index_width: int = 0
    index: str = ""
    headings: Sequence[str] = ()


def read_lines(text: str) -> Iterator[Line]:
    lines = text.splitlines()
    series_rows = _series_rows(lines)
    for _, group in groupby(enumerate(lines), key=lambda pair: len(pair[1])):
        numbers, block = zip(*group, strict=True)
        if numbers[-1] in series_rows:
            yield from _rows(block, max(series_rows.get(number, 0) for number in numbers), ())
        elif layout := _frame_layout(block):
            count, width = layout
            yield from (Line(heading, len(heading)) for heading in block[:count])
            yield from _rows(block[count:], width, block[:count])
        else:
            for line in block:
                index = _LEADING_INDEX.match(line)
                yield Line(line, index.end() if index else 0)


def _series_rows(lines: Sequence[str]) -> dict[int, int]:
    """For each line that is a row of a pandas Series, the width of its index."""
    rows, is_in_series = {}, False
    for number in reversed(range(len(lines))):
        if is_in_series and (row := _SERIES_ROW.fullmatch(lines[number])):
            rows[number] = row.end(1)
        else:
            is_in_series = bool(_SERIES_FOOTER.fullmatch(lines[number]))
    return rows


def _frame_layout(block: Sequence[str]) -> tuple[int, int] | None:
    """The number of heading lines and the index's width, if these equal lines are a data frame."""
    first = block[0]
    if len(block) == 1 or first.lstrip().startswith("[") or block[1].startswith("=="):
        return None
    for number, line in enumerate(block[1:_MAX_HEADING_LINES], start=1):
        if _INDEX_NAMES.fullmatch(line):
            return number + 1, len(line.rstrip())
    if first.startswith("  ") and not block[1].startswith(" "):
        return 1, len(first) - len(first.lstrip())
    return None


def _rows(lines: Sequence[str], width: int, headings: Sequence[str]) -> Iterator[Line]:
    """pandas leaves an outer label blank where it repeats the one above."""
    index = ""
    for line in lines:
        blank = min(len(line) - len(line.lstrip()), width)
        index = index[:blank] + line[blank:width]
        yield Line(line, width, index, headings)
