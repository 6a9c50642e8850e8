"""Lists the file names that the composer offers after `@`."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from paddock_jupyter.git import program
from paddock_jupyter.git.listing import unignored_files
from paddock_jupyter.protocol.resources import FileList

_MAX_FILES = 200_000
_SECONDS = 10


def list_files(folder: Path) -> FileList:
    """List the folder's files, up to a limit on their number and on the time. This blocks."""
    if not folder.is_dir():
        return FileList(paths="", is_cut=False)
    find = unignored_files if program.is_installed() else _unhidden_files
    paths: list[str] = []
    is_cut = False
    try:
        for path in find(folder, time.monotonic() + _SECONDS):
            if len(paths) == _MAX_FILES:
                is_cut = True
                break
            if "\n" not in path:
                paths.append(path)
    except TimeoutError:
        is_cut = True
    return FileList(paths="\n".join(paths), is_cut=is_cut)


def _unhidden_files(folder: Path, deadline: float) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        if time.monotonic() > deadline:
            raise TimeoutError
        folders[:] = [name for name in folders if not name.startswith(".")]
        inside = Path(parent).relative_to(folder)
        yield from ((inside / name).as_posix() for name in files)
