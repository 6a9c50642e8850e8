"""The three-way merge of a variant's cells into the original's. These are pure functions.

The base is the variant's notebook as it was at its start.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from paddock_jupyter.notebooks.charts.equality import plotly_without_view
from paddock_jupyter.notebooks.charts.finding import PLOTLY_TYPE
from paddock_jupyter.notebooks.documents.cell_ids import CellIds
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.protocol.notebooks import Json

Action = Literal["add", "change", "update outputs", "delete"]


@dataclass(frozen=True)
class CellChange:
    """What the variant did to one cell. `cell` is the original's, or else the variant's."""

    key: str
    cell: Cell
    action: Action
    # The original has changed the cell in another way.
    is_conflict: bool
    brings_outputs: bool


@dataclass(frozen=True)
class Merge:
    # A cell that stays as it is in the original is the very same object.
    cells: list[Cell]
    taken: list[CellChange]
    kept: list[CellChange]
    # The keys of the cells that get another place among the others.
    moved: set[str]

    @property
    def changed_count(self) -> int:
        return len(self.moved | {change.key for change in self.taken})

    @property
    def kept_numbers(self) -> list[int]:
        """Where the kept cells are after the merge, from 1. A kept deletion has no number."""
        kept = {id(change.cell) for change in self.kept}
        return [number for number, cell in enumerate(self.cells, start=1) if id(cell) in kept]


def merge(
    base: Sequence[Cell],
    original: Sequence[Cell],
    variant: Sequence[Cell],
    overwrite: Collection[str] = (),
) -> Merge:
    """In a conflict the original's cell stays, unless its key is in `overwrite`."""
    bases = {cell.id: cell for cell in base}
    originals, variants = keyed_like(base, original), keyed_like(base, variant)
    moves_cells = _is_reordered(variants, bases) and not _is_reordered(originals, bases)
    leading, following = (variants, originals) if moves_cells else (originals, variants)
    cells, taken, kept = [], [], []
    for key in interleave(list(leading), list(following)):
        old, own, other = bases.get(key), originals.get(key), variants.get(key)
        result = own
        if change := _change(key, old, own, other):
            if change.is_conflict and key not in overwrite:
                kept.append(change)
            else:
                taken.append(change)
                result = _combined(old, own, other)
        if result:
            cells.append(result)
    return Merge(cells, taken, kept, _moved(originals, variants) if moves_cells else set())


def keyed_like(known: Sequence[Cell], cells: Sequence[Cell]) -> dict[str, Cell]:
    """The cells in order, each under the id of the known cell that it is, or else its own id.

    A cell with an unknown id is recognised by its source or its place. Its id may be new because
    it was cut and pasted, or because its file stores no ids.
    """
    ids, known_ids = CellIds(), {cell.id for cell in known}
    ids.of([{"id": cell.id, "source": cell.source} for cell in known])
    found = ids.of(
        [{"id": cell.id if cell.id in known_ids else None, "source": cell.source} for cell in cells]
    )
    return {
        key if key in known_ids else cell.id: cell for key, cell in zip(found, cells, strict=True)
    }


def interleave(leading: Sequence[str], following: Sequence[str]) -> list[str]:
    """Keep the order of `leading`, and put each other key after its predecessor in `following`."""
    after: dict[str | None, list[str]] = {None: [], **{key: [key] for key in leading}}
    anchor = None
    for key in following:
        if key in after:
            anchor = key
        else:
            after[anchor].append(key)
    return [key for keys in after.values() for key in keys]


def shown_outputs(cell: Cell) -> list[object]:
    """The outputs without what differs between any two runs, or changes when Lab draws them."""
    return [_shown_output(output) for output in cell.outputs]


def _shown_output(output: Json) -> object:
    figure = output.get("data", {}).get(PLOTLY_TYPE)
    if isinstance(figure, dict):
        # A figure is whatever the cell displayed, so it may be malformed in any way.
        with suppress(AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
            return plotly_without_view(figure)
    return {name: value for name, value in output.items() if name != "execution_count"}


def _change(key: str, old: Cell | None, own: Cell | None, other: Cell | None) -> CellChange | None:
    if _whole(other) in (_whole(old), _whole(own)):
        return None
    is_edited_here = _text(own) not in (_text(old), _text(other))
    if other is None:
        return CellChange(key, own, "delete", is_edited_here, brings_outputs=False) if own else None
    if _text(other) == _text(old) and is_edited_here:
        # The variant only ran code that the original no longer has.
        return None
    if own is None:
        return CellChange(key, other, "add", is_edited_here, bool(other.outputs))
    if _text(own) != _text(other):
        return CellChange(key, own, "change", is_edited_here, bool(other.outputs))
    # Outputs that the user has made since the start are their work, as their edits are.
    known = [shown_outputs(cell) for cell in (old, other) if cell]
    has_own_outputs = bool(own.outputs) and shown_outputs(own) not in known
    if _metadata(old, own, other) != _stored_metadata(own):
        return CellChange(key, own, "change", has_own_outputs, bool(other.outputs))
    if _run(own) == _run(other):
        return None
    return CellChange(key, own, "update outputs", has_own_outputs, bool(other.outputs))


def _combined(old: Cell | None, own: Cell | None, other: Cell | None) -> Cell | None:
    if own is None or other is None:
        return other
    return replace(other, metadata=_metadata(old, own, other))


def _metadata(old: Cell | None, own: Cell, other: Cell) -> Json:
    """The original's value for each name that it has changed, and the variant's for the others."""
    before = old.metadata if old else {}
    merged = {}
    for name in _stored_metadata(own) | _stored_metadata(other):
        source = other if own.metadata.get(name) == before.get(name) else own
        if name in source.metadata:
            merged[name] = source.metadata[name]
    return merged


def _stored_metadata(cell: Cell) -> Json:
    """An open notebook also notes there whether the cell is trusted, which no file does."""
    return {name: value for name, value in cell.metadata.items() if name != "trusted"}


def _text(cell: Cell | None) -> object:
    return cell and (cell.type, cell.source, cell.attachments)


def _run(cell: Cell) -> object:
    return cell.execution_count, shown_outputs(cell)


def _whole(cell: Cell | None) -> object:
    return cell and (_text(cell), _run(cell), _stored_metadata(cell))


def _moved(before: dict[str, Cell], after: dict[str, Cell]) -> set[str]:
    keys = [key for key in before if key in after]
    matcher = SequenceMatcher(None, keys, list(after), autojunk=False)
    staying = (keys[start : start + size] for start, _, size in matcher.get_matching_blocks())
    return set(keys).difference(*staying)


def _is_reordered(cells: dict[str, Cell], bases: dict[str, Cell]) -> bool:
    return [key for key in cells if key in bases] != [key for key in bases if key in cells]
