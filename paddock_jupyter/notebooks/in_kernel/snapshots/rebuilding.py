"""The functions that stored pickles call as they load. Their names and arguments must stay."""

from __future__ import annotations

import functools
import importlib
import sys
import types
from dataclasses import dataclass, field
from typing import Any

from .errors import NotRestorableError


@dataclass
class Loading:
    """The restore that is under way."""

    namespace: dict[str, Any] = field(default_factory=dict)
    # What it has loaded so far, whether or not that gets its name back.
    loaded: dict[str, Any] = field(default_factory=dict)
    has_loaded_a_table: bool = False


loading = Loading()


def user_namespace() -> dict[str, Any]:
    return loading.namespace


def module_namespace(name: str) -> dict[str, Any]:
    return vars(importlib.import_module(name))


def module_attribute(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def definition(name: str) -> Any:
    """A class or function of the notebook's. If it was not loaded, the live one is the same."""
    return loading.loaded[name] if name in loading.loaded else loading.namespace[name]


def code(python: tuple[int, int], filename: str, arguments: tuple[Any, ...]) -> types.CodeType:
    if python != sys.version_info[:2]:
        raise NotRestorableError("its code was compiled by Python {}.{}".format(*python))
    return types.CodeType(*arguments).replace(co_filename=filename)


def function(
    body: types.CodeType, namespace: dict[str, Any], closure: tuple[Any, ...] | None
) -> types.FunctionType:
    return types.FunctionType(body, namespace, None, None, closure)


def cached_function(wrapped: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(wrapped)


def empty_cell() -> types.CellType:
    return types.CellType()


def set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def set_enum_state(kind: Any, state: tuple[Any, Any, dict[str, dict[str, Any]]]) -> None:
    set_class_state, class_state, members = state
    set_class_state(kind, class_state)
    for name, attributes in members.items():
        vars(kind[name]).update(attributes)


def exception(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    """Its `__init__` is not called, since that need not take the arguments that it passed on."""
    return kind.__new__(kind, *arguments)


def set_table_state(table: Any, state: tuple[Any, object]) -> None:
    """For pandas with copy-on-write, which pickling makes forget that two tables share memory.

    A write to one would then show in the other. So only a pickle's first table keeps its memory.
    """
    table.__setstate__(state[0])
    if loading.has_loaded_a_table:
        table.__setstate__(table.copy(deep=True).__getstate__())
    loading.has_loaded_a_table = True


def array_owner(flat: Any, shape: Any, strides: Any, is_writeable: bool) -> Any:
    """An array with exactly this layout in memory, on which the offsets of its views depend."""
    numpy = importlib.import_module("numpy")
    owner = numpy.ndarray(shape, flat.dtype, strides=strides)
    owner.ravel("K")[...] = flat
    owner.flags.writeable = is_writeable
    return owner


def array_view(
    owner: Any, offset: int, shape: Any, strides: Any, dtype: Any, is_writeable: bool
) -> Any:
    numpy = importlib.import_module("numpy")
    flat = owner.ravel("K")
    if dtype.hasobject:
        view = numpy.lib.stride_tricks.as_strided(flat[offset // dtype.itemsize :], shape, strides)
    else:
        view = numpy.ndarray(shape, dtype, flat, offset, strides)
    if not is_writeable:
        view.flags.writeable = False
    return view


def array_as(view: Any, kind: type) -> Any:
    return view.view(kind)


def masked_array(view: Any, mask: Any, fill_value: Any, hard_mask: bool) -> Any:
    masked = importlib.import_module("numpy.ma")
    return masked.MaskedArray(view, mask, fill_value=fill_value, hard_mask=hard_mask)
