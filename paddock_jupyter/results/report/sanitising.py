"""Reduces HTML to what can be read, and can neither run nor load anything."""

import nh3
from bs4 import BeautifulSoup
from markupsafe import Markup

from paddock_jupyter.results.report.pictures import Pictures

_MATHS_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mpadded", "mphantom"),
    *("mtable", "mtr", "mtd", "menclose"),
}
_MATHS_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "linethickness"),
    *("stretchy", "fence", "form", "accent", "minsize", "maxsize", "lspace", "rspace", "width"),
    *("columnalign", "movablelimits"),
}
TAGS = nh3.ALLOWED_TAGS | _MATHS_TAGS | {"tfoot", "font"}
_ATTRIBUTES = {
    **nh3.ALLOWED_ATTRIBUTES,
    **dict.fromkeys(_MATHS_TAGS, _MATHS_ATTRIBUTES),
    **{tag: {"id"} for tag in ("h1", "h2", "h3", "h4", "h5", "h6")},
    "a": {"href", "id", "name"},
    "font": {"color"},
    "*": {"style", "class", "title"},
}
_STYLES = {"text-align", "vertical-align", "font-weight", "font-style", "color", "background-color"}
# Pygments names its classes with up to three letters.
_MAX_CLASS_CHARACTERS = 3


def sanitised(html: str, pictures: Pictures) -> Markup:
    if "<img" in html.lower():
        soup = BeautifulSoup(html, "html.parser")
        pictures.embed(soup)
        html = str(soup)
    cleaned = nh3.clean(
        html.encode(errors="replace").decode(),
        tags=TAGS,
        clean_content_tags={"script", "style", "svg", "iframe"},
        attributes=_ATTRIBUTES,
        attribute_filter=_allowed_value,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties=_STYLES,
    )
    return Markup(cleaned)


def _allowed_value(_tag: str, name: str, value: str) -> str | None:
    if name == "src":
        return value if value.startswith("data:image/") else None
    if name == "href":
        return None if "data:" in "".join(value.lower().split()) else value
    if name == "class":
        return value if value == "highlight" or len(value) <= _MAX_CLASS_CHARACTERS else None
    return value
