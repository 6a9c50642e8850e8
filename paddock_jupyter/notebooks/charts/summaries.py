"""Says in words what a chart's specification shows: its parts, axes and ranges."""

import base64
import math
import re
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from paddock_jupyter.notebooks.charts.finding import SpecifiedChart
from paddock_jupyter.protocol.notebooks import Json

_MAX_LINES = 60
_MAX_LINE_CHARACTERS = 500
_MAX_VALUES_LISTED = 12
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Plotly's names for the types of its base64 arrays, and Python's.
_TYPE_CODES = {
    **{"i1": "b", "u1": "B", "u1c": "B", "i2": "h", "u2": "H"},
    **{"i4": "i", "u4": "I", "f4": "f", "f8": "d"},
}
_TRACE_ARRAYS = (
    *("x", "y", "z", "r", "theta", "lat", "lon", "locations", "labels", "values", "value"),
    *("open", "high", "low", "close"),
)
_AXIS = re.compile(r"[xyz]axis\d*")
_INNER_VIEWS = ("layer", "concat", "hconcat", "vconcat", "marks")


def summarise(chart: SpecifiedChart) -> str:
    """This blocks. A specification is whatever a cell displayed, so it may have any shape."""
    try:
        if chart.kind == "Plotly":
            lines = list(_plotly_lines(chart.spec))
        else:
            lines = list(_vega_lines(chart.spec, chart.spec.get("datasets") or {}, []))
            lines += [f"data from {address}" for address in data_addresses(chart.spec)]
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
        return "Its specification is not valid."
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"and {len(lines) - _MAX_LINES:,} more lines"]
    return "\n".join(line[:_MAX_LINE_CHARACTERS] for line in lines) or "It is empty."


def data_addresses(spec: Json) -> list[str]:
    """The files and addresses from which a Vega or Vega-Lite chart loads data."""
    addresses: list[str] = []
    waiting: list[tuple[str, object]] = [("", spec)]
    while waiting:
        key, part = waiting.pop()
        if isinstance(part, list):
            waiting += [(key, item) for item in part]
        elif isinstance(part, dict):
            if key == "data" and "url" in part:
                addresses.append(str(part["url"]))
            waiting += [item for item in part.items() if item[0] not in ("values", "datasets")]
    return addresses


def _plotly_lines(figure: Json) -> Iterator[str]:
    layout = figure.get("layout") or {}
    if title := _title(layout):
        yield f"title: {title}"
    for name, axis in [*layout.items(), *(layout.get("scene") or {}).items()]:
        if _AXIS.fullmatch(name):
            facts = [f"“{_title(axis)}”"] if _title(axis) else []
            facts += [f"{key} {axis[key]}" for key in ("type", "range") if key in axis]
            if facts:
                yield f"{name}: {', '.join(facts)}"
    if frames := figure.get("frames"):
        yield f"an animation of {len(frames)} frames, which begins with these traces"
    for number, trace in enumerate(figure.get("data") or [], 1):
        facts = [trace.get("type", "scatter"), trace.get("mode")]
        facts += [f"“{trace['name']}”"] if trace.get("name") else []
        facts += [f"on {trace[key]}" for key in ("xaxis", "yaxis") if trace.get(key, "")[1:]]
        yield f"trace {number}: {' '.join(filter(None, facts))}"
        arrays = [(key, trace[key]) for key in _TRACE_ARRAYS if key in trace]
        arrays += [(one.get("label"), one.get("values")) for one in trace.get("dimensions", [])]
        for name, values in arrays:
            yield f"  {name}: {_spread(plotly_values(values))}"


def plotly_values(values: Any) -> Sequence[Any]:
    if isinstance(values, dict):
        return array(_TYPE_CODES[values["dtype"]], base64.b64decode(values["bdata"]))
    if not isinstance(values, list):
        return [values]
    if values and isinstance(values[0], list | dict):
        return [value for row in values for value in plotly_values(row)]
    return values


def _vega_lines(view: Json, datasets: Json, rows: list[Any]) -> Iterator[str]:
    """`rows` is the data of the enclosing view, which a view without its own inherits."""
    if title := _title(view):
        yield f"title: {title}"
    if isinstance(data := view.get("data"), dict):
        values = data.get("values") or datasets.get(data.get("name", ""))
        rows = values if isinstance(values, list) else []
    if mark := view.get("mark") or view.get("type"):
        yield f"mark: {mark['type'] if isinstance(mark, dict) else mark}"
    if steps := view.get("transform"):
        yield f"  transform, which the ranges do not reflect: {steps}"
    for key in ("facet", "repeat"):
        if key in view:
            yield f"{key}: {view[key]}"
    for channel, encoding in (view.get("encoding") or {}).items():
        if isinstance(encoding, dict) and channel != "tooltip":
            yield f"  {channel}: {_encoding(encoding, rows)}"
    inner = [one for key in _INNER_VIEWS for one in view.get(key, [])]
    if "spec" in view:
        inner.append(view["spec"])
    for one in inner:
        yield from _vega_lines(one, datasets, rows)


def _encoding(encoding: Json, rows: list[Any]) -> str:
    keys = ("field", "type", "aggregate", "bin", "timeUnit", "title", "scale", "value", "datum")
    text = ", ".join(f"{key} {encoding[key]}" for key in keys if key in encoding)
    field = encoding.get("field")
    values = [row[field] for row in rows if isinstance(field, str) and field in row]
    return f"{text}; the data has {_spread(values)}" if values else text


def _title(part: Json) -> str:
    title = part.get("title") or ""
    return str(title.get("text", "") if isinstance(title, dict) else title)


def _spread(values: Sequence[Any]) -> str:
    if len(values) <= _MAX_VALUES_LISTED:
        return ", ".join(map(_text, values)) or "no values"
    present = [value for value in values if not _is_missing(value)]
    count = f"{len(values):,} values"
    if len(present) < len(values):
        count += f" ({len(values) - len(present):,} missing)"
    if not present:
        return count
    are_numbers = all(isinstance(value, int | float) for value in present)
    if are_numbers or all(isinstance(value, str) and _DATE.match(value) for value in present):
        return f"{count} from {_text(min(present))} to {_text(max(present))}"
    distinct = list(dict.fromkeys(map(_text, present)))
    more = ", …" if len(distinct) > _MAX_VALUES_LISTED else ""
    return f"{count}, {len(distinct):,} distinct: {', '.join(distinct[:_MAX_VALUES_LISTED])}{more}"


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _text(value: object) -> str:
    if _is_missing(value):
        return "missing"
    return f"{value:.7g}" if isinstance(value, float) else str(value)
