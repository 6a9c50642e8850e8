"""Measures what the data folder holds. Everything here blocks."""

import os
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.storage.layout import DataFolder


def bytes_by_kind(data: DataFolder) -> dict[str, int]:
    """The size of each kind of data, under the name that the user sees."""
    kinds = {
        data.database: "database",
        data.checkpoints: "checkpoints",
        data.memory: "engine memory",
        data.attachments: "attachments",
        data.scratch: "scratch folders",
        data.notes: "notes",
    }
    sizes = dict.fromkeys([*kinds.values(), "other"], 0)
    for path in data.root.glob("*"):
        sizes[kinds.get(path, "other")] += _size(path)
    return sizes


def _size(path: Path) -> int:
    """Links inside a folder are not followed. A running server may delete files meanwhile."""
    if not path.is_dir():
        return _file_size(path)
    total = 0
    for folder, _, names in os.walk(path):
        total += sum(_file_size(Path(folder, name)) for name in names)
    return total


def _file_size(path: Path) -> int:
    with suppress(OSError):
        return path.lstat().st_size
    return 0
