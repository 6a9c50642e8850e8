"""Keeps the record of runs true when variables are loaded from a snapshot, which runs no cell."""

import asyncio
import time
from collections.abc import Collection, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.results.analysis.libraries import SETTING_KINDS
from paddock_jupyter.results.analysis.tracker import LAST_OUTPUT
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.kernel_timeline import KernelTimeline
from paddock_jupyter.results.model import RestoreStep, Run
from paddock_jupyter.results.record import Entry, RunRecord
from paddock_jupyter.results.run_history import RunHistory

__all__ = ["Restore", "Restores", "RunHistory"]


@dataclass(frozen=True)
class Restore:
    """What loading a snapshot did. The sets of names mean what they do in `RestoreStep`."""

    source: RunHistory
    # The kernel's `execution_count` when it loaded the snapshot. Loading must not change it.
    next_count: int
    restored: AbstractSet[str] = frozenset()
    removed: AbstractSet[str] = frozenset()
    lost: AbstractSet[str] = frozenset()
    unchanged: AbstractSet[str] = frozenset()
    # None if `unchanged` compares the snapshot with the kernel as it was just before the restore.
    until: RunHistory | None = None
    generators: AbstractSet[str] = frozenset()
    is_whole: bool = False
    # None stands for every kind after a whole restore, and for no kind after any other.
    settings: AbstractSet[str] | None = None


class Restores:
    async def history_at(self, life: KernelLife, document: Document, next_count: int) -> RunHistory:
        """Call it right after a snapshot, with the `execution_count` that the kernel then had."""
        at = time.time()
        await life.catch_up(next_count)
        return history_of(life.record, document, next_count, life_id=life.id, at=at)

    def record_restore(self, life: KernelLife, document: Document, restore: Restore) -> None:
        add_restore(life.record, document, restore)
        life.fill_gaps()

    async def changed_by_others(
        self, before: RunHistory, after: RunHistory, chat_id: str | None
    ) -> set[str] | None:
        """The variables that others bound or may have changed in between. None if it may be any.

        Every run that this chat's agent did not make counts, and with no chat every run does.
        """
        known = {run.uid for run in before.runs}
        steps = {
            step
            for step, run in enumerate(after.runs)
            if not run.is_imported and run.uid not in known
            if chat_id is None or after.chat_ids.get(run.uid) != chat_id
        }
        if not steps:
            return set()
        if before.life_id != after.life_id:
            return None
        return await asyncio.to_thread(_changed_in, after.runs, steps)


def history_of(
    record: RunRecord, document: Document, next_count: int, *, life_id: str, at: float
) -> RunHistory:
    entries = list(record.entries[: record.place_of(next_count)])
    # Throw-away code has no count, so only its time says that it came later.
    while entries and _is_later_throw_away(entries[-1].run, at):
        entries.pop()
    while entries and entries[-1].run.is_imported:
        entries.pop()
    return RunHistory(
        life_id=life_id,
        at=at,
        runs=tuple(entry.run_in(document) for entry in entries),
        chat_ids={entry.run.uid: entry.chat_id for entry in entries if entry.chat_id},
    )


def _is_later_throw_away(run: Run, at: float) -> bool:
    return run.count is None and run.at > at


def add_restore(record: RunRecord, document: Document, restore: Restore) -> None:
    settings = restore.settings
    if settings is None:
        settings = frozenset(SETTING_KINDS if restore.is_whole else ())
    step = RestoreStep(
        source=restore.source.last_uid,
        source_at=restore.source.at,
        until=restore.until.last_uid if restore.until else None,
        restored=frozenset(restore.restored),
        removed=frozenset(restore.removed),
        lost=frozenset(restore.lost),
        unchanged=frozenset(restore.unchanged),
        generators=frozenset(restore.generators),
        settings=frozenset(settings),
        is_whole=restore.is_whole,
    )
    behind = _entries_of(restore.source, document)
    if restore.until:
        behind += _entries_of(restore.until, document)
    record.add_restore(Run(code="", at=time.time(), restore=step), behind, restore.next_count)


def _entries_of(history: RunHistory, document: Document) -> list[Entry]:
    entries, latest_own = [], ""
    for run in history.runs:
        entries.append(Entry.imported(run, document, run.parent if run.is_imported else latest_own))
        if not run.is_imported:
            latest_own = run.uid
    return entries


def _changed_in(runs: Sequence[Run], steps: Collection[int]) -> set[str] | None:
    timeline, names = KernelTimeline(), set[str]()
    for step in timeline.follow(runs[: max(steps) + 1]):
        if step not in steps:
            continue
        namespace = timeline.namespace
        if namespace.binds_unknown_names and namespace.binds_unknown_names.step == step:
            return None
        if restore := runs[step].restore:
            names |= restore.restored | restore.removed
        for key in namespace.bindings:
            if key.kind == "variable" and any(
                one.step == step for one in namespace.writers_of(key)
            ):
                names.add(key.name)
    return names - {LAST_OUTPUT}
