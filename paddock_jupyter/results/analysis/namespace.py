"""A model of a kernel's state, which knows who last wrote each part of it."""

import builtins
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from paddock_jupyter.results.analysis.values import NOTHING, Heap, Trait, Value

BUILTINS = frozenset([*dir(builtins), "display", "get_ipython"]) - {"_"}


class Key(NamedTuple):
    """One part of the state. A table is in a database. A generator is named after its library."""

    kind: Literal["variable", "file", "table", "setting", "generator"]
    name: str


class Writer(NamedTuple):
    """The piece of code that wrote something, by its place in the order of execution.

    `constant` is set for a statement that always writes the same, such as an import. Two writers
    with the same `constant` are interchangeable.
    """

    step: int
    constant: str = ""


class Binding(NamedTuple):
    value: Value
    # None for a name that is used although no known code has bound it.
    writer: Writer | None
    # Nobody minds what a loop's variable holds afterwards, unless they read it.
    is_temporary: bool = False


# A restore could not bring the value back, put another in its place, or deleted it.
LossKind = Literal["lost", "undone", "removed"]


class Loss(NamedTuple):
    """Since a restore, the kernel lacks what one piece of code wrote."""

    restore_step: int
    writer_step: int
    kind: LossKind


@dataclass
class Effects:
    """What one piece of code reads and writes, in the state in which it ran."""

    # By key, who had written what the code found there.
    inputs: dict[Key, frozenset[Writer]] = field(default_factory=dict)
    # The inputs that the code surely needs. The others matter only if something wrote them.
    required: set[Key] = field(default_factory=set)
    # The inputs that it does not use, but may leave in place, as `if found: best = row` does.
    passed_on: set[Key] = field(default_factory=set)
    # The inputs that it may not use at all, such as the words of a formula or a query.
    mentioned: set[Key] = field(default_factory=set)
    defines: list[str] = field(default_factory=list)
    # The paths that it reads and that no earlier code wrote, as they are written in the code.
    paths_read: set[str] = field(default_factory=set)
    # By the dotted names that it uses from the user's own modules, the step that loaded them.
    modules: dict[str, int] = field(default_factory=dict)
    # Whether the same inputs and the same files surely give the same values.
    is_repeatable: bool = True


@dataclass
class Namespace:
    bindings: dict[Key, Binding] = field(default_factory=dict)
    heap: Heap = field(default_factory=Heap)
    # By object, who last changed it in place.
    changers: dict[int, Writer] = field(default_factory=dict)
    # By object, who last set each column, as in `flights["late"] = …`. Also a dictionary's items.
    column_writers: dict[int, dict[str, Writer]] = field(default_factory=dict)
    # The keys of files and settings, by who is affected by them.
    groups: dict[str, frozenset[Key]] = field(default_factory=dict)
    # By file, the path at which it was last written.
    paths_written: dict[Key, str] = field(default_factory=dict)
    # By module, the step that loaded it. Python reads a module's file only once.
    modules: dict[str, int] = field(default_factory=dict)
    # The last code that may have bound any name, such as `%run` or `from x import *`.
    binds_unknown_names: Writer | None = None
    # By setting, which of `SETTING_KINDS` it is, or "" if no snapshot has it.
    setting_kinds: dict[Key, str] = field(default_factory=dict)
    losses: dict[Key, frozenset[Loss]] = field(default_factory=dict)

    def writers_of(self, key: Key, columns: Collection[str] | None = None) -> frozenset[Writer]:
        """Who made the value what it is. `columns` says that only these are looked at."""
        binding = self.bindings.get(key)
        if binding is None:
            return frozenset()
        objects = self.heap.reachable(binding.value).objects
        writers = [binding.writer, *map(self.changers.get, self.changers.keys() & objects)]
        for number in self.column_writers.keys() & objects:
            by_column = self.column_writers[number]
            if columns is not None and number in binding.value.objects:
                writers += map(by_column.get, columns)
                continue
            writers += by_column.values()
            if len(by_column) > 1:
                # Columns that were added in another order make another table.
                last = next(reversed(by_column.values()))
                writers.append(Writer(last.step, f"columns {hash(tuple(by_column))}"))
        return frozenset(writer for writer in writers if writer)

    def value_of(self, name: str) -> Value:
        key = Key("variable", name)
        if key not in self.bindings:
            if name in BUILTINS:
                return Value(imported=f"builtins.{name}")
            unknown = self.heap.new(traits=Trait.EXTERNAL)
            self.bindings[key] = Binding(unknown, self.binds_unknown_names, is_temporary=True)
        return self.bindings[key].value

    def write(self, key: Key, writer: Writer, group: str = "") -> None:
        """For what is not a variable."""
        self.bindings[key] = Binding(NOTHING, writer)
        known = self.groups.get(group, frozenset())
        if group and key not in known:
            self.groups[group] = known | {key}

    def copy(self) -> "Namespace":
        return replace(
            self,
            bindings=dict(self.bindings),
            heap=self.heap.copy(),
            changers=dict(self.changers),
            column_writers={one: dict(by) for one, by in self.column_writers.items()},
            groups=dict(self.groups),
            paths_written=dict(self.paths_written),
            modules=dict(self.modules),
            setting_kinds=dict(self.setting_kinds),
            losses=dict(self.losses),
        )
