"""Turns a cell's source into a syntax tree, as IPython does."""

import ast
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_CELLS_KEPT = 20_000


@lru_cache(maxsize=_CELLS_KEPT)
def parse(source: str) -> tuple[ast.stmt, ...]:
    """Magics become calls on `get_ipython()`. Code with a syntax error runs no statement at all."""
    try:
        python: str = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
        return tuple(ast.parse(python).body)
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return ()


@lru_cache(maxsize=_CELLS_KEPT)
def names_used_by(function: ast.AST) -> tuple[str, ...]:
    """The names that a function reads and does not bind itself."""
    read, bound, shared = {}, set(), set()
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Load()):
                read[name] = True
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.Global(names):
                shared.update(names)
    return tuple(name for name in read if name not in bound or name in shared)


def constant_text(node: ast.AST) -> str:
    """The code of an expression that uses no variable, or "" if it uses one."""
    if any(isinstance(part, ast.Name) for part in ast.walk(node)):
        return ""
    return ast.unparse(node)
