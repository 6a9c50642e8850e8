"""Tells whether two specifications describe the same chart."""

import json
import math
import re
from typing import Any

from paddock_jupyter.notebooks.charts.finding import SpecifiedChart
from paddock_jupyter.notebooks.charts.summaries import plotly_values
from paddock_jupyter.protocol.notebooks import Json

# Altair numbers its parameters and views in the order in which the kernel made them.
_GENERATED_NAME = re.compile(r"\b(?:param|view)_[0-9a-f]+(?![0-9a-z])|\bselector\d{3}")
# Plotly writes these into a figure as it draws it, and as the user zooms or hides a trace.
_VIEW_KEYS = frozenset(
    (
        *("height", "autosize", "dragmode", "hovermode", "showspikes", "hiddenlabels", "visible"),
        *("range", "autorange", "camera", "aspectratio", "aspectmode", "center", "zoom", "scale"),
        *("bearing", "pitch", "rotation", "active", "selections", "selectedpoints", "level"),
        *("autobinx", "autobiny", "xbins", "ybins", "autocontour", "start", "end"),
        *("zauto", "zmin", "zmax", "cauto", "cmin", "cmax"),
    )
)
_GUESSED_AXIS_TYPES = ("linear", "date", "category", "multicategory", "-")
_HEIGHT_IN_LAB = 360


def same_chart(old: SpecifiedChart, new: SpecifiedChart) -> bool:
    """A specification is whatever a cell displayed, so this may raise almost any error."""
    if old.kind != new.kind:
        return False
    if old.kind != "Plotly":
        return _vega_text(old.spec) == _vega_text(new.spec)
    before, after = _figure(old.spec), _figure(new.spec)
    if _was_drawn(old.spec):
        before = _without_additions(before, after)
    if _was_drawn(new.spec):
        after = _without_additions(after, before)
    return bool(before == after)


def plotly_without_view(spec: Json) -> Any:
    """The figure without any key that drawing it or zooming in can write."""

    def without_view(part: Any, parent: str) -> Any:
        if isinstance(part, list):
            return [without_view(item, parent) for item in part]
        if not isinstance(part, dict):
            return part
        kept = {key: value for key, value in part.items() if not _is_addition(parent, key, value)}
        return {key: without_view(value, key) for key, value in kept.items()}

    return without_view(_figure(spec), "")


def _vega_text(spec: Json) -> tuple[str, list[Any]]:
    """The specification as text with its generated names numbered afresh, and its data apart."""
    datasets, tables = spec.get("datasets") or {}, []

    def without_data(part: Any, key: str) -> Any:
        if key == "values":
            tables.append(as_in_browser(part))
            return None
        if isinstance(part, list):
            return [without_data(item, key) for item in part]
        if not isinstance(part, dict):
            return as_in_browser(part)
        if key == "data" and part.get("name") in datasets:
            part = {**part, "name": None, "values": datasets[part["name"]]}
        return {name: without_data(part[name], name) for name in sorted(part)}

    rest = {key: value for key, value in spec.items() if key not in ("datasets", "$schema")}
    names: dict[str, str] = {}
    text = _GENERATED_NAME.sub(
        lambda found: names.setdefault(found[0], f"name{len(names)}"),
        json.dumps(without_data(rest, "")),
    )
    # An expression can read a data set that no view names.
    return text, [
        *tables,
        *(as_in_browser(datasets[name]) for name in sorted(datasets) if name in text),
    ]


def as_in_browser(part: Any) -> Any:
    """The value as it is after a trip through the browser, which has one type of number."""
    if isinstance(part, list):
        return [as_in_browser(item) for item in part]
    if isinstance(part, dict):
        return {key: as_in_browser(value) for key, value in part.items()}
    if isinstance(part, int | float) and not isinstance(part, bool):
        return float(part) if math.isfinite(part) else None
    return part


def _figure(spec: Json) -> Any:
    layout = {key: value for key, value in (spec.get("layout") or {}).items() if key != "template"}
    figure = {"data": spec.get("data"), "layout": layout, "frames": spec.get("frames") or None}
    return as_in_browser(_decoded(figure))


def _decoded(part: Any) -> Any:
    """Unpack the arrays, and drop the ids and the ranges that Plotly worked out by itself."""
    if isinstance(part, list):
        return [_decoded(item) for item in part]
    if not isinstance(part, dict):
        return part
    if "bdata" in part:
        values = list(plotly_values(part))
        for length in reversed(re.findall(r"\d+", str(part.get("shape", "")))[1:]):
            values = [values[at : at + int(length)] for at in range(0, len(values), int(length))]
        return values
    dropped = ("uid", "range") if part.get("autorange") in (True, "reversed") else ("uid",)
    return {key: _decoded(value) for key, value in part.items() if key not in dropped}


def _was_drawn(spec: Json) -> bool:
    layout = spec.get("layout") or {}
    parts = [*layout.values(), *(layout.get("scene") or {}).values()]
    has_guesses = any(
        isinstance(part, dict) and ("autorange" in part or part.get("type") in _GUESSED_AXIS_TYPES)
        for part in parts
    )
    return has_guesses or "autosize" in layout or layout.get("height") == _HEIGHT_IN_LAB


def _without_additions(drawn: Any, other: Any, parent: str = "") -> Any:
    """Leave out of a drawn figure the keys that drawing adds, unless the other has them too."""
    if isinstance(drawn, list) and isinstance(other, list) and len(drawn) == len(other):
        return [_without_additions(*pair, parent) for pair in zip(drawn, other, strict=True)]
    if not isinstance(drawn, dict) or not isinstance(other, dict):
        return drawn
    kept = {}
    for key, value in drawn.items():
        if key == "autorange" and other.get(key) == "reversed":
            # Drawing turns "reversed" into a plain `true` with a range that runs backwards.
            kept[key] = "reversed"
        elif key in other:
            kept[key] = _without_additions(value, other[key], key)
        elif not _is_addition(parent, key, value):
            kept[key] = value
    return kept


def _is_addition(parent: str, key: str, value: Any) -> bool:
    if key in _VIEW_KEYS or (parent, key) == ("contours", "size"):
        return True
    if isinstance(value, dict):
        return all(_is_addition(key, *item) for item in value.items())
    return key == "type" and value in _GUESSED_AXIS_TYPES
