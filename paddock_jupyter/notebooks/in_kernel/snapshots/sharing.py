"""Finds the variables that share an object or an array's memory, and so must be saved together."""

from __future__ import annotations

import graphlib
import sys
import types
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import arrays
from .pickler import VariablePickler
from .scope import Scope, library_of

# An object from these libraries cannot change if it has a hash of its own.
_VALUE_LIBRARIES = frozenset(
    [
        "builtins",
        "datetime",
        "dateutil",
        "decimal",
        "fractions",
        "numpy",
        "pandas",
        "pathlib",
        "polars",
        "pytz",
        "re",
        "typing",
        "uuid",
        "zoneinfo",
    ]
)
_UNCHANGING = (types.ModuleType, types.MappingProxyType, property, classmethod, staticmethod)
# Python itself shares short texts between unrelated variables.
_LEAST_SHARED_LENGTH = 100


@dataclass
class Holdings:
    """What one variable holds that another may hold too. Objects are known by their ids."""

    objects: set[int] = field(default_factory=set)
    # For each owner of memory, the arrays on it, and whether each is in a copy-on-write table.
    arrays: dict[int, dict[int, bool]] = field(default_factory=dict)
    # By owner, the object other than an array whose memory that owner can write to.
    memory_holders: dict[int, int] = field(default_factory=dict)
    # The notebook's classes and functions that it refers to by name.
    needs: set[str] = field(default_factory=set)
    # These are held, so that no other object gets one of their ids.
    alive: dict[int, Any] = field(default_factory=dict)


def holdings_of(picklers: list[VariablePickler], scope: Scope) -> Holdings:
    """Takes the pickler out of the list, so that the objects which it made can be freed."""
    found = _array_holdings(picklers[0])
    candidates = _candidates(picklers[0], scope)
    candidates.update(picklers[0].script_globals)
    objects = set(candidates)
    candidates.update(_array_owners(picklers.pop()))
    found.alive = _still_used(candidates)
    found.objects = objects & found.alive.keys()
    found.arrays = {owner: on_it for owner, on_it in found.arrays.items() if owner in found.alive}
    for owner in found.memory_holders.keys() - found.alive.keys():
        del found.memory_holders[owner]
    return found


def shared_owners(holdings: Mapping[str, Holdings]) -> set[int]:
    """The owners whose memory is seen in several ways. Tables that copy on write hide that."""
    sightings: dict[int, list[bool]] = defaultdict(list)
    for held in holdings.values():
        for owner, on_it in held.arrays.items():
            sightings[owner] += on_it.values()
    return {
        owner for owner, in_table in sightings.items() if len(in_table) > 1 and not all(in_table)
    }


def partners_of(holdings: Mapping[str, Holdings], owners: Collection[int]) -> dict[str, set[str]]:
    """For each variable, the others that it directly shares something with."""
    holders: dict[int, tuple[str, ...]] = {}
    for name, held in holdings.items():
        for key in held.objects.union(owner for owner in held.arrays if owner in owners):
            holders[key] = (*holders.get(key, ()), name)
    partners: dict[str, set[str]] = {name: set() for name in holdings}
    for names in set(holders.values()):
        for name in names:
            partners[name].update(other for other in names if other != name)
    return partners


def groups_of(
    holdings: Mapping[str, Holdings], partners: Mapping[str, set[str]]
) -> list[list[str]]:
    """Every variable is in one group, and a group comes after those that it needs.

    Otherwise they come in the order of `holdings`, which is that in which the user made them.
    """
    groups = {name: frozenset([name]) for name in holdings}

    def merge(names: Iterable[str]) -> None:
        merged = frozenset().union(*(groups[name] for name in names))
        groups.update(dict.fromkeys(merged, merged))

    for name, others in partners.items():
        if not others <= groups[name]:
            merge([name, *others])
    while True:
        needed = {
            min(group): sorted(min(groups[one]) for one in _needs(group, holdings) if one in groups)
            for group in sorted(set(groups.values()), key=min)
        }
        try:
            graphlib.TopologicalSorter(needed).prepare()
            break
        except graphlib.CycleError as error:
            merge(error.args[1])
    ordered: dict[str, list[str]] = {}

    def add(first_name: str) -> None:
        if first_name not in ordered:
            for need in needed[first_name]:
                add(need)
            ordered[first_name] = sorted(groups[first_name])

    places = {name: place for place, name in enumerate(holdings)}
    for first_name in sorted(needed, key=lambda name: max(places[one] for one in groups[name])):
        add(first_name)
    return list(ordered.values())


def connected(holdings: Mapping[str, Holdings], names: Collection[str]) -> set[str]:
    """The names, all that shares with them or needs them, and all that those need."""
    groups = groups_of(holdings, partners_of(holdings, shared_owners(holdings)))
    found = set(names)
    for group in groups:
        if found & {*group, *_needs(group, holdings)}:
            found.update(group)
    for group in reversed(groups):
        if found & set(group):
            found.update(group, _needs(group, holdings))
    return found


def _needs(group: Collection[str], holdings: Mapping[str, Holdings]) -> set[str]:
    return {need for name in group for need in holdings[name].needs} - set(group)


def _class_attributes(classes: Iterable[type]) -> set[int]:
    """Some libraries put a list of their class's into the state of every instance."""
    bases = {base for one in classes for base in one.__mro__}
    return {id(attribute) for base in bases for attribute in vars(base).values()}


def _array_owners(pickler: VariablePickler) -> dict[int, Any]:
    owners = (arrays.owner_of(array)[0] for array, _ in pickler.arrays)
    return {id(owner): owner for owner in owners}


def _array_holdings(pickler: VariablePickler) -> Holdings:
    found = Holdings(needs=pickler.needs)
    for array, is_in_table in pickler.arrays:
        owner, holder = arrays.owner_of(array)
        if owner.flags.writeable:
            found.arrays.setdefault(id(owner), {})[id(array)] = is_in_table
            if holder is not owner:
                found.memory_holders[id(owner)] = id(holder)
    return found


def _candidates(pickler: VariablePickler, scope: Scope) -> dict[int, Any]:
    """By id, the objects in the pickle that could matter, each container before its contents."""
    harmless = pickler.harmless | _class_attributes(pickler.library_classes)
    variables = {id(value) for value in scope.variables.values() if not _is_short_text(value)}
    found = [
        (position, value)
        for key, (position, value) in pickler.memo.copy().items()
        if key not in harmless and (key in variables or _can_change(value))
    ]
    found.sort(key=lambda entry: entry[0])
    return {id(value): value for _, value in found if type(value) is not types.ModuleType}


def _is_short_text(value: Any) -> bool:
    return type(value) in (str, bytes) and len(value) < _LEAST_SHARED_LENGTH


def _can_change(value: object) -> bool:
    kind = type(value)
    if kind in (str, tuple, bytes) or issubclass(kind, _UNCHANGING):
        return False
    library = library_of(value)
    has_own_hash = kind.__hash__ not in (None, object.__hash__)
    is_enum = type(kind).__module__ == "enum"
    return not (is_enum or library == "pyarrow" or (has_own_hash and library in _VALUE_LIBRARIES))


def _still_used(objects: dict[int, Any]) -> dict[int, Any]:
    """Drops the objects that nothing else refers to, since pickling made them."""
    objects[0] = object()
    count_if_unused = sys.getrefcount(objects[0])
    for key in list(objects):
        if sys.getrefcount(objects[key]) <= count_if_unused:
            del objects[key]
    return objects
