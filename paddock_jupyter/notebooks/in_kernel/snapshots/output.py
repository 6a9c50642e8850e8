"""Turns one pickle into chunks, within a size limit."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .chunks import Chunk, Cutter
from .errors import NO_MEMORY, TOO_LARGE, NotRestorableError

# A smaller buffer is written into the pickle, since each other one takes a file of its own.
_LEAST_BUFFER_BYTES = 64 << 10


@dataclass(frozen=True)
class Pickled:
    """`buffers` are the large blocks of memory that protocol 5 hands over without a copy."""

    stream: list[Chunk]
    buffers: list[list[Chunk]]

    @property
    def chunks(self) -> list[Chunk]:
        return [chunk for chunks in (self.stream, *self.buffers) for chunk in chunks]

    @property
    def size(self) -> int:
        return sum(chunk.size for chunk in self.chunks)

    @property
    def fingerprint(self) -> str:
        names = " ".join(chunk.name for chunk in self.chunks)
        return hashlib.sha256(names.encode()).hexdigest()[:32]

    def as_json(self) -> dict[str, Any]:
        return {"stream": self.stream, "buffers": self.buffers}


class Output:
    """The file and the buffer callback of one pickler.

    The stream has a limit of its own, because pickling it takes memory and a buffer takes none.
    """

    def __init__(
        self, take: Callable[[bytes | memoryview], Chunk], max_bytes: int, max_stream_bytes: int
    ) -> None:
        self._take = take
        self._room = max_bytes
        self._stream_room = max_stream_bytes
        self._stream = Cutter(take)
        self._buffers: list[memoryview] = []

    def write(self, content: Any) -> None:
        is_buffer = isinstance(content, pickle.PickleBuffer)
        view = content.raw() if is_buffer else memoryview(content)
        self._count(len(view))
        self._stream_room -= len(view)
        if self._stream_room < 0:
            raise NotRestorableError(NO_MEMORY)
        self._stream.write(view)

    def on_buffer(self, buffer: pickle.PickleBuffer) -> bool:
        view = buffer.raw()
        if len(view) < _LEAST_BUFFER_BYTES:
            return True
        self._count(len(view))
        self._buffers.append(view)
        return False

    def finish(self) -> Pickled:
        buffers = []
        while self._buffers:
            cutter = Cutter(self._take)
            cutter.write(self._buffers.pop(0))
            buffers.append(cutter.finish())
        return Pickled(self._stream.finish(), buffers)

    def _count(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise NotRestorableError(TOO_LARGE)
