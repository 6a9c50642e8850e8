"""Which state each run began in. Once variables have been restored, runs are no longer one line."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from paddock_jupyter.results.model import Run

# Stands for the state of a kernel that has run nothing.
NEW_KERNEL = -1


class Links(NamedTuple):
    """The runs after which the kernel had the states that one run builds on, by their indexes."""

    parent: int
    # Only a restore has these. See `RestoreStep`.
    source: int | None = None
    until: int | None = None


def links_of(runs: Sequence[Run]) -> list[Links]:
    indexes = {run.uid: index for index, run in enumerate(runs)} | {"": NEW_KERNEL}
    links, latest_own = [], NEW_KERNEL
    for index, run in enumerate(runs):
        parent = indexes[run.parent] if run.is_imported else latest_own
        if run.restore is None:
            links.append(Links(parent))
        else:
            until = parent if run.restore.until is None else indexes[run.restore.until]
            links.append(Links(parent, indexes[run.restore.source], until))
        if not run.is_imported:
            latest_own = index
    return links


class Ancestry:
    """Each life of a kernel counts from 1, so a cell's execution count may fit several runs.

    This tells which of them the cell shows.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self.links = links_of(runs)
        # The runs that cannot be told from another with the same count, from the same cell.
        self.ambiguous: set[int] = set()
        self._runs = runs
        self._order_at_restore: dict[int, list[int]] = {NEW_KERNEL: []}
        for index, links in enumerate(self.links):
            if links.source is not None and links.until is not None:
                self._order_at_restore[index] = self._merge(index, links.source, links.until)

    def order_at(self, index: int) -> list[int]:
        """The runs behind the state after this one. A cell shows the last of them that fits it."""
        since_restore = []
        while index not in self._order_at_restore:
            since_restore.append(index)
            index = self.links[index].parent
        return self._order_at_restore[index] + since_restore[::-1]

    def _merge(self, index: int, source: int, until: int) -> list[int]:
        present, restored = self.order_at(self.links[index].parent), self.order_at(source)
        restore = self._runs[index].restore
        if restore and restore.is_whole:
            # No cell is put back, so one that has run in the new kernel still shows that run.
            return _last_places([*restored, *present])
        # The cells are put back too, apart from those that the user has worked on since.
        earlier = {*self.order_at(until), *restored}
        since = [one for one in present if one not in earlier]
        by_count: defaultdict[int | None, list[Run]] = defaultdict(list)
        for one in restored:
            by_count[self._runs[one].count].append(self._runs[one])
        for one in since:
            run = self._runs[one]
            if run.count and any(_may_share_cell(run, other) for other in by_count[run.count]):
                self.ambiguous.add(one)
        return _last_places([*present, *restored, *since])


def _may_share_cell(run: Run, other: Run) -> bool:
    return run.cell_id is None or other.cell_id is None or run.cell_id == other.cell_id


def _last_places(indexes: list[int]) -> list[int]:
    return list(dict.fromkeys(reversed(indexes)))[::-1]
