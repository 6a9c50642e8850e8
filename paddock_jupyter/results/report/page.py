"""Puts a report's page together. This runs in a worker."""

import base64
import hashlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup
from nbconvert.filters.highlight import Highlight2HTML
from pygments.formatters import HtmlFormatter

from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.report.charts import PLOTLY_CLASS, plotly_library
from paddock_jupyter.results.report.outputs import output_html
from paddock_jupyter.results.report.pictures import Pictures
from paddock_jupyter.results.report.prose import markdown_html
from paddock_jupyter.results.report.text import preformatted

_NO_REQUESTS = (
    "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data:; font-src data:"
)


@dataclass(frozen=True)
class _Section:
    """One cell. `code` is None unless it is a code cell."""

    number: int
    notes: list[str]
    code: Markup | None
    parts: list[Markup]


def write_page(
    *,
    name: str,
    cells: list[Json],
    language: str,
    is_trusted: bool,
    folder: str,
    root: str,
    made_at: str,
    notices: list[Json],
) -> str:
    highlight = Highlight2HTML(pygments_lexer="ipython3" if language == "python" else language)
    sections = []
    for cell in cells:
        source, code = cell["source"], None
        if not source.strip() and not cell["outputs"]:
            continue
        pictures = Pictures(Path(folder), Path(root), cell["attachments"])
        if cell["type"] == "code":
            code = Markup(highlight(source))
            parts = [output_html(one, pictures, is_trusted=is_trusted) for one in cell["outputs"]]
        elif cell["type"] == "markdown":
            parts = [markdown_html(source, pictures)]
        else:
            parts = [preformatted(source)]
        sections.append(_Section(cell["index"] + 1, cell["notes"], code, list(filter(None, parts))))

    has_plotly = any(PLOTLY_CLASS in part for section in sections for part in section.parts)
    scripts = [plotly_library(), _asset("draw_plotly.js")] if has_plotly else []
    template = Environment(autoescape=True, trim_blocks=True).from_string(_asset("page.html.j2"))
    return template.render(
        name=name,
        made_at=made_at,
        notices=notices,
        sections=sections,
        policy=_policy(scripts, is_trusted=is_trusted),
        styles=Markup(_asset("page.css") + _code_colours()),
        scripts=map(Markup, scripts),
    )


def _policy(scripts: list[str], *, is_trusted: bool) -> str:
    """The browser enforces this, behind the sanitising: no request, and only our own scripts."""
    if is_trusted:
        return f"{_NO_REQUESTS}; script-src 'unsafe-inline' 'unsafe-eval'"
    digests = (base64.b64encode(hashlib.sha256(one.encode()).digest()).decode() for one in scripts)
    # Plotly's WebGL charts compile code as they draw.
    allowed = [*(f"'sha256-{digest}'" for digest in digests), "'unsafe-eval'"]
    return f"{_NO_REQUESTS}; script-src {' '.join(allowed)}" if scripts else _NO_REQUESTS


def _code_colours() -> str:
    light, dark = (
        "\n".join(HtmlFormatter(style=style).get_token_style_defs(".highlight"))
        for style in ("default", "github-dark")
    )
    return (
        f"@media print, (prefers-color-scheme: light) {{\n{light}\n}}\n"
        f"@media screen and (prefers-color-scheme: dark) {{\n{dark}\n}}"
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
