"""Writes stored files back. Each file is replaced atomically. Everything here blocks."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.checkpoints.coverage import CACHES, UNFINISHED_NAME
from paddock_jupyter.checkpoints.objects import Entry, Objects
from paddock_jupyter.checkpoints.trees import Change, parents_of


def restore(folder: Path, moves: dict[str, Change], objects: Objects) -> None:
    """Apply the moves. A folder that should be deleted stays if it holds anything else."""
    modes = _make_writable(folder, moves)
    try:
        for path in sorted(moves, reverse=True):
            now, target = moves[path]
            if now is None:
                continue
            if target is None or (now.kind == "folder") != (target.kind == "folder"):
                _remove(_checked_path(folder, path), now, is_replaced=target is not None)
        for path in sorted(moves):
            if target := moves[path].after:
                _write(_checked_path(folder, path), target, objects)
                if target.kind == "folder":
                    modes[folder / path] = target.mode
    finally:
        for directory in sorted(modes, reverse=True):
            if _is_real_folder(directory):
                directory.chmod(modes[directory])


def remove_unfinished(folder: Path, paths: Iterable[str]) -> None:
    for parent in {(folder / path).parent for path in paths}:
        with suppress(OSError):
            (parent / UNFINISHED_NAME).unlink()


def _make_writable(folder: Path, moves: dict[str, Change]) -> dict[Path, int]:
    """Makes read-only folders writable, and returns the modes that they had."""
    modes = {}
    for parent in sorted({part for path in moves for part in ("", *parents_of(path))}):
        directory = folder / parent
        if not _is_real_folder(directory):
            continue
        mode = stat.S_IMODE(directory.stat().st_mode)
        if not mode & stat.S_IWUSR:
            modes[directory] = mode
            directory.chmod(mode | stat.S_IRWXU)
    return modes


def _is_real_folder(directory: Path) -> bool:
    return directory.is_dir() and os.path.realpath(directory) == str(directory)


def _checked_path(folder: Path, path: str) -> Path:
    """Join the paths, refusing a parent that is a link, which could lead out of the folder."""
    file = folder / path
    if not _is_real_folder(file.parent):
        raise OSError(errno.ENOTDIR, "This is no longer a folder", str(file.parent))
    return file


def _remove(file: Path, now: Entry, *, is_replaced: bool) -> None:
    if now.kind != "folder":
        file.unlink(missing_ok=True)
        return
    inside = list(file.iterdir())
    if is_replaced or all(path.name in CACHES for path in inside):
        for cache in (path for path in inside if path.name in CACHES):
            shutil.rmtree(cache, ignore_errors=True)
        file.rmdir()


def _write(file: Path, target: Entry, objects: Objects) -> None:
    if target.kind == "folder":
        file.mkdir(exist_ok=True)
        return
    unfinished = file.with_name(UNFINISHED_NAME)
    unfinished.unlink(missing_ok=True)
    try:
        if target.kind == "link":
            unfinished.symlink_to(target.ref)
        else:
            unfinished.touch(mode=0o600, exist_ok=False)
            with unfinished.open("wb") as stream:
                stream.writelines(objects.read_in_pieces(target.ref))
            unfinished.chmod(target.mode)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
