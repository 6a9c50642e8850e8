"""The numbers in an output that can support a figure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.evidence.labels import labels_in
from paddock_jupyter.results.evidence.notation import Written, blank_out, written_numbers
from paddock_jupyter.results.evidence.tables import Line, read_lines

# Of a longer output, the start and the end are read. The model is not shown more than that.
_MAX_CHARACTERS = 40_000
# In a longer line, such as a dictionary, only the words just before a number are its labels.
_LABEL_CHARACTERS = 120
_TRACEBACK = re.compile(
    r"^(?:.*Traceback \(most recent call last\)| *Cell In ?\[[0-9]+\], line )(?s:.*)", re.M
)
_NOT_RESULTS = re.compile(
    r"""
    ^\S+:[0-9]+:\ \w*(?:Warning|Error):.*(?:\n\ \ .*)?     # a warning, and the code that it quotes
  | <[A-Za-z][^<>\n]{0,200}(?:\ at\ 0x\w+|\ Axes)>         # an object or a figure
  | ^Text\(.*                                              # a chart's title
  | ^\[[0-9,]+\ characters\ are\ cut.*
  | (?<=^Name:\ )[0-9]+
  | ^.{0,80}[0-9]%\|.*                                     # a progress bar
    """,
    re.M | re.VERBOSE,
)
_WORD = re.compile(r"(?<![0-9])[^\W\d]\w*")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.M)
_NUMBER_IN_CODE = re.compile(r"(?<![\w.])(?:[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
# The digits in `{rate:8.2f}`, `row[2]` and `round(rate, 2)` only say what to show.
_FORMATTING = re.compile(r":[<>^+, ]*[0-9]*,?\.?[0-9]*[a-z%]?\}|(?<=[\w)\]])\[[0-9]\]")


@dataclass(frozen=True, slots=True)
class Number:
    """`step` is the value of its last digit. An echo is a number that the code spells out.

    `place` is its row's index and words, and its column's name. A rerun leaves those as they are.
    """

    value: float
    step: float
    is_percent: bool
    is_echo: bool
    labels: frozenset[str]
    place: tuple[str, str]


def text_of(outputs: Sequence[Json]) -> str:
    return render([output for output in outputs if output.get("output_type") != "error"]).text


def numbers_in(text: str, code: str) -> list[Number]:
    """The numbers that `code` printed, apart from row indexes, headings and tracebacks."""
    if len(text) > _MAX_CHARACTERS:
        # A number that the cut runs through is dropped.
        head, tail = text[: _MAX_CHARACTERS // 2], text[-_MAX_CHARACTERS // 2 :]
        text = head.rstrip("0123456789.,") + "\n" + tail.lstrip("0123456789.,")
    typed = typed_numbers(code)
    text = blank_out(_NOT_RESULTS, _TRACEBACK.sub("", text))
    return [number for line in read_lines(text) for number in _numbers_of(line, typed)]


def typed_numbers(code: str) -> set[float]:
    """The sizes of the numbers in the code, both in its strings and outside them."""
    code = _FORMATTING.sub(" ", _COMMENT_LINE.sub("", code))
    sizes = {abs(number.value) for number in written_numbers(code)}
    return sizes | {float(found.replace("_", "")) for found in _NUMBER_IN_CODE.findall(code)}


def _numbers_of(line: Line, typed: set[float]) -> Iterator[Number]:
    is_short = len(line.text) <= _LABEL_CHARACTERS or line.headings
    row_labels = labels_in(f"{line.index} {line.text}") if is_short else frozenset()
    index = line.index or line.text[: line.index_width]
    row = " ".join([*index.split(), *_WORD.findall(line.text)])
    for number in written_numbers(line.text):
        if not number.has_decimals and _is_in_index(number, line):
            continue
        labels = row_labels
        column = " ".join(_heading_over(number, one) for one in line.headings)
        if line.headings:
            labels |= labels_in(column)
        elif not is_short:
            labels = labels_in(line.text[max(number.start - 30, 0) : number.start])
        size = abs(number.value)
        # `print(f"{0.246:.1%}")` is as much an echo as `print("24.6%")`.
        is_echo = size in typed or (number.is_percent and float(f"{size / 100:.12g}") in typed)
        step = 10.0**number.last_place
        yield Number(number.value, step, number.is_percent, is_echo, labels, (row, column))


def _is_in_index(number: Written, line: Line) -> bool:
    """An index is aligned to the left and a value to the right, so either may cross the edge."""
    if len(line.headings) > 1:
        return number.start < line.index_width
    return number.end <= line.index_width


def _heading_over(number: Written, heading: str) -> str:
    """A column's name ends where its values do."""
    return heading[max(number.end - 40, 0) : number.end].rpartition(" ")[2]
