"""Finds and replaces values in JSON text, so that all the text around them stays as it is."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

_SPACE = re.compile(r"[ \t\r\n]*")
_ESCAPED_LETTER = re.compile(r"\\u(?<!\\\\u)(?!00[0-7])")
_DECODER = json.JSONDecoder()


class Span(NamedTuple):
    value: Any
    start: int
    end: int


@dataclass(frozen=True)
class Layout:
    """How a file writes its JSON. `indent` is None if it is all on one line."""

    newline: str
    indent: str | None
    separators: tuple[str, str]
    only_ascii: bool

    @classmethod
    def of(cls, text: str) -> "Layout":
        only_ascii = text.isascii() and bool(_ESCAPED_LETTER.search(text))
        if lines := re.match(r"\s*\{(\r?\n)([ \t]*)", text):
            return cls(lines[1], lines[2], (",", ": "), only_ascii)
        has_spaces = re.match(r'\s*\{\s*"[^"]*": ', text)
        return cls("", None, (", ", ": ") if has_spaces else (",", ":"), only_ascii)

    def line_break(self, depth: int) -> str:
        return self.newline + (self.indent or "") * depth

    def before_item(self, depth: int) -> str:
        """The white space between a comma and the next item."""
        return self.line_break(depth) or self.separators[0].removeprefix(",")

    def dump(self, value: object, depth: int) -> str:
        text = json.dumps(
            value, indent=self.indent, separators=self.separators, ensure_ascii=self.only_ascii
        )
        # UTF-8 cannot encode a lone surrogate, so one is written as a JSON escape.
        text = text.encode(errors="backslashreplace").decode()
        return text.replace("\n", self.line_break(depth))

    def with_members(self, text: str, values: dict[str, Any], depth: int) -> str:
        """Set members of the object that the text holds, which is `depth` levels deep."""
        for key, value in values.items():
            found, written = members(text), self.dump(value, depth + 1)
            if key in found:
                text = text[: found[key].start] + written + text[found[key].end :]
                continue
            end = max((span.end for span in found.values()), default=text.index("{") + 1)
            member = f"{self.before_item(depth + 1)}{json.dumps(key)}{self.separators[1]}{written}"
            text = text[:end] + ("," if found else "") + member + text[end:]
        return text


def members(text: str, *, split: str | None = None) -> dict[str, Span]:
    """Parse the object that the text holds. Raises ValueError if it holds anything else.

    If the member named `split` is an array, its value is a list of its items' spans. Parsing those
    one at a time lets other threads run in between.
    """
    found: dict[str, Span] = {}

    def read_member(start: int) -> int:
        key = _value_at(text, start)
        if not isinstance(key.value, str):
            raise json.JSONDecodeError("Expecting a property name", text, start)
        start = _skip_space(text, _skip_mark(text, key.end, ":"))
        is_split = key.value == split and text.startswith("[", start)
        found[key.value] = _items_at(text, start) if is_split else _value_at(text, start)
        return found[key.value].end

    if not text.startswith("{", _skip_space(text, 0)):
        raise ValueError(f"it holds a {type(json.loads(text)).__name__}, not an object")
    end = _skip_space(text, _read_parts(text, _skip_mark(text, 0, "{"), "}", read_member))
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return found


def _items_at(text: str, start: int) -> Span:
    items: list[Span] = []

    def read_item(position: int) -> int:
        items.append(_value_at(text, position))
        return items[-1].end

    return Span(items, start, _read_parts(text, start + 1, "]", read_item))


def _read_parts(text: str, position: int, closing: str, read_part: Callable[[int], int]) -> int:
    """Read the comma-separated parts of an object or an array, and return where it ends."""
    position = _skip_space(text, position)
    is_first = True
    while not text.startswith(closing, position):
        if not is_first:
            position = _skip_space(text, _skip_mark(text, position, ","))
        position = _skip_space(text, read_part(position))
        is_first = False
    return position + 1


def _value_at(text: str, start: int) -> Span:
    value, end = _DECODER.raw_decode(text, start)
    return Span(value, start, end)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _skip_mark(text: str, position: int, mark: str) -> int:
    position = _skip_space(text, position)
    if not text.startswith(mark, position):
        raise json.JSONDecodeError(f"Expecting {mark!r}", text, position)
    return position + 1
