"""Kernel snapshots: undo for variables, restoring them after a crash, and starting variants."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.checkpoints.snapshot_records import KeptSnapshot, KernelChange, SnapshotRecords
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.changes import RestoredVariables, VariablePlan
from paddock_jupyter.protocol.commands import VariableChoice
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.kernels import LiveKernels
from paddock_jupyter.snapshots.live_kernel import LiveKernel, SnapshotLimits
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.moving import PATIENCE_SECONDS, KernelMove
from paddock_jupyter.snapshots.planning import Change
from paddock_jupyter.snapshots.restoring import Restorer
from paddock_jupyter.snapshots.rewinding import VariableRewinds
from paddock_jupyter.snapshots.store import SnapshotStore, make_latest
from paddock_jupyter.snapshots.turns import TurnSnapshots


class Snapshots:
    """A failure is raised as a SnapshotError, whose message is for the user."""

    def __init__(
        self,
        notebooks: Notebooks,
        results: Results,
        checkpoints: Checkpoints,
        limits: SnapshotLimits | None,
    ) -> None:
        """`limits` is None if snapshots are turned off."""
        self.store = SnapshotStore(checkpoints)
        self._kernels = LiveKernels(notebooks, results, self.store, limits)
        self._tasks = BackgroundTasks()
        self.turns = TurnSnapshots(self._kernels, self.store)
        self.rewinds = VariableRewinds(notebooks, self._kernels, self.store, self.turns)
        self.restorer = Restorer(self._kernels, self.store, results, self._tasks)
        notebooks.file_observers.append(self._follow_file)

    @property
    def is_enabled(self) -> bool:
        return self._kernels.is_enabled

    async def take(self, document: Document) -> SavedKernel | None:
        """The notebook's variables now, or None if it has no kernel."""
        kernel = await self._kernels.running(document)
        return await self._take(kernel, PATIENCE_SECONDS) if kernel else None

    async def at_point(
        self,
        chat_id: str,
        document: Document,
        earlier_step_ids: Sequence[str],
        later_step_ids: Sequence[str],
        changing_step_ids: Collection[str],
    ) -> SavedKernel | None:
        """The variables between two of a chat's steps, or None if no later step changed them.

        The ids are in the order of the chat. `changing_step_ids` are the steps that its log says
        may have changed some kernel. This raises if the variables of that point are gone.
        """
        await self.turns.wait_for([*earlier_step_ids, *later_step_ids], PATIENCE_SECONDS)
        file = str(document.location.file)

        def changes(records: SnapshotRecords, step_id: str) -> list[KernelChange]:
            step = records.find_step(chat_id, step_id)
            return step.changes if step else []

        def candidates(records: SnapshotRecords) -> tuple[list[str], bool]:
            """The likeliest come first. The flag says whether the live kernel would be wrong."""
            ends = [
                [one.after for one in changes(records, step_id) if one.file == file and one.after]
                for step_id in reversed(earlier_step_ids)
            ]
            just_before = ends[0] if ends else []
            for step_id in later_step_ids:
                recorded = changes(records, step_id)
                if starts := [one.before for one in recorded if one.file == file]:
                    return [*just_before, *starts, *chain(*ends)], True
                if step_id in changing_step_ids and not recorded:
                    return just_before, True
            return just_before, False

        names, has_changed_since = await self.store.with_records(candidates)
        for name in names:
            saved = await self.store.get(name)
            # A rewind saves only the variables that it touches.
            if saved.asked_for is None:
                return saved
        if has_changed_since:
            raise SnapshotError("the variables from that point of the chat are not saved")
        return None

    async def keep(self, name: str, saved: SavedKernel) -> None:
        """Keep the snapshot, whatever its age and the store's cap, until it is released."""
        kept = KeptSnapshot(time.time(), saved.name)
        await self.store.with_records(lambda records: records.pin(name, kept))

    async def kept(self, name: str) -> SavedKernel | None:
        kept = await self.store.with_records(lambda records: records.find_pinned(name))
        return await self.store.get(kept.snapshot) if kept else None

    async def release(self, name: str) -> None:
        await self.store.with_records(lambda records: records.unpin(name))
        self.store.collect_garbage_soon()

    async def restore(self, document: Document, saved: SavedKernel) -> RestoredVariables:
        return await self.restorer.restore(document, saved)

    async def plan_move(
        self, document: Document, path: str, *, base: SavedKernel, target: SavedKernel
    ) -> VariablePlan:
        """What `move` would do. `path` names the notebook in the plan, and in the choice."""
        plan = VariablePlan()
        if kernel := await self._kernels.running(document):
            async with self.store.working() as folder:
                changes = [Change(target, base)]
                move = await KernelMove.prepare(kernel, path, changes, folder, is_dry_run=True)
            move.add_to(plan)
        return plan

    async def move(
        self,
        chat_id: str,
        step_id: str,
        document: Document,
        path: str,
        *,
        base: SavedKernel,
        target: SavedKernel,
        choice: VariableChoice,
    ) -> tuple[list[str], list[str]]:
        """Bring what differs from `base` to `target` into the kernel, as a step of the chat.

        Returns the names that changed, and those that were kept because the kernel has changed
        them too.
        """
        kernel = await self._kernels.running_or_new(document)
        async with self.store.working() as folder:
            changes = [Change(target, base)]
            planned = await KernelMove.prepare(kernel, path, changes, folder, is_dry_run=False)
            move = planned.chosen(choice)
            await move.apply(folder, chat_id, step_id)
        self.refresh_latest(kernel)
        return move.names, [name for name in planned.names if name not in move.names]

    def refresh_latest(self, kernel: LiveKernel) -> None:
        """After a rewind, Restore must not bring back what was undone."""
        self._tasks.start("Saving a kernel's variables", self._take(kernel, None))

    async def close(self) -> None:
        await self.turns.close()
        await self._tasks.cancel()

    async def _take(self, kernel: LiveKernel, patience: float | None) -> SavedKernel:
        async with self.store.working() as folder:
            known_to_hang = set(kernel.memory.hanging_in_forks)
            saved, _ = await kernel.save(folder, patience=patience)
            if kernel.memory.hanging_in_forks - known_to_hang:
                saved, _ = await kernel.save(folder, patience=patience)
            file = kernel.document.location.file
            await self.store.with_records(lambda records: make_latest(records, saved, file))
        return saved

    async def _follow_file(self, old: Path, new: Path | None) -> None:
        with suppress(SnapshotError):
            await self.store.with_records(lambda records: records.follow_file(old, new))
