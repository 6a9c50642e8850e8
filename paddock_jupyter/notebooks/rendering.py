"""Outputs as a model can take them: plain text, and pictures."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser

from paddock_jupyter.protocol.notebooks import Json

_TERMINAL_CODES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# What Python prints for an object that has nothing to say as text.
_BARE_OBJECT = re.compile(r"<[\w.]+( object)?( at 0x[0-9a-fA-F]+)?>")
_UNSEEN_PLOTS = re.compile(r"image/|application/(pdf|vnd\.(plotly|vega|bokeh|holoviews))")


@dataclass
class Rendered:
    """Each picture is its media type and its base64."""

    text: str = ""
    pictures: list[tuple[str, str]] = field(default_factory=list)


def render(outputs: Sequence[Json]) -> Rendered:
    rendered, parts = Rendered(), []
    for output in outputs:
        data = output.get("data") or {}
        if output.get("output_type") == "stream":
            parts.append(output.get("text", ""))
        elif output.get("output_type") == "error":
            parts.append(_traceback(output))
        elif media_type := next((kind for kind in _PICTURE_TYPES if kind in data), None):
            rendered.pictures.append((media_type, "".join(data[media_type].split())))
            parts.append("[a picture]")
        else:
            parts.append(_words(data))
    text = "\n".join(part.removesuffix("\n") for part in parts if part)
    rendered.text = _TERMINAL_CODES.sub("", text)
    return rendered


def cut(text: str, limit: int) -> str:
    """The middle goes, since the end often holds the result or the error."""
    if len(text) <= limit:
        return text
    note = f"[{len(text) - limit:,} characters are cut here. Print less to see a part of them.]"
    return f"{text[: limit // 2]}\n{note}\n{text[-(limit // 2) :]}"


def _traceback(error: Json) -> str:
    lines = error.get("traceback") or [f"{error.get('ename')}: {error.get('evalue')}"]
    # IPython begins with a rule as wide as a terminal.
    return _TERMINAL_CODES.sub("", "\n".join(lines)).lstrip("-").lstrip("\n")


def _words(data: Json) -> str:
    if unseen := next(filter(_UNSEEN_PLOTS.match, data), None):
        return f"[a plot as {unseen}, which only the user sees. Draw it as a PNG to see it.]"
    plain = str(data.get("text/plain", ""))
    if plain and not _BARE_OBJECT.fullmatch(plain):
        return plain
    if "text/html" in data:
        return _HtmlText.of(str(data["text/html"])) or "[HTML that has no text]"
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
