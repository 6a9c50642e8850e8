"""Contents of files and of folders, each stored once under its hash. Everything here blocks."""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple
from uuid import uuid4

from paddock_jupyter.protocol.errors import UnavailableError


class Entry(NamedTuple):
    """One name in a folder. `ref` is a file's or folder's hash, a link's target, or a reason.

    What is `left out` has a number in `size` that changes when it does.
    """

    kind: Literal["file", "link", "folder", "left out"]
    mode: int
    ref: str
    size: int


Tree = dict[str, Entry]


class Objects:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, content: bytes) -> str:
        ref = _hash(content)
        if not self.has(ref):
            replace_file(self._path(ref), zlib.compress(content, level=1))
        return ref

    def has(self, ref: str) -> bool:
        """A power cut can leave a file empty."""
        try:
            return self._path(ref).stat().st_size > 0
        except FileNotFoundError:
            return False

    def get(self, ref: str) -> bytes:
        try:
            content = zlib.decompress(self._path(ref).read_bytes())
        except (OSError, zlib.error) as error:
            raise UnavailableError(f"The checkpoint cannot be read: {error}.") from None
        if _hash(content) != ref:
            raise UnavailableError("The checkpoint is damaged.")
        return content

    def put_tree(self, tree: Tree) -> str:
        return self.put(json.dumps(tree, sort_keys=True).encode())

    def tree(self, ref: str) -> Tree:
        return {name: Entry(*fields) for name, fields in json.loads(self.get(ref)).items()}

    def keep_only(self, roots: Iterable[str]) -> None:
        kept, folders = set[str](), list(roots)
        walked = set[str]()
        while folders:
            ref = folders.pop()
            if ref not in walked and self.has(ref):
                walked.add(ref)
                entries: Collection[Entry] = self.tree(ref).values()
                kept.update(entry.ref for entry in entries if entry.kind == "file")
                folders += [entry.ref for entry in entries if entry.kind == "folder"]
        kept |= walked
        for path in self._folder.glob("*/*"):
            if path.name not in kept:
                path.unlink()

    def _path(self, ref: str) -> Path:
        return self._folder / ref[:2] / ref


def replace_file(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{uuid4().hex}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:40]
