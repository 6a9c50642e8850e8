"""Recognises expressions that look at only some columns of a table.

Setting a column leaves the others as they are. So `flights["late"] = flights.delay > 60` can run
again without loading `flights` again, and it makes only the readers of that column stale.
"""

import ast
from typing import NamedTuple

from paddock_jupyter.results.analysis import libraries


class Selection(NamedTuple):
    table: ast.Name
    columns: list[str]
    # Of a dictionary, only `name["key"]` is a selection.
    needs_table: bool = True


def selection_in(node: ast.Subscript | ast.Attribute) -> Selection | None:
    """The variable that the expression selects from. A mask in it is not counted."""
    if isinstance(node, ast.Attribute):
        is_column = not node.attr.startswith(("_", "is_"))
        columns = [node.attr] if is_column and node.attr not in libraries.TABLE_ATTRIBUTES else None
    else:
        columns = column_names(node.slice)
    match node, columns:
        case ast.Subscript(ast.Attribute(ast.Name() as table, "loc"), ast.Tuple([rows, named])), _:
            columns = column_names(named)
            return Selection(table, columns) if columns and _is_condition(rows) else None
        case _, None:
            return None
        case ast.Subscript(ast.Name() as table, ast.Constant()), list(names):
            return Selection(table, names, needs_table=False)
    return _selection_from(node.value, columns or [])


def column_names(node: ast.expr) -> list[str] | None:
    """A name that begins with a digit may be a date, and "2024" selects the rows of "2024-05"."""
    parts = node.elts if isinstance(node, ast.List) else [node]
    names = [part.value if isinstance(part, ast.Constant) else None for part in parts]
    texts = [name for name in names if isinstance(name, str) and not name[:1].isdigit()]
    return texts if texts and len(texts) == len(parts) else None


def _selection_from(node: ast.expr, columns: list[str]) -> Selection | None:
    match node:
        case ast.Name():
            return Selection(node, columns)
        case ast.Subscript(ast.Name() as table, rows) if _is_condition(rows):
            return Selection(table, columns)
        case ast.Call(ast.Attribute(owner, "groupby"), [keys], keywords):
            names = column_names(keys)
            if names and all(isinstance(one.value, ast.Constant) for one in keywords):
                return _selection_from(owner, [*columns, *names])
    return None


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.UnaryOp(ast.Invert()) | ast.BinOp(_, ast.BitAnd() | ast.BitOr()):
            return True
    return False
