"""Plans and carries out a rewind while the folder is locked. Everything here blocks."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.checkpoints import planning, restoring
from paddock_jupyter.checkpoints.planning import Plan
from paddock_jupyter.checkpoints.recording import Recording
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.store import Scan, Store
from paddock_jupyter.protocol.errors import PaddockError


@dataclass(frozen=True)
class Rewind:
    """`fault` is what stopped it part of the way, if anything did."""

    step: Step
    paths: list[str]
    fault: Exception | None


@dataclass(frozen=True)
class Rewinder:
    """Undoes the steps with these ids, given oldest first."""

    store: Store
    chat_id: str
    folder: Path
    step_ids: Sequence[str]

    def plan(self) -> Plan:
        with self.store.locked(self.folder) as scan:
            return self._plan(self._steps(), scan)

    def rewind(
        self, rewind_id: str, choose_kept: Callable[[Plan], Collection[str]]
    ) -> Rewind | None:
        """`choose_kept` returns the paths to leave alone. Returns None if nothing is left."""
        with self.store.locked(self.folder) as scan:
            undone = self._steps()
            plan = self._plan(undone, scan)
            moves = plan.without(choose_kept(plan))
            if not moves:
                return None
            step = Step(str(self.folder), plan.now, time.time(), written=list(moves))
            step.undone = list(self.step_ids)
            step.brings_back = len(undone) == 1 and undone[0].is_plain_rewind
            # The restored files must be in the next checkpoint, even if git ignores them by now.
            step.also_covered = sorted({ref for one in undone for ref in (one.before, one.after)})
            # The step is saved before any file is touched, so a crash leaves it able to finish.
            self.store.steps.save(self.chat_id, step)
            fault = None
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                restoring.restore(self.folder, moves, self.store.objects)
            except (OSError, PaddockError) as error:
                fault = error
        return Rewind(step, Recording(self.store, self.chat_id, step).finish(rewind_id), fault)

    def _steps(self) -> list[Step]:
        return [self.store.step(self.chat_id, step_id) for step_id in self.step_ids]

    def _plan(self, undone: list[Step], scan: Scan) -> Plan:
        now = scan([ref for step in undone for ref in step.checkpoints])
        coverage = self.store.coverage(self.folder)
        return planning.plan(undone, now, coverage, self.store.objects, self.store.steps)
