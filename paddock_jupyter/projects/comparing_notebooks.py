"""Two versions of a notebook, as cells and outputs. Everything here blocks."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from paddock_jupyter.git.diffing import line_diff
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.projects.comparing_outputs import compared, visible
from paddock_jupyter.protocol.changes import CellDiff, DiffLine, FileDiff, Status
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.protocol.notebooks import Json

_MAX_CELLS = 200
_MAX_LINES = 300


@dataclass(frozen=True)
class CellContent:
    """All of a cell that a comparison looks at."""

    type: str
    source: str
    outputs: Rendered | None


@dataclass(frozen=True)
class CellPair:
    """One cell in both versions of a notebook. An index is None where the cell is missing."""

    old_cells: list[Json]
    new_cells: list[Json]
    old_index: int | None
    new_index: int | None
    has_moved: bool = False

    @property
    def old(self) -> Json | None:
        return None if self.old_index is None else self.old_cells[self.old_index]

    @property
    def new(self) -> Json | None:
        return None if self.new_index is None else self.new_cells[self.new_index]

    @property
    def number(self) -> int:
        """The old place of a deleted cell, and the new place of any other."""
        index = self.old_index if self.new_index is None else self.new_index
        return (index or 0) + 1

    @property
    def differs(self) -> bool:
        return self.old != self.new and content_of(self.old) != content_of(self.new)

    @property
    def is_output_only(self) -> bool:
        old, new = self.old, self.new
        if old is None or new is None or self.has_moved:
            return False
        return (old["cell_type"], _lines(old)) == (new["cell_type"], _lines(new))

    @property
    def key(self) -> str:
        change = (self.number, content_of(self.old), content_of(self.new))
        return hashlib.sha256(repr(change).encode(errors="replace")).hexdigest()


def content_of(cell: Json | None) -> CellContent | None:
    if cell is None:
        return None
    return CellContent(cell["cell_type"], _lines(cell), visible(cell.get("outputs") or []))


def notebook_diff(before: bytes, after: bytes) -> FileDiff:
    """Compare two notebooks.

    Empty bytes mean that the file does not exist on that side. Raises NotebookError if either is
    not a notebook.
    """
    changed = list(_changed_pairs(before, after))
    # A run of the whole notebook must not crowd out the few cells whose code changed.
    by_weight = sorted(range(len(changed)), key=lambda at: changed[at].is_output_only)
    cells = [_diff(changed[at]) for at in sorted(by_weight[:_MAX_CELLS])]
    if len(changed) > _MAX_CELLS:
        note = f"These are the first {_MAX_CELLS} changed cells, counting changes of code first."
        return FileDiff(note=note, cells=cells)
    quiet = "No cell's source or output differs, only metadata or execution counts."
    return FileDiff(note="" if cells else quiet, cells=cells)


def find_pair(before: bytes, after: bytes, key: str) -> CellPair:
    """The change whose diff has this `revert_key`."""
    for pair in _changed_pairs(before, after):
        if pair.key == key:
            return pair
    raise ConflictError("The notebook has changed since this was shown. Look at the cell again.")


def _cells(content: bytes) -> list[Json]:
    return StoredNotebook(content.decode(errors="replace"), "").notebook.cells if content else []


def _changed_pairs(before: bytes, after: bytes) -> Iterator[CellPair]:
    old, new = _cells(before), _cells(after)
    origins = _origins(old, new)
    gone = deque(sorted(set(range(len(old))) - set(origins.values())))
    previous = -1
    for index in range(len(new)):
        origin = origins.get(index)
        while gone and gone[0] < (previous + 2 if origin is None else origin):
            yield CellPair(old, new, gone.popleft(), None)
        pair = CellPair(old, new, origin, index, has_moved=origin is not None and origin < previous)
        if origin is not None:
            previous = origin
        if pair.has_moved or pair.differs:
            yield pair
    yield from (CellPair(old, new, index, None) for index in gone)


def _origins(old: list[Json], new: list[Json]) -> dict[int, int]:
    """Map the index of each new cell to its index in the old notebook, if it was there.

    Cells are matched by id, then by source, and then by the cell before them.
    """
    origins: dict[int, int] = {}
    keys: list[Callable[[Json], Hashable]] = [lambda c: c.get("id"), lambda c: c["source"]]
    for key in keys:
        free, taken = defaultdict[Hashable, deque[int]](deque), set(origins.values())
        for index, cell in enumerate(old):
            if index not in taken and key(cell) is not None:
                free[key(cell)].append(index)
        for index, cell in enumerate(new):
            if index not in origins and free[key(cell)]:
                origins[index] = free[key(cell)].popleft()
    taken = set(origins.values())
    for index, cell in enumerate(new):
        candidate = 0 if index == 0 else origins.get(index - 1, len(old)) + 1
        is_free = index not in origins and candidate < len(old) and candidate not in taken
        if is_free and not (cell.get("id") and old[candidate].get("id")):
            origins[index] = candidate
            taken.add(candidate)
    return origins


def _diff(pair: CellPair) -> CellDiff:
    old, new = pair.old, pair.new
    lines = line_diff(*(_lines(cell).encode(errors="replace") for cell in (old, new)))
    diff = CellDiff(
        number=pair.number,
        cell_id=str((new or old or {}).get("id") or "") or None,
        status=_status(old, new),
        lines=lines[:_MAX_LINES] or _first_lines(new),
        is_output_only=pair.is_output_only,
        revert_key=pair.key if pair.differs else None,
    )
    before, after = (visible((cell or {}).get("outputs") or []) for cell in (old, new))
    if before != after:
        diff.before, diff.after = compared(before, after)
    if pair.has_moved and pair.old_index is not None:
        diff.note = f"Moved: it was cell {pair.old_index + 1}."
    elif len(lines) > _MAX_LINES:
        diff.note = f"These are the first {_MAX_LINES} of {len(lines):,} lines."
    elif old and new and old["cell_type"] != new["cell_type"]:
        diff.note = f"It was {old['cell_type']}, and is {new['cell_type']}."
    return diff


def _status(old: Json | None, new: Json | None) -> Status:
    if old is None:
        return "added"
    return "deleted" if new is None else "modified"


def _first_lines(cell: Json | None) -> list[DiffLine]:
    """If the source is unchanged, these let the user recognise the cell."""
    first = enumerate(_lines(cell).splitlines()[:3], start=1)
    return [DiffLine(mark=" ", number=number, text=text[:200]) for number, text in first]


def _lines(cell: Json | None) -> str:
    source: str = cell["source"].replace("\r\n", "\n") if cell else ""
    return f"{source}\n" if source else ""
