"""Describes a namespace. The source of this module runs inside the user's Python kernel.

It imports nothing of Paddock's, which that kernel may lack, and suits Python 3.8.
"""

from __future__ import annotations

import reprlib
import types
from typing import Any

_MOST_VARIABLES = 200
_CODE = (types.ModuleType, types.FunctionType, types.BuiltinFunctionType, type)

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80
_long = reprlib.Repr()
_long.maxstring = _long.maxother = 3000
_long.maxlist = _long.maxdict = _long.maxtuple = _long.maxset = 30


def describe(namespace: dict[str, Any], name: str | None) -> str:
    if name is None:
        return _listing(namespace)
    if name not in namespace:
        return f"There is no variable {name}. {_listing(namespace)}"
    value = namespace[name]
    lines = [f"{name}: {_kind(value)}"]
    if _is_table(value):
        dtypes = value.schema if hasattr(type(value), "schema") else value.dtypes
        if hasattr(dtypes, "items"):
            lines += ["dtypes:", *(f"  {column}: {dtype}" for column, dtype in dtypes.items())]
        head = value.head()
        lines += ["head:", head.to_string() if hasattr(head, "to_string") else str(head)]
    else:
        lines.append(_long.repr(value))
    return "\n".join(lines)


def _listing(namespace: dict[str, Any]) -> str:
    own = namespace["get_ipython"]().user_ns_hidden if "get_ipython" in namespace else {}
    lines = [
        f"{name}: {_summary(value)}"
        for name, value in list(namespace.items())
        if not (name.startswith("_") or isinstance(value, _CODE) or own.get(name, own) is value)
    ]
    if len(lines) > _MOST_VARIABLES:
        lines[_MOST_VARIABLES:] = [f"and {len(lines) - _MOST_VARIABLES} more"]
    return "\n".join(["The variables are:", *lines]) if lines else "There are no variables yet."


def _summary(value: object) -> str:
    try:
        is_plain = value is None or isinstance(value, (bool, int, float, str, list, tuple, dict))
        return f"{_kind(value)} = {_short.repr(value)}" if is_plain else _kind(value)
    except Exception:
        return type(value).__name__


def _kind(value: Any) -> str:
    facts = [type(value).__name__]
    if _is_eager(value) and hasattr(value, "shape"):
        facts.append(f"shape {tuple(value.shape)}")
        if hasattr(type(value), "dtype"):
            facts.append(f"dtype {value.dtype}")
    elif isinstance(value, (str, bytes, list, tuple, dict, set)):
        facts.append(f"length {len(value)}")
    return ", ".join(facts)


def _is_table(value: object) -> bool:
    return _is_eager(value) and type(value).__name__ in ("DataFrame", "GeoDataFrame", "Series")


def _is_eager(value: object) -> bool:
    """Asking a lazy table, such as Dask's or Spark's, for its shape or head starts a job."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    return not libraries.isdisjoint(("numpy", "pandas", "polars", "scipy", "torch", "xarray"))
