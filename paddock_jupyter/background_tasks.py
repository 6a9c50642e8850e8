"""The one way to hold asyncio tasks in the background.

Only a single task that its owner later awaits or cancels by name is kept in a plain attribute.
"""

import asyncio
import logging
from collections.abc import Coroutine
from functools import partial
from typing import Any, TypeVar

from paddock_jupyter.protocol.errors import PaddockError

T = TypeVar("T")

_log = logging.getLogger(__name__)


class BackgroundTasks:
    """Keeps each task until it ends, because asyncio itself holds only a weak reference.

    Whatever owns an instance calls `cancel` or `wait` when it closes.
    """

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_running(self) -> bool:
        """Whether any task is at work. One that is being cancelled does not count."""
        return any(not (task.done() or task.cancelling()) for task in self._tasks)

    def track(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start a task whose result, or exception, the caller will collect."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def start(self, description: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start a task that nobody waits for. If it fails, the log names it by `description`."""
        task = self.track(work)
        task.add_done_callback(partial(_log_failure, description))
        return task

    async def wait(self) -> None:
        """Wait until every task has ended, including those that start meanwhile."""
        while self._tasks:
            await asyncio.gather(*self._tasks, return_exceptions=True)
            # Lets the callbacks of the finished tasks take them out of the set.
            await asyncio.sleep(0)

    def cancel_nowait(self) -> None:
        """A task that is already being cancelled is left to finish its clean-up."""
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()

    async def cancel(self) -> None:
        """Cancel the tasks that run now, and wait until they have ended."""
        self.cancel_nowait()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def _log_failure(description: str, task: asyncio.Task[Any]) -> None:
    error = None if task.cancelled() else task.exception()
    if isinstance(error, PaddockError):
        _log.info("%s did not succeed: %s", description, error)
    elif error:
        _log.error("%s failed", description, exc_info=error)
