"""Splits HTML or SVG into the parts that are compared, with its generated ids numbered afresh."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from paddock_jupyter.notebooks.outputs.volatile import steady_text

_WORD = re.compile(r"[\w-]+")
_RANDOM = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_EMBEDDING_TAGS = ("iframe", "img", "image", "video", "audio", "source", "object", "embed")
_ADDRESS_ATTRIBUTES = ("src", "data", "href", "xlink:href")
_NAMING_ATTRIBUTES = ("id", "for", "class", "name", "style", "clip-path", "mask", "filter", "fill")


@dataclass(frozen=True)
class Markup:
    words: list[str]
    # The tags, with their attributes, and the style sheets.
    structure: list[str]
    scripts: list[str]
    # It shows a file or an address, whose contents are not in the output.
    embeds_outside: bool


def parse_markup(text: str) -> Markup:
    parser = _Parser()
    parser.feed(steady_text(text))
    parser.close()
    numbers: dict[str, str] = {}

    def number(name: str) -> str:
        return numbers.setdefault(name, f"id{len(numbers)}")

    def renamed(part: str, may_name_ids: bool) -> str:
        if may_name_ids:
            part = _WORD.sub(lambda one: number(one[0]) if one[0] in parser.ids else one[0], part)
        return _RANDOM.sub(lambda one: number(one[0]), part)

    structure = [renamed(*part) for part in parser.structure]
    scripts = [renamed(script, may_name_ids=True) for script in parser.scripts]
    return Markup(parser.words, structure, scripts, parser.embeds_outside)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        # Each part comes with whether it may refer to an id.
        self.structure: list[tuple[str, bool]] = []
        self.scripts: list[str] = []
        self.ids: set[str] = set()
        self.embeds_outside = False
        # An SVG's metadata holds the time at which it was drawn.
        self._is_in_metadata = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_in_metadata |= tag == "metadata"
        if self._is_in_metadata:
            return
        self.structure.append((f"<{tag}>", False))
        for name, value in sorted((name, value or "") for name, value in attrs):
            if name == "id":
                self.ids.add(value)
            if name == "srcdoc":
                self.scripts.append(value)
                continue
            if tag in _EMBEDDING_TAGS and name in _ADDRESS_ATTRIBUTES:
                self.embeds_outside |= not value.startswith(("data:", "#"))
            may_name_ids = name in _NAMING_ATTRIBUTES or "#" in value or name.startswith("aria-")
            self.structure += [(name, False), (value, may_name_ids)]

    def handle_endtag(self, tag: str) -> None:
        if not self._is_in_metadata:
            self.structure.append((f"</{tag}>", False))
        self._is_in_metadata &= tag != "metadata"

    def handle_data(self, data: str) -> None:
        text = " ".join(data.split())
        if not text or self._is_in_metadata:
            return
        if self.cdata_elem == "script":
            self.scripts.append(text)
        elif self.cdata_elem == "style":
            self.structure.append((text, True))
        else:
            self.words.append(text)
            self.structure.append(("", False))
