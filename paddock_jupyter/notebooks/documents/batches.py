"""Blocks of work whose changes to a notebook are saved together."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar

from paddock_jupyter.background_tasks import BackgroundTasks

_SAVE_SECONDS = 1

# It is set when the block ends. The tasks that the block starts inherit it, and no others do.
_current_end: ContextVar[asyncio.Event | None] = ContextVar("end_of_batch", default=None)


class Batches:
    """The batches of one notebook. `save` is called regularly, and `finish` at the end of each."""

    def __init__(
        self, save: Callable[[], Awaitable[None]], finish: Callable[[], Awaitable[None]]
    ) -> None:
        self._save = save
        self._finish = finish
        self._ends: set[asyncio.Event] = set()
        self._savers = BackgroundTasks()

    @property
    def is_inside(self) -> bool:
        """Whether the caller is in a batch. What others change meanwhile is saved at once."""
        end = _current_end.get()
        return end in self._ends and not (end and end.is_set())

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        end = asyncio.Event()
        # Saving has a task of its own, so that cancelling the block cannot interrupt it.
        saver = self._savers.start("Saving a notebook", self._save_until(end))
        self._ends.add(end)
        token = _current_end.set(end)
        try:
            yield
        finally:
            _current_end.reset(token)
            self._ends.remove(end)
            end.set()
            await asyncio.wait([saver])
        saver.result()

    async def close(self) -> None:
        for end in self._ends:
            end.set()
        await self._savers.wait()

    async def _save_until(self, end: asyncio.Event) -> None:
        pause: float = _SAVE_SECONDS
        while not await _is_set_within(end, pause):
            began = time.monotonic()
            await self._save()
            took = time.monotonic() - began
            # A save holds up the batch, so saving never gets more than half of the time.
            pause = max(_SAVE_SECONDS - took, took)
        await self._finish()


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
