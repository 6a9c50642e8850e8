"""Outputs as a model can take them: plain text, and pictures."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser

from paddock_jupyter.notebooks.charts.finding import PICTURE_TYPES
from paddock_jupyter.protocol.notebooks import Json

# R's help pages underline a letter by printing "_" and a backspace before it.
_TERMINAL_CODES = re.compile(r"_\x08|\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))")
# Python's default repr, which says nothing about the object.
_BARE_OBJECT = re.compile(r"<[\w.]+( object)?( at 0x[0-9a-fA-F]+)?>")
# These types are text, or have an equivalent in the output's plain text.
_READABLE_TYPE = re.compile(
    r"text/(?!javascript)|application/(json|vnd\.(jupyter\.widget|dataresource|dataframe|google))"
)
_UNSEEN_TAG = re.compile(r"<(script|iframe|canvas|svg|img|video|audio|object|embed)\b", re.I)


@dataclass
class Rendered:
    """Outputs for a model. Each picture is a pair of its media type and its data in base64."""

    text: str = ""
    pictures: list[tuple[str, str]] = field(default_factory=list)


def render(outputs: Sequence[Json]) -> Rendered:
    """This draws nothing, so it is quick. A chart that comes with no picture is only named."""
    rendered, parts = Rendered(), []
    for output in outputs:
        data = output.get("data") or {}
        if output.get("output_type") == "stream":
            parts.append(output.get("text", ""))
        elif output.get("output_type") == "error":
            parts.append(_traceback(output))
        elif media_type := next((kind for kind in PICTURE_TYPES if kind in data), None):
            rendered.pictures.append((media_type, "".join(data[media_type].split())))
            parts.append("[a picture]")
        else:
            parts.append(_as_text(data))
    text = "\n".join(part.removesuffix("\n") for part in parts if part)
    rendered.text = _TERMINAL_CODES.sub("", text)
    return rendered


def joined(parts: Sequence[Rendered]) -> Rendered:
    text = "\n".join(part.text for part in parts if part.text)
    return Rendered(text, [picture for part in parts for picture in part.pictures])


def cut(text: str, limit: int) -> str:
    """Shorten the text by cutting its middle, since the end often holds the result or the error."""
    if len(text) <= limit:
        return text
    note = f"[{len(text) - limit:,} characters are cut here. Print less to see a part of them.]"
    return f"{text[: limit // 2]}\n{note}\n{text[-(limit // 2) :]}"


def _traceback(error: Json) -> str:
    lines = error.get("traceback") or [f"{error.get('ename')}: {error.get('evalue')}"]
    # IPython begins a traceback with a line of dashes as wide as a terminal.
    return _TERMINAL_CODES.sub("", "\n".join(lines)).lstrip("-").lstrip("\n")


def _as_text(data: Json) -> str:
    """The output's words, after a note on any part of it that words do not convey."""
    words = _words(data)
    if unseen := _unseen_part(data):
        words = "" if _BARE_OBJECT.fullmatch(words) else words
        return f"[{unseen}, which cannot be shown here]\n{words}"
    if not words and "text/html" in data:
        return "[HTML that has no text]"
    return words or "[an output that has no text]"


def _unseen_part(data: Json) -> str | None:
    for media_type in data:
        if not _READABLE_TYPE.match(media_type):
            return f"an output of the type {media_type}"
    if tag := _UNSEEN_TAG.search(str(data.get("text/html", ""))):
        return f"HTML with <{tag[1].lower()}> content"
    return None


def _words(data: Json) -> str:
    plain = str(data.get("text/plain", ""))
    if plain and not _BARE_OBJECT.fullmatch(plain):
        return plain
    if "text/html" in data:
        return _HtmlText.of(str(data["text/html"]))
    if "application/json" in data:
        return json.dumps(data["application/json"], ensure_ascii=False)
    return str(data.get("text/markdown") or data.get("text/latex") or plain)


class _HtmlText(HTMLParser):
    @classmethod
    def of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        lines = (" ".join(line.split()) for line in "".join(parser._parts).splitlines())
        return "\n".join(filter(None, lines))

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("td", "th"):
            self._parts.append(" | ")
        elif tag in ("tr", "p", "div", "br", "li", "h1", "h2", "h3", "h4"):
            self._parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # not in a script or a style
            self._parts.append(data.replace("\n", " "))
