"""A Stop that is in progress."""

import asyncio

from paddock_jupyter.protocol.base import Failure


class Stop:
    """The runner begins a Stop. It is over when its task ends, so there is no flag to reset."""

    def __init__(self) -> None:
        self._task: asyncio.Task[None] | None = None
        self._exceeded_limit: Failure | None = None

    def begin(self, task: asyncio.Task[None], exceeded_limit: Failure | None) -> None:
        self._task = task
        self._exceeded_limit = exceeded_limit

    def is_in_progress(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def exceeded_limit(self) -> Failure | None:
        """The limit that caused this Stop. It is None if the user pressed Stop."""
        return self._exceeded_limit if self.is_in_progress() else None

    async def wait(self) -> None:
        if self._task and not self._task.done():
            await asyncio.shield(self._task)
