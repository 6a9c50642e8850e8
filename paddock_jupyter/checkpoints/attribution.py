"""Works out which of a turn's changes may not be the agent's. Everything here blocks.

A turn alternates between idle periods and periods of work, in which a tool call runs. The folder
is scanned at each boundary. What changed while the agent was idle is someone else's. What changed
while it worked is its own, unless there is a sign that the content came from elsewhere.
"""

import filecmp
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from paddock_jupyter.checkpoints import uncovered
from paddock_jupyter.checkpoints.equivalence import hold_same_work
from paddock_jupyter.checkpoints.objects import Entry, Objects
from paddock_jupyter.checkpoints.scanner import clock_tick_ns
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.trees import Change, Trees, file_ref, with_parents
from paddock_jupyter.checkpoints.uncovered import FileState

BY_USER = "you changed it during the turn"
WHILE_IDLE = "changed while the agent was not running anything"
AFTER_CRASH = "may have changed after the server stopped"
_DURING_OTHER_WORK = "another kernel or a terminal was in use when it changed"
_FROM_ELSEWHERE = "is older than the turn, so it may have been moved here"


def only_copy_of(source: str) -> str:
    return f"may be the only copy of what was in {source}"


@dataclass
class Work:
    """One period in which at least one of the agent's tool calls was running."""

    began_ns: int
    # The paths that its calls named, such as the file of an edit or the notebook of a run.
    named: set[str] = field(default_factory=set)
    runs_code: bool = False
    # Its entry in the step's `code_times`.
    code_time: list[float] | None = None
    # The paths that were saved, renamed or typed into through Jupyter meanwhile.
    changed_by_user: Collection[str] = ()
    others_ran_code: bool = False
    uncovered_before: dict[str, FileState] = field(default_factory=dict)


class Attribution:
    """Records its findings in the step, where a rewind finds them even after a restart."""

    def __init__(self, step: Step, objects: Objects) -> None:
        self._step = step
        self._folder = Path(step.folder)
        self._objects = objects
        self._trees = Trees(objects)
        self._work_periods: list[range] = []
        self._uncovered_at_first: Collection[str] | None = None

    def end_idle(self, now: str, reason: str = WHILE_IDLE) -> None:
        for path, change in self._advance_to(now).items():
            self._mark_as_others(path, change, reason)

    def before_code(self, work: Work, left_out: Iterable[str]) -> None:
        """Note the uncovered files, since the code may move one to a covered path."""
        work.runs_code = True
        latest = self._step.latest
        # Some of them are in this step's checkpoints all the same. See `extending`.
        paths = [path for path in left_out if self._trees.is_left_out(latest, path)]
        files = uncovered.list_uncovered(self._folder, paths)
        if self._uncovered_at_first is None:
            self._uncovered_at_first = files.keys()
        for path, state in files.items():
            was_written_by_agent = any(state.modified_ns in period for period in self._work_periods)
            if path in self._uncovered_at_first or not was_written_by_agent:
                work.uncovered_before[path] = state

    def end_work(self, now: str, work: Work) -> None:
        earlier = self._step.latest
        changes = self._advance_to(now)
        self._work_periods.append(range(work.began_ns, time.time_ns()))
        named, changed_by_user = with_parents(work.named), set(work.changed_by_user)
        agents: dict[str, Change] = {}
        for path, change in changes.items():
            if not changed_by_user.isdisjoint(with_parents([path])):
                self._mark_as_others(path, change, BY_USER)
            elif path in named:
                agents[path] = change
            elif not work.runs_code:
                self._mark_as_others(path, change, WHILE_IDLE)
            elif work.others_ran_code:
                self._mark_as_others(path, change, _DURING_OTHER_WORK)
            else:
                agents[path] = change
        copies = self._trace_sources(agents, earlier)
        by_code = {path: change for path, change in agents.items() if path not in named}
        self._trace_uncovered_files(by_code, work)
        self._find_old_files({p: c for p, c in by_code.items() if p not in copies}, work.began_ns)

    def _advance_to(self, now: str) -> dict[str, Change]:
        changes = self._trees.changes(self._step.latest, now)
        self._step.latest = now
        return changes

    def _mark_as_others(self, path: str, change: Change, reason: str) -> None:
        if not hold_same_work(path, change.before, change.after, self._objects):
            self._step.doubts.setdefault(path, reason)
            self._step.sources[path] = self._as_original(path, change.after)

    def _as_original(self, path: str, entry: Entry | None) -> list[str]:
        ref = file_ref(entry)
        if ref:
            self._step.original_paths.setdefault(ref, path)
        return [ref] if ref else []

    def _sources_of(self, path: str, entry: Entry | None) -> list[str]:
        """A file that has not changed since the step began is an original itself."""
        if path in self._step.sources:
            return self._step.sources[path]
        return self._as_original(path, entry)

    def _trace_sources(self, changes: dict[str, Change], earlier: str) -> set[str]:
        """Record what each file was made from. Returns the paths that hold a copy of another."""
        step = self._step
        written = {file_ref(change.after) for change in changes.values()} - {""}
        copied: dict[str, list[str]] = defaultdict(list)
        if written:
            for path, entry in self._trees.under(earlier):
                if file_ref(entry) in written:
                    copied[entry.ref] += self._sources_of(path, entry)
        copies = set()
        for path, (before, after) in changes.items():
            sources = self._sources_of(path, before)
            if file_ref(after) in copied:
                copies.add(path)
                step.sources[path] = sorted(set(copied[file_ref(after)]))
            else:
                step.sources[path] = sources if file_ref(after) else []
            if not file_ref(after) and file_ref(before) not in written:
                step.removed += sources
        return copies

    def _trace_uncovered_files(self, changes: dict[str, Change], work: Work) -> None:
        written_by_size: dict[int, list[str]] = defaultdict(list)
        for path, change in changes.items():
            if change.after and file_ref(change.after):
                written_by_size[change.after.size].append(path)
        for source, before in work.uncovered_before.items():
            now = uncovered.state_of(self._folder / source)
            same_size = written_by_size.get(before.size, [])
            self._step.uncovered_sizes[source] = before.size
            if now == before:
                self._note_copies(source, same_size)
                continue
            for path in same_size:
                self._mark_as_others(path, changes[path], only_copy_of(source))
            was_moved = any(uncovered.state_of(self._folder / one) == before for one in same_size)
            if was_moved:
                del self._step.uncovered_sizes[source]
            elif uncovered.has_lost_content(self._folder / source, before.size):
                self._step.lost_file = self._step.lost_file or source

    def _note_copies(self, source: str, candidates: list[str]) -> None:
        """Deleting a copy is safe only while its source still holds the same bytes."""
        for path in candidates:
            with suppress(OSError):
                if filecmp.cmp(self._folder / source, self._folder / path, shallow=False):
                    entry = self._trees.at(self._step.latest, path)
                    self._step.sources[path] = self._as_original(source, entry)
                    self._step.copied_from[file_ref(entry)] = source

    def _find_old_files(self, changes: dict[str, Change], began_ns: int) -> None:
        """Moving a file keeps its time, which shows even one that came from outside the folder."""
        for path, change in changes.items():
            ref = file_ref(change.after)
            if ref and not change.is_left_out and ref not in self._step.copied_from:
                state = uncovered.state_of(self._folder / path)
                if state and state.modified_ns < began_ns - clock_tick_ns(state.modified_ns):
                    self._mark_as_others(path, change, _FROM_ELSEWHERE)
