"""Follows the values in an expression, and the calls that it makes."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from paddock_jupyter.results.analysis import libraries, magics, texts
from paddock_jupyter.results.analysis.call import Call
from paddock_jupyter.results.analysis.call_effects import apply_call
from paddock_jupyter.results.analysis.columns import Selection, selection_in
from paddock_jupyter.results.analysis.syntax import names_used_by
from paddock_jupyter.results.analysis.tracker import Tracker
from paddock_jupyter.results.analysis.values import NOTHING, Function, Scope, Trait, Value, union

# Functions that call each other many times could otherwise take exponential time.
_MAX_CALLS = 2000


class TooComplexError(Exception):
    pass


class Evaluator(ABC):
    """Expressions hold statements, in functions and magics. A subclass follows those."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._heap = tracker.heap
        self._scope = tracker.cell
        self._branch_depth = 0
        self._is_in_loop = False
        self._running: set[ast.AST] = set()
        self._calls = 0
        # For a variable that is about to be read, the only columns that are looked at.
        self._selected: dict[ast.Name, list[str]] = {}

    @abstractmethod
    def run(self, statements: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def _assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def _run_code(self, code: str, is_in_function: bool) -> Value: ...

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Value:
        defaults = self._evaluate_parts([*node.args.defaults, *node.args.kw_defaults])
        scope = None if self._scope is self._tracker.cell else self._scope
        # A closure holds the variables of the function around it, and may bind them again.
        enclosed = [self._load(name) for name in names_used_by(node) if self._local_scope_of(name)]
        keeps_state = any(isinstance(part, ast.Nonlocal) for part in ast.walk(node))
        traits = Trait.STATEFUL if scope and keeps_state else Trait.NONE
        value = self._heap.new(union([defaults, *enclosed]), traits)
        return replace(value, functions=frozenset([Function(node, scope)]))

    def _load(self, name: str, columns: list[str] | None = None) -> Value:
        scope = self._local_scope_of(name)
        return scope.values[name] if scope else self._tracker.load(name, columns=columns)

    def _local_scope_of(self, name: str) -> Scope | None:
        scope: Scope | None = self._scope
        while scope and scope is not self._tracker.cell and name not in scope.declared_global:
            if name in scope.values:
                return scope
            scope = scope.parent
        return None

    def _evaluate(self, node: ast.expr) -> Value:
        heap = self._heap
        match node:
            case ast.Constant(str() as text):
                return Value(text=text)
            case ast.Constant():
                return NOTHING
            case ast.Name(name):
                value = self._load(name, self._selected.pop(node, None))
                self._tracker.use_up(value)
                return value
            case ast.Attribute(owner, name):
                self._note(selection_in(node))
                value = self._evaluate(owner)
                if name in libraries.CHANGES_COLLECTION and not heap.surely_is(Trait.TABLE, value):
                    # The method is handed on, as in `map(rows.append, items)`.
                    self._tracker.change(value)
                return self._attribute(value, name)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                return self._call(node)
            case ast.Lambda():
                return self._define(node)
            case ast.NamedExpr(target, value_node):
                self._assign(target, value := self._evaluate(value_node))
                return value
            case ast.List() | ast.Tuple() | ast.Set() | ast.Dict():
                items = self._evaluate_parts(list(ast.iter_child_nodes(node)))
                return heap.new(items, Trait.MASK if isinstance(node, ast.List) else Trait.NONE)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node)
            case ast.BinOp(left, operator, right):
                return self._combine(self._evaluate(left), operator, self._evaluate(right))
            case ast.JoinedStr(parts):
                return texts.joined([self._evaluate(part) for part in parts], NOTHING)
            case ast.FormattedValue(value_node, conversion=-1, format_spec=None):
                return self._evaluate(value_node)
            case ast.Compare() | ast.UnaryOp():
                operands = self._evaluate_parts(list(ast.iter_child_nodes(node)))
                is_mask = isinstance(node, ast.Compare) or heap.surely_is(Trait.MASK, operands)
                mask = Trait.MASK if is_mask else Trait.NONE
                return heap.new(traits=heap.traits_of_result(operands) | mask)
            case ast.Starred(value_node):
                return heap.part_of(self._evaluate(value_node))
            case ast.Yield() | ast.YieldFrom():
                items = self._evaluate_parts([node.value])
                self._scope.returned.append(heap.new(items, Trait.STATEFUL))
                return NOTHING
            case _:
                value = self._evaluate_parts(list(ast.iter_child_nodes(node)))
                return replace(value, text=None, text_with_gaps="")

    def _evaluate_parts(self, nodes: Sequence[ast.AST | None]) -> Value:
        parts = (node.value if isinstance(node, ast.keyword) else node for node in nodes)
        return union([self._evaluate(part) for part in parts if isinstance(part, ast.expr)])

    def _subscript(self, node: ast.Subscript) -> Value:
        self._note(selection_in(node))
        heap = self._heap
        whole, index = self._evaluate(node.value), self._evaluate(node.slice)
        self._tracker.change(heap.having(Trait.FILLS_IN, whole))
        rows = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else None
        # Indexing with a mask or a list always copies, in NumPy and in pandas.
        is_copy = heap.surely_is(Trait.MASK, index) or isinstance(rows, ast.List | ast.Compare)
        if is_copy and not heap.inside(whole).objects:
            return heap.new(traits=heap.traits_of_result(whole))
        return heap.part_of(whole) if whole.objects else heap.new()

    def _note(self, selection: Selection | None) -> None:
        if selection and self._has_columns(selection.table.id, needs_table=selection.needs_table):
            self._selected.setdefault(selection.table, selection.columns)

    def _has_columns(self, name: str, *, needs_table: bool) -> bool:
        """Whether it is a global variable whose columns, or items, can be told apart."""
        value = self._tracker.peek(name) if self._local_scope_of(name) is None else NOTHING
        if not value.is_whole or value.functions:
            return False
        return not needs_table or self._heap.surely_is(Trait.TABLE, value)

    def _attribute(self, owner: Value, name: str) -> Value:
        if name in libraries.INDEXERS and not owner.imported:
            return owner
        if name in libraries.MEASURES and self._heap.surely_is(Trait.TABLE, owner):
            return self._heap.new(traits=Trait.TABLE)
        if name == "style" and self._heap.surely_is(Trait.TABLE, owner):
            return self._heap.new(owner, Trait.STYLER)
        if owner.imported:
            self._tracker.read_group(owner.imported.partition(".")[0])
            return replace(owner, imported=f"{owner.imported}.{name}")
        return self._heap.part_of(owner)

    def _combine(self, left: Value, operator: ast.operator, right: Value) -> Value:
        both = union([left, right])
        traits = self._heap.traits_of_result(both)
        if isinstance(operator, ast.BitAnd | ast.BitOr) and self._heap.may_be(Trait.MASK, both):
            traits |= Trait.MASK
        result = self._heap.new(self._heap.inside(both), traits)
        if isinstance(operator, ast.Div) and right.text is not None:
            return replace(result, text=f"{left.text or texts.GAP}/{right.text}")
        if isinstance(operator, ast.Add):
            return texts.joined([left, right], result)
        if isinstance(operator, ast.Mod):
            return texts.filled_in(left, result)
        return result

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> Value:
        with self._inside(Scope(self._scope)) as inner:
            for loop in node.generators:
                self._assign(loop.target, self._heap.item_of(self._evaluate(loop.iter)))
                self._evaluate_parts(loop.ifs)
            items = self._evaluate_parts(list(ast.iter_child_nodes(node)))
        # `:=` binds its name outside the comprehension.
        for part in ast.walk(node):
            if isinstance(part, ast.NamedExpr) and part.target.id in inner.values:
                self._assign(part.target, inner.values[part.target.id])
        if isinstance(node, ast.GeneratorExp):
            return self._heap.new(items, Trait.STATEFUL)
        return self._heap.new(items, Trait.MASK if isinstance(node, ast.ListComp) else Trait.NONE)

    def _call(self, node: ast.Call, *, is_statement: bool = False) -> Value:
        if magic := magics.magic_of(node):
            return magics.apply_magic(magic, self._tracker, self._run_code)
        match node:
            case ast.Call(ast.Name("len"), [ast.Name() as table]):
                self._note(Selection(table, []))
        receiver, name = None, ""
        if isinstance(node.func, ast.Attribute):
            receiver, name = self._evaluate(node.func.value), node.func.attr
            callee = self._attribute(receiver, name)
        else:
            callee = self._evaluate(node.func)
        call = Call(
            node=node,
            callee=callee,
            receiver=None if callee.imported else receiver,
            name=callee.imported.rpartition(".")[2] or name,
            arguments=[self._evaluate(argument) for argument in node.args],
            keywords={one.arg or "**": self._evaluate(one.value) for one in node.keywords},
            is_statement=is_statement,
        )
        return apply_call(call, self._tracker, self._invoke)

    def _invoke(
        self, function: Function, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        """A parameter that cannot be matched with its argument may be any of them."""
        node = function.node
        if node in self._running:
            return union(arguments)
        self._calls += 1
        if self._calls > _MAX_CALLS:
            raise TooComplexError
        anything = self._heap.part_of(union([*arguments, *keywords.values()]))
        names = [one.arg for one in (*node.args.posonlyargs, *node.args.args)]
        given = dict(zip(names, arguments, strict=False)) | keywords
        others = [node.args.vararg, *node.args.kwonlyargs, node.args.kwarg]
        scope = Scope(function.scope)
        for name in [*names, *(one.arg for one in others if one)]:
            scope.values[name] = given.get(name, anything)
        self._running.add(node)
        with self._inside(scope):
            if isinstance(node, ast.Lambda):
                scope.returned.append(self._evaluate(node.body))
            else:
                self.run(node.body)
        self._running.remove(node)
        return union(scope.returned)

    @contextmanager
    def _inside(self, scope: Scope) -> Iterator[Scope]:
        outer, self._scope = self._scope, scope
        try:
            yield scope
        finally:
            self._scope = outer
