"""Undoing what turns did to files and variables. A rewind is a step too, so it can be undone."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.checkpoints import planning
from paddock_jupyter.checkpoints.rewinding import Rewinder
from paddock_jupyter.checkpoints.service import Checkpoints, in_thread
from paddock_jupyter.history.step_kinds import StepKinds
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.changes import RewindPlan
from paddock_jupyter.protocol.errors import ConflictError, PaddockError, UnavailableError
from paddock_jupyter.snapshots.rewinding import PreparedRewind
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.turns.checkpoints import rewound_event
from paddock_jupyter.turns.locked_chat import LockedChat

_NAMES_IN_A_MESSAGE = 10


@dataclass(frozen=True)
class _Steps:
    """The steps to undo, oldest first. `files` undoes those of them that changed files."""

    ids: Sequence[str]
    kinds: StepKinds
    files: Rewinder


class Rewinds:
    def __init__(
        self,
        checkpoints: Checkpoints,
        projects: Projects,
        notebooks: Notebooks,
        snapshots: Snapshots,
        log: ChatLog,
    ) -> None:
        self._checkpoints = checkpoints
        self._projects = projects
        self._notebooks = notebooks
        self._snapshots = snapshots
        self._log = log

    async def plan(self, chat: ChatState, step_ids: Sequence[str]) -> RewindPlan:
        steps = await self._prepare(chat, step_ids)
        plan = await in_thread(lambda: steps.files.plan().public())
        has_changed_any = not steps.kinds.with_variables.isdisjoint(step_ids)
        if not (has_changed_any or await self._snapshots.rewinds.left_any_out(chat.id, step_ids)):
            return plan
        async with self._snapshots.store.working() as work_folder:
            prepared = await self._prepare_variables(steps, work_folder, is_dry_run=True)
        return plan.model_copy(update=dict(prepared.public()))

    async def rewind(
        self, chat: LockedChat, step_ids: Sequence[str], choice: commands.Rewind
    ) -> None:
        """If it stops part of the way, this raises after logging the part that was restored.

        Variables go first, since a kernel is likelier to refuse than a disk.
        """
        steps = await self._prepare(chat.state, step_ids)
        rewinder, choose_kept = steps.files, partial(_kept, choice=choice)
        event = events.Rewound(id=str(uuid4()), undone=[], count=0, paths=[], is_complete=True)
        variables: list[str] = []
        done, fault = None, None
        try:
            if choice.variables:
                choose_kept(await in_thread(rewinder.plan))
                await self._rewind_variables(steps, event.id, choice, variables)
            await chat.abandon_checkpoint()
            done = await in_thread(partial(rewinder.rewind, event.id, choose_kept))
        except PaddockError as error:
            if not variables:
                raise
            fault = str(error)
        if done:
            event = rewound_event(done.step, done.paths, is_complete=True)
            fault = str(done.fault) if done.fault else None
        elif not variables:
            return
        event.undone, event.variables, event.is_complete = list(step_ids), variables, not fault
        event.brings_back = len(step_ids) == 1 and step_ids[0] in steps.kinds.plain_rewinds
        await chat.commit(event)
        if done:
            await self._notebooks.show_restored(rewinder.folder, set(done.paths))
        self._checkpoints.collect_garbage_if_due()
        if fault:
            raise UnavailableError(f"The rewind stopped part of the way: {fault}")

    async def _rewind_variables(
        self, steps: _Steps, rewind_id: str, choice: commands.Rewind, restored: list[str]
    ) -> None:
        """Adds to `restored` kernel by kernel, so that it is right even if a later one fails."""
        if not self._snapshots.is_enabled:
            return
        async with self._snapshots.store.working() as work_folder:
            prepared = await self._prepare_variables(steps, work_folder, is_dry_run=False)
            if prepared.obstacle:
                raise prepared.obstacle
            for planned in prepared.moves:
                move = planned.chosen(choice)
                await move.apply(work_folder, steps.files.chat_id, rewind_id)
                restored += move.names
                if move.names:
                    self._snapshots.refresh_latest(move.kernel)

    async def _prepare_variables(
        self, steps: _Steps, work_folder: Path, *, is_dry_run: bool
    ) -> PreparedRewind:
        return await self._snapshots.rewinds.prepare(
            steps.files.chat_id,
            steps.ids,
            steps.kinds.with_variables,
            chat_folder=steps.files.folder,
            work_folder=work_folder,
            is_dry_run=is_dry_run,
        )

    async def _prepare(self, chat: ChatState, step_ids: Sequence[str]) -> _Steps:
        """Unsaved edits are saved first, so that they count as changes and are not lost."""
        # The turn may have deleted the folder, which the rewind then brings back.
        folder = (await self._projects.workplace(chat, must_exist=False)).folder
        await self._notebooks.save_open(folder)
        kinds = await asyncio.to_thread(StepKinds.of, await self._log.events(chat.id))
        with_files = [one for one in step_ids if one not in kinds.with_variables_only]
        rewinder = Rewinder(self._checkpoints.store, chat.id, folder, with_files)
        return _Steps(step_ids, kinds, rewinder)


def _kept(plan: planning.Plan, choice: commands.Rewind) -> set[str]:
    named, keep = {*choice.overwrite, *choice.keep}, set(choice.keep)
    unsettled = [
        f"{path} ({why})" for path, why in plan.doubts.items() if as_sent(path) not in named
    ]
    if unsettled:
        raise ConflictError(
            "Nothing was rewound, since that could undo other work on: "
            f"{', '.join(sorted(unsettled)[:_NAMES_IN_A_MESSAGE])}. Say of each whether to "
            "overwrite it or keep it."
        )
    return {path for path in plan.moves if as_sent(path) in keep}
