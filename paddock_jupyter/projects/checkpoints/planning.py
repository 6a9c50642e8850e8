"""What it takes to undo some steps in a folder as it is now. Everything here blocks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from paddock_jupyter.projects.checkpoints.coverage import HISTORY
from paddock_jupyter.projects.checkpoints.objects import Entry
from paddock_jupyter.projects.checkpoints.steps import Step, Steps
from paddock_jupyter.projects.checkpoints.trees import Change, Trees, parents_of
from paddock_jupyter.protocol.changes import LeftOut, Restoration, RewindPlan

_SINCE = "changed since"
_BY_OTHER_CHAT = "another chat may have changed it"
_BY_USER = "you changed it during the turn"
_LEFT_OUT_LISTED = 100


@dataclass
class Plan:
    """Each of `moves` is from what is there now to what should be."""

    moves: dict[str, Change] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)

    def public(self) -> RewindPlan:
        files = [
            Restoration(
                path=path,
                action="delete" if not target else "restore" if now else "bring back",
                doubt=self.doubts.get(path, ""),
            )
            for path, (now, target) in worth_listing(self.moves).items()
        ]
        left_out = sorted(self.left_out.values(), key=lambda one: (not one.has_changed, one.path))
        return RewindPlan(files=files, left_out=left_out[:_LEFT_OUT_LISTED])

    def without(self, kept: Collection[str]) -> dict[str, Change]:
        """Keeping a name keeps what should be inside it, and the folders that hold it now."""
        holders = {part for path in kept for part in parents_of(path)}

        def stays(path: str, move: Change) -> bool:
            is_lost = path in holders and not _is_folder(move.after)
            return is_lost or any(part in kept for part in (*parents_of(path), path))

        return {path: move for path, move in self.moves.items() if not stays(path, move)}


def worth_listing(changes: dict[str, Change]) -> dict[str, Change]:
    """In order. A folder that comes or goes with its files needs no line of its own."""
    holders = {part for path in changes for part in parents_of(path)}

    def is_implied(path: str, change: Change) -> bool:
        return path in holders and None in change and any(map(_is_folder, change))

    return {path: changes[path] for path in sorted(changes) if not is_implied(path, changes[path])}


def plan(undone: Sequence[Step], now: str, trees: Trees, steps: Steps) -> Plan:
    """`undone` are in the order in which they happened."""
    made, whole = Plan(), dict[str, Change]()
    for path, entry in trees.under(now):
        _leave_out(made, path, [entry], has_changed=False)
    for step in undone:
        changes = step.changes(trees)
        made.doubts |= _shared(step, changes, trees, steps)
        for path, change in changes.items():
            first = whole.get(path, Change(change.before, change.before))
            if first.after != change.before:
                made.doubts[path] = _SINCE
            whole[path] = Change(first.before, change.after)
    for path, (target, expected) in whole.items():
        there = trees.at(now, path)
        if there == target or _leave_out(made, path, [there, target, expected], has_changed=True):
            continue
        made.moves[path] = Change(there, target)
        if there != expected:
            made.doubts[path] = _SINCE
    _doubt_moves(made, whole)
    _clear_the_way(made, undone[0].before if undone else now, now, trees)
    listed = worth_listing(made.moves)
    made.doubts = {path: doubt for path, doubt in made.doubts.items() if path in listed}
    return made


def _doubt_moves(made: Plan, changes: dict[str, Change]) -> None:
    """What was left out cannot come back, so a new file may be all that remains of it."""
    lost = [path for path, one in changes.items() if one.is_left_out and one.after is None]
    for path, move in made.moves.items() if lost else []:
        if move.after is None:
            made.doubts.setdefault(path, f"may be the only copy of what was in {lost[0]}")


def _clear_the_way(made: Plan, before: str, now: str, trees: Trees) -> None:
    """For a folder that has since gone or become a file, and a file that has become a folder."""
    for path, (there, target) in list(made.moves.items()):
        for parent in parents_of(path) if target else []:
            found = trees.at(now, parent)
            if parent not in made.moves and not _is_folder(found):
                folder = trees.at(before, parent)
                plain = Entry("folder", 0o755, "", 0)
                made.moves[parent] = Change(found, folder if _is_folder(folder) else plain)
                made.doubts[parent] = _SINCE
        if target and _is_folder(there) and not _is_folder(target):
            for inner, entry in trees.under(now, path):
                if inner not in made.moves and entry.kind != "left out":
                    made.moves[inner], made.doubts[inner] = (
                        Change(trees.at(now, inner), None),
                        _SINCE,
                    )


def _shared(step: Step, changes: Collection[str], trees: Trees, steps: Steps) -> dict[str, str]:
    """A command's changes cannot be told from those that others made while it ran."""
    folder, own = Path(step.folder), set(step.written)
    users = set(step.saved_by_user) - own
    doubts = {path: _BY_USER for path in changes if users & {*parents_of(path), path}}
    for other in steps.beside(step):
        theirs = Path(other.folder)
        if not (theirs.is_relative_to(folder) or folder.is_relative_to(theirs)):
            continue
        written = {theirs / path for path in other.written}
        changed = {theirs / path for path in other.changes(trees)} if other.after else None
        for path in changes:
            file = folder / path
            is_in_reach = file.is_relative_to(theirs) if changed is None else file in changed
            if file in written or (other.ran_code and is_in_reach and path not in own):
                doubts[path] = _BY_OTHER_CHAT
    return doubts


def _leave_out(made: Plan, path: str, entries: Iterable[Entry | None], has_changed: bool) -> bool:
    reason = next((entry.ref for entry in entries if entry and entry.kind == "left out"), None)
    if reason and (has_changed or reason != HISTORY):
        made.left_out[path] = LeftOut(path=path, reason=reason, has_changed=has_changed)
    return reason is not None


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"
