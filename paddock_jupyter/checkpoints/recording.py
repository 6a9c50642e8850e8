"""Records one step while it happens. Everything here blocks."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import Self

from paddock_jupyter.checkpoints import planning, restoring
from paddock_jupyter.checkpoints.attribution import AFTER_CRASH, WHILE_IDLE, Attribution, Work
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.store import Store
from paddock_jupyter.checkpoints.trees import Trees
from paddock_jupyter.protocol.errors import PaddockError


class Recording:
    """Each method saves the step, so a crash at any point leaves one that can be rewound."""

    @classmethod
    def begin(cls, store: Store, chat_id: str, folder: Path) -> Self:
        began = time.time()
        with store.locked(folder) as scan:
            before = scan()
            step = Step(str(folder), before, began, latest=before)
            store.steps.save(chat_id, step)
        recording = cls(store, chat_id, step)
        recording._is_scan_fresh = True
        return recording

    def __init__(self, store: Store, chat_id: str, step: Step) -> None:
        self.step = step
        self.folder = Path(step.folder)
        self.work: Work | None = None
        self._store = store
        self._chat_id = chat_id
        self._is_scan_fresh = False
        # A step that the first release left open has no `latest`.
        step.latest = step.latest or step.before
        self._attribution = Attribution(step, store.objects)

    def allow_background_work(self) -> None:
        self._is_scan_fresh = False
        self.step.ran_code = True
        self.step.code_times.append([time.time(), 0])
        self._save()

    def begin_call(self, named: Collection[str], *, runs_code: bool) -> None:
        """Call this before each tool call that may change files. Calls may overlap."""
        step, is_scan_fresh = self.step, self._is_scan_fresh
        self._is_scan_fresh = False
        with self._store.locked(self.folder) as scan:
            if self.work is None:
                began_ns = int(step.began * 1e9) if is_scan_fresh else time.time_ns()
                if not is_scan_fresh and self.folder.is_dir():
                    self._attribution.end_idle(scan(step.checkpoints))
                self.work = Work(began_ns)
            self.work.named.update(named)
            if runs_code and not self.work.runs_code:
                self.work.code_time = [self.work.began_ns / 1e9, 0]
                step.code_times.append(self.work.code_time)
                self._attribution.before_code(self.work, self._store.left_out_paths(self.folder))
            step.written = sorted({*step.written, *named})
            step.ran_code = step.ran_code or runs_code
            self._save()

    def end_work(self) -> None:
        """Call this when the last of the running calls has ended."""
        work, self.work = self.work, None
        if work is None:
            return
        with self._store.locked(self.folder) as scan:
            self._attribution.end_work(scan(self.step.checkpoints), work)
            if work.code_time:
                work.code_time[1] = time.time()
            self.step.is_end_uncertain = not self.folder.is_dir()
            self._save()

    def finish(self, step_id: str, *, after_crash: bool = False) -> list[str]:
        """Returns the paths that changed. A turn that changed nothing is not kept."""
        step, has_failed = self.step, False
        with self._store.locked(self.folder) as scan:
            try:
                # If the folder went while the agent was idle, someone else moved or deleted it.
                if self.folder.is_dir():
                    self._record_end(scan(step.checkpoints), after_crash=after_crash)
            except (OSError, PaddockError):
                # The first checkpoint is still good, so the step is kept.
                has_failed = step.is_end_uncertain = True
            step.id, step.after, step.ended = step_id, step.latest, time.time()
            step.also_covered = []
            paths = list(planning.worth_listing(step.changes(Trees(self._store.objects))))
            if has_failed and not paths:
                paths = step.written or ["."]
            if paths or step.undone:
                self._save()
            self._store.steps.drop_open(self._chat_id)
        return paths

    def _record_end(self, now: str, *, after_crash: bool) -> None:
        step = self.step
        step.is_end_uncertain = False
        if not step.undone:
            self._attribution.end_idle(now, AFTER_CRASH if after_crash else WHILE_IDLE)
            return
        step.latest = now
        restoring.remove_unfinished(self.folder, step.written)
        if after_crash and step.also_covered:
            # A rewind writes only stored versions, so any other came from someone else.
            trees = Trees(self._store.objects)
            for path in step.written:
                versions = [trees.at(ref, path) for ref in (step.before, *step.also_covered)]
                if trees.at(now, path) not in versions:
                    step.doubts[path] = AFTER_CRASH

    def _save(self) -> None:
        self._store.steps.save(self._chat_id, self.step)
