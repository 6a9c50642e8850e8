"""The variables' share of a rewind: what undoing some steps would do to their kernels."""

import asyncio
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from paddock_jupyter.checkpoints.snapshot_records import KernelChange, SnapshotRecords
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.changes import VariablePlan
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.kernels import LiveKernels
from paddock_jupyter.snapshots.live_kernel import LiveKernel
from paddock_jupyter.snapshots.moving import PATIENCE_SECONDS, KernelMove
from paddock_jupyter.snapshots.planning import Change
from paddock_jupyter.snapshots.store import SnapshotStore
from paddock_jupyter.snapshots.turns import TurnSnapshots

_EXPIRED = (
    "The variables can no longer be restored. A snapshot is deleted when it is old, or when the "
    "disk space for checkpoints runs out."
)


@dataclass
class PreparedRewind:
    moves: list[KernelMove] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What kept a running kernel from being looked at. It may well work a moment later.
    obstacle: ConflictError | None = None

    def add_obstacle(self, error: SnapshotError, outcome: str) -> None:
        self.notes.append(error.with_outcome(outcome))
        self.obstacle = ConflictError(error.with_outcome("Nothing was rewound"))

    def public(self) -> VariablePlan:
        plan = VariablePlan(variable_notes=self.notes)
        for move in self.moves:
            move.add_to(plan)
        return plan


@dataclass
class _KernelNotebooks:
    """The notebooks that share a kernel, and so one plan. `path` names the first to the user."""

    kernel: LiveKernel
    path: str
    files: set[str] = field(default_factory=set)


class VariableRewinds:
    def __init__(
        self, notebooks: Notebooks, kernels: LiveKernels, store: SnapshotStore, turns: TurnSnapshots
    ) -> None:
        self._notebooks = notebooks
        self._kernels = kernels
        self._store = store
        self._turns = turns

    async def prepare(
        self,
        chat_id: str,
        step_ids: Sequence[str],
        expected: Collection[str],
        *,
        chat_folder: Path,
        work_folder: Path,
        is_dry_run: bool,
    ) -> PreparedRewind:
        """`expected` are the steps that the chat's log says changed variables."""
        prepared = PreparedRewind()
        try:
            await self._turns.wait_for(step_ids, PATIENCE_SECONDS)
        except SnapshotError as error:
            prepared.add_obstacle(error, "The variables cannot be restored")
            return prepared
        recorded = await self._store.with_records(
            lambda records: _recorded_changes(records, chat_id, step_ids, expected)
        )
        if recorded is None:
            return PreparedRewind(notes=[_EXPIRED])
        for group in await self._by_kernel(recorded, chat_folder, prepared):
            kernel, path = group.kernel, group.path
            try:
                changes = [
                    await self._change(one, kernel, work_folder)
                    for one in recorded
                    if one.file in group.files
                ]
                prepared.moves.append(
                    await KernelMove.prepare(
                        kernel, path, changes, work_folder, is_dry_run=is_dry_run
                    )
                )
            except SnapshotError as error:
                prepared.add_obstacle(error, f"The variables of {path} cannot be restored")
        return prepared

    async def left_any_out(self, chat_id: str, step_ids: Sequence[str]) -> bool:
        """Whether these steps may have changed a variable that no snapshot could look into."""
        with suppress(SnapshotError):
            recorded = await self._store.with_records(
                lambda records: _recorded_changes(records, chat_id, step_ids, expected=())
            )
            for change in recorded or ():
                if (await self._store.get(change.before)).left_out:
                    return True
        return False

    async def _by_kernel(
        self, recorded: Sequence[KernelChange], chat_folder: Path, prepared: PreparedRewind
    ) -> list[_KernelNotebooks]:
        """Notes in `prepared` the notebooks whose kernels cannot be reached."""
        found: dict[str, _KernelNotebooks] = {}
        for file in dict.fromkeys(change.file for change in recorded):
            location = await asyncio.to_thread(self._notebooks.locator.locate, file)
            path = await asyncio.to_thread(path_from, chat_folder, location.file)
            try:
                kernel = await self._kernels.running(self._notebooks.documents.at(location))
            except SnapshotError as error:
                prepared.add_obstacle(error, f"The variables of {path} cannot be restored")
                continue
            if kernel is None:
                prepared.notes.append(f"{path} has no kernel now, and so no variables.")
            else:
                found.setdefault(kernel.life.id, _KernelNotebooks(kernel, path)).files.add(file)
        return list(found.values())

    async def _change(self, recorded: KernelChange, kernel: LiveKernel, folder: Path) -> Change:
        before = await self._store.get(recorded.before)
        if not recorded.after:
            now, _ = await kernel.save(folder, patience=PATIENCE_SECONDS, is_dry_run=True)
            return Change(before, now, by_others=None)
        after = await self._store.get(recorded.after)
        if before.asked_for is not None:
            # A rewind or an Adopt is one request to the kernel, so nobody else had a part in it.
            return Change(before, after)
        histories = await self._store.history(before), await self._store.history(after)
        by_others = await kernel.restores.changed_by_others(*histories, recorded.chat_id)
        return Change(before, after, by_others)


def _recorded_changes(
    records: SnapshotRecords, chat_id: str, step_ids: Sequence[str], expected: Collection[str]
) -> list[KernelChange] | None:
    """Oldest first, or None if one of the expected steps is gone."""
    changes: list[KernelChange] = []
    for step_id in step_ids:
        step = records.find_step(chat_id, step_id)
        if step and step.changes:
            changes += step.changes
        elif step_id in expected:
            return None
    return changes


def path_from(folder: Path, file: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()
