"""Gathers small writes, so that a run of many cells does not pay for a commit after each."""

import asyncio
from collections.abc import Awaitable, Callable

from paddock_jupyter.background_tasks import BackgroundTasks

_DELAY_SECONDS = 1


class WriteBehind:
    """Calls `write` a second after `schedule`, or at `flush`, and never twice at once."""

    def __init__(self, description: str, write: Callable[[], Awaitable[None]]) -> None:
        self._description = description
        self._write = write
        self._lock = asyncio.Lock()
        self._is_scheduled = False
        self._timers = BackgroundTasks()
        self._writes = BackgroundTasks()

    def schedule(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            self._timers.start(self._description, self._flush_later())

    async def flush(self) -> None:
        """A failure, such as a full disk, is logged and not raised."""
        await asyncio.wait([self._writes.start(self._description, self._write_alone())])

    async def close(self) -> None:
        await self._timers.cancel()
        await self.flush()

    async def _flush_later(self) -> None:
        await asyncio.sleep(_DELAY_SECONDS)
        self._is_scheduled = False
        await self.flush()

    async def _write_alone(self) -> None:
        async with self._lock:
            await self._write()
