"""Deletes old steps and snapshots, and the objects that nothing needs. Everything here blocks."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.checkpoints.objects import Objects, is_snapshot_chunk
from paddock_jupyter.checkpoints.snapshot_records import SnapshotRecords
from paddock_jupyter.checkpoints.steps import Steps

# A store over its cap shrinks to this part of it, so that the next turn need not collect again.
_SHRINK_TO = 0.9


@dataclass(frozen=True)
class Retention:
    seconds: float
    max_bytes: int


@dataclass(frozen=True)
class _Record:
    """A file that keeps these objects stored. `ended` is 0 if it has no age."""

    file: Path
    names: set[str]
    ended: float
    # It is kept even if that exceeds the cap.
    is_protected: bool


def collect(
    steps: Steps,
    snapshots: SnapshotRecords,
    objects: Objects,
    retention: Retention,
    *,
    spare_snapshots: bool = False,
) -> int:
    """Returns the bytes that are still needed. No checkpoint may be taken or read meanwhile.

    Pass `spare_snapshots` while one is being written or read, since no record names its chunks.
    """
    usage = objects.disk_usage()
    oldest_allowed = time.time() - retention.seconds
    records = []
    # Over the cap they go in this order. Variables can be computed again, and a file may not be.
    for record in [*_snapshot_records(snapshots, objects), *_step_records(steps, objects, usage)]:
        if 0 < record.ended < oldest_allowed:
            record.file.unlink(missing_ok=True)
        else:
            records.append(record)
    needed = Counter(name for record in records for name in record.names if name in usage)
    total = sum(usage[name] for name in needed)
    if total > retention.max_bytes:
        for record in records:
            if total > retention.max_bytes * _SHRINK_TO and not record.is_protected:
                record.file.unlink(missing_ok=True)
                needed.subtract(record.names)
                total -= sum(usage[name] for name in record.names if needed[name] == 0)
    unused = [name for name in usage if needed[name] <= 0]
    objects.delete(name for name in unused if not (spare_snapshots and is_snapshot_chunk(name)))
    return total


def _step_records(steps: Steps, objects: Objects, usage: dict[str, int]) -> list[_Record]:
    """Oldest first. Each has only the names that no newer one needs, which saves reading them."""
    found = steps.newest_first()
    # A fork holds a copy of each step, under the same id.
    newest_id = next((step.id for _, step in found if step.ended), None)
    walked: set[str] = set()
    records = []
    for file, step in found:
        names = objects.needed_by(step.checkpoints, usage.keys(), walked)
        records.append(_Record(file, names, step.ended, not step.ended or step.id == newest_id))
    return records[::-1]


def _snapshot_records(snapshots: SnapshotRecords, objects: Objects) -> Iterator[_Record]:
    steps, latest = snapshots.all_steps(), snapshots.all_latest()
    for file, step in reversed(steps):
        is_newest = file.stem == steps[0][0].stem
        yield _Record(file, objects.needed_by_snapshots(step.snapshots), step.at, is_newest)
    for file, kept in reversed(latest):
        is_newest = file == latest[0][0]
        yield _Record(file, objects.needed_by_snapshots(kept.snapshots), kept.at, is_newest)
    for file, kept in snapshots.all_pinned():
        yield _Record(file, objects.needed_by_snapshots(kept.snapshots), 0, is_protected=True)
