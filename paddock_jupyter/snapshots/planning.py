"""Works out what undoing some steps would do to one kernel. These are pure functions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from paddock_jupyter.notebooks.in_kernel.snapshots.errors import NO_MEMORY, TOO_LARGE
from paddock_jupyter.snapshots import differences
from paddock_jupyter.snapshots.manifest import SavedKernel

CHANGED_SINCE = "changed since"
_RESTARTED_SINCE = "the kernel has restarted since"
_CHANGED_MEANWHILE = "may have been changed by someone else meanwhile"
_IN_MODULE = "it belongs to a module, where it now has another value"
_NO_WAY_BACK = "undoing this cannot bring back its present value"


@dataclass(frozen=True)
class Change:
    """One step. `by_others` are the variables that others changed during it, or None if unknown."""

    before: SavedKernel
    after: SavedKernel
    by_others: Collection[str] | None = ()


@dataclass(frozen=True)
class Move:
    """Gives a variable or a setting the value that it has in `source`."""

    source: SavedKernel
    action: Literal["restore", "delete", "bring back"]
    doubt: str = ""
    note: str = ""


@dataclass(frozen=True)
class Plan:
    variables: dict[str, Move] = field(default_factory=dict)
    settings: dict[str, Move] = field(default_factory=dict)
    # By name, why it cannot be restored.
    left_out: dict[str, str] = field(default_factory=dict)


def names_to_look_at(changes: Sequence[Change]) -> list[str]:
    """The variables whose present values `plan` needs to know."""
    names = set(_sources(changes))
    for change in changes:
        names = differences.with_tied_variables(names, change.before)
        for part in reversed(change.before.parts):
            if not names.isdisjoint(part.names):
                names.update(part.names, part.needs)
    return sorted(names)


def plan(changes: Sequence[Change], now: SavedKernel) -> Plan:
    """`changes` are oldest first."""
    sources = _sources(changes)
    in_modules = {name for name, source in sources.items() if _changed_in_module(name, source, now)}
    moves: dict[str, Move] = {}
    for change in changes:
        source = change.before
        differing = differences.changed_variables(source, now) - source.left_out.keys()
        own = {name for name in differing - in_modules if sources.get(name) is source}
        # Removing a name takes nothing apart, so only the others bring their partners along.
        tied = differences.with_tied_variables(own & source.variables.keys(), source)
        for name in sorted((own | (tied & now.variables.keys())) - moves.keys()):
            moves[name] = _move(
                name, source, changes, now, going=own | tied, is_tied=name not in own
            )
    left_out = {
        name: reason
        for change in reversed(changes)
        for name, reason in change.before.left_out.items()
        if name not in moves and _first_covering(name, changes) is change.before
    }
    left_out |= dict.fromkeys(in_modules, _IN_MODULE)
    return Plan(dict(sorted(moves.items())), dict(_setting_moves(changes, now)), left_out)


def _sources(changes: Sequence[Change]) -> dict[str, SavedKernel]:
    """For each variable that a step changed, the earliest snapshot that knows of it."""
    sources = {}
    for change in changes:
        for name in differences.changed_variables(change.before, change.after):
            source = _first_covering(name, changes)
            # Such a variable is missing from the source only because a restore could not load it.
            if name in source.variables or name not in source.lost:
                sources[name] = source
    return sources


def _changed_in_module(name: str, source: SavedKernel, now: SavedKernel) -> bool:
    """A module's own object is saved only by name, so a change to it cannot be taken back."""
    saved, present = source.variables.get(name), now.variables.get(name)
    if not (saved and present and saved.module_content and present.module_content):
        return False
    return saved.module_content != present.module_content


def _first_covering(name: str, changes: Sequence[Change]) -> SavedKernel:
    return next(change.before for change in changes if change.before.covers(name))


def _move(
    name: str,
    source: SavedKernel,
    changes: Sequence[Change],
    now: SavedKernel,
    *,
    going: set[str],
    is_tied: bool,
) -> Move:
    doubt, note = _doubt(name, changes, now), ""
    present = now.variables.get(name)
    if present is None:
        return Move(source, "bring back", doubt)
    if present.reason in (TOO_LARGE, NO_MEMORY):
        doubt = doubt or f"{_NO_WAY_BACK}, because {present.reason}"
    elif present.reason:
        note = _NO_WAY_BACK
    if name not in source.variables:
        return Move(source, "delete", doubt, note)
    last = next(change.after for change in reversed(changes) if change.before.covers(name))
    if staying := sorted(_users_of(name, now) - _users_of(name, last) - going):
        doubt = doubt or f"`{staying[0]}` uses its present value, and would keep that"
    if is_tied:
        note = note or "tied to another variable that is restored"
    return Move(source, "restore", doubt, note)


def _users_of(name: str, saved: SavedKernel) -> set[str]:
    """The variables that share an object with it, or hold it as their class or function."""
    variable = saved.variables.get(name)
    users = {one for part in saved.parts if name in part.needs for one in part.names}
    return users.union(variable.shares_with if variable else ())


def _doubt(name: str, changes: Sequence[Change], now: SavedKernel) -> str:
    covering = [change for change in changes if change.before.covers(name)]
    last = covering[-1].after
    if last.fingerprint(name) != now.fingerprint(name):
        is_lost = name not in now.variables and last.life_id != now.life_id
        return _RESTARTED_SINCE if is_lost else CHANGED_SINCE
    for earlier, later in pairwise(covering):
        if earlier.after.fingerprint(name) != later.before.fingerprint(name):
            return CHANGED_SINCE
    if any(change.by_others is None or name in change.by_others for change in covering):
        return _CHANGED_MEANWHILE
    return ""


def _setting_moves(changes: Sequence[Change], now: SavedKernel) -> Iterator[tuple[str, Move]]:
    changed = set().union(*(differences.changed_settings(c.before, c.after) for c in changes))
    for name in differences.SETTING_LABELS:
        source = next((c.before for c in changes if c.before.settings.get(name)), None)
        if source and name in changed & differences.changed_settings(source, now):
            is_as_left = changes[-1].after.setting_fingerprint(name) == now.setting_fingerprint(
                name
            )
            yield name, Move(source, "restore", "" if is_as_left else CHANGED_SINCE)
