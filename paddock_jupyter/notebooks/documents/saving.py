"""Keeps a notebook's file whole when the server dies during a save.

Jupyter copies the file to a backup, `.~NAME`, and then rewrites it in place, so a crash tears it.
Paddock writes a new file and renames it where it can, and otherwise recovers from that backup.
"""

import asyncio
import itertools
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_core.utils import ensure_async
from jupyter_server.services.contents import filemanager, largefilemanager

from paddock_jupyter.notebooks.documents.versions import Stamp

# Any other contents manager may do more in its `save`, or keep the files elsewhere.
_JUPYTERS_OWN_MANAGERS = (
    filemanager.FileContentsManager,
    filemanager.AsyncFileContentsManager,
    largefilemanager.LargeFileManager,
    largefilemanager.AsyncLargeFileManager,
)


class FileChangedError(Exception):
    """Someone else has written, moved or deleted the file, so it was not saved."""


async def save(
    contents: Any, path: str, file: Path, text: str, expected: Stamp | None = None
) -> Stamp | None:
    """Save as the contents manager does, with its hooks and its event. `file` is the real path.

    Raises FileChangedError if the file no longer has the `expected` stamp. Returns the new stamp if
    the file is known to hold exactly this text.
    """
    model = {"type": "file", "format": "text", "content": text}
    if not _saves_as_jupyter_does(contents):
        await asyncio.to_thread(_check_unchanged, file, expected)
        await ensure_async(contents.save(model, path))
        return None
    # The manager refuses a path that it does not serve.
    await ensure_async(contents.get(path.rpartition("/")[0], content=False))
    os_path = str(Path(contents.root_dir, path))
    contents.run_pre_save_hooks(model=model, path=path)
    stamp = await asyncio.to_thread(_write, contents, os_path, file, model["content"], expected)
    saved = await ensure_async(contents.get(path, content=False))
    contents.run_post_save_hooks(model=saved, os_path=os_path)
    contents.emit(data={"action": "save", "path": path})
    return stamp if model["content"] is text else None


def restore_from_backup(file: Path) -> bool:
    """Mend a torn file as Lab does, which keeps the torn text as `NAME.invalid`. This blocks.

    Returns whether it did. The backup is deleted last, so a crash here can be recovered from too.
    """
    backup = file.with_name(f".~{file.name}")
    with suppress(OSError, psutil.Error):
        if backup.is_symlink() or not _is_json(backup) or _is_being_saved(file) or _is_json(file):
            return False
        numbered = (f"{file.name}.{number}.invalid" for number in itertools.count(2))
        names = itertools.chain([f"{file.name}.invalid"], numbered)
        free_name = next(name for name in names if not os.path.lexists(file.with_name(name)))
        shutil.copy2(file, file.with_name(free_name))
        shutil.copyfile(backup, file)
        backup.unlink()
        return True
    return False


def _saves_as_jupyter_does(contents: Any) -> bool:
    manager = type(contents)
    # Jupytext derives its manager from the configured one, and leaves saving plain files to that.
    if manager.__module__.startswith("jupytext."):
        manager = manager.__bases__[0]
    return manager in _JUPYTERS_OWN_MANAGERS and contents.use_atomic_writing


def _check_unchanged(file: Path, expected: Stamp | None) -> None:
    if expected and Stamp.of(file) != expected:
        raise FileChangedError


def _write(
    contents: Any, os_path: str, file: Path, text: str, expected: Stamp | None
) -> Stamp | None:
    content = text.encode()
    if written := _replace(file, content, expected):
        # The rename changed the stamp, but so may a write that someone made just after it.
        stamp = Stamp.of(file)
        return stamp if stamp and stamp.is_of_same_write(written) else None
    _check_unchanged(file, expected)
    with contents.atomic_writing(os_path, text=False) as stream:
        stream.write(content)
    return None


def _replace(file: Path, content: bytes, expected: Stamp | None) -> Stamp | None:
    """Returns the new file's stamp from before it was renamed into place.

    Returns None if replacing fails, or would change the file's hard links, owner or group.
    """
    new = file.with_name(f".~{file.name}.new")
    try:
        new.unlink(missing_ok=True)
        with new.open("xb") as stream:
            if file.exists() and not _take_attributes(file, new):
                return None
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        written = Stamp.of(new)
        _check_unchanged(file, expected)
        new.replace(file)
    except OSError:
        return None
    finally:
        with suppress(OSError):
            new.unlink()
    return written


def _take_attributes(file: Path, new: Path) -> bool:
    """Give `new` the file's owner, mode and extended attributes, if it may stand in for it."""
    wanted, actual = file.stat(), new.stat()
    if wanted.st_nlink > 1 or not os.access(file, os.W_OK):
        return False
    if sys.platform != "win32" and (wanted.st_uid, wanted.st_gid) != (actual.st_uid, actual.st_gid):
        os.chown(new, wanted.st_uid, wanted.st_gid)
    shutil.copystat(file, new)
    return True


def _is_being_saved(file: Path) -> bool:
    """A file that Jupyter is still writing looks just like a torn one."""
    return any(Path(opened.path) == file for opened in psutil.Process().open_files())


def _is_json(file: Path) -> bool:
    try:
        json.loads(file.read_bytes())
    except ValueError:
        return False
    return True
