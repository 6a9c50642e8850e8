"""Marks that a snapshot is being written or read, by any server. Everything here blocks."""

import shutil
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class SnapshotWork:
    """Until it is closed, no snapshot's chunk is deleted.

    The server and the kernel pass each other files in `folder`.
    """

    def __init__(self, parent: Path) -> None:
        self.folder = parent / uuid4().hex
        self.folder.mkdir(mode=0o700, parents=True)
        self._lock = _lock_of(self.folder)
        self._lock.acquire()

    def close(self) -> None:
        self._lock.release()
        shutil.rmtree(self.folder, ignore_errors=True)


def is_any_under_way(parent: Path) -> bool:
    """This also removes the folders that a crashed server left."""
    is_under_way = False
    for folder in parent.glob("*"):
        try:
            with _lock_of(folder).acquire(blocking=False):
                pass
            shutil.rmtree(folder, ignore_errors=True)
        except (Timeout, FileNotFoundError):
            is_under_way = True
    return is_under_way


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / "work.lock", thread_local=False)
