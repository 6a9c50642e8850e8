"""Describes a namespace. The source of this module runs inside the user's Python kernel.

It imports nothing of Paddock's, which that kernel may lack, and it must run on Python 3.9.
"""

from __future__ import annotations

import sys
import types
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock_jupyter.notebooks.in_kernel.profile_tables import profile
    from paddock_jupyter.notebooks.in_kernel.table_readers import reader_of
    from paddock_jupyter.notebooks.in_kernel.value_text import GuardedRepr, is_lazy, library_of

_MOST_VARIABLES = 200
_MOST_OUTLINES = 500
_MOST_COLUMNS = 100
_CODE = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type)
_SHOWN_IN_LISTING = (type(None), bool, int, float, str, list, tuple, dict)
_ARRAY_LIBRARIES = ("numpy", "pandas", "polars", "pyarrow", "scipy", "torch", "xarray")
_LAZY = "It may be lazy, so nothing was computed. To profile it, collect a part into a variable."
_NO_REPR = "While the chat only reads, an object's own __repr__ is not called."


def describe(namespace: dict[str, Any], name: str | None, may_call_repr: bool) -> dict[str, Any]:
    """Returns `text` and, for a table, its `profile`."""
    if name is None:
        return {"text": _listing(namespace, may_call_repr)}
    if name not in namespace:
        return {"text": f"There is no variable {name}. {_listing(namespace, may_call_repr)}"}
    value = namespace[name]
    if is_lazy(value):
        return {"text": f"{name}: {type(value).__name__}\n{_LAZY}"}
    if table := reader_of(value):
        kind = f"{library_of(type(value))} {type(value).__name__}".replace("__main__ ", "")
        return {"text": f"{name}: {kind}", "profile": profile(table)}
    shown = GuardedRepr(3000, 30, may_call_repr=may_call_repr).repr(value)
    if not may_call_repr and shown == f"<{type(value).__name__}>":
        shown = _NO_REPR
    return {"text": f"{name}: {_kind(value)}\n{shown}"}


def outline(namespace: dict[str, Any]) -> dict[str, str]:
    """The type, shape and columns of the newest variables, and nothing of their values."""
    return {name: _outline_of_value(value) for name, value in _visible(namespace)[-_MOST_OUTLINES:]}


def _outline_of_value(value: Any) -> str:
    try:
        if type(value) is types.ModuleType:
            return f"module {value.__name__}"
        is_table = type(value).__name__ != "Series" and not is_lazy(value)
        table = reader_of(value) if is_table else None
        if table is None:
            return _kind(value)
        count = min(len(table.names), _MOST_COLUMNS)
        columns = ", ".join(f"{table.names[i]} ({table.types[i]})" for i in range(count))
        return f"{library_of(type(value))} {_kind(value)}, columns {columns}"
    except Exception:
        return type(value).__name__


def _visible(namespace: dict[str, Any]) -> list[tuple[str, Any]]:
    # The names that IPython defines are hidden, unless the user has given them new values.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    hidden = shell.user_ns_hidden if shell else {}
    return [
        (name, value)
        for name, value in list(namespace.items())
        if not (name.startswith("_") or (name in hidden and hidden[name] is value))
    ]


def _listing(namespace: dict[str, Any], may_call_repr: bool) -> str:
    short = GuardedRepr(80, 6, may_call_repr=may_call_repr)
    lines = []
    for name, value in _visible(namespace):
        # `isinstance` would read the value's `__class__`, which a proxy computes.
        if not issubclass(type(value), _CODE):
            lines.append(f"{name}: {_summary(value, short)}")
    if len(lines) > _MOST_VARIABLES:
        lines[_MOST_VARIABLES:] = [f"and {len(lines) - _MOST_VARIABLES} more"]
    return "\n".join(["The variables are:", *lines]) if lines else "There are no variables yet."


def _summary(value: object, short: GuardedRepr) -> str:
    try:
        is_shown = issubclass(type(value), _SHOWN_IN_LISTING)
        return f"{_kind(value)} = {short.repr(value)}" if is_shown else _kind(value)
    except Exception:
        return type(value).__name__


def _kind(value: Any) -> str:
    facts = [type(value).__name__]
    if is_lazy(value):
        return facts[0]
    bases: tuple[Any, ...] = type(value).__mro__
    for base in bases:
        # The attributes are those of the library's class, whatever a subclass has made of them.
        if library_of(base) in _ARRAY_LIBRARIES and hasattr(base, "shape"):
            facts.append(f"shape {tuple(base.shape.__get__(value))}")
            if hasattr(getattr(base, "dtype", None), "__get__"):
                facts.append(f"dtype {base.dtype.__get__(value)}")
            break
        if base in (str, bytes, list, tuple, dict, set):
            facts.append(f"length {base.__len__(value)}")
            break
    return ", ".join(facts)
