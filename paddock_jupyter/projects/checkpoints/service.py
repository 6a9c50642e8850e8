"""Checkpoints for the rest of the server: off its loop, and in step with open notebooks."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from paddock_jupyter.git import program
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.projects.checkpoints import planning, restoring
from paddock_jupyter.projects.checkpoints.steps import Step
from paddock_jupyter.projects.checkpoints.store import Store
from paddock_jupyter.projects.checkpoints.trees import Change, Trees
from paddock_jupyter.protocol.errors import NotFoundError, UnavailableError

T = TypeVar("T")

_DAY_SECONDS = 86_400

_log = logging.getLogger(__name__)


class Checkpoints:
    """Whatever goes wrong is raised as a PaddockError."""

    def __init__(self, store: Store, bench: Workbench, kept_days: float) -> None:
        self.store = store
        self._bench = bench
        self._kept_days = kept_days
        self._sweeps: set[asyncio.Task[None]] = set()

    async def with_checkpoint(self, folder: Path, use: Callable[[str], T]) -> T:
        """`use` gets the folder's hash. It may block, and holds back other checkpoints of it."""

        def work() -> T:
            if not program.is_installed():
                raise UnavailableError("The git program is not installed where Jupyter runs.")
            with self.store.holding(folder) as take:
                return use(take())

        return await _off_the_loop(work)

    async def prepare(self, folder: Path) -> None:
        """Reads what has changed, so that the checkpoint that follows is quick."""
        await self.with_checkpoint(folder, lambda _: None)
        if (
            await _off_the_loop(self.store.seconds_since_sweep)
            > min(self._kept_days, 1) * _DAY_SECONDS
        ):
            self._sweep_soon()

    async def begin(self, chat_id: str, folder: Path) -> Step:
        def open_step(before: str) -> Step:
            step = Step(str(folder), before, began)
            self.store.steps.save(chat_id, step)
            return step

        await self._bench.save_open(folder)
        began = time.time()
        return await self.with_checkpoint(folder, open_step)

    async def note(self, chat_id: str, step: Step) -> None:
        await _off_the_loop(lambda: self.store.steps.save(chat_id, step))

    async def end(self, chat_id: str, step: Step, step_id: str) -> dict[str, Change]:
        """A step that changed nothing is not kept."""
        folder = Path(step.folder)

        def close_step(after: str) -> dict[str, Change]:
            step.id, step.after, step.ended = step_id, after, time.time()
            if step.undone:
                restoring.remove_unfinished(folder, step.written)
            changes = step.changes(Trees(self.store.objects))
            if changes or step.undone:
                self.store.steps.save(chat_id, step)
            return planning.worth_listing(changes)

        step.saved_by_user = self._bench.saved_since(step.began, folder)
        try:
            return await self.with_checkpoint(folder, close_step)
        finally:
            await self.drop_open(chat_id)

    async def left_open(self, chat_id: str) -> Step | None:
        return await _off_the_loop(lambda: self.store.steps.find(chat_id))

    async def drop_open(self, chat_id: str) -> None:
        await _off_the_loop(lambda: self.store.steps.drop_open(chat_id))

    async def step(self, chat_id: str, step_id: str) -> Step:
        step = await _off_the_loop(lambda: self.store.steps.find(chat_id, step_id))
        if step is None:
            raise NotFoundError(
                "There is no checkpoint for that turn: it changed no file, or its checkpoint "
                f"was older than the {self._kept_days:g} days that they are kept."
            )
        return step

    async def why_left_out(self, folder: Path, files: Collection[Path]) -> str | None:
        def find() -> str | None:
            real = {file for file in map(Path.resolve, files) if folder in file.parents}
            reasons = map(self.store.coverage(folder).why_left_out, real)
            return next(filter(None, reasons), None)

        return await _off_the_loop(find)

    async def share(self, chat_id: str, fork_id: str) -> None:
        await _off_the_loop(lambda: self.store.steps.copy(chat_id, fork_id))

    async def delete(self, chat_id: str) -> None:
        await asyncio.to_thread(self.store.steps.delete, chat_id)
        self._sweep_soon()

    async def close(self) -> None:
        self.store.closing.set()
        await asyncio.gather(*self._sweeps)

    def _sweep_soon(self) -> None:
        async def sweep() -> None:
            try:
                await asyncio.to_thread(self.store.sweep, self._kept_days * _DAY_SECONDS)
            except Exception:
                _log.exception("Old checkpoints were not deleted")

        task = asyncio.create_task(sweep())
        self._sweeps.add(task)
        task.add_done_callback(self._sweeps.discard)


async def _off_the_loop(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except OSError as error:
        raise UnavailableError(f"The checkpoint failed: {error}.") from error
