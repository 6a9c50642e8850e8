"""Work that nobody waits for, and that ends with the server."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from paddock_jupyter.protocol.errors import PaddockError

_log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, what: str, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._ended(what, task))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, what: str, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, PaddockError):
            _log.info("%s came to nothing: %s", what, error)
        elif error:
            _log.error("%s failed", what, exc_info=error)
