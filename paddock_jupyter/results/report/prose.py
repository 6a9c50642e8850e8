"""Markdown as HTML, with its maths as MathML, which a browser draws without a script."""

import html
import re
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from paddock_jupyter.results.report.pictures import Pictures
from paddock_jupyter.results.report.sanitising import TAGS, sanitised

_TAG_START = re.compile(r"<(/?)([a-zA-Z][\w-]*)")
_PLAIN_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}|\\label\{[^}]*\}")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|eqnarray\*?|gather\*?)\}")


def markdown_html(source: str, pictures: Pictures) -> Markup:
    """As in Lab, Markdown never runs a script, even in a trusted notebook."""
    renderer = _Renderer(escape=False)
    return sanitised(MarkdownWithMath(renderer=renderer).render(source), pictures)


class _Renderer(IPythonRenderer):
    def block_html(self, html: str) -> str:
        return _with_other_tags_as_text(html)

    def inline_html(self, html: str) -> str:
        return _with_other_tags_as_text(html)

    def heading(self, text: str, level: int, **_: object) -> str:
        """Its id is the one that Lab gives it, so that links within the notebook work."""
        anchor = html.escape(Markup(text).striptags().replace(" ", "-"))
        return f'<h{level} id="{anchor}">{text}</h{level}>'

    def block_mermaidjs(self, code: str) -> str:
        """Drawing the diagram would need a script, so its source is shown."""
        return f"<pre>{html.escape(code)}</pre>"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """nbconvert would fail on a missing attachment. The pictures are embedded later."""
        return str(Markup('<img src="{}" alt="{}">').format(url, Markup(text).striptags()))

    def task_list_item(self, text: str, checked: bool = False) -> str:
        return f"<li>{'☑' if checked else '☐'} {text}</li>"

    def inline_math(self, body: str) -> str:
        return _maths(body, "inline")

    def block_math(self, body: str) -> str:
        return _maths(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return _maths(f"\\begin{{{name}}}{body}\\end{{{name}}}", "block")


def _with_other_tags_as_text(text: str) -> str:
    def shown(tag: re.Match[str]) -> str:
        return tag[0] if tag[2].lower() in TAGS else html.escape(tag[0])

    return _TAG_START.sub(shown, text)


def _maths(latex: str, display: str) -> str:
    simplified = _ALIGNED.sub(r"\1{align*}", _PLAIN_ENVIRONMENT.sub("", latex))
    try:
        root = convert_to_element(simplified, display=display)
    except Exception:  # The converter's errors have no common base.
        return f"<code>{html.escape(latex)}</code>"
    # The converter puts character references in the text, where they would be escaped again.
    for element in root.iter():
        element.text = html.unescape(element.text or "")
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)
