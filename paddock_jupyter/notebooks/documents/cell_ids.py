"""Stable ids for cells whose file gives them no id, or a duplicate. The file is not changed."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise

from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.notebooks import Json


def digest(source: str) -> str:
    plain = source.replace("\r\n", "\n").encode(errors="replace")
    return hashlib.blake2s(plain, digest_size=8).hexdigest()


class CellIds:
    """Follows one notebook's cells from each reading to the next.

    A cell without a usable id is recognised by its source or, if that changed, by the cell before
    it. A cell's first id is derived from its source, so an unchanged cell has the same id after a
    restart.
    """

    def __init__(self) -> None:
        self._last: list[tuple[str, str]] = []

    @property
    def known_sources(self) -> list[str]:
        """The digests of the cells that are not empty, as last read or changed."""
        empty = digest("")
        return [source for _, source in self._last if source != empty]

    def number_of(self, cell_id: str) -> int | None:
        numbered = enumerate(self._last, start=1)
        return next((number for number, (known, _) in numbered if known == cell_id), None)

    def copy(self) -> "CellIds":
        copied = CellIds()
        copied._last = list(self._last)
        return copied

    def of(self, cells: Sequence[Json]) -> list[str]:
        digests = [digest(cell["source"]) for cell in cells]
        ids: dict[int, str] = {}
        taken: set[str] = set()

        def give(index: int, cell_id: object) -> None:
            if index not in ids and isinstance(cell_id, str) and cell_id and cell_id not in taken:
                ids[index] = cell_id
                taken.add(cell_id)

        for index, cell in enumerate(cells):
            give(index, cell.get("id"))
        by_source: defaultdict[str, deque[str]] = defaultdict(deque)
        for cell_id, source in self._last:
            by_source[source].append(cell_id)
        for index, source in enumerate(digests):
            while index not in ids and by_source[source]:
                give(index, by_source[source].popleft())
        successors = dict(pairwise([None, *(cell_id for cell_id, _ in self._last)]))
        for index, source in enumerate(digests):
            give(index, successors.get(ids.get(index - 1)))
            give(index, source[:8])
            while index not in ids:
                source = digest(f"{source}{index}")
                give(index, source[:8])
        self._last = [(ids[index], source) for index, source in enumerate(digests)]
        return [cell_id for cell_id, _ in self._last]

    def follow(self, change: wire.Change) -> None:
        """Update the remembered cells with a change that was made since they were last read."""
        last = self._last
        match change:
            case wire.InsertCell():
                last.insert(change.index, (change.cell_id, digest(change.source)))
            case wire.EditCell():
                last[change.index] = (last[change.index][0], digest(change.source))
            case wire.MoveCell():
                last.insert(change.to, last.pop(change.index))
            case wire.DeleteCell():
                del last[change.index]
