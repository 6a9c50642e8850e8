"""The asynchronous interface to checkpoints."""

import asyncio
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.store import Store
from paddock_jupyter.protocol.errors import UnavailableError

T = TypeVar("T")


class Checkpoints:
    """Every failure is raised as a PaddockError."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._collections = BackgroundTasks()

    async def prepare(self, folder: Path) -> None:
        """Read what has changed ahead of time, so that the next checkpoint is quick."""

        def work() -> None:
            with self.store.locked(folder) as scan:
                scan()

        await in_thread(work)

    async def find_open_step(self, chat_id: str) -> Step | None:
        return await in_thread(lambda: self.store.steps.find(chat_id))

    async def drop_open(self, chat_id: str) -> None:
        await in_thread(lambda: self.store.steps.drop_open(chat_id))

    async def step(self, chat_id: str, step_id: str) -> Step:
        return await in_thread(lambda: self.store.step(chat_id, step_id))

    async def step_ids(self, chat_id: str) -> list[str]:
        """The turns and rewinds of the chat that can still be rewound."""
        await self._collections.wait()
        steps, snapshots = self.store.steps, self.store.snapshots
        return await in_thread(lambda: sorted({*steps.ids(chat_id), *snapshots.step_ids(chat_id)}))

    async def why_left_out(self, folder: Path, files: Collection[Path]) -> str | None:
        def find() -> str | None:
            real = {file for file in map(Path.resolve, files) if folder in file.parents}
            reasons = map(self.store.coverage(folder).why_left_out, real)
            return next(filter(None, reasons), None)

        return await in_thread(find)

    async def copy_steps(self, chat_id: str, fork_id: str) -> None:
        await in_thread(lambda: self.store.steps.copy(chat_id, fork_id))
        await in_thread(lambda: self.store.snapshots.copy_steps(chat_id, fork_id))

    async def delete(self, chat_id: str) -> None:
        await asyncio.to_thread(self.store.steps.delete, chat_id)
        await asyncio.to_thread(self.store.snapshots.delete_chat, chat_id)
        self._start_collection(self.store.collect_garbage)

    def collect_garbage_if_due(self) -> None:
        """Call this after each turn and rewind. It returns at once."""
        self._start_collection(self.store.collect_garbage_if_due)

    async def close(self) -> None:
        self.store.closing.set()
        await self._collections.wait()

    def _start_collection(self, collect: Callable[[], None]) -> None:
        self._collections.start("Deleting old checkpoints", asyncio.to_thread(collect))


async def in_thread(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except OSError as error:
        raise UnavailableError(f"The checkpoint failed: {error}.") from error
