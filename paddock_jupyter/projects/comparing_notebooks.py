"""Two versions of a notebook, as cells and outputs. Everything here blocks."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from itertools import islice

from paddock_jupyter.git.diffing import line_diff
from paddock_jupyter.notebooks.rendering import cut, render
from paddock_jupyter.notebooks.stored import StoredNotebook
from paddock_jupyter.protocol.changes import CellDiff, DiffLine, FileDiff, Shown
from paddock_jupyter.protocol.notebooks import Json

_MAX_CELLS = 200
_MAX_LINES = 300
_OUTPUT_CHARACTERS = 4000
_MAX_PICTURES = 8


def notebook_diff(before: bytes, after: bytes) -> FileDiff:
    """Empty bytes are no file. Raises NotebookError for what is not a notebook."""
    old, new = (_cells(content) for content in (before, after))
    cells = list(islice(_cell_diffs(old, new), _MAX_CELLS + 1))
    if len(cells) > _MAX_CELLS:
        return FileDiff(note=f"These are the first {_MAX_CELLS} changed cells.", cells=cells[:-1])
    quiet = "No cell's source or output differs, only metadata or execution counts."
    return FileDiff(note="" if cells else quiet, cells=cells)


def _cells(content: bytes) -> list[Json]:
    return StoredNotebook(content.decode(errors="replace"), "").notebook.cells if content else []


def _cell_diffs(old: list[Json], new: list[Json]) -> Iterator[CellDiff]:
    origins = _origins(old, new)
    gone = deque(sorted(set(range(len(old))) - set(origins.values())))
    previous = -1
    for index, cell in enumerate(new):
        origin = origins.get(index)
        while gone and gone[0] < (previous + 2 if origin is None else origin):
            yield _diff(gone[0], old[gone.popleft()], None)
        diff = _diff(index, None if origin is None else old[origin], cell)
        if origin is not None and origin < previous:
            diff.note = f"Moved: it was cell {origin + 1}."
        previous = previous if origin is None else origin
        if diff.status == "added" or diff.note or diff.lines or diff.before or diff.after:
            yield _with_source(diff, cell)
    yield from (_diff(index, old[index], None) for index in gone)


def _origins(old: list[Json], new: list[Json]) -> dict[int, int]:
    """By a new cell's index, its old one: found by its id, its source, or the cell before it."""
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
        place = origins.get(index - 1, len(old)) + 1 if index else 0
        is_free = index not in origins and place < len(old) and place not in taken
        if is_free and not (cell.get("id") and old[place].get("id")):
            origins[index] = place
            taken.add(place)
    return origins


def _diff(index: int, old: Json | None, new: Json | None) -> CellDiff:
    sources = (_lines(cell).encode(errors="replace") for cell in (old, new))
    before, after = (_outputs(cell) for cell in (old, new))
    lines = line_diff(*sources)
    diff = CellDiff(
        number=index + 1,
        cell_id=str((new or old or {}).get("id") or "") or None,
        status="added" if old is None else "deleted" if new is None else "modified",
        lines=lines[:_MAX_LINES],
    )
    if before != after:
        diff.before, diff.after = before, after
    if len(lines) > _MAX_LINES:
        diff.note = f"These are the first {_MAX_LINES} of {len(lines):,} lines."
    elif old and new and old["cell_type"] != new["cell_type"]:
        diff.note = f"It was {old['cell_type']}, and is {new['cell_type']}."
    return diff


def _with_source(diff: CellDiff, cell: Json) -> CellDiff:
    """A cell whose source is the same is known by its first lines."""
    first = enumerate(cell["source"].splitlines()[:3], start=1)
    diff.lines = diff.lines or [DiffLine(mark=" ", number=n, text=text[:200]) for n, text in first]
    return diff


def _lines(cell: Json | None) -> str:
    source: str = cell["source"].replace("\r\n", "\n") if cell else ""
    return source and f"{source}\n"


def _outputs(cell: Json | None) -> Shown | None:
    if not (cell and cell.get("outputs")):
        return None
    shown = render(cell["outputs"])
    text = "\n".join(line for line in shown.text.splitlines() if line != "[a picture]")
    pictures = [f"data:{kind};base64,{data}" for kind, data in shown.pictures[:_MAX_PICTURES]]
    return Shown(text=cut(text, _OUTPUT_CHARACTERS), pictures=pictures)
