"""Writes stored files back. Each is replaced whole, so a crash tears none. It all blocks."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.projects.checkpoints.coverage import CACHES, UNFINISHED_NAME
from paddock_jupyter.projects.checkpoints.objects import Entry, Objects
from paddock_jupyter.projects.checkpoints.trees import Change, parents_of


def restore(folder: Path, moves: dict[str, Change], objects: Objects) -> None:
    """A folder that should go stays if it holds anything else."""
    modes = _open_up(folder, moves)
    try:
        for path in sorted(moves, reverse=True):
            now, target = moves[path]
            if now and not (target and (now.kind == "folder") == (target.kind == "folder")):
                _remove(_reach(folder, path), now, must=target is not None)
        for path in sorted(moves):
            if target := moves[path].after:
                _write(_reach(folder, path), target, objects)
                if target.kind == "folder":
                    modes[folder / path] = target.mode
    finally:
        for place in sorted(modes, reverse=True):
            if _is_real_folder(place):
                place.chmod(modes[place])


def remove_unfinished(folder: Path, paths: Iterable[str]) -> None:
    for parent in {(folder / path).parent for path in paths}:
        with suppress(OSError):
            (parent / UNFINISHED_NAME).unlink()


def _open_up(folder: Path, moves: dict[str, Change]) -> dict[Path, int]:
    """Makes read-only folders writable, and returns the modes that they had."""
    modes = {}
    for parent in sorted({part for path in moves for part in ("", *parents_of(path))}):
        place = folder / parent
        if (
            _is_real_folder(place)
            and not (mode := stat.S_IMODE(place.stat().st_mode)) & stat.S_IWUSR
        ):
            modes[place] = mode
            place.chmod(mode | stat.S_IRWXU)
    return modes


def _is_real_folder(place: Path) -> bool:
    return place.is_dir() and os.path.realpath(place) == str(place)


def _reach(folder: Path, path: str) -> Path:
    """Never through a link, which could lead out of the folder."""
    file = folder / path
    if not _is_real_folder(file.parent):
        raise OSError(errno.ENOTDIR, "This is no longer a folder", str(file.parent))
    return file


def _remove(file: Path, now: Entry, *, must: bool) -> None:
    if now.kind != "folder":
        file.unlink(missing_ok=True)
        return
    inside = list(file.iterdir())
    if must or all(path.name in CACHES for path in inside):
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
            unfinished.write_bytes(objects.get(target.ref))
            unfinished.chmod(target.mode)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
