"""Has a chart drawn by a worker, or else says in words what it shows."""

import asyncio
from importlib.util import find_spec

from paddock_jupyter.notebooks.charts.finding import SpecifiedChart, Svg
from paddock_jupyter.notebooks.charts.summaries import data_addresses, summarise
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.notebooks.workers import run_in_worker
from paddock_jupyter.protocol.notebooks import Json

_DRAWING_SECONDS = 30


async def draw_svg(svg: Svg) -> Rendered:
    try:
        return await _draw("svg", {"svg": svg.text})
    except NotebookError as error:
        return Rendered(f"[An SVG picture, which you cannot see. Drawing it failed: {error}]")


async def draw_vega(chart: SpecifiedChart) -> Rendered:
    if not await asyncio.to_thread(find_spec, "vl_convert"):
        return await in_words(chart, "The server lacks the extra paddock-jupyter[charts].")
    if await asyncio.to_thread(data_addresses, chart.spec):
        return await in_words(chart, "Its data is in a file or at an address, which is not read.")
    try:
        return await _draw("vega", {"spec": chart.spec, "is_lite": chart.kind == "Vega-Lite"})
    except NotebookError as error:
        return await in_words(chart, f"Drawing it failed: {error}")


async def in_words(chart: SpecifiedChart, why: str) -> Rendered:
    summary = await asyncio.to_thread(summarise, chart)
    return Rendered(f"[A {chart.kind} chart, which you cannot see. {why} In summary:\n{summary}]")


def as_picture(png: str, notes: list[str]) -> Rendered:
    return Rendered(" ".join(["[a picture]", *notes]), [("image/png", png)])


async def _draw(module: str, arguments: Json) -> Rendered:
    drawn = await run_in_worker(f"{__package__}.{module}.draw", arguments, _DRAWING_SECONDS)
    return as_picture(drawn["png"], drawn["notes"])
