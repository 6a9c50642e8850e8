"""Taking back the change that a mark stands for."""

import asyncio

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.saved_cells import find_saved_cell, read_saved_cells
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.storage.notebook_tables import MarkVersion


async def undo_change(document: Document, mark: MarkVersion) -> None:
    """Restore the cell's old source, or delete a new cell, and save the notebook.

    The outputs stay only if the cell has not run since the agent changed it.
    """

    def clear_outputs(notebook: Snapshot) -> wire.SetOutputs | None:
        cell = _marked_cell(notebook, mark)
        if cell.type != "code":
            return None
        return wire.SetOutputs(index=cell.index, outputs=[], execution_count=None, running=False)

    def restore_source(notebook: Snapshot) -> wire.Change:
        index = _marked_cell(notebook, mark).index
        if mark.before is None:
            return wire.DeleteCell(index=index, expected=mark.after)
        return wire.EditCell(index=index, expected=mark.after, source=mark.before)

    if mark.before is not None and await _has_run_since(document, mark):
        await document.change(clear_outputs)
    await document.change(restore_source)


async def _has_run_since(document: Document, mark: MarkVersion) -> bool:
    await document.save()
    cells = await asyncio.to_thread(read_saved_cells, document.location.file)
    cell = find_saved_cell(cells, mark.cell_id, mark.after)
    return cell is None or await asyncio.to_thread(cell.outputs_digest) != mark.outputs_digest


def _marked_cell(notebook: Snapshot, mark: MarkVersion) -> Cell:
    """The ids in an old-format notebook do not last, so a cell may be found by its source."""
    with_id = [cell for cell in notebook.cells if cell.id == mark.cell_id]
    matches = [cell for cell in with_id or notebook.cells if cell.source == mark.after]
    if len(matches) != 1:
        raise NotebookError("The cell has changed since.")
    return matches[0]
