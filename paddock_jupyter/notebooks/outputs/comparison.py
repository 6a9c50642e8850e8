"""Compares two lists of outputs. Timings, addresses and generated ids are not differences."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from paddock_jupyter.notebooks.charts.equality import same_chart
from paddock_jupyter.notebooks.charts.finding import (
    PICTURE_TYPES,
    SVG_TYPE,
    SpecifiedChart,
    specified_charts,
)
from paddock_jupyter.notebooks.charts.summaries import data_addresses, summarise
from paddock_jupyter.notebooks.outputs.markup import parse_markup
from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.notebooks.outputs.volatile import steady_messages, steady_text
from paddock_jupyter.protocol.notebooks import Json

_SHORT_CHARACTERS = 600
_WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
_DATA_TYPES = ("application/json", "application/geo+json", "application/vnd.dataresource+json")
_LEFT_OUT = re.compile(r"\[About [\d,]+ characters of output were left out\.")
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_NOTES = (b"tEXt", b"iTXt", b"zTXt", b"tIME")


@dataclass(frozen=True)
class Comparison:
    """`old` and `new` are short texts from where the outputs differ, or empty if words don't help.

    `why` is a sentence. It says why nothing could be compared, or what differs if that is not text.
    """

    verdict: Literal["same", "different", "not_compared"]
    old: str = ""
    new: str = ""
    why: str = ""


_SAME = Comparison("same")


def compare_outputs(old: Sequence[Json], new: Sequence[Json]) -> Comparison:
    """Both are whole outputs in nbformat, with each text as one string.

    This blocks for as long as it takes to parse them, so call it on a thread.
    """
    return _worst(_comparisons(old, new))


def _worst(comparisons: Iterable[Comparison]) -> Comparison:
    worst = _SAME
    try:
        for comparison in comparisons:
            if comparison.verdict == "different":
                return comparison
            if worst is _SAME:
                worst = comparison
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
        return _not_compared("An output is not in a valid format.")
    return worst


def _comparisons(old: Sequence[Json], new: Sequence[Json]) -> Iterator[Comparison]:
    messages = [_stderr(old), _stderr(new)]
    if any(map(_LEFT_OUT.search, messages)):
        yield _not_compared("The output is too long to be kept whole.")
        return
    before, after = _results(old), _results(new)
    if len(before) != len(after):
        yield _different(_described(before), _described(after), "The number of outputs differs.")
        return
    for one, other in zip(before, after, strict=True):
        yield _worst(_compare_data(one, other))
    logs = _compare_texts(*map(steady_messages, messages))
    if logs is not _SAME:
        why = "Its messages on stderr differ, and they may be only a log."
        yield replace(logs, verdict="not_compared", why=why)


def _stderr(outputs: Sequence[Json]) -> str:
    return "".join(output["text"] for output in outputs if output.get("name") == "stderr")


def _results(outputs: Sequence[Json]) -> list[Json]:
    """The data of each output by media type. Printed text is joined, however it was split."""
    results: list[Json] = []
    printed: list[str] = []
    for output in [*outputs, {}]:
        if output.get("output_type") == "stream":
            printed += [] if output.get("name") == "stderr" else [output["text"]]
            continue
        data = output.get("data") or {}
        if output.get("output_type") == "error":
            data = {"text/plain": f"{output.get('ename')}: {output.get('evalue')}"}
        if only_loads_plotly(data):
            continue
        if steady_text(text := "".join(printed)):
            results.append({"text/plain": text})
        printed = []
        results += [data] if data else []
    return results


def only_loads_plotly(data: Json) -> bool:
    """Plotly shows this once in a kernel's life, with whichever chart comes first."""
    html = str(data.get("text/html", "")).lstrip()
    is_loader = html.startswith("<script") and "window.PlotlyConfig" in html[:200]
    return is_loader and 'class="plotly-graph-div"' not in html


def _compare_data(old: Json, new: Json) -> Iterator[Comparison]:
    charts = list(specified_charts(old)), list(specified_charts(new))
    if any(charts):
        # A tab adds a picture of a chart, so only the specifications and any words are compared.
        if len(charts[0]) != len(charts[1]):
            yield _different(_described([old]), _described([new]), "The kind of output differs.")
        yield from map(_compare_charts, *charts)
        yield _compare_texts(*(_words(data.get("text/html", "")) for data in (old, new)))
        return
    if "text/plain" in old and "text/plain" in new:
        yield _compare_texts(old["text/plain"], new["text/plain"])
    for media_type in sorted((old.keys() | new.keys()) - {"text/plain"}):
        if media_type in old and media_type in new:
            yield _compare_type(media_type, old[media_type], new[media_type])
        elif media_type.startswith("image/") or not old.keys() & new.keys():
            yield _different(_described([old]), _described([new]), "The kind of output differs.")
        else:
            yield _not_compared("The output comes in another format than before.")


def _compare_charts(old: SpecifiedChart, new: SpecifiedChart) -> Comparison:
    if not same_chart(old, new):
        return _different(summarise(old), summarise(new), "A chart differs.")
    if old.kind != "Plotly" and data_addresses(old.spec):
        return _not_compared("A chart reads its data from a file or an address.")
    return _SAME


def _compare_type(media_type: str, old: object, new: object) -> Comparison:
    if media_type == _WIDGET_TYPE:
        return _not_compared("What a widget shows is not saved with the cell.")
    if media_type.endswith("javascript"):
        return _not_compared("A script draws this output in the browser.")
    if media_type in PICTURE_TYPES:
        if not old or not new:
            return _not_compared("A picture was not kept.")
        is_same = _pixels(str(old)) == _pixels(str(new))
        return _SAME if is_same else Comparison("different", why="A picture differs.")
    if media_type in ("text/html", SVG_TYPE):
        return _compare_markup(str(old), str(new), is_picture=media_type == SVG_TYPE)
    if media_type.startswith("text/"):
        return _compare_texts(str(old), str(new))
    if old == new:
        return _SAME
    if media_type in _DATA_TYPES:
        texts = (json.dumps(one, sort_keys=True, ensure_ascii=False) for one in (old, new))
        return _different(next(texts), next(texts))
    return _not_compared(f"Paddock cannot read outputs of the type {media_type}.")


def _compare_markup(old: str, new: str, *, is_picture: bool) -> Comparison:
    before, after = parse_markup(old), parse_markup(new)
    if is_picture and before != after:
        return Comparison("different", why="A picture differs.")
    if before.words != after.words:
        return _different(" ".join(before.words), " ".join(after.words))
    if before != after and (before.scripts or after.scripts):
        return _not_compared("A script draws this output in the browser.")
    if before != after:
        return Comparison("different", why="Only its pictures or its styles differ.")
    if before.embeds_outside:
        return _not_compared("It shows a file or a page whose contents are not in the notebook.")
    return _SAME


def _compare_texts(old: str, new: str) -> Comparison:
    before, after = steady_text(old), steady_text(new)
    return _SAME if before == after else _different(before, after)


def _words(html: str) -> str:
    return " ".join(parse_markup(html).words)


def _pixels(picture: str) -> bytes:
    """A picture's bytes, without a PNG's notes on when and by what it was drawn."""
    data = base64.b64decode(picture)
    if not data.startswith(_PNG_SIGNATURE):
        return data
    chunks, start = [], len(_PNG_SIGNATURE)
    while start < len(data):
        # A chunk has 12 bytes around its contents: its length, its type and a checksum.
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if data[start + 4 : start + 8] not in _PNG_NOTES:
            chunks.append(data[start:end])
        start = end
    return b"".join(chunks)


def _described(results: list[Json]) -> str:
    parts = []
    for data in results:
        charts = [f"[a {chart.kind} chart]" for chart in specified_charts(data)]
        parts += charts or [steady_text(render([{"data": data}]).text)]
    return "\n".join(parts) or "(no output)"


def _not_compared(why: str) -> Comparison:
    return Comparison("not_compared", why=why)


def _different(old: str, new: str, why: str = "") -> Comparison:
    if old == new:
        return Comparison("different", why=why)
    unequal = (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    first = next(unequal, min(len(old), len(new)))
    start = 0
    if first > _SHORT_CHARACTERS // 2:
        earliest = first - _SHORT_CHARACTERS // 3
        start = old.find("\n", earliest, first) + 1 or earliest
    return Comparison("different", _excerpt(old, start), _excerpt(new, start), why)


def _excerpt(text: str, start: int) -> str:
    end = start + _SHORT_CHARACTERS
    before, after = "…\n" if start else "", "…" if end < len(text) else ""
    return f"{before}{text[start:end]}{after}" or "(no output)"
