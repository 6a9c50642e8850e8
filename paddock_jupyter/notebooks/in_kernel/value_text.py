"""Writes values as text without running their own code. This runs inside the user's kernel."""

from __future__ import annotations

import reprlib
import sys
from typing import Any

_PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes, range)
_CONTAINERS = (list, tuple, dict, set, frozenset)
_PLAIN_CLASSES = {
    "datetime": ("date", "time", "datetime", "timedelta"),
    "decimal": ("Decimal",),
    "pathlib": ("PosixPath", "WindowsPath"),
    "uuid": ("UUID",),
    "pandas": ("Timestamp", "Timedelta", "Period", "Interval"),
}
# Asking for the length, the rows or even the repr of their tables can start a job.
_LAZY_LIBRARIES = (
    *("dask", "dask_expr", "pyspark", "duckdb", "_duckdb", "ibis", "datafusion", "daft"),
    *("modin", "ray", "vaex", "snowflake", "bigframes"),
)
_LAZY_CLASSES = ("LazyFrame", "LazyGroupBy", "Dataset", "Scanner", "RecordBatchReader")


def library_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def is_lazy(value: object) -> bool:
    for kind in type(value).__mro__:
        if library_of(kind) in _LAZY_LIBRARIES:
            return True
        if library_of(kind) in ("polars", "pyarrow") and kind.__name__ in _LAZY_CLASSES:
            return True
    return False


def is_plain_type(kind: type) -> bool:
    """Whether its values can be printed, hashed and compared by well-known code alone."""
    if kind in _PLAIN_TYPES:
        return True
    library = library_of(kind)
    if library == "numpy":
        return issubclass(kind, sys.modules["numpy"].generic) and kind.__name__ != "void"
    return kind.__name__ in _PLAIN_CLASSES.get(library, ())


class GuardedRepr(reprlib.Repr):
    """Shows an object by its type's name if it is lazy, or if its `__repr__` may not be called."""

    def __init__(self, characters: int, items: int, *, may_call_repr: bool) -> None:
        super().__init__()
        self.maxstring = self.maxother = characters
        self.maxlist = self.maxdict = self.maxtuple = self.maxset = items
        self._may_call_repr = may_call_repr

    def repr1(self, x: Any, level: int) -> str:
        if self._is_known(x) or (self._may_call_repr and not is_lazy(x)):
            return super().repr1(x, level)
        return f"<{type(x).__name__}>"

    def _is_known(self, value: Any) -> bool:
        kind = type(value)
        if kind in (dict, set, frozenset):
            # reprlib sorts the keys, which would call their comparisons.
            return all(map(self._is_known, value))
        if library_of(kind) == "numpy" and kind.__name__ == "ndarray":
            return not value.dtype.hasobject
        return kind in _CONTAINERS or is_plain_type(kind)


_CELL_CHARACTERS = 40
_cell_repr = GuardedRepr(_CELL_CHARACTERS, 4, may_call_repr=False)


def cell_text(value: Any) -> str:
    """A value of a table, on one short line. Text is quoted, so that stray spaces show."""
    kind = type(value)
    if kind in (str, bytes):
        return _cell_repr.repr(value)
    if kind.__name__ in ("NAType", "NaTType") and library_of(kind) == "pandas":
        return str(value)
    if not is_plain_type(kind):
        return _cell_repr.repr(value)
    if kind.__name__ in ("float", "float64", "float32"):
        return f"{value:.10g}" if abs(value) >= 1e6 else f"{value:.6g}"
    return str(value)[:_CELL_CHARACTERS]


def column_name(name: Any) -> str:
    if type(name) is tuple:
        return " / ".join(map(column_name, name))
    if type(name) is not str:
        return cell_text(name)
    is_clear = name and name.isprintable() and name == name.strip()
    return name[:200] if is_clear else repr(name[:200])
