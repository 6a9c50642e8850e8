"""One output of a cell as HTML. What cannot be shown is named, and never dropped in silence."""

import json
import re

from bs4 import BeautifulSoup
from markupsafe import Markup

from paddock_jupyter.notebooks.charts.finding import PICTURE_TYPES, SVG_TYPE, specified_charts
from paddock_jupyter.notebooks.outputs.comparison import only_loads_plotly
from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.report.charts import chart_html
from paddock_jupyter.results.report.pictures import Pictures, data_url
from paddock_jupyter.results.report.prose import markdown_html
from paddock_jupyter.results.report.sanitising import sanitised
from paddock_jupyter.results.report.text import folded, left_out, preformatted

_ACTIVE_TAG = re.compile(r"<(script|iframe|svg|canvas|video|audio|object|embed)\b", re.I)
_LOADING_TAGS = ("iframe", "frame", "object", "embed", "link", "meta", "base")
_ADDRESS = re.compile(r"https?://(?!www\.w3\.org/)|\brequire(js)?\(")
_STYLE_REQUEST = re.compile(r"""@import|url\(\s*(?!["']?(data:|#))""", re.I)
_SVG_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'
_DEFAULT_REPR = re.compile(r"<[^\n]*>")


def output_html(output: Json, pictures: Pictures, *, is_trusted: bool) -> Markup:
    if output["output_type"] == "stream":
        text = output.get("text", "")
        return folded("Messages", text) if output.get("name") == "stderr" else preformatted(text)
    if output["output_type"] == "error":
        message = f"{output.get('ename')}: {output.get('evalue')}"
        line = Markup('<pre class="report-error">{}</pre>').format(message)
        return line + folded("Traceback", render([output]).text)
    try:
        return _rich(output, pictures, is_trusted=is_trusted)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return left_out("An output is not shown, since it is not in a valid format.")


def _rich(output: Json, pictures: Pictures, *, is_trusted: bool) -> Markup:
    data = output.get("data") or {}
    if only_loads_plotly(data):
        return Markup()
    picture, plain = _picture(output), data.get("text/plain", "")
    if charts := list(specified_charts(data)):
        return Markup().join(chart_html(chart, picture) for chart in charts)
    if "application/vnd.jupyter.widget-view+json" in data:
        return picture or left_out("A widget is not shown, since it needs a running kernel.")
    if html := data.get("text/html"):
        if is_trusted and (whole := _self_contained(html, pictures)):
            return whole
        return _reduced(html, plain, picture, pictures, is_trusted=is_trusted)
    if "text/markdown" in data:
        return markdown_html(data["text/markdown"], pictures)
    latex = data.get("text/latex", "").strip()
    if latex.startswith(("$", "\\begin")) and "{tabular}" not in latex:
        return markdown_html(latex, pictures)
    if picture:
        return picture
    if "application/json" in data:
        return preformatted(json.dumps(data["application/json"], indent=2, ensure_ascii=False))
    if data.keys() - {"text/plain", "text/latex"}:
        return left_out("An output is not shown, since only Jupyter can draw it.") + _words(plain)
    return preformatted(plain or latex)


def _picture(output: Json) -> Markup:
    """An SVG goes in an <img> too, where it can neither run a script nor load a file."""
    data = output.get("data") or {}
    media_type = next((kind for kind in (SVG_TYPE, *PICTURE_TYPES) if data.get(kind)), None)
    if media_type is None:
        return Markup()
    content = data[media_type]
    if media_type == SVG_TYPE:
        if "xmlns=" not in content:
            content = content.replace("<svg", f"<svg {_SVG_NAMESPACE}", 1)
        url = data_url(SVG_TYPE, content.strip().encode(errors="replace"))
    else:
        url = f"data:{media_type};base64,{''.join(content.split())}"
    width = output.get("metadata", {}).get(media_type, {}).get("width")
    size = Markup(' width="{}"').format(width) if width else ""
    return Markup('<img src="{}" alt="A picture from this cell"{}>').format(url, size)


def _self_contained(html: str, pictures: Pictures) -> Markup | None:
    """A trusted output with its styles and scripts, or None if it would make a request."""
    soup = BeautifulSoup(html, "html.parser")
    pictures.embed(soup)
    for tag in soup.find_all(True):
        loaded = [tag.get(name) for name in ("src", "poster", "srcset", "background")]
        if tag.name in ("image", "use"):
            loaded += [tag.get("href"), tag.get("xlink:href")]
        style = tag.get_text() if tag.name == "style" else str(tag.get("style", ""))
        if (
            tag.name in _LOADING_TAGS
            or any(address and not str(address).startswith(("data:", "#")) for address in loaded)
            or _STYLE_REQUEST.search(style)
            or (tag.name == "script" and _ADDRESS.search(tag.get_text()))
        ):
            return None
    return Markup(str(soup))


def _reduced(
    html: str, plain: str, picture: Markup, pictures: Pictures, *, is_trusted: bool
) -> Markup:
    # scikit-learn's diagram is a jumble without its styles, and its plain text says the same.
    if "sk-top-container" in html and plain:
        return preformatted(plain)
    if not _ACTIVE_TAG.search(html):
        return sanitised(html, pictures)
    why = "it needs other files or the internet" if is_trusted else "the notebook is not trusted"
    note = left_out(f"The interactive or drawn part of this output is not shown, since {why}.")
    readable = sanitised(html, pictures)
    has_content = bool(readable.striptags()) or "<img" in readable
    return picture or (readable if has_content else _words(plain)) + note


def _words(plain: str) -> Markup:
    return Markup() if _DEFAULT_REPR.fullmatch(plain) else preformatted(plain)
