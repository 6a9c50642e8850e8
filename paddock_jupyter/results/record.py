"""The runs of one life of a kernel, in order, pieced together from what is heard and recovered."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from secrets import token_hex

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.kernels.listener import History, Input
from paddock_jupyter.results.model import Run

# Past either limit, the older half of the runs is replaced by one run whose code is unknown.
_MAX_RUNS = 20_000
_MAX_CHARACTERS = 32 << 20


@dataclass(eq=False)
class Entry:
    """`run` has no cell id, since that depends on the notebook: see `run_in`."""

    run: Run
    # None if the run was not heard, but only inferred from the counts or read from the history.
    request_id: str | None = None
    # The chat whose agent ran it.
    chat_id: str | None = None
    # Notebooks may share a kernel, and the copy of a notebook has the same cell ids.
    cell_ids: dict[Document, str] = field(default_factory=dict)

    @classmethod
    def imported(cls, run: Run, document: Document, parent: str) -> "Entry":
        """For a run of a stored history, whose cell is now in this notebook."""
        cell_ids = {document: run.cell_id} if run.cell_id else {}
        return cls(replace(run, cell_id=None, is_imported=True, parent=parent), cell_ids=cell_ids)

    def run_in(self, document: Document) -> Run:
        cell_id = self.cell_ids.get(document)
        return replace(self.run, cell_id=cell_id) if cell_id else self.run


class RunRecord:
    def __init__(self, began_at: float = 0) -> None:
        """`began_at` is a time before which the kernel has run nothing."""
        self._entries: list[Entry] = []
        self._began_at = began_at
        self._by_count: dict[int, Entry] = {}
        self._by_request: dict[str, Entry] = {}
        # Paddock's own runs, from just before they are sent until they are heard.
        self._expected: dict[str, Entry] = {}
        self._last_count = 0
        self._characters = 0
        # Whether runs are known to have happened for which the history has not been asked for.
        self.has_new_gap = False

    @property
    def entries(self) -> Sequence[Entry]:
        return self._entries

    def expect(self, entry: Entry) -> None:
        """Announce a run of Paddock's. Whatever else Paddock sends is a probe, and not a run."""
        assert entry.request_id
        self._expected[entry.request_id] = entry

    def hear_input(self, heard: Input) -> None:
        if heard.request_id in self._by_request or not heard.code.strip():
            return
        entry = self._expected.pop(heard.request_id, None)
        if entry is None and heard.is_from_paddock:
            return
        entry = entry or Entry(Run(code=heard.code), heard.request_id)
        self._by_request[heard.request_id] = entry
        is_throw_away = entry.chat_id is not None and not entry.cell_ids
        count = None if is_throw_away else heard.count
        entry.run = replace(entry.run, count=count, at=time.time())
        if count is not None and self._replace_inferred(count, entry):
            return
        if heard.count is not None:
            self._count_up_to(heard.count - 1)
        self._append(entry)

    def hear_error(self, request_id: str) -> None:
        if entry := self._by_request.get(request_id):
            entry.run = replace(entry.run, has_failed=True)

    def finish(self, request_id: str, count: int | None, *, has_failed: bool) -> None:
        """An expected run has ended. It is added now if the listener missed it or lags behind.

        `count` is None if the code has not begun. After a Stop it still may, so it stays expected.
        """
        if count is not None and (expected := self._expected.get(request_id)):
            self.hear_input(Input(request_id, expected.run.code or "", count, True))
        if entry := self._by_request.get(request_id):
            entry.run = replace(entry.run, has_failed=has_failed)

    def recover(self, history: History) -> None:
        if history.last_count > self._last_count:
            has_new_gap = self.has_new_gap
            self._count_up_to(history.last_count)
            self.has_new_gap = has_new_gap
        for count, code in history.code_by_count.items():
            entry = self._by_count.get(count)
            if entry and entry.run.code is None:
                entry.run = replace(entry.run, code=code)
                self._characters += len(code)
        self._keep_within_limits()

    def catch_up(self, next_count: int) -> None:
        """The kernel has had this count as its next one. Runs before it are added if missing."""
        if self._last_count < next_count - 1:
            self._count_up_to(next_count - 1)

    def may_be_throw_away(self, count: int) -> bool:
        """Another client's throw-away code looks like a cell until the next run takes its count."""
        entry = self._by_count.get(count)
        return count == self._last_count and entry is not None and not entry.cell_ids

    def release(self, count: int) -> None:
        """The kernel has said that the run which was heard with this count did not use it up."""
        if self.may_be_throw_away(count):
            self._count_up_to(count - 1)

    def place_of(self, next_count: int) -> int:
        """How many entries there are before the run that took this count, or will take it."""
        later = {entry for count, entry in self._by_count.items() if count >= next_count}
        places = (place for place, entry in enumerate(self._entries) if entry in later)
        return next(places, len(self._entries))

    def add_restore(self, run: Run, behind: Sequence[Entry], next_count: int) -> None:
        """`behind` are the runs that the restore refers to. Those that are new are added too."""
        self.catch_up(next_count)
        place = self.place_of(next_count)
        known = {entry.run.uid: entry for entry in self._entries}
        # The restore must come after what it refers to, even if the kernel has counted anew.
        wanted = {entry.run.uid for entry in behind}
        for index, entry in enumerate(self._entries):
            if entry.run.uid in wanted:
                place = max(place, index + 1)
        added = []
        for entry in behind:
            same = known.setdefault(entry.run.uid, entry)
            if same is entry:
                added.append(entry)
            else:
                _fill_in(same, entry)
        self._entries[place:place] = [*added, Entry(_with_uid(run))]
        self._characters = sum(len(entry.run.code or "") for entry in self._entries)
        self._keep_within_limits()

    def _replace_inferred(self, count: int, entry: Entry) -> bool:
        """A message can arrive after the history or a later count has already told of its run."""
        inferred = self._by_count.get(count)
        if inferred is None or inferred.request_id is not None:
            return False
        if inferred.run.code not in (None, (entry.run.code or "").rstrip("\n")):
            return False
        entry.run = replace(entry.run, uid=inferred.run.uid)
        self._entries[self._entries.index(inferred)] = self._by_count[count] = entry
        return True

    def _count_up_to(self, count: int) -> None:
        """The kernel's latest count is known to be this one."""
        # Code that was published with a higher count did not use it up. It was throw-away code, or
        # else the kernel has started to count again.
        if count < self._last_count:
            for unused in [known for known in self._by_count if known > count]:
                entry = self._by_count.pop(unused)
                entry.run = replace(entry.run, count=None)
        # A file that has changed since the earliest possible time may have changed after the run.
        at = self._entries[-1].run.at if self._entries else self._began_at
        for missed in range(max(self._last_count, count - _MAX_RUNS) + 1, count + 1):
            self.has_new_gap = True
            self._append(Entry(Run(code=None, count=missed, at=at, is_time_known=False)))
        self._last_count = count

    def _append(self, entry: Entry) -> None:
        entry.run = _with_uid(entry.run)
        self._entries.append(entry)
        self._characters += len(entry.run.code or "")
        if entry.run.count is not None:
            self._by_count[entry.run.count] = entry
            self._last_count = entry.run.count
        self._keep_within_limits()

    def _keep_within_limits(self) -> None:
        while len(self._entries) > _MAX_RUNS or self._characters > _MAX_CHARACTERS:
            middle = len(self._entries) // 2
            kept = self._entries[middle + 1 :]
            unknown = _with_uid(Run(code=None, at=self._entries[middle].run.at))
            dropped = {one.run.uid for one in self._entries[: middle + 1]}
            for one in kept:
                one.run = _redirected(one.run, dropped, unknown.uid)
            self._entries = [Entry(unknown), *kept]
            own = [one for one in kept if not one.run.is_imported]
            self._by_count = {one.run.count: one for one in own if one.run.count is not None}
            self._by_request = {one.request_id: one for one in kept if one.request_id}
            self._characters = sum(len(one.run.code or "") for one in kept)


def _with_uid(run: Run) -> Run:
    return replace(run, uid=token_hex(8))


def _fill_in(entry: Entry, same: Entry) -> None:
    """Two histories may know different things about one run."""
    entry.cell_ids = same.cell_ids | entry.cell_ids
    if entry.run.code is None:
        entry.run = replace(entry.run, code=same.run.code, has_failed=same.run.has_failed)


def _redirected(run: Run, dropped: Collection[str], unknown: str) -> Run:
    """The state after a run that has been dropped is that after the run of unknown code."""
    if run.parent in dropped:
        run = replace(run, parent=unknown)
    if run.restore and run.restore.source in dropped:
        run = replace(run, restore=replace(run.restore, source=unknown))
    if run.restore and run.restore.until in dropped:
        run = replace(run, restore=replace(run.restore, until=unknown))
    return run
