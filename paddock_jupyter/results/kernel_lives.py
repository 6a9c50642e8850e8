"""Keeps a record of runs for each kernel that Paddock knows, until it restarts or ends."""

import asyncio
import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.kernels.listener import Input, RunListener
from paddock_jupyter.results.record import RunRecord

_END_POLL_SECONDS = 5
# How long after asking for a kernel's history it is still worth waiting for. A kernel may be
# starting, and one that looks busy may be busy only with that question.
_HISTORY_SECONDS = 3
_BUSY_HISTORY_SECONDS = 0.3
_FREE_HISTORY_SECONDS = 20


class KernelLife:
    """One kernel process. Its `id` is different after any restart, also of the server."""

    def __init__(self, manager: Any) -> None:
        self.id = uuid4().hex
        self.language: str = manager.kernel_spec.language
        self.record = RunRecord(_started_at(manager))
        self._manager = manager
        # The manager replaces `ready` at each start and shutdown, also after a crash.
        self._ready = manager.ready
        self._listener = RunListener(manager, self._hear_input, self.record.hear_error)
        self._has_history = asyncio.Event()
        self._tasks = BackgroundTasks()
        self._tasks.start("Listening to a kernel's runs", self._listener.listen())
        self._recovery = self._start_recovery()

    @property
    def has_ended(self) -> bool:
        return self._manager.ready is not self._ready or self._manager.shutting_down

    @property
    def has_history(self) -> bool:
        """False until the kernel has been free to say what it ran before Paddock listened."""
        return self._has_history.is_set()

    async def wait_for_history(self, *, is_free: bool = False) -> None:
        """Wait a moment if the kernel has just been asked about runs that were not heard.

        Pass `is_free` to wait longer, after the kernel has been found to be free.
        """
        if is_free:
            await asyncio.wait([self._recovery], timeout=_FREE_HISTORY_SECONDS)
        while not self._recovery.done():
            is_busy = self._manager.execution_state == "busy"
            limit = _BUSY_HISTORY_SECONDS if is_busy else _HISTORY_SECONDS
            if time.monotonic() - self._asked_at >= limit:
                return
            await asyncio.wait([self._recovery], timeout=_BUSY_HISTORY_SECONDS)

    def fill_gaps(self) -> None:
        if self.record.has_new_gap and self._recovery.done():
            self._recovery = self._start_recovery()

    async def catch_up(self, next_count: int) -> None:
        """Try for a moment to learn all that ran before the kernel had this as its next count."""
        self.record.catch_up(next_count)
        if self.record.may_be_throw_away(next_count) and self._recovery.done():
            self._recovery = self._start_recovery(doubted_count=next_count)
        self.fill_gaps()
        await self.wait_for_history()

    def close(self) -> None:
        self._tasks.cancel_nowait()
        self._listener.close()

    def _hear_input(self, heard: Input) -> None:
        self.record.hear_input(heard)
        self.fill_gaps()

    def _start_recovery(self, doubted_count: int | None = None) -> asyncio.Task[None]:
        self.record.has_new_gap = False
        self._asked_at = time.monotonic()
        return self._tasks.start("Reading a kernel's history", self._recover(doubted_count))

    async def _recover(self, doubted_count: int | None) -> None:
        doubted = self.record.entries[-1] if doubted_count else None
        history = await self._listener.history()
        self.record.recover(history)
        if doubted_count == history.last_count + 1 and doubted is self.record.entries[-1]:
            self.record.release(history.last_count + 1)
        self._has_history.set()


def _started_at(manager: Any) -> float:
    """The connection file is written before the kernel first starts. A remote kernel has none."""
    try:
        return Path(manager.connection_file).stat().st_mtime if manager.connection_file else 0
    except OSError:
        return 0


class KernelLives:
    def __init__(self) -> None:
        self._lives: dict[str, KernelLife] = {}
        self._tasks = BackgroundTasks()

    def of(self, manager: Any) -> KernelLife:
        """The present life of a kernel that is up. The first call starts to listen to it."""
        self._close_ended()
        if manager.kernel_id not in self._lives:
            self._lives[manager.kernel_id] = KernelLife(manager)
            if not self._tasks.is_running:
                self._tasks.start("Watching for kernels that end", self._watch())
        life = self._lives[manager.kernel_id]
        life.fill_gaps()
        return life

    def close(self) -> None:
        self._tasks.cancel_nowait()
        while self._lives:
            self._lives.popitem()[1].close()

    async def _watch(self) -> None:
        while self._lives:
            await asyncio.sleep(_END_POLL_SECONDS)
            self._close_ended()

    def _close_ended(self) -> None:
        for kernel_id, life in list(self._lives.items()):
            if life.has_ended:
                self._lives.pop(kernel_id).close()
