"""All checkpoints, in one folder that several servers may share. Everything here blocks."""

import hashlib
import json
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from filelock import FileLock, Timeout

from paddock_jupyter.checkpoints import coverage, garbage, snapshot_work
from paddock_jupyter.checkpoints.coverage import Coverage, Exclusions
from paddock_jupyter.checkpoints.extending import Extender
from paddock_jupyter.checkpoints.garbage import Retention
from paddock_jupyter.checkpoints.objects import Entry, Objects, replace_file
from paddock_jupyter.checkpoints.scanner import Limits, Listing, Scanner
from paddock_jupyter.checkpoints.snapshot_records import SnapshotRecords
from paddock_jupyter.checkpoints.snapshot_work import SnapshotWork
from paddock_jupyter.checkpoints.steps import Step, Steps
from paddock_jupyter.git import program
from paddock_jupyter.protocol.errors import NotFoundError, TooLargeError, UnavailableError

DAY_SECONDS = 86_400
_REMEASURE_AFTER_PART_OF_CAP = 0.05
_FOLDERS_IN_MEMORY = 8
# A scanner's cache is saved to disk only after it has read this much, since less is quick to read
# again.
_SAVE_CACHE_AFTER_BYTES = 50 << 20
_LOCK_POLL_SECONDS = 0.01


class Scan(Protocol):
    def __call__(self, earlier: Sequence[str] = ()) -> str:
        """Take a checkpoint of the folder and return its hash.

        It covers every path that the `earlier` checkpoints cover. Given any, it also succeeds for
        a folder that is now gone or past its limits.
        """


class Store:
    def __init__(
        self, folder: Path, exclusions: Exclusions, limits: Limits, retention: Retention
    ) -> None:
        self.objects = Objects(folder / "objects")
        self.steps = Steps(folder / "steps")
        self.snapshots = SnapshotRecords(folder / "snapshots")
        self.closing = threading.Event()
        self._folder = folder
        self._snapshot_work_folder = folder / "snapshots" / "work"
        self._exclusions = exclusions
        self._limits = limits
        self._retention = retention
        self._scanner = lru_cache(_FOLDERS_IN_MEMORY)(self._new_scanner)
        self._collections_seen: dict[Path, bytes] = {}
        # The size of the objects when it was last measured, and `bytes_written` at that time.
        self._measured: tuple[int, int] | None = None
        self._due_lock = threading.Lock()
        # Whether there is garbage that a collection had to spare, or that nothing has counted.
        self.is_collection_owed = False

    def step(self, chat_id: str, step_id: str) -> Step:
        step = self.steps.find(chat_id, step_id)
        if step is None:
            raise NotFoundError(
                "That turn can no longer be rewound, or it changed no file. A checkpoint is "
                f"deleted after {self._retention.seconds / DAY_SECONDS:g} days, or sooner if all "
                f"checkpoints together need more than {self._retention.max_bytes / 1e6:,.0f} MB."
            )
        return step

    def left_out_paths(self, folder: Path) -> list[str]:
        """The paths that the last scan left out because they are ignored or too large."""
        return [
            parent + name
            for parent, listing in self._scanner(folder).known.items()
            for name, entry in listing.entries.items()
            if entry.ref in (coverage.IGNORED, coverage.LARGE_FILE)
        ]

    def coverage(self, folder: Path) -> Coverage:
        return self._scanner(folder).covered

    @contextmanager
    def locked(self, folder: Path) -> Iterator[Scan]:
        """Lock the folder, and yield the function that takes a checkpoint of it.

        Once the lock is released, a checkpoint that no step refers to may be deleted.
        """
        lock = FileLock(self._folder / "locks" / f"{_path_hash(folder)}.lock")
        while True:
            with self._collection_lock(), suppress(Timeout):
                lock.acquire(blocking=False)
                break
            time.sleep(_LOCK_POLL_SECONDS)
        try:
            yield partial(self._scan, folder)
        finally:
            lock.release()

    def begin_snapshot_work(self) -> SnapshotWork:
        self.objects.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._collection_lock():
            return SnapshotWork(self._snapshot_work_folder)

    def collect_garbage(self) -> None:
        """Delete the steps that are too old or do not fit, and the objects that no step needs."""
        with self._collection_lock():
            for path in self._folder.glob("locks/*.lock"):
                with FileLock(path):
                    pass
            self._announce_collection()
            self.is_collection_owed = is_busy = self._is_snapshot_work_under_way()
            size = garbage.collect(
                self.steps, self.snapshots, self.objects, self._retention, spare_snapshots=is_busy
            )
            self._measured = (size, self.objects.bytes_written)
            if not size:
                shutil.rmtree(self._folder / "scans", ignore_errors=True)

    def collect_garbage_if_due(self) -> None:
        """It is due once a day, and whenever the store has grown past its cap."""
        with self._due_lock:
            if self.closing.is_set() or not self._folder.exists():
                return
            is_old = self._seconds_since_collection() > min(self._retention.seconds, DAY_SECONDS)
            if is_old or self._has_outgrown_cap() or self._can_pay_owed_collection():
                self.collect_garbage()

    def _can_pay_owed_collection(self) -> bool:
        if not self.is_collection_owed:
            return False
        with self._collection_lock():
            return not self._is_snapshot_work_under_way()

    def _is_snapshot_work_under_way(self) -> bool:
        return snapshot_work.is_any_under_way(self._snapshot_work_folder)

    def _has_outgrown_cap(self) -> bool:
        cap, written = self._retention.max_bytes, self.objects.bytes_written
        if self._measured:
            size, written_then = self._measured
            growth = written - written_then
            # Measuring now and then also counts what other servers have written.
            if growth < cap * _REMEASURE_AFTER_PART_OF_CAP:
                return growth > 0 and size + growth > cap
        size = sum(self.objects.disk_usage().values())
        self._measured = (size, written)
        return size > cap

    def _seconds_since_collection(self) -> float:
        try:
            return time.time() - (self._folder / "swept").stat().st_mtime
        except FileNotFoundError:
            replace_file(self._folder / "swept", b"")
            return 0

    def _collection_lock(self) -> FileLock:
        """Return the lock that garbage collection holds, so that no folder can be locked."""
        return FileLock(self._folder / "door.lock")

    def _scan(self, folder: Path, earlier: Sequence[str] = ()) -> str:
        scanner = self._scanner(folder)
        self._notice_collection(scanner, folder)
        if not earlier:
            self._check_may_begin(folder)
            return self._scan_whole(scanner, folder)
        if not folder.is_dir():
            return self.objects.put_tree({})
        max_bytes = min(self._limits.bytes, self._retention.max_bytes)
        extender = Extender(scanner, self.objects, max_bytes)
        try:
            return extender.extend(self._scan_whole(scanner, folder), earlier)
        except TooLargeError:
            return extender.read_covered_only(earlier, coverage.PAST_LIMIT)
        except (program.GitError, subprocess.TimeoutExpired, OSError):
            # The turn may have damaged the repository, so that git cannot say what is ignored.
            return extender.read_covered_only(earlier, coverage.NOT_READ)

    def _check_may_begin(self, folder: Path) -> None:
        if not program.is_installed():
            raise UnavailableError("The git program is not installed where Jupyter runs.")
        if folder in self._exclusions.live:
            raise UnavailableError("This folder holds the live state of a running program.")

    def _announce_collection(self) -> None:
        """Gives the file a new random id. On a full disk, its new time has to do."""
        try:
            replace_file(self._folder / "swept", uuid4().bytes)
        except OSError:
            (self._folder / "swept").touch()

    def _notice_collection(self, scanner: Scanner, folder: Path) -> None:
        # Each garbage collection, by any server, changes this file.
        collection_id = b""
        with suppress(FileNotFoundError):
            swept = self._folder / "swept"
            collection_id = swept.read_bytes() + str(swept.stat().st_mtime_ns).encode()
        if self._collections_seen.get(folder) != collection_id:
            scanner.forget_missing_objects()
            self._collections_seen[folder] = collection_id

    def _scan_whole(self, scanner: Scanner, folder: Path) -> str:
        root = scanner.scan()
        if scanner.bytes_read > _SAVE_CACHE_AFTER_BYTES:
            scanner.bytes_read = 0
            known = {path: (one.stats, one.entries) for path, one in scanner.known.items()}
            replace_file(self._scan_cache_file(folder), json.dumps(known).encode())
        return root

    def _new_scanner(self, folder: Path) -> Scanner:
        covered = Coverage(folder, self._exclusions, self._folder / "empty.git")
        scanner = Scanner(covered, self.objects, self._limits, self.closing)
        self._collections_seen.pop(folder, None)
        with suppress(FileNotFoundError, ValueError):
            for path, (stats, entries) in json.loads(
                self._scan_cache_file(folder).read_bytes()
            ).items():
                scanner.known[path] = Listing(
                    {name: tuple(fields) for name, fields in stats.items()},
                    {name: Entry(*fields) for name, fields in entries.items()},
                )
        return scanner

    def _scan_cache_file(self, folder: Path) -> Path:
        return self._folder / "scans" / f"{_path_hash(folder)}.json"


def _path_hash(folder: Path) -> str:
    return hashlib.sha256(bytes(folder)).hexdigest()[:32]
