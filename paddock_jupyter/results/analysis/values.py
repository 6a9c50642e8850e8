"""What is known about a value without running the code that makes it."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Self

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Function:
    """A function or method that the notebook defines. `scope` is None at the top of a cell."""

    node: FunctionNode
    scope: "Scope | None"
    is_method: bool = False

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "")


@dataclass(frozen=True)
class Value:
    # The numbers of the changeable objects that it may be, or be a view of. See `Heap`.
    objects: frozenset[int] = frozenset()
    # The functions that calling it, or one of its methods, may run.
    functions: frozenset[Function] = frozenset()
    # Its dotted name, if it is a module or something inside one.
    imported: str = ""
    # Its text, if it is a known string or path. An unknown beginning is written as "…/".
    text: str | None = None
    # It is surely its one object, and not a view or a part of it.
    is_whole: bool = False
    # For a string that is only partly known, its text with "…" for each unknown piece.
    text_with_gaps: str = ""

    @property
    def known_text(self) -> str:
        return self.text_with_gaps or self.text or ""


NOTHING = Value()


def union(values: Iterable[Value]) -> Value:
    """A value that may be any of these."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return distinct[0]
    with_objects = [value for value in distinct if value.objects]
    return Value(
        frozenset().union(*(value.objects for value in distinct)),
        frozenset().union(*(value.functions for value in distinct)),
        next((value.imported for value in distinct if value.imported), ""),
        is_whole=len(with_objects) == 1 and with_objects[0].is_whole,
    )


@dataclass
class Scope:
    """The names that one cell, function call or comprehension has bound so far."""

    parent: "Scope | None" = None
    values: dict[str, Value] = field(default_factory=dict)
    # The names that are bound on every way through the code.
    certain: set[str] = field(default_factory=set)
    declared_global: set[str] = field(default_factory=set)
    returned: list[Value] = field(default_factory=list)


class Trait(Flag):
    NONE = 0
    # Any use of it changes it, as with an iterator.
    STATEFUL = auto()
    # It may answer differently each time, as a database connection does.
    EXTERNAL = auto()
    # A table, an array or a number from pandas, NumPy or Polars.
    TABLE = auto()
    # The result of a comparison, or a list. Indexing with it copies.
    MASK = auto()
    # Looking up a missing key adds it.
    FILLS_IN = auto()
    # One of the notebook's classes.
    CLASS = auto()
    # A table's `style`. Its methods change it, and give it back.
    STYLER = auto()


@dataclass
class Heap:
    """The changeable objects of one kernel, each known by a number."""

    contents: dict[int, Value] = field(default_factory=dict)
    size: int = 0
    objects_with: dict[Trait, set[int]] = field(default_factory=lambda: defaultdict(set))
    # For an instance of one of the notebook's classes, the objects that its class may be.
    classes: dict[int, frozenset[int]] = field(default_factory=dict)

    def new(self, holding: Value = NOTHING, traits: Trait = Trait.NONE) -> Value:
        value = Value(frozenset([self.size]), is_whole=True)
        for trait in traits:
            self.objects_with[trait].add(self.size)
        self.size += 1
        self.put(holding, into=value)
        return value

    def new_instance(self, class_value: Value, holding: Value) -> Value:
        self.classes[self.size] = class_value.objects
        return replace(self.new(holding), functions=class_value.functions)

    def having(self, trait: Trait, value: Value) -> Value:
        return Value(value.objects & self.objects_with[trait])

    def may_be(self, trait: Trait, value: Value) -> bool:
        return not value.objects.isdisjoint(self.objects_with[trait])

    def surely_is(self, trait: Trait, value: Value) -> bool:
        return bool(value.objects) and value.objects <= self.objects_with[trait]

    def traits_of_result(self, value: Value) -> Trait:
        """For a new object that is computed from this one."""
        traits = Trait.TABLE if self.surely_is(Trait.TABLE, value) else Trait.NONE
        return traits | Trait.EXTERNAL if self.may_be(Trait.EXTERNAL, value) else traits

    def put(self, item: Value, *, into: Value) -> None:
        if item.objects or item.functions:
            held = Value(item.objects, item.functions)
            for number in into.objects:
                self.contents[number] = union([self.contents.get(number, held), held])

    def inside(self, value: Value) -> Value:
        """What the value holds directly."""
        return union(self.contents[number] for number in self.contents.keys() & value.objects)

    def part_of(self, value: Value) -> Value:
        """An item or attribute, which may be a view of the value or something that it holds."""
        return union([Value(value.objects, value.functions), self.inside(value)])

    def item_of(self, value: Value) -> Value:
        """What a loop over the value gives. An iterator's items are no part of the iterator."""
        inner = self.inside(value)
        if self.may_be(Trait.STATEFUL, value):
            return self.reachable(inner)
        return self.part_of(value)

    def reachable(self, value: Value) -> Value:
        """The value and all that it holds, at any depth."""
        objects, functions = set(value.objects), set(value.functions)
        newest = set(objects)
        while newest:
            found: set[int] = set()
            for number in self.contents.keys() & newest:
                found |= self.contents[number].objects
                functions |= self.contents[number].functions
            for number in self.classes.keys() & newest:
                found |= self.classes[number]
            newest = found - objects
            objects |= newest
        return Value(frozenset(objects), frozenset(functions))

    def copy(self) -> Self:
        objects_with = deepcopy(self.objects_with)
        return type(self)(dict(self.contents), self.size, objects_with, dict(self.classes))
