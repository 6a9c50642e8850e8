"""Taking back what turns did to files. A rewind is a step too, and so can be taken back."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.checkpoints import planning, restoring
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.checkpoints.steps import Step
from paddock_jupyter.projects.checkpoints.trees import Trees
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.changes import RewindPlan
from paddock_jupyter.protocol.errors import ConflictError, PaddockError, UnavailableError
from paddock_jupyter.turns.protection import PATHS_IN_AN_EVENT
from paddock_jupyter.turns.runner import Runner

_NAMES_IN_A_MESSAGE = 10


class Rewinds:
    def __init__(self, checkpoints: Checkpoints, projects: Projects, bench: Workbench) -> None:
        self._checkpoints = checkpoints
        self._store = checkpoints.store
        self._projects = projects
        self._bench = bench

    async def plan(self, chat: ChatState, step_ids: Sequence[str]) -> RewindPlan:
        folder, steps = await self._look(chat, step_ids)
        return await self._checkpoints.with_checkpoint(
            folder, lambda now: self._plan(steps, now).public()
        )

    async def rewind(
        self, runner: Runner, step_ids: Sequence[str], choice: commands.Rewind
    ) -> None:
        """Needs the runner's lock. If a file cannot be written, what was done is in the log."""
        chat_id = runner.state.id
        folder, steps = await self._look(runner.state, step_ids)

        def restore(now: str) -> tuple[Step | None, Exception | None]:
            plan = self._plan(steps, now)
            moves = plan.without(_kept(plan, choice))
            if not moves:
                return None, None
            step = Step(str(folder), now, time.time(), written=list(moves), undone=list(step_ids))
            self._store.steps.save(chat_id, step)
            try:
                restoring.restore(folder, moves, self._store.objects)
            except (OSError, PaddockError) as error:
                return step, error
            return step, None

        await runner.protection.abandon()
        step, fault = await self._checkpoints.with_checkpoint(folder, restore)
        if step is None:
            return
        rewind_id = str(uuid4())
        paths = list(await self._checkpoints.end(chat_id, step, rewind_id))
        await runner.commit(
            events.Rewound(
                id=rewind_id,
                undone=step.undone,
                count=len(paths),
                paths=paths[:PATHS_IN_AN_EVENT],
                is_complete=fault is None,
            )
        )
        await self._bench.show_restored(folder, set(paths))
        if fault:
            raise UnavailableError(f"The rewind stopped part of the way: {fault}")

    async def _look(self, chat: ChatState, step_ids: Sequence[str]) -> tuple[Path, list[Step]]:
        """Unsaved edits are saved first, so that they count as changes and are not lost."""
        steps = await asyncio.gather(*(self._checkpoints.step(chat.id, one) for one in step_ids))
        folder = (await self._projects.workplace(chat)).folder
        await self._bench.save_open(folder)
        return folder, steps

    def _plan(self, steps: Sequence[Step], now: str) -> planning.Plan:
        return planning.plan(steps, now, Trees(self._store.objects), self._store.steps)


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
