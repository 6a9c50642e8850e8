"""Finds the chart in an output's data."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from paddock_jupyter.protocol.notebooks import Json

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PLOTLY_TYPE = "application/vnd.plotly.v1+json"
SVG_TYPE = "image/svg+xml"

_VEGA_TYPE = re.compile(r"application/vnd\.vega(lite)?\.v\d+[+.]json")
# Altair's HTML passes the specification to a function, or assigns it to a variable.
_BEFORE_SPEC = re.compile(r"(?:\}\)\(|(?:var|const) spec = )(?=\{\s*\")")
_BEFORE_TRACES = re.compile(r"""Plotly\.newPlot\(\s*["'][^"']*["'],\s*(?=\[)""")
_BEFORE_LAYOUT = re.compile(r"\s*,\s*(?=\{)")
_BEFORE_FRAMES = re.compile(r"""Plotly\.addFrames\(\s*["'][^"']*["'],\s*(?=\[)""")


@dataclass(frozen=True)
class Svg:
    text: str


@dataclass(frozen=True)
class SpecifiedChart:
    """A chart that is a description in JSON, which the browser draws."""

    kind: Literal["Vega-Lite", "Vega", "Plotly"]
    spec: Json


def undrawn_chart(data: Json) -> Svg | SpecifiedChart | None:
    """The chart in this data, unless the data has a picture of it too."""
    if any(media_type in data for media_type in PICTURE_TYPES):
        return None
    if isinstance(data.get(SVG_TYPE), str):
        return Svg(data[SVG_TYPE])
    if isinstance(data.get(PLOTLY_TYPE), dict):
        return SpecifiedChart("Plotly", data[PLOTLY_TYPE])
    return next((chart for chart in specified_charts(data) if chart.kind != "Plotly"), None)


def specified_charts(data: Json) -> Iterator[SpecifiedChart]:
    """The charts in this data, whether or not it has a picture too. HTML can hold several."""
    if isinstance(data.get(PLOTLY_TYPE), dict):
        yield SpecifiedChart("Plotly", data[PLOTLY_TYPE])
        return
    for media_type, spec in data.items():
        if (found := _VEGA_TYPE.fullmatch(media_type)) and isinstance(spec, dict):
            yield SpecifiedChart("Vega-Lite" if found[1] else "Vega", spec)
            return
    html = str(data.get("text/html", ""))
    yield from _embedded_vega(html)
    yield from _embedded_plotly(html)


def looks_like_chart(data: Json) -> bool:
    """A quick test that parses nothing."""
    if PLOTLY_TYPE in data or any(map(_VEGA_TYPE.fullmatch, data)):
        return True
    return "vegaEmbed" in str(data.get("text/html", ""))


def _embedded_vega(html: str) -> Iterator[SpecifiedChart]:
    if "vegaEmbed" not in html:
        return
    for found in _BEFORE_SPEC.finditer(html):
        try:
            spec, _ = json.JSONDecoder().raw_decode(html, found.end())
        except (ValueError, RecursionError):
            continue
        schema = str(spec.get("$schema"))
        if "/vega-lite/" in schema:
            yield SpecifiedChart("Vega-Lite", spec)
        elif "/vega/" in schema:
            yield SpecifiedChart("Vega", spec)


def _embedded_plotly(html: str) -> Iterator[SpecifiedChart]:
    decode = json.JSONDecoder().raw_decode
    for found in _BEFORE_TRACES.finditer(html):
        figure: Json = {}
        try:
            figure["data"], end = decode(html, found.end())
            if layout := _BEFORE_LAYOUT.match(html, end):
                figure["layout"], end = decode(html, layout.end())
            if frames := _BEFORE_FRAMES.search(html, end, max(html.find("</script>", end), end)):
                figure["frames"], _ = decode(html, frames.end())
        except (ValueError, RecursionError):
            continue
        yield SpecifiedChart("Plotly", figure)
