"""The tools that add, move and delete cells."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, Self
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, model_validator

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.marks import source_diff
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.changing import (
    also_running,
    check_unlocked,
    mark_change,
    with_doubts,
)
from paddock_jupyter.tools.notebook.running import check_as_approved, run_cells

CellType = Literal["code", "markdown", "raw"]
Neighbour = Annotated[str | None, Field(description="A cell id.")]


class NewCell(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str
    cell_type: CellType = "code"


class CellInsert(NotebookTool):
    """Add one cell (source) or several (cells), at the end unless after or before is given.

    Returns their ids. With run: true it also runs them, and returns their outputs as cell_run does.
    """

    tool_name = "cell_insert"
    tool_kind = "edit"
    tool_title = "Add to"

    source: str | None = None
    cell_type: CellType = "code"
    cells: list[NewCell] | None = Field(None, min_length=1, max_length=100)
    after: Neighbour = None
    before: Neighbour = None
    # The name `run` is taken by the method that every tool has.
    then_run: bool = Field(False, alias="run")

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.source is None) == (self.cells is None):
            raise ValueError("give either source or cells")
        return self

    @property
    def new_cells(self) -> list[NewCell]:
        return self.cells or [NewCell(source=self.source or "", cell_type=self.cell_type)]

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        code_at = {
            place: one.source
            for place, one in enumerate(self.new_cells, start=1)
            if one.cell_type == "code" and one.source.strip()
        }
        if not (self.then_run and code_at):
            return prepared
        prepared = also_running(prepared, list(code_at.values()))
        # An error about the notebook is reported only once the policy has allowed the call.
        with suppress(NotebookError):
            notebook = await prepared.document.read()
            start = _insertion_index(notebook, self.after, self.before)
            numbers = tuple(start + place for place in code_at)
            return replace(prepared, cell_numbers=numbers, language=notebook.code_language)
        return prepared

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        # A Stop may interrupt the run, but it must not leave only some of the cells added.
        cell_ids, reply = await asyncio.shield(self._insert(call, context))
        if call.kind == "run":
            notebook = await call.document.save()
            cells = [cell for cell in map(notebook.cell, cell_ids) if cell.has_code]
            check_as_approved(call, [cell.source for cell in cells])
            ran = await run_cells(notebook, cells, call, context, reply.text)
            reply = replace(ran, diff=reply.diff)
        added = zip(cell_ids, self.new_cells, strict=True)
        markdown = {one: cell.source for one, cell in added if cell.cell_type == "markdown"}
        return await with_doubts(reply, context, call.document, markdown)

    async def _insert(
        self, call: NotebookCall, context: NotebookContext
    ) -> tuple[list[str], ToolReply]:
        document, seen = call.document, await context.seen_cells(call.document)
        after, before = self.after, self.before
        cell_ids, lines, diff = [], [], list[str]()
        async with document.batch():
            for cell in self.new_cells:
                cell_id = uuid4().hex[:8]
                notebook = await document.change(partial(_insertion, cell, cell_id, after, before))
                number = _insertion_index(notebook, after, before) + 1
                seen.record_whole(cell_id, cell.source)
                cell_ids.append(cell_id)
                lines.append(f"Added cell {number} (id {cell_id}).")
                if self.cells:
                    diff.append(f"@ cell {number}")
                diff += source_diff("", cell.source)
                after, before = cell_id, None
        await seen.save()
        for cell_id, cell in zip(cell_ids, self.new_cells, strict=True):
            await mark_change(context, document, cell_id, None, cell.source)
        return cell_ids, ToolReply("\n".join(lines), diff=diff)


class CellMove(NotebookTool):
    """Move a cell with its outputs, to the end unless after or before is given."""

    tool_name = "cell_move"
    tool_kind = "edit"
    tool_title = "Move a cell of"

    cell_id: str
    after: Neighbour = None
    before: Neighbour = None

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        def plan(notebook: Snapshot) -> wire.MoveCell:
            index = notebook.cell(self.cell_id).index
            destination = _insertion_index(notebook, self.after, self.before)
            if destination > index:
                # Taking the cell out moves the later cells up by one.
                destination -= 1
            return wire.MoveCell(index=index, to=destination)

        moved = plan(await call.document.change(plan))
        await context.news(call.document).moved(self.cell_id)
        context.notebooks.work.report(context.chat.id, "change", call.document, self.cell_id)
        return ToolReply(f"Moved cell {moved.index + 1}, which is now cell {moved.to + 1}.")


class CellDelete(NotebookTool):
    """Delete a cell with its outputs."""

    tool_name = "cell_delete"
    tool_kind = "edit"
    tool_title = "Delete a cell of"

    cell_id: str

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        seen = await context.seen_cells(call.document)

        def plan(notebook: Snapshot) -> wire.DeleteCell:
            cell = notebook.cell(self.cell_id)
            check_unlocked(cell, "editable", "deletable")
            seen.check_unchanged(cell)
            return wire.DeleteCell(index=cell.index, expected=cell.source)

        notebook = await call.document.change(plan)
        cell = notebook.cell(self.cell_id)
        neighbour = notebook.cells[
            cell.index - 1 if cell.index else min(1, len(notebook.cells) - 1)
        ]
        context.notebooks.work.report(context.chat.id, "change", call.document, neighbour.id)
        await context.marks.drop(call.document.location.file, [cell.id])
        await context.news(call.document).deleted(cell.id)
        return ToolReply(f"{cell.label} is deleted.", diff=source_diff(cell.source, ""))


def _insertion(
    new: NewCell, cell_id: str, after: str | None, before: str | None, notebook: Snapshot
) -> wire.InsertCell | None:
    # On a second attempt: a tab may have saved the cell and closed before it answered.
    if any(cell.id == cell_id for cell in notebook.cells):
        return None
    index = _insertion_index(notebook, after, before)
    return wire.InsertCell(index=index, cell_id=cell_id, cell_type=new.cell_type, source=new.source)


def _insertion_index(notebook: Snapshot, after: str | None, before: str | None) -> int:
    if after and before:
        raise NotebookError("Give `after` or `before`, not both.")
    if after:
        return notebook.cell(after).index + 1
    return notebook.cell(before).index if before else len(notebook.cells)
