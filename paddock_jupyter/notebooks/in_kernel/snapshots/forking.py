"""Writes a snapshot from a forked copy of the kernel, so that the kernel itself can go on.

The copy only supervises. It forks a worker, and if a variable makes that hang or crash, it forks
another that leaves the variable out. All of them see the variables as they were at the first fork.
"""

# Windows imports this only to call `can_fork`, and lacks what the rest uses.
# mypy: disable-error-code="attr-defined, no-any-return"

from __future__ import annotations

import gc
import json
import mmap
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from . import errors
from .time_limit import TimeLimit

_NAMES_BYTES = 1 << 20
_MAX_WORKERS = 4
_NICENESS = 5

# Writes the snapshot and its result. It gets the reasons for the variables that it must not try.
Work = Callable[[TimeLimit, "dict[str, str]"], None]


def can_fork() -> bool:
    """On macOS, a forked process may crash once the system's frameworks are loaded."""
    return hasattr(os, "fork") and sys.platform != "darwin"


def would_hang(variables: Mapping[str, Any]) -> bool:
    """Polars joins a table's chunks to save it, on threads that a forked process does not have."""
    polars = sys.modules.get("polars")
    for value in variables.values():
        if type(value) is getattr(polars, "DataFrame", None):
            if any(count > 1 for count in value.n_chunks("all")):
                return True
        elif type(value) is getattr(polars, "Series", None) and value.n_chunks() > 1:
            return True
    return False


def start(work: Work, stall_seconds: float, total_seconds: float, spare_memory: int) -> int:
    """Returns the id of the process, which is also that of its group. Raises OSError if none."""
    with warnings.catch_warnings():
        # Python and Polars warn of a child that may hang, which the supervisor deals with.
        warnings.simplefilter("ignore")
        child = os.fork()
        if child == 0:
            try:
                _detach(spare_memory)
                _supervise(work, _WorkerLimit(stall_seconds, total_seconds))
            finally:
                os._exit(0)
    threading.Thread(target=_reap, args=[child], daemon=True).start()
    return child


class _WorkerLimit(TimeLimit):
    """Also ends the worker if code outside Python hangs, and says which variables it was at."""

    def __init__(self, stall_seconds: float, total_seconds: float) -> None:
        super().__init__(stall_seconds, total_seconds)
        self._alarm_seconds = int(stall_seconds) + 2
        self._names = mmap.mmap(-1, _NAMES_BYTES)

    @contextmanager
    def limiting(self, names: list[str]) -> Iterator[None]:
        self._names.seek(0)
        self._names.write(json.dumps(names).encode() + b"\n")
        with super().limiting(names):
            yield

    def progress(self) -> None:
        super().progress()
        signal.alarm(self._alarm_seconds)

    def last_names(self) -> list[str]:
        self._names.seek(0)
        return list(json.loads(self._names.readline()))


def _supervise(work: Work, limit: _WorkerLimit) -> None:
    left_out: dict[str, str] = {}
    for _ in range(_MAX_WORKERS):
        worker = os.fork()
        if worker == 0:
            limit.progress()
            work(limit, left_out)
            return
        if os.waitpid(worker, 0)[1] == 0:
            return
        left_out.update(dict.fromkeys(limit.last_names(), errors.CRASHED))


def _detach(spare_memory: int) -> None:
    """Cut every tie by which this copy could disturb the kernel."""
    # Collecting garbage would run finalisers, which may delete files, and would copy memory.
    gc.disable()
    # Jupyter interrupts a kernel, and ends it, by signalling its whole group.
    os.setsid()
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGALRM, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    # The numbers stay taken, so a library that still uses one cannot write into a chunk.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in [int(entry.name) for entry in Path("/dev/fd").iterdir()]:
        if descriptor != nothing:
            os.dup2(nothing, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nothing, "w")
    os.nice(_NICENESS)
    with suppress(OSError, ValueError):
        _limit_memory(spare_memory)


def _limit_memory(spare_memory: int) -> None:
    """On Linux, if memory runs out, this process fails or is killed before the kernel is."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    Path("/proc/self/oom_score_adj").write_text("1000")
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    most = pages * resource.getpagesize() + spare_memory
    resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _reap(child: int) -> None:
    with suppress(ChildProcessError):
        os.waitpid(child, 0)
