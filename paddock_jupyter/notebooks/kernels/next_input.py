"""Puts code that a kernel offers into the notebook, as `%load` and `%recall` ask of a front end."""

from dataclasses import dataclass, replace
from uuid import uuid4

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol.notebooks import EditCell, InsertCell, Json

_SHOWN_CHARACTERS = 1000


@dataclass(frozen=True)
class SourceChange:
    """`cell` has the new source. `before` is None if the cell is new."""

    cell: Cell
    before: str | None

    @property
    def shown_characters(self) -> int:
        """How much of the source the note gives."""
        return min(len(self.cell.source), _SHOWN_CHARACTERS)

    @property
    def note(self) -> str:
        what = "replaced its own source with"
        if self.before is None:
            what = f"added a cell below it (id {self.cell.id}) with"
        shown = self.cell.source[: self.shown_characters]
        rest = "" if shown == self.cell.source else "\n[cell_read gives the rest.]"
        return f"{what} this code, which has not run:\n{shown}{rest}"


async def set_next_input(document: Document, ran: Cell, payload: Json) -> SourceChange:
    text = str(payload.get("text", ""))
    if payload.get("replace"):
        return await _replace_source(document, ran, text)
    return await _insert_below(document, ran, text)


async def _replace_source(document: Document, ran: Cell, text: str) -> SourceChange:
    def plan(notebook: Snapshot) -> EditCell | None:
        cell = notebook.cell(ran.id)
        if cell.source == text:
            return None
        if cell.metadata.get("editable") is False:
            raise NotebookError("The cell is locked by its metadata.")
        if cell.source != ran.source:
            raise NotebookError("The user edited the cell while it ran.")
        return EditCell(index=cell.index, expected=cell.source, source=text)

    await document.change(plan)
    return SourceChange(replace(ran, source=text), ran.source)


async def _insert_below(document: Document, ran: Cell, text: str) -> SourceChange:
    cell_id = uuid4().hex[:8]

    def plan(notebook: Snapshot) -> InsertCell | None:
        # On a second attempt: a tab may have saved the cell and closed before it answered.
        if any(cell.id == cell_id for cell in notebook.cells):
            return None
        index = notebook.cell(ran.id).index + 1
        return InsertCell(index=index, cell_id=cell_id, cell_type="code", source=text)

    await document.change(plan)
    return SourceChange((await document.read()).cell(cell_id), None)
