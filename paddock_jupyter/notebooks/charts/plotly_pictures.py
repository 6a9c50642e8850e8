"""Gets a picture of a Plotly chart, which only a browser can draw."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from paddock_jupyter.notebooks.charts.clock import ChartClock
from paddock_jupyter.notebooks.charts.drawing import as_picture, in_words
from paddock_jupyter.notebooks.charts.finding import PLOTLY_TYPE, SpecifiedChart, Svg
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import export_plotly
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.variables import call_in_kernel
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.protocol.notebooks import Json

_POLL_SECONDS = 0.2
_NO_EXPORT = "To see it, install kaleido and Chrome for the kernel, or draw it with matplotlib."


async def drawn_by_tab(
    document: Document, cell_id: str, charts: Mapping[int, Svg | SpecifiedChart], clock: ChartClock
) -> dict[int, str]:
    """The PNGs of a cell's Plotly charts, by their indexes in `charts`.

    Plotly's extension for Lab adds a PNG to an output once it has drawn it.
    """
    wanted = [
        index
        for index, chart in charts.items()
        if isinstance(chart, SpecifiedChart) and chart.kind == "Plotly"
    ]
    if not wanted or not document.is_open:
        return {}
    with suppress(NotebookError):
        while True:
            shown = await _plotly_outputs(document, cell_id, whole=False)
            is_drawn = ["image/png" in data for data in shown]
            if all(is_drawn) or not clock.may_wait_for_tab():
                break
            await asyncio.sleep(_POLL_SECONDS)
        shown = await _plotly_outputs(document, cell_id, whole=True) if any(is_drawn) else []
        if len(shown) == len(wanted):
            pairs = zip(wanted, shown, strict=True)
            return {index: data["image/png"] for index, data in pairs if data.get("image/png")}
    return {}


async def _plotly_outputs(document: Document, cell_id: str, *, whole: bool) -> list[Json]:
    outputs = (await document.read(whole=whole)).cell(cell_id).outputs
    return [output["data"] for output in outputs if PLOTLY_TYPE in (output.get("data") or {})]


async def export_or_summarise(chart: SpecifiedChart, channel: Channel | None) -> Rendered:
    figure = {key: chart.spec[key] for key in ("data", "layout") if key in chart.spec}
    with suppress(NotebookError):
        if channel and await call_in_kernel(channel, [export_plotly], "can_export()"):
            png = await call_in_kernel(channel, [export_plotly], "export(figure)", figure=figure)
            return as_picture(png, [])
    return await in_words(chart, _NO_EXPORT)
