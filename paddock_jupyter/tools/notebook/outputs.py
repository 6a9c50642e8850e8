"""What the model is shown of a cell's outputs."""

import asyncio
from collections.abc import Sequence

from paddock_jupyter.notebooks.charts import drawing, plotly_pictures
from paddock_jupyter.notebooks.charts.finding import SpecifiedChart, Svg, undrawn_chart
from paddock_jupyter.notebooks.outputs.rendering import Rendered, joined, render
from paddock_jupyter.notebooks.tables.displayed import hidden_columns, shape_if_cut
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext
from paddock_jupyter.tools.notebook.replies import MAX_PICTURES, ROOM_CHARACTERS

_MAX_TABLES_COMPLETED = 4
# This much of a reply is left for headings and for the source of the cell.
_HEADING_CHARACTERS = 1500
_LEAST_TABLE_CHARACTERS = 2000
_OUT_OF_TIME = "[A chart, which you cannot see: this call has too many. Read this cell alone.]"


async def show_outputs(
    outputs: Sequence[Json], cell_id: str | None, call: NotebookCall, context: NotebookContext
) -> Rendered:
    """The outputs as text and pictures. `cell_id` is None for throw-away code."""
    parts, charts, cut_tables = await asyncio.to_thread(_first_look, outputs)
    has_just_run, clock = call.kind == "run", call.chart_clock
    from_tab: dict[int, str] = {}
    if has_just_run and cell_id:
        from_tab = await plotly_pictures.drawn_by_tab(call.document, cell_id, charts, clock)
    # A reply holds only the last pictures, so earlier charts are not drawn.
    for index, chart in list(charts.items())[-MAX_PICTURES:]:
        if index in from_tab:
            parts[index] = drawing.as_picture(from_tab[index], [])
        elif not clock.may_draw():
            parts[index] = Rendered(_OUT_OF_TIME)
        elif isinstance(chart, Svg):
            parts[index] = await drawing.draw_svg(chart)
        elif chart.kind != "Plotly":
            parts[index] = await drawing.draw_vega(chart)
        elif has_just_run:
            channel = await context.notebooks.kernels.connect_if_running(call.document.location)
            parts[index] = await plotly_pictures.export_or_summarise(chart, channel)
        else:
            # Exporting starts a browser in the kernel, which a call that only reads must not do.
            parts[index] = await drawing.in_words(chart, "No picture was saved with it.")
    if completed := list(cut_tables.items())[-_MAX_TABLES_COMPLETED:]:
        channel = await context.notebooks.kernels.connect_if_running(call.document.location)
        room = ROOM_CHARACTERS - _HEADING_CHARACTERS - sum(len(part.text) for part in parts)
        share = max(room // len(completed), _LEAST_TABLE_CHARACTERS)
        for index, shape in completed:
            part, count = parts[index], outputs[index].get("execution_count")
            part.text += f"\n{await hidden_columns(channel, part.text, shape, count, share)}"
    return joined(parts)


def _first_look(
    outputs: Sequence[Json],
) -> tuple[list[Rendered], dict[int, Svg | SpecifiedChart], dict[int, tuple[int, int]]]:
    """Each output as it is, and by their indexes the charts and the shapes of the cut tables."""
    parts = [render([output]) for output in outputs]
    charts, cut_tables = {}, {}
    for index, output in enumerate(outputs):
        if chart := undrawn_chart(output.get("data") or {}):
            charts[index] = chart
        elif shape := shape_if_cut(parts[index].text):
            cut_tables[index] = shape
    return parts, charts, cut_tables
