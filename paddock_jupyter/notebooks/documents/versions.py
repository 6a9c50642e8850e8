"""The notebooks that were last read or saved, and how to tell whether their files have changed."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from pathlib import Path

from paddock_jupyter.notebooks.documents.stored import StoredNotebook

_MAX_NOTEBOOKS = 32
_MAX_BYTES = 100 << 20
_SECOND_NS = 1_000_000_000
# How far apart two writes must be to get different times. FAT's times are the coarsest.
_COARSE_TICK_NS = 2 * _SECOND_NS
_FINE_TICK_NS = _SECOND_NS // 100


@dataclass(frozen=True)
class Stamp:
    """What the file system says about a file. A write changes it."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int
    # False if the file was written so recently that another write may get the same time.
    is_reliable: bool = field(compare=False)

    @classmethod
    def of(cls, file: Path) -> "Stamp | None":
        """Returns None if there is no such file. This blocks."""
        try:
            status = file.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        modified = status.st_mtime_ns
        tick = _FINE_TICK_NS if modified % _SECOND_NS else _COARSE_TICK_NS
        is_reliable = abs(time.time_ns() - modified) > tick
        return cls(status.st_ino, status.st_size, modified, status.st_ctime_ns, is_reliable)

    def is_of_same_write(self, other: "Stamp") -> bool:
        """Unlike equality, this holds across a rename."""
        return replace(self, changed_ns=other.changed_ns) == other


@dataclass(eq=False)
class SavedVersion:
    """What a notebook's files held. Readings give the same object until the content changes."""

    ipynb: StoredNotebook
    # This differs from `ipynb` if a text file that Jupytext pairs with it has newer cells.
    notebook: StoredNotebook
    # None if the file has to be read to learn whether it still holds this version.
    stamp: Stamp | None
    size: int
    text_stamps: dict[Path, Stamp | None] = field(default_factory=dict)
    signature: str | None = None


class RecentVersions:
    """Forgets the notebooks that were used longest ago, but never the last one."""

    def __init__(self) -> None:
        self._versions: OrderedDict[Path, SavedVersion] = OrderedDict()

    def get(self, file: Path) -> SavedVersion | None:
        return self._versions.get(file)

    def put(self, file: Path, version: SavedVersion) -> None:
        self._versions[file] = version
        self._versions.move_to_end(file)
        while len(self._versions) > 1 and self._is_full():
            self._versions.popitem(last=False)

    def _is_full(self) -> bool:
        size = sum(version.size for version in self._versions.values())
        return size > _MAX_BYTES or len(self._versions) > _MAX_NOTEBOOKS
