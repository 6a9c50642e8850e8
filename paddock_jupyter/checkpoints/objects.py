"""Contents of files and folders, each stored once under its hash. Everything here blocks.

A small file is one compressed object. A larger one is cut into chunks at places chosen by its
content, so an insertion anywhere in it changes only the chunks nearby. Each chunk is an object,
and a file named `HASH.chunks` lists them. Either way, the hash is that of the whole content.

Kernels write the chunks of their snapshots into the same folder, with names that end in `.raw`.
"""

import glob
import hashlib
import io
import json
import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple
from uuid import uuid4

from pyfastcdc import FastCDC

from paddock_jupyter.protocol.errors import UnavailableError

_HASH_CHARACTERS = 40
_CHUNK_LIST = ".chunks"
_MAX_WHOLE_BYTES = 32 << 10
# Pairs of a file's size and the average size of its chunks. Small chunks make a change cheap, and
# large ones keep the number of objects down.
_CHUNK_SIZES = ((1 << 20, 16 << 10), (16 << 20, 64 << 10))
_LARGEST_CHUNK_SIZE = 128 << 10
_DISK_BLOCK_BYTES = 4096
_SNAPSHOT_CHUNK = re.compile(r"[0-9a-f]{40}\.raw")


class Entry(NamedTuple):
    """One name in a folder.

    `ref` is the hash of a file or folder, the target of a link, or the reason why the name is left
    out. For a name that is left out, `size` is its modification time, so a change can be noticed.
    """

    kind: Literal["file", "link", "folder", "left out"]
    mode: int
    ref: str
    size: int


Tree = dict[str, Entry]


class Objects:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The disk space that this process has taken for new objects.
        self.bytes_written = 0

    def put(self, content: bytes) -> str:
        return self.put_stream(io.BytesIO(content), len(content))[0]

    def put_stream(self, stream: BinaryIO, expected_size: int) -> tuple[str, int]:
        """Store all that the stream holds, and return its hash and size."""
        if expected_size <= _MAX_WHOLE_BYTES:
            content = stream.read()
            return self._put_whole(content), len(content)
        whole, size, chunk_refs = hashlib.sha256(), 0, []
        for chunk in FastCDC(_chunk_size(expected_size)).cut_stream(stream):
            whole.update(chunk.data)
            size += chunk.length
            chunk_refs.append(self._put_whole(chunk.data))
        ref = whole.hexdigest()[:_HASH_CHARACTERS]
        # The list is written last, so a crash never leaves a list without its chunks.
        if not self.has(ref):
            self._write(ref + _CHUNK_LIST, json.dumps(chunk_refs).encode())
        return ref, size

    def has(self, ref: str) -> bool:
        return self._exists(ref) or self._exists(ref + _CHUNK_LIST)

    def get(self, ref: str) -> bytes:
        return b"".join(self.read_in_pieces(ref))

    def read_in_pieces(self, ref: str) -> Iterator[bytes]:
        """Raises UnavailableError, after the last piece at the latest, if it is damaged."""
        whole = hashlib.sha256()
        try:
            for chunk_ref in self._chunk_refs(ref) if self._exists(ref + _CHUNK_LIST) else [ref]:
                piece = zlib.decompress(self._path(chunk_ref).read_bytes())
                whole.update(piece)
                yield piece
        except (OSError, ValueError, zlib.error) as error:
            raise UnavailableError(f"The checkpoint cannot be read: {error}.") from None
        if whole.hexdigest()[:_HASH_CHARACTERS] != ref:
            raise UnavailableError("The checkpoint is damaged.")

    def put_tree(self, tree: Tree) -> str:
        return self.put(json.dumps(tree, sort_keys=True).encode())

    def tree(self, ref: str) -> Tree:
        return {name: Entry(*fields) for name, fields in json.loads(self.get(ref)).items()}

    def disk_usage(self) -> dict[str, int]:
        """The space that each stored file takes, by its name."""
        usage = {}
        for folder in self.folder.glob("*"):
            with os.scandir(folder) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        usage[entry.name] = _on_disk(entry.stat().st_size)
        return usage

    def needed_by(self, roots: Iterable[str], stored: Set[str], walked: set[str]) -> set[str]:
        """The names, among `stored`, that these checkpoints need.

        Folders in `walked` are skipped, and the others are added to it. So a series of calls reads
        each folder only once.
        """
        refs: set[str] = set()
        folders = list(roots)
        while folders:
            ref = folders.pop()
            if ref in walked:
                continue
            walked.add(ref)
            refs.add(ref)
            # A damaged folder cannot be restored, so what it listed is of no use either.
            with suppress(UnavailableError):
                entries = self.tree(ref).values()
                refs.update(entry.ref for entry in entries if entry.kind == "file")
                folders += [entry.ref for entry in entries if entry.kind == "folder"]
        names = set(refs)
        for ref in refs:
            if ref + _CHUNK_LIST in stored:
                with suppress(ValueError):
                    names.update([ref + _CHUNK_LIST, *self._chunk_refs(ref)])
        return names & stored

    def needed_by_snapshots(self, manifests: Iterable[str]) -> set[str]:
        names = set(manifests)
        for manifest in list(names):
            with suppress(FileNotFoundError):
                names.update(_SNAPSHOT_CHUNK.findall(self._path(manifest).read_text("latin-1")))
        return names

    def delete(self, names: Iterable[str]) -> None:
        # Lists go before their chunks, so a crash never leaves a list without its chunks.
        for name in sorted(names, key=lambda name: not name.endswith(_CHUNK_LIST)):
            for path in self._paths_of(name):
                path.unlink(missing_ok=True)

    def _paths_of(self, name: str) -> Iterable[Path]:
        """A write that a crash cut off has a random name, and so may lie in any folder."""
        return self.folder.glob(f"*/{name}") if name.endswith(".part") else [self._path(name)]

    def _put_whole(self, content: bytes | memoryview) -> str:
        ref = hashlib.sha256(content).hexdigest()[:_HASH_CHARACTERS]
        if not self._exists(ref):
            self._write(ref, zlib.compress(content, level=1))
        return ref

    def _chunk_refs(self, ref: str) -> list[str]:
        return list(json.loads(self._path(ref + _CHUNK_LIST).read_bytes()))

    def _exists(self, name: str) -> bool:
        """An empty file, as a power cut can leave, counts as missing."""
        try:
            return self._path(name).stat().st_size > 0
        except FileNotFoundError:
            return False

    def _write(self, name: str, content: bytes) -> None:
        replace_file(self._path(name), content)
        self.bytes_written += _on_disk(len(content))

    def _path(self, name: str) -> Path:
        return self.folder / name[:2] / name


def is_snapshot_chunk(name: str) -> bool:
    return name.endswith((".raw", ".raw.part"))


def replace_file(path: Path, content: bytes) -> None:
    """Write the file atomically."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{uuid4().hex}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def files_matching(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob` in Python 3.11, this does not fail if a subfolder goes meanwhile."""
    return [folder / name for name in glob.iglob(pattern, root_dir=folder)]  # noqa: PTH207


def hash_of_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:_HASH_CHARACTERS]


def _chunk_size(file_size: int) -> int:
    for largest_file, chunk_size in _CHUNK_SIZES:
        if file_size <= largest_file:
            return chunk_size
    return _LARGEST_CHUNK_SIZE


def _on_disk(size: int) -> int:
    """A quota counts whole blocks."""
    return math.ceil(size / _DISK_BLOCK_BYTES) * _DISK_BLOCK_BYTES
