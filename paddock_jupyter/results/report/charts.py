"""Altair, Vega and Plotly charts for a page that makes no request."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from markupsafe import Markup

from paddock_jupyter.notebooks.charts.finding import SpecifiedChart
from paddock_jupyter.notebooks.charts.summaries import data_addresses, summarise
from paddock_jupyter.results.report.pictures import data_url
from paddock_jupyter.results.report.text import left_out, preformatted

PLOTLY_CLASS = '<div class="report-plotly"'
# These traces fetch their outlines or tiles.
_MAP_TRACE = re.compile(r"geo|map$|mapbox|choropleth")
_NOT_MAPS = ("heatmap", "treemap")


def chart_html(chart: SpecifiedChart, picture: Markup) -> Markup:
    """`picture` is the one that a tab saved with the chart, or is empty."""
    if chart.kind != "Plotly":
        return _vega(chart, picture)
    if not plotly_library():
        return picture or _in_words(chart, "Plotly is not installed where Jupyter runs.")
    traces = chart.spec.get("data") or []
    types = {str(trace.get("type")) for trace in traces}.difference(_NOT_MAPS)
    if any(map(_MAP_TRACE.search, types)):
        return picture or _in_words(chart, "A map needs the internet.")
    layout = dict(chart.spec.get("layout") or {})
    images = layout.get("images") or []
    layout["images"] = [one for one in images if str(one.get("source")).startswith("data:")]
    figure = {"data": traces, "layout": layout, "frames": chart.spec.get("frames") or []}
    # Python writes NaN, which JSON does not have.
    text = json.dumps(json.loads(json.dumps(figure), parse_constant=lambda _: None))
    fallback = picture or _in_words(chart, "It needs a browser that runs scripts.")
    return Markup(PLOTLY_CLASS + ' data-figure="{}">{}</div>').format(text, fallback)


@cache
def plotly_library() -> str:
    """The script that comes with the server's Plotly package, or "" if there is none."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        return ""
    file = Path(package.origin).parent / "package_data" / "plotly.min.js"
    return file.read_text(encoding="utf-8") if file.is_file() else ""


def _vega(chart: SpecifiedChart, picture: Markup) -> Markup:
    if data_addresses(chart.spec):
        return picture or _in_words(chart, "Its data is in a file or at an address.")
    if not find_spec("vl_convert"):
        return picture or _in_words(chart, "Drawing it needs the extra paddock-jupyter[charts].")
    from paddock_jupyter.notebooks.charts.vega import draw_as_svg

    try:
        svg, notes = draw_as_svg(chart.spec, is_lite=chart.kind == "Vega-Lite")
    except ValueError:
        return picture or _in_words(chart, "Drawing it failed.")
    url = data_url("image/svg+xml", svg.encode())
    image = Markup('<img src="{}" alt="{}">').format(url, f"A chart. {summarise(chart)}")
    return image + Markup().join(map(left_out, notes))


def _in_words(chart: SpecifiedChart, why: str) -> Markup:
    return left_out(f"A chart is not shown. {why} In summary:") + preformatted(summarise(chart))
