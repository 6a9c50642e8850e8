"""Copies a folder's contents into another folder without replacing anything. Everything blocks.

Each entry is copied under a hidden name, and gets its real name only when all are complete. So
whatever a crash leaves under a real name is an exact copy, which the next attempt accepts.
"""

import filecmp
import os
import shutil
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.protocol.errors import ConflictError

_NAMES_IN_A_MESSAGE = 5


def check_no_overwrite(source: Path, target: Path) -> None:
    taken = []
    for entry in _entries(source):
        if os.path.lexists(target / entry.name) and not _is_exact_copy(entry, target / entry.name):
            taken.append(entry.name)
    if taken:
        raise _names_taken(taken)


def copy_contents(source: Path, target: Path) -> None:
    """Copy entry by entry, since copying the folder itself would make the target owner-only."""
    target.mkdir(parents=True, exist_ok=True)
    check_no_overwrite(source, target)
    copies: dict[Path, Path] = {}
    placed: list[Path] = []
    try:
        for entry in _entries(source):
            if not os.path.lexists(target / entry.name):
                hidden = target / f"{_hidden_prefix(source)}{uuid4().hex}"
                _copy(entry, hidden)
                copies[hidden] = target / entry.name
        for hidden, final in copies.items():
            # The user may have made a file of this name during a long copy.
            if os.path.lexists(final):
                raise _names_taken([final.name])
            hidden.rename(final)
            placed.append(final)
    except (OSError, ConflictError):
        for path in placed:
            _remove(path)
        remove_unfinished(source, target)
        raise


def remove_unfinished(source: Path, target: Path) -> None:
    for hidden in list(target.glob(f"{_hidden_prefix(source)}*")):
        _remove(hidden)


def _hidden_prefix(source: Path) -> str:
    return f".paddock-copy-{source.name}-"


def _entries(folder: Path) -> list[Path]:
    """Leaves out sockets and pipes, which hold nothing and cannot be copied."""
    return sorted(path for path in folder.glob("*") if _is_folder(path) or _is_file_or_link(path))


def _is_exact_copy(original: Path, copy: Path) -> bool:
    try:
        if original.is_symlink() or copy.is_symlink():
            return original.readlink() == copy.readlink()
        if not (original.is_dir() and copy.is_dir()):
            return filecmp.cmp(original, copy, shallow=False)
        names = [entry.name for entry in _entries(original)]
        if names != [entry.name for entry in _entries(copy)]:
            return False
        return all(_is_exact_copy(original / name, copy / name) for name in names)
    except OSError:
        return False


def _copy(source: Path, target: Path) -> None:
    if _is_folder(source):
        shutil.copytree(source, target, symlinks=True, copy_function=_copy_file)
    else:
        _copy_file(source, target)


def _copy_file(source: str | Path, target: str | Path) -> None:
    if _is_file_or_link(Path(source)):
        shutil.copy2(source, target, follow_symlinks=False)


def _remove(path: Path) -> None:
    if _is_folder(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_file_or_link(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _names_taken(names: list[str]) -> ConflictError:
    return ConflictError(
        f"That folder already has {', '.join(names[:_NAMES_IN_A_MESSAGE])}. "
        "Choose another folder, or rename what is there. Nothing was moved."
    )
