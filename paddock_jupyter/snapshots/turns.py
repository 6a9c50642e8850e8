"""Takes a snapshot before a turn's first run on a kernel, and another when the turn ends."""

import asyncio
import time
from collections.abc import Collection, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.checkpoints.snapshot_records import KernelChange, SnapshotRecords, VariableStep
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.protocol import events
from paddock_jupyter.snapshots import differences
from paddock_jupyter.snapshots.kernel_calls import KernelBusyError, SnapshotError
from paddock_jupyter.snapshots.kernels import LiveKernels
from paddock_jupyter.snapshots.live_kernel import LiveKernel
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.store import SnapshotStore, make_latest

_NAMES_IN_AN_EVENT = 50
# The end of a turn waits this long for its snapshot, which then goes on in the background.
_WRITING_SECONDS = 10
# It waits only this long if the turn was cut short, or if the kernel is running a cell.
_HURRIED_SECONDS = 1

# A snapshot, or why there is none.
_Outcome = SavedKernel | str


@dataclass(frozen=True)
class _Pending:
    has_forked: asyncio.Event
    outcome: asyncio.Task[_Outcome]


@dataclass
class _Turn:
    chat_id: str
    id: str
    before: dict[Document, _Pending] = field(default_factory=dict)
    kernel_ids: set[str] = field(default_factory=set)


class TurnSnapshots:
    """A snapshot that fails never fails the turn."""

    def __init__(self, kernels: LiveKernels, store: SnapshotStore) -> None:
        self._kernels = kernels
        self._store = store
        self._open: dict[str, _Turn] = {}
        self._tasks = BackgroundTasks()
        self._unfinished: dict[_Pending, str] = {}

    def is_needed(self, turn_id: str, document: Document, channel: Channel) -> bool:
        turn = self._open.get(turn_id)
        # Two notebooks may share one kernel.
        is_taken = turn and (
            document in turn.before or channel.manager.kernel_id in turn.kernel_ids
        )
        return self._kernels.is_enabled and not is_taken

    async def before_run(
        self,
        chat_id: str,
        turn_id: str,
        document: Document,
        channel: Channel,
        patience: float | None = None,
    ) -> None:
        """Returns as soon as the kernel may go on."""
        if self.is_needed(turn_id, document, channel):
            turn = self._open.setdefault(turn_id, _Turn(chat_id, turn_id))
            turn.kernel_ids.add(channel.manager.kernel_id)
            has_forked = asyncio.Event()
            work = self._save_before(turn, document, channel, has_forked, patience)
            turn.before[document] = self._start(turn, work, has_forked)
        # Another call of the same turn may have begun it.
        if open_turn := self._open.get(turn_id):
            await asyncio.gather(*(one.has_forked.wait() for one in open_turn.before.values()))

    async def end(self, turn_id: str, *, is_hurried: bool) -> list[events.Event]:
        turn = self._open.pop(turn_id, None)
        if turn is None:
            return []
        after = {}
        for document, before in turn.before.items():
            is_hurried = is_hurried or await self._kernels.is_busy(document)
            has_forked = asyncio.Event()
            work = self._save_after(turn, document, before, has_forked)
            after[document] = self._start(turn, work, has_forked)
        seconds = _HURRIED_SECONDS if is_hurried else _WRITING_SECONDS
        await asyncio.wait([one.outcome for one in after.values()], timeout=seconds)
        return list(_events_of(turn, after))

    async def wait_for(self, turn_ids: Collection[str], patience: float) -> None:
        """Wait until these turns' snapshots are written, unless one still waits for its kernel."""
        for pending in [one for one, turn_id in self._unfinished.items() if turn_id in turn_ids]:
            try:
                await asyncio.wait_for(pending.has_forked.wait(), patience)
            except TimeoutError:
                raise KernelBusyError from None
            await asyncio.wait([pending.outcome])

    async def close(self) -> None:
        await self._tasks.cancel()

    def _start(
        self, turn: _Turn, work: Coroutine[Any, Any, SavedKernel], has_forked: asyncio.Event
    ) -> _Pending:
        async def outcome() -> _Outcome:
            try:
                return await work
            except SnapshotError as error:
                return error.cause
            except NotebookError:
                return "the kernel ended or restarted"
            finally:
                has_forked.set()

        task = self._tasks.start("Saving a kernel's variables", outcome())
        pending = _Pending(has_forked, task)
        self._unfinished[pending] = turn.id
        task.add_done_callback(lambda _: self._unfinished.pop(pending))
        return pending

    async def _save_before(
        self,
        turn: _Turn,
        document: Document,
        channel: Channel,
        has_forked: asyncio.Event,
        patience: float | None,
    ) -> SavedKernel:
        def begin_step(records: SnapshotRecords) -> None:
            if records.find_step(turn.chat_id, turn.id) is None:
                records.save_step(turn.chat_id, turn.id, VariableStep(time.time()))

        kernel = await self._kernels.on(document, channel)
        await self._store.with_records(begin_step)
        return await self._save(turn, kernel, has_forked, patience, before=None)

    async def _save_after(
        self, turn: _Turn, document: Document, before: _Pending, has_forked: asyncio.Event
    ) -> SavedKernel:
        kernel = await self._kernels.running(document)
        if kernel is None:
            raise SnapshotError("the kernel ended")
        return await self._save(turn, kernel, has_forked, None, before)

    async def _save(
        self,
        turn: _Turn,
        kernel: LiveKernel,
        has_forked: asyncio.Event,
        patience: float | None,
        before: _Pending | None,
    ) -> SavedKernel:
        def record(records: SnapshotRecords) -> None:
            step, file = records.find_step(turn.chat_id, turn.id), kernel.document.location.file
            if step is None:  # The chat has been deleted.
                return
            if before is None:
                step.changes.append(KernelChange(str(file), saved.name, chat_id=turn.chat_id))
            for change in step.changes:
                if before and change.file == str(file):
                    change.after = saved.name
            records.save_step(turn.chat_id, turn.id, step)
            make_latest(records, saved, file, turn.chat_id)

        async with self._store.working() as folder:
            saving = await kernel.begin(folder, patience=patience)
            history = await kernel.history(saving)
            has_forked.set()
            saved = await kernel.finish(folder, saving, history)
            if before:
                await asyncio.wait([before.outcome])
            await self._store.with_records(record)
        return saved


def _outcome_of(pending: _Pending) -> _Outcome | None:
    task = pending.outcome
    if not task.done():
        return None
    if task.cancelled() or task.exception():
        return "of a fault in Paddock, which the server's log describes"
    return task.result()


def _events_of(turn: _Turn, after: dict[Document, _Pending]) -> Iterable[events.Event]:
    names: list[str] = []
    is_known, has_changed = True, False
    for document, pending in turn.before.items():
        first, last = _outcome_of(pending), _outcome_of(after[document])
        if isinstance(first, str):
            name = document.location.name
            yield events.VariablesNotSaved(turn_id=turn.id, notebook=name, reason=first)
        elif first and isinstance(last, SavedKernel):
            names += sorted(differences.changed_variables(first, last))
            has_changed = has_changed or bool(differences.changed_settings(first, last))
        else:
            is_known = False
    if names or has_changed or not is_known:
        count = len(names) if is_known else None
        yield events.VariablesChanged(
            turn_id=turn.id, count=count, names=names[:_NAMES_IN_AN_EVENT]
        )
