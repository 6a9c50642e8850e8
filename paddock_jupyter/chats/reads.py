"""How far each user has read each chat. A chat is unread while its `news_seq` lies beyond that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from paddock_jupyter.storage.read_table import ReadTable

Listener = Callable[[str, int], None]

_MARKED_UNREAD = -1


class Reads:
    def __init__(self, table: ReadTable) -> None:
        self._table = table
        self._listeners: list[tuple[str, Listener]] = []

    async def of(self, reader: str) -> dict[str, int]:
        return await self._table.of(reader)

    async def mark(self, reader: str, chat_id: str, seq: int | None) -> None:
        """Record that the user has read up to event `seq`. None marks the chat unread."""
        seq = _MARKED_UNREAD if seq is None else seq
        await self._table.put(reader, chat_id, seq)
        for listening_reader, listener in self._listeners:
            if listening_reader == reader:
                listener(chat_id, seq)

    @contextmanager
    def listening(self, reader: str, listener: Listener) -> Iterator[None]:
        self._listeners.append((reader, listener))
        try:
            yield
        finally:
            self._listeners.remove((reader, listener))
