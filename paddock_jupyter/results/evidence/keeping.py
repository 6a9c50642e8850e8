"""Keep as cell: puts throw-away code into its notebook."""

from uuid import uuid4

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.protocol.evidence import KeptCell
from paddock_jupyter.protocol.notebooks import InsertCell
from paddock_jupyter.results.ties import normalised


async def keep_as_cell(document: Document, code: str) -> KeptCell:
    """It goes below the last code, where everything that it read is defined. It is not run."""
    new_id, source = uuid4().hex[:8], normalised(code)
    cell_id, index = new_id, 0

    def plan(notebook: Snapshot) -> InsertCell | None:
        nonlocal cell_id, index
        cells = [cell for cell in notebook.cells if cell.has_code]
        for cell in cells:
            if normalised(cell.source) == source:
                cell_id, index = cell.id, cell.index
                return None
        cell_id, index = new_id, cells[-1].index + 1 if cells else len(notebook.cells)
        return InsertCell(index=index, cell_id=new_id, cell_type="code", source=source)

    await document.change(plan)
    where = f"cell {index + 1} of {document.location.name}"
    if cell_id == new_id:
        summary = f"Added as {where}. It has not been run."
    else:
        summary = f"The code is already in {where}."
    path = document.location.path
    return KeptCell(path=path, cell_id=cell_id, cell_number=index + 1, summary=summary)
