"""Two versions of a file, as a person would want to compare them. Everything here blocks."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from paddock_jupyter.git.diffing import line_diff
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.projects.comparing_notebooks import CellPair, find_pair, notebook_diff
from paddock_jupyter.protocol.changes import FileDiff, Shown
from paddock_jupyter.protocol.errors import BadInputError

_MAX_BYTES = 5 << 20
_MAX_NOTEBOOK_BYTES = 50 << 20
_MAX_LINES = 2000
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


@dataclass(frozen=True)
class Version:
    size: int
    read: Callable[[], bytes]


def file_diff(path: str, before: Version | None, after: Version | None) -> FileDiff:
    """Compare two versions of a file. None means that the file does not exist on that side."""
    suffix = PurePosixPath(path).suffix.lower()
    sizes = " → ".join(f"{version.size:,}" for version in (before, after) if version) + " bytes"
    limit = _MAX_NOTEBOOK_BYTES if suffix == ".ipynb" else _MAX_BYTES
    if any(version and version.size > limit for version in (before, after)):
        return FileDiff(note=f"Too large to compare: {sizes}.")
    old, new = (version.read() if version else b"" for version in (before, after))
    if old == new:
        return FileDiff(note="Its content is the same." if before and after else "It is empty.")
    if suffix in _PICTURES:
        return FileDiff(before=_picture(suffix, old), after=_picture(suffix, new))
    if b"\0" in old or b"\0" in new:
        return FileDiff(note=f"A binary file: {sizes}.")
    if old.replace(b"\r\n", b"\n") == new.replace(b"\r\n", b"\n"):
        return FileDiff(note="Only its line ends differ.")
    if suffix != ".ipynb":
        return _text_diff(old, new, "")
    try:
        return notebook_diff(old, new)
    except NotebookError:
        return _text_diff(old, new, "It is not a valid notebook, so it is compared as text. ")


def changed_cell(path: str, before: Version | None, after: Version | None, key: str) -> CellPair:
    """The cell whose diff between these versions of a notebook has this `revert_key`."""
    is_too_large = any(one and one.size > _MAX_NOTEBOOK_BYTES for one in (before, after))
    if PurePosixPath(path).suffix.lower() != ".ipynb" or is_too_large:
        raise BadInputError(f"“{path}” is not compared as a notebook, so it has no cell to revert.")
    old, new = (version.read() if version else b"" for version in (before, after))
    return find_pair(old, new, key)


def _text_diff(old: bytes, new: bytes, note: str) -> FileDiff:
    # Git may hold a file with other line ends than the folder does.
    lines = line_diff(old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n"))
    if len(lines) > _MAX_LINES:
        note += f"These are the first {_MAX_LINES:,} of {len(lines):,} lines."
    return FileDiff(note=note.strip(), lines=lines[:_MAX_LINES])


def _picture(suffix: str, content: bytes) -> Shown | None:
    address = f"data:image/{_PICTURES[suffix]};base64,{base64.b64encode(content).decode()}"
    return Shown(pictures=[address]) if content else None
