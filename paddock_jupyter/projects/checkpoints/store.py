"""All checkpoints, in one folder that several servers may share. Everything here blocks."""

import hashlib
import json
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from paddock_jupyter.projects.checkpoints.coverage import Coverage
from paddock_jupyter.projects.checkpoints.objects import Entry, Objects, replace_file
from paddock_jupyter.projects.checkpoints.scanner import Limits, Listing, Scanner
from paddock_jupyter.projects.checkpoints.steps import Steps

_FOLDERS_IN_MEMORY = 8
# What a scan has learnt is written down only once it would be slow to learn again.
_WORTH_NOTING_BYTES = 50 << 20
_LOCK_POLL_SECONDS = 0.01


class Store:
    def __init__(self, folder: Path, private: Sequence[Path], limits: Limits) -> None:
        self.objects = Objects(folder / "objects")
        self.steps = Steps(folder / "steps")
        self.closing = threading.Event()
        self._folder = folder
        self._private = private
        self._limits = limits
        self._scanner = lru_cache(_FOLDERS_IN_MEMORY)(self._new_scanner)
        self._sweeps_seen: dict[Path, bytes] = {}

    def coverage(self, folder: Path) -> Coverage:
        return self._scanner(folder).covered

    @contextmanager
    def holding(self, folder: Path) -> Iterator[Callable[[], str]]:
        """Gives the function that takes a checkpoint. One that no step names may go afterwards."""
        lock = FileLock(self._folder / "locks" / f"{_name(folder)}.lock")
        while True:
            with self._door(), suppress(Timeout):
                lock.acquire(blocking=False)
                break
            time.sleep(_LOCK_POLL_SECONDS)
        try:
            yield lambda: self._scan(folder)
        finally:
            lock.release()

    def sweep(self, kept_seconds: float) -> None:
        """Deletes the steps that are older, and all that no step needs."""
        with self._door():
            for path in self._folder.glob("locks/*.lock"):
                with FileLock(path):
                    pass
            replace_file(self._folder / "swept", uuid4().bytes)
            roots = self.steps.expire(kept_seconds)
            self.objects.keep_only(roots)
            if not roots:
                shutil.rmtree(self._folder / "scans", ignore_errors=True)

    def seconds_since_sweep(self) -> float:
        try:
            return time.time() - (self._folder / "swept").stat().st_mtime
        except FileNotFoundError:
            replace_file(self._folder / "swept", b"")
            return 0

    def _door(self) -> FileLock:
        """While a sweep holds it, no folder's lock can be taken."""
        return FileLock(self._folder / "door.lock")

    def _scan(self, folder: Path) -> str:
        scanner, sweep = self._scanner(folder), b""
        with suppress(FileNotFoundError):
            sweep = (self._folder / "swept").read_bytes()
        if self._sweeps_seen.get(folder) != sweep:
            scanner.forget_missing_objects()
            self._sweeps_seen[folder] = sweep
        root = scanner.scan()
        if scanner.bytes_read > _WORTH_NOTING_BYTES:
            scanner.bytes_read = 0
            known = {path: (one.stats, one.entries) for path, one in scanner.known.items()}
            replace_file(self._notes(folder), json.dumps(known).encode())
        return root

    def _new_scanner(self, folder: Path) -> Scanner:
        covered = Coverage(folder, self._private, self._folder / "empty.git")
        scanner = Scanner(covered, self.objects, self._limits, self.closing)
        self._sweeps_seen.pop(folder, None)
        with suppress(FileNotFoundError, ValueError):
            for path, (stats, entries) in json.loads(self._notes(folder).read_bytes()).items():
                scanner.known[path] = Listing(
                    {name: tuple(fields) for name, fields in stats.items()},
                    {name: Entry(*fields) for name, fields in entries.items()},
                )
        return scanner

    def _notes(self, folder: Path) -> Path:
        return self._folder / "scans" / f"{_name(folder)}.json"


def _name(folder: Path) -> str:
    return hashlib.sha256(bytes(folder)).hexdigest()[:32]
