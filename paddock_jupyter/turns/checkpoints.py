"""Takes checkpoints around a turn's tool calls, and reports what the turn changed."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.checkpoints.recording import Recording
from paddock_jupyter.checkpoints.service import Checkpoints, in_thread
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Outcome
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.snapshots.turns import TurnSnapshots

_PATHS_IN_AN_EVENT = 200
# The scan waits this long, so that it does not slow the first words of the reply.
_AFTER_FIRST_WORDS_SECONDS = 0.1


class TurnCheckpoints:
    """The folder is scanned as a turn begins, but the checkpoint is taken at its first change.

    So whatever the user changes before then, while the agent only reads, is not part of the turn.
    """

    def __init__(
        self,
        writer: ChatWriter,
        checkpoints: Checkpoints,
        notebooks: Notebooks,
        snapshots: TurnSnapshots,
    ) -> None:
        self._writer = writer
        self._snapshots = snapshots
        self._checkpoints = checkpoints
        self._notebooks = notebooks
        self._lock = asyncio.Lock()
        self._scanning: asyncio.Task[None] | None = None
        self._is_needed_now = asyncio.Event()
        self._recording: Recording | None = None
        self._running_calls: set[str] = set()
        self._problem = ""

    def scan_in_background(self, folder: Path) -> None:
        async def prepare() -> None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_needed_now.wait(), _AFTER_FIRST_WORDS_SECONDS)
            try:
                await self._checkpoints.prepare(folder)
                self._problem = ""
            except PaddockError as error:
                await self._report(error)

        if self._scanning is None or self._scanning.done():
            self._is_needed_now.clear()
            self._scanning = asyncio.create_task(prepare())

    async def why_no_rewind(self, folder: Path, files: Sequence[Path]) -> str:
        """Empty if a rewind could undo a change to the files."""
        await self._wait_for_scan()
        if self._problem:
            return f"This cannot be rewound. {self._problem}"
        try:
            reason = await self._checkpoints.why_left_out(folder, files)
        except PaddockError as error:
            return f"This cannot be rewound. {error}"
        if reason:
            return f"This cannot be rewound: the checkpoint leaves out what is {reason}."
        return ""

    async def before_call(self, call: PreparedCall, folder: Path) -> bool:
        """Make sure that a checkpoint precedes the call. Returns False if none could be taken."""
        if not call.changes_things:
            return True
        await self._wait_for_scan()
        return await asyncio.shield(self._begin_call(call, folder))

    async def after_call(self, call_id: str) -> None:
        """The call has ended, moved to the background, or has to wait for the user after all."""
        async with self._lock:
            if call_id in self._running_calls:
                self._running_calls.remove(call_id)
                if not self._running_calls:
                    await self._end_work()

    async def end_turn(
        self, turn_id: str, outcome: Outcome, *, has_background_work: bool = False
    ) -> list[events.Event]:
        """Whatever background work changes after this counts towards the next turn."""
        async with self._lock:
            await self._end_work()
            recording, self._recording = self._recording, None
            changed = await self._finish(recording, turn_id) if recording else []
            if recording and has_background_work:
                with suppress(PaddockError):
                    following = await self._start_recording(recording.folder)
                    await in_thread(following.allow_background_work)
        in_kernels = await self._snapshots.end(turn_id, is_hurried=outcome != "completed")
        self._checkpoints.collect_garbage_if_due()
        # The protocol promises that `files_changed` comes directly before the turn's end.
        return [*in_kernels, *changed]

    async def abandon(self) -> None:
        async with self._lock:
            self._running_calls.clear()
            if self._recording:
                self._recording = None
                await self._checkpoints.drop_open(self._writer.state.id)

    async def recover(self) -> list[events.Event]:
        """Ends the step, of a turn or of a rewind, that a crash left open."""
        state = self._writer.state
        step = await self._checkpoints.find_open_step(state.id)
        if step is None:
            return []
        step_id = str(uuid4()) if step.undone else state.open_turn
        if step_id is None:
            await self._checkpoints.drop_open(state.id)
            return []
        recording = Recording(self._checkpoints.store, state.id, step)
        return await self._finish(recording, step_id, after_crash=True)

    async def _wait_for_scan(self) -> None:
        self._is_needed_now.set()
        if self._scanning:
            await asyncio.shield(self._scanning)

    async def _start_recording(self, folder: Path) -> Recording:
        store, chat_id = self._checkpoints.store, self._writer.state.id
        self._recording = await in_thread(partial(Recording.begin, store, chat_id, folder))
        return self._recording

    async def _begin_call(self, call: PreparedCall, folder: Path) -> bool:
        named = {
            file.relative_to(folder).as_posix() for file in call.paths if folder in file.parents
        }
        runs_code = call.kind != "edit"
        async with self._lock:
            if self._problem and self._recording is None:
                return False
            try:
                await self._save_users_edits(call, folder)
                recording = self._recording or await self._start_recording(folder)
                await in_thread(partial(recording.begin_call, named, runs_code=runs_code))
            except PaddockError as error:
                await self._report(error)
                return False
            is_first = not self._running_calls
            self._running_calls.add(call.id)
            if is_first and runs_code and recording.work:
                # The user's cell may still be running in the very kernel that this call will use.
                activity = self._notebooks.activity
                recording.work.others_ran_code = await activity.code_ran(time.time(), folder)
            return not self._problem

    async def _save_users_edits(self, call: PreparedCall, folder: Path) -> None:
        """Unsaved edits go into the turn's first checkpoint.

        Later ones stay in their tabs, where a command cannot overwrite them. The exception is a
        notebook that one of Paddock's own tools is about to save. It is saved before the call, so
        that the typing counts as the user's change and not as the call's.
        """
        if self._recording is None:
            await self._notebooks.save_open(folder)
        elif call.arguments is not None:
            for file in set(call.paths):
                await self._notebooks.save_open(file)

    async def _end_work(self) -> None:
        self._running_calls.clear()
        recording = self._recording
        if recording is None or recording.work is None:
            return
        work, folder, activity = recording.work, recording.folder, self._notebooks.activity
        began = work.began_ns / 1e9
        own_files = {folder / path for path in work.named}
        work.changed_by_user = activity.changed_by_user(began, folder, own_files)
        if work.runs_code and await activity.code_ran(began, folder, own_files):
            work.others_ran_code = True
        # If this scan fails, the next one marks these changes as doubtful, which loses nothing.
        with suppress(PaddockError):
            await in_thread(recording.end_work)

    async def _finish(
        self, recording: Recording, step_id: str, *, after_crash: bool = False
    ) -> list[events.Event]:
        try:
            paths = await in_thread(partial(recording.finish, step_id, after_crash=after_crash))
        except PaddockError as error:
            return [events.Unprotected(reason=str(error))]
        if recording.step.undone:
            return [rewound_event(recording.step, paths, is_complete=False)]
        if not paths:
            return []
        first_paths = paths[:_PATHS_IN_AN_EVENT]
        return [events.FilesChanged(turn_id=step_id, count=len(paths), paths=first_paths)]

    async def _report(self, error: Exception) -> None:
        self._problem = str(error)
        state = self._writer.state
        if state.open_turns and state.unprotected != self._problem:
            await self._writer.append(events.Unprotected(reason=self._problem))


def rewound_event(step: Step, paths: list[str], *, is_complete: bool) -> events.Rewound:
    return events.Rewound(
        id=step.id,
        undone=step.undone,
        count=len(paths),
        paths=paths[:_PATHS_IN_AN_EVENT],
        is_complete=is_complete,
        brings_back=step.brings_back,
    )
