"""Puts one cell back as it was in an earlier version of its notebook."""

import asyncio
import hashlib
from dataclasses import replace
from uuid import uuid4

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.projects.comparing_notebooks import CellPair, content_of
from paddock_jupyter.protocol.changes import CellRevertPlan
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.protocol.notebooks import Json

# Outputs of these types cannot run a script, so bringing them back leaves a notebook trusted.
_INERT_TYPES = {"text/plain", "image/png", "image/jpeg", "image/gif"}
_SOURCE_CHARACTERS = 20_000
_CHANGED_AGAIN = "The cell has changed since you were asked, so it was left as it is. Look again."
_NOT_RECOGNISED = (
    "This notebook's cells have no ids, and the cell has changed since, so Paddock cannot tell "
    "which one it is. Change it by hand."
)


async def plan_revert(document: Document, pair: CellPair) -> CellRevertPlan:
    notebook = await document.read(whole=True)
    return await asyncio.to_thread(lambda: _plan(_present_cell(notebook, pair), pair))


async def revert(document: Document, pair: CellPair, seen: str) -> str | None:
    """`seen` is from the plan that the user confirmed. A cell that has changed since is kept.

    Returns the id of the cell that now has its earlier content, if there is one.
    """
    old_id = (pair.old or {}).get("id")
    reverted_id: str | None = None

    def cells_after(notebook: Snapshot) -> list[Cell]:
        nonlocal reverted_id
        cells, present = list(notebook.cells), _present_cell(notebook, pair)
        plan = _plan(present, pair)
        if plan.seen != seen:
            raise ConflictError(_CHANGED_AGAIN)
        if plan.state == "reverted":
            return cells
        if pair.old is None:
            return [cell for cell in cells if cell is not present]
        if present is None:
            is_free = isinstance(old_id, str) and old_id and not notebook.find(old_id)
            reverted_id = str(old_id) if is_free else uuid4().hex[:8]
            index = _former_index(notebook, pair)
            cells.insert(index, Cell.of(pair.old, reverted_id, index))
        else:
            reverted_id = present.id
            # The diff does not show tags and other metadata, so a revert leaves them alone.
            earlier = Cell.of(pair.old, present.id, present.index)
            cells[present.index] = replace(earlier, metadata=present.metadata)
        return cells

    await document.replace_cells(cells_after, keeps_trust=_is_inert(pair.old))
    return reverted_id


def _plan(present: Cell | None, pair: CellPair) -> CellRevertPlan:
    now = content_of(present.as_json(with_id=False) if present else None)
    plan = CellRevertPlan(
        state="changed_since",
        number=present.index + 1 if present else None,
        source=present.source[:_SOURCE_CHARACTERS] if present else "",
        seen=hashlib.sha256(repr(now).encode(errors="replace")).hexdigest(),
    )
    if now == content_of(pair.old):
        plan.state = "reverted"
    elif now == content_of(pair.new):
        plan.state = "as_shown"
    elif present and pair.new and present.source == Cell.of(pair.new, "", 0).source:
        plan.state = "run_since"
    return plan


def _present_cell(notebook: Snapshot, pair: CellPair) -> Cell | None:
    """The cell as the notebook has it now, or None if it is not there."""
    cell_id = (pair.new or pair.old or {}).get("id")
    if cell_id:
        return notebook.find(cell_id)
    # In an old notebook, a cell is known only by its place or by a source that no other has.
    sources = [cell.source for cell in notebook.cells]
    if sources == [cell["source"] for cell in pair.new_cells]:
        return None if pair.new_index is None else notebook.cells[pair.new_index]
    for cell, siblings in ((pair.new, pair.new_cells), (pair.old, pair.old_cells)):
        if cell and [other["source"] for other in siblings].count(cell["source"]) == 1:
            if sources.count(cell["source"]) == 1:
                return notebook.cells[sources.index(cell["source"])]
            if pair.new is None and cell["source"] not in sources:
                return None
    raise ConflictError(_NOT_RECOGNISED)


def _former_index(notebook: Snapshot, pair: CellPair) -> int:
    """Just below the nearest of the cells that used to be above it."""
    for above in reversed(pair.old_cells[: pair.old_index]):
        alike = (cell for cell in notebook.cells if cell.source == above["source"])
        if cell := notebook.find(above.get("id") or "") or next(alike, None):
            return cell.index + 1
    return 0


def _is_inert(cell: Json | None) -> bool:
    outputs = (cell or {}).get("outputs") or []
    return all(_INERT_TYPES.issuperset(output.get("data") or {}) for output in outputs)
