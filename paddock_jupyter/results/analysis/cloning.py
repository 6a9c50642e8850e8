"""Copies values from one model of a kernel into another, as loading a snapshot does."""

from dataclasses import replace

from paddock_jupyter.results.analysis.namespace import Namespace
from paddock_jupyter.results.analysis.values import Function, Scope, Value


class Cloner:
    """The copies share objects with each other as the originals do, and with nothing else."""

    def __init__(self, source: Namespace, target: Namespace) -> None:
        self._source = source
        self._target = target
        self._numbers: dict[int, int] = {}
        self._unfilled: list[int] = []
        self._functions: dict[Function, Function] = {}
        # By the `id` of the original.
        self._scopes: dict[int, Scope] = {}

    def clone(self, value: Value) -> Value:
        copy = self._value(value)
        while self._unfilled:
            self._fill(self._unfilled.pop())
        return copy

    def _value(self, value: Value) -> Value:
        objects = frozenset(map(self._number, value.objects))
        functions = frozenset(map(self._function, value.functions))
        return replace(value, objects=objects, functions=functions)

    def _number(self, original: int) -> int:
        if original not in self._numbers:
            (self._numbers[original],) = self._target.heap.new().objects
            self._unfilled.append(original)
        return self._numbers[original]

    def _function(self, original: Function) -> Function:
        """A closure refers to objects through the variables around it."""
        if original.scope is None:
            return original
        scope = self._scope(original.scope)
        return self._functions.setdefault(original, replace(original, scope=scope))

    def _scope(self, original: Scope) -> Scope:
        if id(original) not in self._scopes:
            copy = self._scopes[id(original)] = replace(original, values={}, returned=[])
            copy.parent = self._scope(original.parent) if original.parent else None
            copy.values = {name: self._value(value) for name, value in original.values.items()}
        return self._scopes[id(original)]

    def _fill(self, original: int) -> None:
        source, target, number = self._source, self._target, self._numbers[original]
        if original in source.heap.contents:
            target.heap.contents[number] = self._value(source.heap.contents[original])
        if original in source.heap.classes:
            classes = source.heap.classes[original]
            target.heap.classes[number] = frozenset(map(self._number, classes))
        for trait, numbers in source.heap.objects_with.items():
            if original in numbers:
                target.heap.objects_with[trait].add(number)
        if original in source.changers:
            target.changers[number] = source.changers[original]
        if original in source.column_writers:
            target.column_writers[number] = dict(source.column_writers[original])
