"""How much memory a snapshot may use without putting the kernel at risk. This blocks."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# The files with a container's limit and use, and the name of its cache that can be dropped.
_CONTROL_GROUPS = (
    ("/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    (
        "/sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
)
_LEAST_FREE_BYTES = 100 << 20
# Pickling many small objects takes up to this many times the size of the pickle.
_PICKLING_OVERHEAD = 20


@dataclass(frozen=True)
class Memory:
    free: int
    kernel: int

    @property
    def is_enough(self) -> bool:
        return self.free >= _LEAST_FREE_BYTES

    @property
    def allows_fork(self) -> bool:
        """Whatever the kernel changes while its copy lives is held twice."""
        return self.free >= self.kernel + _LEAST_FREE_BYTES

    @property
    def spare_for_fork(self) -> int:
        return max(self.free - self.kernel, _LEAST_FREE_BYTES)

    def max_stream_bytes(self, max_bytes: int) -> int:
        return max_bytes if self.allows_fork else self.free // _PICKLING_OVERHEAD


def measure(kernel_pid: int | None) -> Memory:
    free = [psutil.virtual_memory().available]
    for folder, *names in _CONTROL_GROUPS:
        with suppress(OSError, ValueError, KeyError):
            free.append(_free_in_control_group(Path(folder), *names))
    # JupyterHub sets this for a server that has a limit.
    with suppress(KeyError, ValueError):
        free.append(int(os.environ["MEM_LIMIT"]) - _used_by_tree(os.getpid()))
    return Memory(min(free), _used_by_tree(kernel_pid) if kernel_pid else 0)


def _free_in_control_group(folder: Path, limit: str, used: str, cache: str) -> int:
    counts = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return int((folder / limit).read_text()) - int((folder / used).read_text()) + int(counts[cache])


def _used_by_tree(pid: int) -> int:
    """A kernel may have been started through a wrapper, and so be a child of the known process."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total
