"""The tools that read and change a notebook's cells."""

import asyncio
from uuid import uuid4

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import ToolReply
from paddock_jupyter.notebooks.cell_ids import digest
from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.rendering import render
from paddock_jupyter.notebooks.snapshot import Cell, Snapshot
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.tools import manual
from paddock_jupyter.tools.marks import Marks, source_diff
from paddock_jupyter.tools.outline import outline
from paddock_jupyter.tools.replies import TEXT_CHARACTERS, reply_with


class CellTools:
    """For one call, by one chat, on one notebook."""

    def __init__(
        self, chat: ChatState, document: Document, tables: NotebookTables, marks: Marks
    ) -> None:
        self._chat = chat
        self._document = document
        self._tables = tables
        self._marks = marks

    async def outline(self, call: manual.NotebookOutline) -> ToolReply:
        found = outline(await self._document.read(), call.start)
        # A glimpse of a cell must not count as having seen what the user changed in it.
        seen = await self._seen()
        await self._see(
            {c.id: c.source for c in found.listed if c.id in found.whole or c.id not in seen}
        )
        return ToolReply(found.text)

    async def read(self, call: manual.CellRead) -> ToolReply:
        cell = (await self._document.read(whole=True)).cell(call.cell_id)
        await self._see({cell.id: cell.source})
        end = call.offset + TEXT_CHARACTERS
        heading = (
            f"{cell.label}, {cell.type}\n<source>\n{cell.source[call.offset : end]}\n</source>"
        )
        if len(cell.source) > end:
            heading += f"\nThe source goes on. Call cell_read with offset={end}."
        if cell.type == "code":
            heading += "\nIts outputs:" if cell.outputs else "\nIt has no outputs."
        return reply_with([(heading, await asyncio.to_thread(render, cell.outputs))])

    async def insert(self, call: manual.CellInsert) -> ToolReply:
        cell_id = uuid4().hex[:8]

        def plan(notebook: Snapshot) -> wire.InsertCell | None:
            # A tab may have saved it and closed before it could say so.
            if any(cell.id == cell_id for cell in notebook.cells):
                return None
            index = _gap(notebook, call.after, call.before)
            return wire.InsertCell(
                index=index, cell_id=cell_id, cell_type=call.cell_type, source=call.source
            )

        number = _gap(await self._document.change(plan), call.after, call.before) + 1
        return await self._wrote(f"Added cell {number} (id {cell_id}).", cell_id, None, call.source)

    async def edit(self, call: manual.CellEdit) -> ToolReply:
        seen = await self._seen()

        def plan(notebook: Snapshot) -> wire.EditCell | None:
            cell = notebook.cell(call.cell_id)
            if cell.source == call.source:
                return None
            _check_changeable(cell, seen, "editable")
            return wire.EditCell(index=cell.index, expected=cell.source, source=call.source)

        cell = (await self._document.change(plan)).cell(call.cell_id)
        return await self._wrote(f"{cell.label} is edited.", cell.id, cell.source, call.source)

    async def move(self, call: manual.CellMove) -> ToolReply:
        def plan(notebook: Snapshot) -> wire.MoveCell:
            index, gap = notebook.cell(call.cell_id).index, _gap(notebook, call.after, call.before)
            return wire.MoveCell(index=index, to=gap - (gap > index))

        moved = plan(await self._document.change(plan))
        return ToolReply(f"Moved cell {moved.index + 1}, which is now cell {moved.to + 1}.")

    async def delete(self, call: manual.CellDelete) -> ToolReply:
        seen = await self._seen()

        def plan(notebook: Snapshot) -> wire.DeleteCell:
            cell = notebook.cell(call.cell_id)
            _check_changeable(cell, seen, "editable", "deletable")
            return wire.DeleteCell(index=cell.index, expected=cell.source)

        cell = (await self._document.change(plan)).cell(call.cell_id)
        await self._marks.drop(self._document.place.file, cell.id)
        return ToolReply(f"{cell.label} is deleted.", diff=source_diff(cell.source, ""))

    async def _wrote(self, text: str, cell_id: str, before: str | None, after: str) -> ToolReply:
        await self._see({cell_id: after})
        if before != after:
            await self._marks.put(self._document.place.file, cell_id, before, after, self._chat)
        return ToolReply(text, diff=source_diff(before or "", after))

    async def _seen(self) -> dict[str, str]:
        return await self._tables.seen(self._chat.id, self._document.place.file)

    async def _see(self, sources: dict[str, str]) -> None:
        digests = {cell_id: digest(source) for cell_id, source in sources.items()}
        await self._tables.see(self._chat.id, self._document.place.file, digests)


def _gap(notebook: Snapshot, after: str | None, before: str | None) -> int:
    """How many cells come before that place."""
    if after and before:
        raise NotebookError("Give `after` or `before`, not both.")
    if after:
        return notebook.cell(after).index + 1
    return notebook.cell(before).index if before else len(notebook.cells)


def _check_changeable(cell: Cell, seen: dict[str, str], *permissions: str) -> None:
    if any(cell.metadata.get(permission) is False for permission in permissions):
        raise NotebookError(f"{cell.label} is locked by its metadata. Only the user can unlock it.")
    if seen.get(cell.id) not in (None, digest(cell.source)):
        raise NotebookError(
            f"{cell.label} was changed by the user since you read it, so it was left as it is. "
            "Call cell_read, and keep their change in yours."
        )
