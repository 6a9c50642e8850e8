"""Stores bytes in the checkpoints' store, in chunks that are named after their content.

The chunks have a fixed size and are not compressed. Arrays change in place rather than by
insertion, and loading them should cost little more than reading the disk.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from .errors import StoreError

CHUNK_BYTES = 1 << 20
SUFFIX = ".raw"
_HASH_CHARACTERS = 40
# A snapshot leaves this much of the disk free, so that the notebook can still be saved.
_RESERVED_BYTES = 200 << 20
_READING_THREADS = 4


class Chunk(NamedTuple):
    name: str
    size: int
    # Loading checks this, as it is several times quicker than the hash in the name.
    crc: int


def describe(content: bytes | memoryview) -> Chunk:
    name = hashlib.sha256(content).hexdigest()[:_HASH_CHARACTERS] + SUFFIX
    return Chunk(name, len(content), zlib.crc32(content))


class ChunkStore:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self.bytes_written = 0

    def has(self, chunk: Chunk) -> bool:
        try:
            return self._path(chunk).stat().st_size == chunk.size
        except OSError:
            return False

    def put(self, content: bytes | memoryview) -> Chunk:
        chunk = describe(content)
        if not self.has(chunk):
            try:
                if shutil.disk_usage(self._folder).free < _RESERVED_BYTES + chunk.size:
                    raise StoreError("the disk is nearly full")
                write_file(self._path(chunk), content)
            except OSError as error:
                raise StoreError(f"writing to the disk failed ({error.strerror})") from None
            self.bytes_written += chunk.size
        return chunk

    def read(self, chunks: list[Chunk]) -> memoryview:
        """The chunks, joined in new memory that can be written to."""
        whole = memoryview(_allocate(sum(chunk.size for chunk in chunks)))
        places, start = [], 0
        for chunk in chunks:
            places.append(whole[start : start + chunk.size])
            start += chunk.size
        if len(chunks) == 1:
            self._read_into(chunks[0], whole)
        else:
            with ThreadPoolExecutor(_READING_THREADS) as threads:
                list(threads.map(self._read_into, chunks, places))
        return whole

    def _read_into(self, chunk: Chunk, place: memoryview) -> None:
        try:
            with self._path(chunk).open("rb") as file:
                size = file.readinto(place)
        except OSError as error:
            raise StoreError(f"the snapshot cannot be read ({error.strerror})") from None
        if size != chunk.size or zlib.crc32(place) != chunk.crc:
            # Otherwise every later snapshot of the same data would rely on this file too.
            self._path(chunk).unlink(missing_ok=True)
            raise StoreError("the snapshot is damaged")

    def _path(self, chunk: Chunk) -> Path:
        return self._folder / chunk.name[:2] / chunk.name


class Cutter:
    """Cuts what is written to it into chunks, and hands each to `take`."""

    def __init__(self, take: Callable[[bytes | memoryview], Chunk]) -> None:
        self._take = take
        self._pending = bytearray()
        self._chunks: list[Chunk] = []

    def write(self, content: memoryview) -> None:
        while content:
            room = CHUNK_BYTES - len(self._pending)
            piece, content = content[:room], content[room:]
            if len(piece) == CHUNK_BYTES:
                self._chunks.append(self._take(piece))
                continue
            self._pending += piece
            if len(self._pending) == CHUNK_BYTES:
                self._flush()

    def finish(self) -> list[Chunk]:
        if self._pending:
            self._flush()
        return self._chunks

    def _flush(self) -> None:
        self._chunks.append(self._take(bytes(self._pending)))
        self._pending.clear()


def write_file(path: Path, content: bytes | memoryview) -> None:
    """Write it atomically, and for its owner alone, since variables may hold secrets."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = path.with_name(f"{uuid.uuid4().hex}{SUFFIX}.part")
    try:
        with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _allocate(size: int) -> Any:
    """NumPy gets large blocks much faster, since it uses huge pages and does not clear them."""
    numpy = sys.modules.get("numpy")
    return numpy.empty(size, "uint8") if numpy else bytearray(size)
