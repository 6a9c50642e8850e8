"""Lines up the cells of a notebook and its variants, and keeps those that differ."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from paddock_jupyter.history.variants.merging import interleave, keyed_like, shown_outputs
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.protocol.variants import (
    ComparedCell,
    ComparedNotebook,
    ComparedRow,
    Comparison,
)
from paddock_jupyter.results.service import Results

_WARNINGS = {"stale": "Stale", "edited": "Edited since it ran"}
# After a restart this is true of every cell, so it does not make a cell differ.
_NOT_RUN = "Not run in this kernel"


@dataclass(frozen=True)
class _Column:
    cells: list[Cell]
    # The name of each code cell's state, by cell id.
    states: dict[str, str]


async def compare(
    original: Document, variants: dict[str, Document], results: Results
) -> Comparison:
    """`variants` has each variant's notebook by the variant's id."""
    notebooks, columns = [], []
    for variant_id, document in [(None, original), *variants.items()]:
        notebook, is_trusted = await document.read_with_trust()
        states = (await results.assess(document, notebook)).states
        columns.append(_Column(notebook.cells, {key: one.state for key, one in states.items()}))
        path = document.location.path or document.location.name
        notebooks.append(ComparedNotebook(path=path, variant_id=variant_id, is_trusted=is_trusted))
    rows, same_cells = await asyncio.to_thread(_rows, columns)
    return Comparison(notebooks=notebooks, rows=rows, same_cells=same_cells)


def _rows(columns: Sequence[_Column]) -> tuple[list[ComparedRow], int]:
    keyed = [_keyed_by_place(columns[0].cells, column.cells) for column in columns]
    order: list[str] = []
    for cells in keyed:
        order = interleave(order, list(cells))
    rows = []
    for key in order:
        row = [cells.get(key) for cells in keyed]
        shown = [_shown(cell, column) for cell, column in zip(row, columns, strict=True)]
        if all(one == shown[0] for one in shown):
            continue
        compared = [
            _compared(cell, _counterparts(row, index), column) if cell else None
            for index, (cell, column) in enumerate(zip(row, columns, strict=True))
        ]
        rows.append(ComparedRow(cells=compared))
    return rows, len(order) - len(rows)


def _keyed_by_place(original: Sequence[Cell], cells: Sequence[Cell]) -> dict[str, Cell]:
    """Cells that two variants added at the same place get the same key, and so share a row."""
    known = {cell.id for cell in original}
    keyed, anchor, added = {}, "", 0
    for key, cell in keyed_like(original, cells).items():
        if key in known:
            anchor, added = key, 0
            keyed[key] = cell
        elif cell.source.strip() or cell.outputs:
            added += 1
            keyed[f"{added} after {anchor}"] = cell
    return keyed


def _shown(cell: Cell | None, column: _Column) -> object:
    """Equal outputs differ if only one is out of date, since it may change when it is run."""
    if cell is None:
        return None
    is_out_of_date = bool(cell.outputs) and column.states.get(cell.id) in _WARNINGS
    return cell.type, cell.source, shown_outputs(cell), is_out_of_date


def _counterparts(row: Sequence[Cell | None], index: int) -> list[Cell]:
    """A variant's cell is compared with the original's, and the original's with every variant's."""
    return [cell for cell in (row[:1] if index else row[1:]) if cell]


def _compared(cell: Cell, counterparts: Sequence[Cell], column: _Column) -> ComparedCell:
    changed: set[int] = set()
    for other in counterparts:
        matcher = SequenceMatcher(None, cell.source.split("\n"), other.source.split("\n"))
        for action, start, end, _, _ in matcher.get_opcodes():
            if action != "equal":
                changed.update(range(start, end))
    return ComparedCell(
        id=cell.id,
        number=cell.index + 1,
        type=cell.type,
        source=cell.source,
        changed_lines=sorted(changed),
        outputs=cell.outputs,
        warning=_warning(cell, column.states.get(cell.id, "")),
    )


def _warning(cell: Cell, state: str) -> str:
    if cell.shows_error:
        return ""
    if state == "not_run" and cell.outputs:
        return _NOT_RUN
    return _WARNINGS.get(state, "")
