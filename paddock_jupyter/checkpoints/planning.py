"""Works out how to undo some steps in a folder as it is now. Everything here blocks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from paddock_jupyter.checkpoints import uncovered
from paddock_jupyter.checkpoints.attribution import BY_USER, only_copy_of
from paddock_jupyter.checkpoints.coverage import ENVIRONMENT, GIT_DATA, TOO_LARGE_TO_COPY, Coverage
from paddock_jupyter.checkpoints.equivalence import hold_same_work
from paddock_jupyter.checkpoints.last_copies import LastCopies
from paddock_jupyter.checkpoints.objects import Entry, Objects
from paddock_jupyter.checkpoints.steps import Step, Steps
from paddock_jupyter.checkpoints.trees import Change, Trees, file_ref, parents_of, with_parents
from paddock_jupyter.protocol.changes import LeftOut, Restoration, RewindPlan

_CHANGED_SINCE = "changed since"
_BY_OTHER_CHAT = "another chat may have changed it"
_CANNOT_UNDO = "is too large to copy now, so restoring it cannot be undone"
_LEFT_OUT_LISTED = 100


@dataclass
class Plan:
    """What a rewind would do, by path, to the folder whose hash is `now`.

    Each of `moves` leads from what is there now to what should be there. `doubts` gives the reason
    wherever a move may undo someone else's work, or destroy the only copy of it.
    """

    now: str
    moves: dict[str, Change] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    def public(self) -> RewindPlan:
        files = [
            Restoration(path=path, action=_action(move), doubt=self.doubts.get(path, ""))
            for path, move in worth_listing(self.moves).items()
        ]
        left_out = sorted(self.left_out.values(), key=lambda one: (not one.has_changed, one.path))
        return RewindPlan(files=files, left_out=left_out[:_LEFT_OUT_LISTED])

    def without(self, kept: Collection[str]) -> dict[str, Change]:
        """Return the moves that remain if the user keeps these paths as they are.

        A kept path also keeps the folders that hold it. If it is no folder now, nothing can be
        restored inside it.
        """
        holders = {part for path in kept for part in parents_of(path)}
        skipped = set(kept)
        skipped.update(
            p for p in holders & self.moves.keys() if not _is_folder(self.moves[p].after)
        )
        blocking = {
            path for path in skipped & self.moves.keys() if not _is_folder(self.moves[path].before)
        }
        moves = {
            path: move
            for path, move in self.moves.items()
            if path not in skipped and blocking.isdisjoint(parents_of(path))
        }
        # A folder has no line of its own if it goes with its files. It comes back only with one.
        needed = with_parents(worth_listing(self.moves).keys() & moves.keys())
        return {path: move for path, move in moves.items() if move.before or path in needed}


def worth_listing(changes: dict[str, Change]) -> dict[str, Change]:
    """Return the changes to show, sorted by path.

    A folder that is added or deleted along with its files needs no line of its own.
    """
    parents = {part for path in changes for part in parents_of(path)}

    def is_implied(path: str, change: Change) -> bool:
        return path in parents and None in change and any(map(_is_folder, change))

    return {path: changes[path] for path in sorted(changes) if not is_implied(path, changes[path])}


def plan(
    undone: Sequence[Step], now: str, coverage: Coverage, objects: Objects, steps: Steps
) -> Plan:
    """Plan how to undo the steps, given oldest first, in the folder whose hash is `now`."""
    return _Planner(undone, now, coverage, objects, steps).plan()


class _Planner:
    def __init__(
        self, undone: Sequence[Step], now: str, coverage: Coverage, objects: Objects, steps: Steps
    ) -> None:
        self._undone = undone
        self._now = now
        self._coverage = coverage
        self._objects = objects
        self._steps = steps
        self._trees = Trees(objects)
        self._plan = Plan(now)

    def plan(self) -> Plan:
        result = self._plan
        for path, entry in self._trees.under(self._now):
            if entry.kind == "left out" and entry.ref != GIT_DATA:
                result.left_out[path] = LeftOut(path=path, reason=entry.ref, has_changed=False)
        for path, change in self._combined_changes().items():
            self._add_move(path, target=change.before, expected=change.after)
        self._doubt_heirs_of_uncovered_files()
        self._resolve_kind_conflicts()
        listed = worth_listing(result.moves)
        result.doubts = {path: doubt for path, doubt in result.doubts.items() if path in listed}
        self._doubt_last_copies()
        return result

    def _doubt_heirs_of_uncovered_files(self) -> None:
        """A rewind cannot bring back a left-out file that has been removed or cut short.

        The agent may have converted, split or compressed it into any file that its code wrote, or
        that it created.
        """
        lost = next(self._lost_files(), None)
        if lost is None:
            return
        named = {path for step in self._undone for path in step.written}
        for path, move in self._plan.moves.items():
            if file_ref(move.before) and (move.after is None or path not in named):
                self._plan.doubts.setdefault(path, only_copy_of(lost))

    def _lost_files(self) -> Iterator[str]:
        for step in self._undone:
            if step.lost_file:
                yield step.lost_file
            for path, size in step.uncovered_sizes.items():
                if uncovered.has_lost_content(self._coverage.folder / path, size):
                    yield path
            if not step.latest:
                # A step from the first release shows only which whole left-out paths it removed.
                for path, (before, after) in step.changes(self._trees).items():
                    if after or not before or before.kind != "left out":
                        continue
                    if before.ref != ENVIRONMENT and not uncovered.can_be_rebuilt(path):
                        yield path

    def _combined_changes(self) -> dict[str, Change]:
        """By path, the change from before the first step that touched it to after the last."""
        combined: dict[str, Change] = {}
        for step in self._undone:
            changes = self._changes_of(step)
            self._plan.doubts |= self._doubts_of(step, changes)
            for path, change in changes.items():
                first = combined.get(path, Change(change.before, change.before))
                if not hold_same_work(path, first.after, change.before, self._objects):
                    self._plan.doubts[path] = _CHANGED_SINCE
                combined[path] = Change(first.before, change.after)
        return combined

    def _changes_of(self, step: Step) -> dict[str, Change]:
        changes = step.changes(self._trees)
        if step.is_end_uncertain:
            # The step may have changed any path that differs now. Each will be marked as changed.
            for path, change in self._trees.changes(step.before, self._now).items():
                changes.setdefault(path, Change(change.before, change.before))
        # Checkpoints from the first release may hold live state.
        return {path: one for path, one in changes.items() if not self._coverage.is_live(path)}

    def _doubts_of(self, step: Step, changes: dict[str, Change]) -> dict[str, str]:
        """The paths that the user, a program or another chat may have changed during the step."""
        saved_by_user = set(step.saved_by_user) - set(step.written)
        recorded = dict.fromkeys(saved_by_user, BY_USER) | step.doubts
        replaced = {path for path, change in changes.items() if not all(map(_is_folder, change))}
        doubts = {}
        for path in changes:
            # What is in a folder that someone else added or removed is in doubt too.
            parts = [part for part in parents_of(path) if part in replaced]
            if reason := next(filter(None, map(recorded.get, [path, *parts])), None):
                doubts[path] = reason
        return doubts | self._doubts_from_other_chats(step, changes)

    def _doubts_from_other_chats(self, step: Step, changes: Collection[str]) -> dict[str, str]:
        doubts, folder, own = {}, Path(step.folder), set(step.written)
        for other in self._steps.overlapping(step):
            other_folder = Path(other.folder)
            if not (other_folder.is_relative_to(folder) or folder.is_relative_to(other_folder)):
                continue
            ran_together = other.ran_code_at_same_time_as(step)
            written = {other_folder / path for path in other.written}
            changed = (
                {other_folder / path for path in other.changes(self._trees)}
                if other.after
                else None
            )
            for path in changes:
                file = folder / path
                is_in_reach = (
                    file.is_relative_to(other_folder) if changed is None else file in changed
                )
                if file in written or (ran_together and is_in_reach and path not in own):
                    doubts[path] = _BY_OTHER_CHAT
        return doubts

    def _add_move(self, path: str, target: Entry | None, expected: Entry | None) -> None:
        result, current = self._plan, self._trees.at(self._now, path)
        if current == target:
            return
        is_replaceable = current and current.ref == TOO_LARGE_TO_COPY and file_ref(target)
        for entry in [target] if is_replaceable else [current, target]:
            if entry and entry.kind == "left out":
                result.left_out[path] = LeftOut(path=path, reason=entry.ref, has_changed=True)
                return
        result.moves[path] = Change(current, target)
        if is_replaceable:
            result.left_out.pop(path, None)
            result.doubts[path] = _CANNOT_UNDO
        elif not hold_same_work(path, current, expected, self._objects):
            result.doubts[path] = _CHANGED_SINCE

    def _resolve_kind_conflicts(self) -> None:
        """Add the moves that must happen before a path can be restored.

        Its parent folder may have been deleted or replaced by a file, or the file itself may have
        become a folder.
        """
        result, trees = self._plan, self._trees
        for path, (current, target) in list(result.moves.items()):
            if target is None:
                continue
            for parent in parents_of(path):
                found = trees.at(self._now, parent)
                if parent not in result.moves and not _is_folder(found):
                    folder = trees.at(self._undone[0].before, parent)
                    plain = Entry("folder", 0o755, "", 0)
                    result.moves[parent] = Change(found, folder if _is_folder(folder) else plain)
                    result.doubts[parent] = _CHANGED_SINCE
            if _is_folder(current) and not _is_folder(target):
                self._clear_folder(path)

    def _clear_folder(self, path: str) -> None:
        result = self._plan
        inside = dict(self._trees.under(self._now, path))
        if left_out := [entry.ref for entry in inside.values() if entry.kind == "left out"]:
            # No copy of that content exists, so the folder cannot make way for the file.
            del result.moves[path]
            reason = f"a folder now, with files that are {left_out[0]}"
            result.left_out[path] = LeftOut(path=path, reason=reason, has_changed=True)
            return
        for inner in inside.keys() - result.moves.keys():
            result.moves[inner] = Change(self._trees.at(self._now, inner), None)
            result.doubts[inner] = _CHANGED_SINCE

    def _doubt_last_copies(self) -> None:
        result = self._plan
        copies = LastCopies(self._undone, self._now, self._coverage.folder, self._trees)
        # Keeping one file can mean that another original does not come back, so this repeats.
        while endangered := copies.endangered_by(result.without(result.doubts)):
            result.doubts |= {path: only_copy_of(source) for path, source in endangered.items()}


def _action(move: Change) -> Literal["restore", "delete", "bring back"]:
    if move.after is None:
        return "delete"
    return "restore" if move.before else "bring back"


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"
