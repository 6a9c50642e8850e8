"""Watches the files that a checkpoint leaves out, without reading them. Everything here blocks."""

import os
import stat
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from paddock_jupyter.checkpoints import coverage

# This bounds the time that is added to each command. Names nearest the top come first.
_MAX_NAMES = 10_000
_BUILD_OUTPUT = ("dist", "build", "htmlcov", ".tox", ".coverage", ".DS_Store")


class FileState(NamedTuple):
    size: int
    modified_ns: int
    inode: int


def list_uncovered(folder: Path, left_out: Iterable[str]) -> dict[str, FileState]:
    """The files at or under these paths. It skips empty files and what a tool can rebuild."""
    found = {}
    waiting, names_left = deque(left_out), _MAX_NAMES
    while waiting and names_left > 0:
        path = waiting.popleft()
        names_left -= 1
        if can_be_rebuilt(path):
            continue
        with suppress(OSError):
            info = (folder / path).lstat()
            if stat.S_ISREG(info.st_mode) and info.st_size:
                found[path] = _state(info)
            elif stat.S_ISDIR(info.st_mode):
                names = os.listdir(folder / path)  # noqa: PTH208 - Path objects are slow to build
                if not coverage.is_environment(names):
                    waiting += [f"{path}/{name}" for name in names]
    return found


def can_be_rebuilt(path: str) -> bool:
    """For a path that is left out. A folder called `build` that git tracks is the user's own."""
    name = path.rpartition("/")[2]
    is_build_output = name in _BUILD_OUTPUT or name.endswith(".egg-info")
    return is_build_output or coverage.is_disposable(name)


def has_lost_content(file: Path, earlier_size: int) -> bool:
    now = state_of(file)
    return now is None or now.size < earlier_size


def state_of(file: Path) -> FileState | None:
    try:
        return _state(file.lstat())
    except OSError:
        return None


def _state(info: os.stat_result) -> FileState:
    return FileState(info.st_size, info.st_mtime_ns, info.st_ino)
