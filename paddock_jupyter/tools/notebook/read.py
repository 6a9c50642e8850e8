"""The tool that reads cells."""

import asyncio
from typing import Self

from pydantic import Field, model_validator

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.kernels.widget_sync import with_live_widgets
from paddock_jupyter.notebooks.outputs.markdown import pictures_in, without_picture_data
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.notebooks.outputs.widget_views import has_widgets
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.outputs import show_outputs
from paddock_jupyter.tools.notebook.replies import (
    MAX_PICTURES,
    ROOM_CHARACTERS,
    Section,
    reply_with,
)
from paddock_jupyter.tools.notebook.seen import SeenCells

# Each cell takes this much for its heading and, if it has outputs, at least this much for them.
_HEADING_CHARACTERS = 150
_LEAST_OUTPUT_CHARACTERS = 400
_MAX_IDS_NOT_SHOWN = 30


class CellRead(NotebookTool):
    """Read one cell (cell_id) or several (cell_ids): source, outputs, charts and pictures."""

    tool_name = "cell_read"
    tool_kind = "read"
    tool_title = "Read cells of"

    cell_id: str | None = None
    cell_ids: list[str] | None = Field(None, min_length=1, max_length=1000)
    offset: int = Field(0, ge=0, description="For a very long source: the character to begin at.")

    @model_validator(mode="after")
    def _has_one_selection(self) -> Self:
        if (self.cell_id is None) == (self.cell_ids is None):
            raise ValueError("give either cell_id or cell_ids")
        return self

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        notebook = await call.document.read(whole=True)
        cells = [notebook.cell(one) for one in dict.fromkeys(self.cell_ids or [self.cell_id or ""])]
        seen = await context.seen_cells(call.document)
        sections: list[Section] = []
        room = ROOM_CHARACTERS
        for index, cell in enumerate(cells):
            room -= _HEADING_CHARACTERS + (_LEAST_OUTPUT_CHARACTERS if cell.outputs else 0)
            # Only the first cell may be shown in part. A later one that does not fit is named.
            if index and len(without_picture_data(cell).text) > room:
                sections.append((_not_shown(cells[index:]), Rendered()))
                break
            heading = _source_of(cell, 0 if index else self.offset, room, seen)
            room -= len(heading)
            if cell.type == "code":
                heading += "\nIts outputs:" if cell.outputs else "\nIt has no outputs."
                outputs = await _visible_outputs(cell, call, context)
                sections.append((heading, await show_outputs(outputs, cell.id, call, context)))
            else:
                sections.append((heading, await pictures_in(cell, MAX_PICTURES)))
        await seen.save()
        return await asyncio.to_thread(reply_with, sections)


async def _visible_outputs(cell: Cell, call: NotebookCall, context: NotebookContext) -> list[Json]:
    """A notebook stores only the text that a widget began with, such as a progress bar at 0%."""
    if not has_widgets(cell.outputs):
        return cell.outputs
    channel = await context.notebooks.kernels.connect_if_running(call.document.location)
    return await with_live_widgets(channel, cell.outputs)


def _source_of(cell: Cell, start: int, room: int, seen: SeenCells) -> str:
    shown, end = without_picture_data(cell), start + room
    if shown.is_whole:
        seen.record_part(cell, start, end)
    else:
        seen.record_part(cell, 0, 0)
    heading = f"{cell.label}, {cell.type}\n<source>\n{shown.text[start:end]}\n</source>"
    if len(shown.text) > end:
        heading += f"\nThe source goes on. Call cell_read with offset={end}."
    return heading


def _not_shown(cells: list[Cell]) -> str:
    ids = ", ".join(cell.id for cell in cells[:_MAX_IDS_NOT_SHOWN])
    more = " and the ones after them" if len(cells) > _MAX_IDS_NOT_SHOWN else ""
    return f"These did not fit, so read them in another call: {ids}{more}"
