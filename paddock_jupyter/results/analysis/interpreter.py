"""Walks through code as Python would run it, following values but computing none."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from paddock_jupyter.results.analysis import libraries, texts
from paddock_jupyter.results.analysis.columns import column_names
from paddock_jupyter.results.analysis.expressions import Evaluator, TooComplexError
from paddock_jupyter.results.analysis.namespace import Effects, Namespace
from paddock_jupyter.results.analysis.syntax import constant_text, parse
from paddock_jupyter.results.analysis.tracker import LAST_OUTPUT, Tracker
from paddock_jupyter.results.analysis.values import NOTHING, Function, Scope, Trait, Value, union


def interpret(source: str | None, namespace: Namespace, step: int) -> Effects:
    """Apply the code to the namespace, as this step's writer. Unknown code may do anything."""
    tracker, statements = Tracker(namespace, step), parse(source or "")
    interpreter = _Interpreter(tracker)
    if source is None:
        tracker.change_everything()
    try:
        interpreter.run(statements)
    except (RecursionError, TooComplexError):
        tracker.change_everything()
    if statements and isinstance(statements[-1], ast.Expr):
        tracker.cell.values[LAST_OUTPUT] = Value(interpreter.shown.objects)
        tracker.cell.certain.add(LAST_OUTPUT)
    return tracker.finish()


class _Interpreter(Evaluator):
    # The value of the latest statement that was only an expression.
    shown = NOTHING

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._run_one(statement)

    def _run_one(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.shown = self._show(value)
            case ast.Assign(targets, value):
                self._assign_all(targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign_all([target], value)
            case ast.AugAssign(target, operator, value):
                old, added = self._evaluate(target), self._evaluate(value)
                self._tracker.change(old)
                self._heap.put(self._heap.inside(added), into=old)
                new = Value(old.objects, old.functions)
                is_joined = isinstance(operator, ast.Add)
                self._assign(target, texts.joined([old, added], new) if is_joined else new)
            case ast.Delete(targets):
                for deleted in targets:
                    self._delete(deleted)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._bind(node.name, self._decorated(self._define(node), node.decorator_list))
            case ast.ClassDef():
                self._define_class(node)
            case ast.Return(ast.expr() as value):
                self._scope.returned.append(self._evaluate(value))
            case ast.Global(names):
                self._scope.declared_global.update(names)
            case _:
                self._run_compound(node)

    def _run_compound(self, node: ast.stmt) -> None:
        match node:
            case ast.If(test, body, orelse):
                self._evaluate(test)
                self._one_of(body, orelse)
            case ast.While(test, body, orelse):
                self._evaluate(test)
                self._loop(body)
                self._one_of(orelse, [])
            case ast.For() | ast.AsyncFor():
                self._assign_temporary(node.target, self._heap.item_of(self._evaluate(node.iter)))
                self._loop(node.body)
                self._one_of(node.orelse, [])
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    value = self._evaluate(item.context_expr)
                    if item.optional_vars:
                        self._assign_temporary(item.optional_vars, value)
                self.run(node.body)
            case ast.Try() | ast.TryStar():
                for handler in node.handlers:
                    self._evaluate_parts([handler.type])
                    self._bind_temporary(handler.name, NOTHING)
                self._one_of([*node.body, *node.orelse], *(one.body for one in node.handlers))
                self.run(node.finalbody)
            case ast.Match(subject, cases):
                part = self._heap.part_of(self._evaluate(subject))
                for case in cases:
                    for pattern in ast.walk(case.pattern):
                        name = getattr(pattern, "name", None) or getattr(pattern, "rest", None)
                        self._bind_temporary(name, part)
                    self._evaluate_parts([case.guard])
                self._one_of([], *(case.body for case in cases))
            case _:
                self._evaluate_parts(list(ast.iter_child_nodes(node)))

    def _one_of(self, *branches: Sequence[ast.stmt]) -> None:
        scope = self._scope
        values_before, certain_before = scope.values, scope.certain
        values: list[dict[str, Value]] = []
        certain: list[set[str]] = []
        self._branch_depth += 1
        for branch in branches:
            scope.values, scope.certain = dict(values_before), set(certain_before)
            self.run(branch)
            values.append(scope.values)
            certain.append(scope.certain)
        self._branch_depth -= 1
        names = dict.fromkeys(name for found in values for name in found)
        scope.values = {name: union(one[name] for one in values if name in one) for name in names}
        scope.certain = set.intersection(*certain)

    def _loop(self, body: Sequence[ast.stmt]) -> None:
        """A second pass finds what one round leaves to the next. Inner loops get theirs with it."""
        was_in_loop, self._is_in_loop = self._is_in_loop, True
        for _ in range(1 if was_in_loop else 2):
            self._one_of(body, [])
        self._is_in_loop = was_in_loop

    def _show(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Name):
            value = self._load(node.id)
        elif isinstance(node, ast.Call):
            value = self._call(node, is_statement=True)
        else:
            value = self._evaluate(node)
        self._tracker.read_group(libraries.SHOWS)
        return value

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                path = f"{node.module}.{alias.name}"
            else:
                path = alias.name if alias.asname else alias.name.partition(".")[0]
            self._tracker.use_module(path if isinstance(node, ast.ImportFrom) else alias.name)
            if alias.name == "*":
                self._tracker.bind_unknown_names(constant=path)
            else:
                self._bind(alias.asname or alias.name.partition(".")[0], Value(imported=path))

    def _decorated(self, value: Value, decorators: Sequence[ast.expr]) -> Value:
        for decorator in decorators:
            callee = self._evaluate(decorator)
            results = [self._invoke(function, [value], {}) for function in callee.functions]
            value = union([value, *results])
        return value

    def _define_class(self, node: ast.ClassDef) -> None:
        bases = self._evaluate_parts([*node.bases, *node.keywords])
        outer = None if self._scope is self._tracker.cell else self._scope
        with self._inside(Scope(outer)) as body:
            self.run(node.body)
        members = union(body.values.values())
        methods = {Function(one.node, outer, is_method=True) for one in members.functions}
        value = self._heap.new(Value(members.objects | bases.objects), Trait.CLASS)
        value = replace(value, functions=bases.functions | methods)
        self._bind(node.name, self._decorated(value, node.decorator_list))

    def _assign_all(self, targets: Sequence[ast.expr], node: ast.expr) -> None:
        match targets, node:
            case [ast.Tuple(names)], ast.Tuple(items) if len(names) == len(items):
                values = [self._evaluate(item) for item in items]
                for target, value in zip(names, values, strict=True):
                    self._assign(target, value)
            case _:
                value = self._evaluate(node)
                for target in targets:
                    self._assign(target, value, constant_text(node) if _has_owner(target) else "")

    def _assign(self, target: ast.expr, value: Value, constant: str = "") -> None:
        match target:
            case ast.Name(name):
                self._bind(name, value)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, self._heap.part_of(value))
            case ast.Starred(part):
                self._assign(part, value)
            case ast.Attribute(owner_node) | ast.Subscript(owner_node):
                if self._assign_column(target, value):
                    return
                owner = self._evaluate(owner_node)
                self._evaluate_parts([getattr(target, "slice", None)])
                if owner.imported == "__main__":
                    self._tracker.change_everything()
                elif owner.imported:
                    library = owner.imported.partition(".")[0]
                    path = owner.imported
                    if isinstance(target, ast.Attribute):
                        path += f".{target.attr}"
                    self._tracker.change_setting(library, ast.unparse(target), constant, path)
                self._tracker.change(owner)
                self._hold(value, owner)

    def _delete(self, target: ast.expr) -> None:
        self._evaluate(target)
        if isinstance(target, ast.Attribute | ast.Subscript):
            self._tracker.change(self._evaluate(target.value))
        else:
            self._assign(target, NOTHING)

    def _assign_column(self, target: ast.expr, value: Value) -> bool:
        """Returns False, and does nothing, unless the target is like `table["column"]`."""
        match target:
            case ast.Subscript(ast.Name(name), ast.Constant() as index):
                columns = column_names(index)
            case _:
                return False
        if not columns or not self._has_columns(name, needs_table=False):
            return False
        # If the statement may not run, the column may keep what it held.
        is_certain = self._branch_depth == 0 and self._scope is self._tracker.cell
        table = self._tracker.load(name, columns=[] if is_certain else columns)
        self._tracker.set_column(table, columns[0])
        self._hold(value, table)
        return True

    def _hold(self, item: Value, owner: Value) -> None:
        """A table copies what is put into it."""
        if not self._heap.surely_is(Trait.TABLE, owner):
            self._heap.put(item, into=owner)

    def _assign_temporary(self, target: ast.expr, value: Value) -> None:
        self._assign(target, value)
        if self._scope is self._tracker.cell:
            self._tracker.mark_temporary(target)

    def _bind_temporary(self, name: str | None, value: Value) -> None:
        if name:
            self._assign_temporary(ast.Name(name), value)

    def _bind(self, name: str, value: Value) -> None:
        scope, cell = self._scope, self._tracker.cell
        if name in scope.declared_global and scope is not cell:
            cell.values[name] = union([cell.values.get(name, value), value])
        else:
            scope.values[name] = value
            scope.certain.add(name)

    def _run_code(self, code: str, is_in_function: bool) -> Value:
        """Run the Python inside a magic, and return the value of its last expression."""
        *statements, last = parse(code) or [ast.Pass()]
        with self._inside(Scope(self._scope) if is_in_function else self._scope):
            self.run(statements)
            if isinstance(last, ast.Expr) and not isinstance(last.value, ast.Call):
                return self._evaluate(last.value)
            if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
                return self._call(last.value, is_statement=True)
            self._run_one(last)
        return NOTHING


def _has_owner(target: ast.expr) -> bool:
    return isinstance(target, ast.Attribute | ast.Subscript)
