"""Corrects what pandas puts into a pickle. `reduced` is what `__reduce_ex__` returned."""

from __future__ import annotations

import sys
from typing import Any

from .scope import library_of

# These attach a formula's design to its tables. statsmodels builds it again as it loads.
_FORMULA_LIBRARIES = ("patsy", "formulaic")


def is_table(value: object) -> bool:
    pandas = sys.modules["pandas"]
    return isinstance(value, (pandas.DataFrame, pandas.Series))


def copies_on_write() -> bool:
    pandas = sys.modules["pandas"]
    major = int(pandas.__version__.partition(".")[0])
    return major >= 3 or getattr(pandas.options.mode, "copy_on_write", False) is True


def corrected(value: object, reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(reduced) < 3:
        return reduced
    state = reduced[2]
    if is_table(value) and type(state) is dict:
        state = {**_attributes_set_by_user(value), **state}
    elif _is_array_of_pandas(value):
        state = _without_cache(state)
    return *reduced[:2], state, *reduced[3:]


def _is_array_of_pandas(value: object) -> bool:
    extension_array = sys.modules["pandas"].api.extensions.ExtensionArray
    return library_of(value) == "pandas" and isinstance(value, extension_array)


def _attributes_set_by_user(table: object) -> dict[str, Any]:
    """pandas leaves out what was set as in `df.name = "sales"`, though it would load it."""
    return {
        name: value
        for name, value in vars(table).items()
        if not name.startswith("_")
        # pandas 2 keeps accessors such as `str` on the table. The class has their names too.
        and not hasattr(type(table), name)
        and library_of(value) not in _FORMULA_LIBRARIES
    }


def _without_cache(state: Any) -> Any:
    """Merely reading a column fills its cache, and it would then seem to have changed."""
    if type(state) is tuple and len(state) in (2, 3):
        # An array of dates has its type, its values, and its attributes once there are any.
        return *state[:2], _without_cache(state[2] if len(state) == 3 else {})
    if type(state) is dict:
        return {name: value for name, value in state.items() if name != "_cache"}
    return state
