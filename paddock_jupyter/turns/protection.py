"""Keeps one chat's changes between two checkpoints."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.checkpoints.steps import Step
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import PaddockError

PATHS_IN_AN_EVENT = 200
# The engine needs the processor most as the turn begins.
_AFTER_FIRST_WORDS_SECONDS = 0.1


class Protection:
    """The folder is read as a turn begins, and the checkpoint is made final at its first change.

    So what the user does while the agent reads or waits is not the turn's.
    """

    def __init__(self, writer: ChatWriter, checkpoints: Checkpoints) -> None:
        self._writer = writer
        self._checkpoints = checkpoints
        self._lock = asyncio.Lock()
        self._preparing: asyncio.Task[None] | None = None
        self._is_awaited = asyncio.Event()
        self._step: Step | None = None
        self._problem = ""

    def prepare(self, folder: Path) -> None:
        async def prepare() -> None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_awaited.wait(), _AFTER_FIRST_WORDS_SECONDS)
            try:
                await asyncio.to_thread(folder.mkdir, mode=0o700, exist_ok=True)
                await self._checkpoints.prepare(folder)
                self._problem = ""
            except (PaddockError, OSError) as error:
                await self._report(error)

        if self._preparing is None or self._preparing.done():
            self._is_awaited.clear()
            self._preparing = asyncio.create_task(prepare())

    async def why_uncovered(self, folder: Path, files: Sequence[Path]) -> str:
        """Empty if a rewind could undo a change to the files."""
        await self._prepared()
        try:
            reason = not self._problem and await self._checkpoints.why_left_out(folder, files)
        except PaddockError as error:
            await self._report(error)
        if self._problem:
            return f"This cannot be rewound. {self._problem}"
        return (
            f"This cannot be rewound: the checkpoint leaves out what is {reason}." if reason else ""
        )

    async def cover(self, folder: Path, files: Sequence[Path], *, runs_code: bool) -> bool:
        """Before each change. False if there is no checkpoint."""
        await self._prepared()
        return await asyncio.shield(self._cover(folder, files, runs_code))

    async def close(self, turn_id: str, *, work_goes_on: bool = False) -> list[events.Event]:
        """At a turn's end. What its background work changes afterwards counts for the next."""
        async with self._lock:
            step, self._step = self._step, None
            news = await self._ended(step, turn_id) if step else []
        if step and work_goes_on:
            await self._cover(Path(step.folder), [], runs_code=True)
        return news

    async def abandon(self) -> None:
        async with self._lock:
            if self._step:
                self._step = None
                await self._checkpoints.drop_open(self._writer.state.id)

    async def recover(self) -> list[events.Event]:
        """Ends the step, of a turn or of a rewind, that a crash left open."""
        state = self._writer.state
        step = await self._checkpoints.left_open(state.id)
        if step and (step.undone or state.open_turns):
            return await self._ended(step, str(uuid4()) if step.undone else state.open_turns[-1])
        if step:
            await self._checkpoints.drop_open(state.id)
        return []

    async def _prepared(self) -> None:
        self._is_awaited.set()
        if self._preparing:
            await asyncio.shield(self._preparing)

    async def _cover(self, folder: Path, files: Sequence[Path], runs_code: bool) -> bool:
        chat_id = self._writer.state.id
        paths = {file.relative_to(folder).as_posix() for file in files if folder in file.parents}
        async with self._lock:
            if self._problem:
                return False
            try:
                step = self._step = self._step or await self._checkpoints.begin(chat_id, folder)
                if not paths.issubset(step.written) or runs_code > step.ran_code:
                    step.written = sorted({*step.written, *paths})
                    step.ran_code |= runs_code
                    await self._checkpoints.note(chat_id, step)
            except PaddockError as error:
                await self._report(error)
            return not self._problem

    async def _ended(self, step: Step, step_id: str) -> list[events.Event]:
        try:
            paths = list(await self._checkpoints.end(self._writer.state.id, step, step_id))
        except PaddockError as error:
            return [events.Unprotected(reason=str(error))]
        count, first = len(paths), paths[:PATHS_IN_AN_EVENT]
        if step.undone:
            rewound = {"id": step_id, "undone": step.undone, "is_complete": False}
            return [events.Rewound.model_validate(rewound | {"count": count, "paths": first})]
        return [events.FilesChanged(turn_id=step_id, count=count, paths=first)] if paths else []

    async def _report(self, error: Exception) -> None:
        self._problem = str(error)
        state = self._writer.state
        if state.open_turns and state.unprotected != self._problem:
            await self._writer.append(events.Unprotected(reason=self._problem))
