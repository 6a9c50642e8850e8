"""A pickler that refuses, or mends, what would load without an error and yet be wrong."""

from __future__ import annotations

import enum
import functools
import gc
import io
import itertools
import pickle
import re
import sys
import types
import weakref
from collections.abc import Callable, Collection
from typing import Any

from . import arrays, pandas_objects, rebuilding
from .errors import NotRestorableError, holds
from .scope import Scope, library_of

# Paddock's own copy, whichever version the user has.
cloudpickle: Any = sys.modules.get("_paddock_cloudpickle")
if cloudpickle:
    # With these ids, loading a class would change the live class of the same origin in place.
    cloudpickle._get_or_create_tracker_id = lambda _: None
_Base: Any = cloudpickle.Pickler if cloudpickle else pickle.Pickler

PROTOCOL = 5
_FUNCTION_ATTRIBUTES = (
    *("__name__", "__qualname__", "__module__", "__doc__", "__annotations__"),
    *("__defaults__", "__kwdefaults__", "__dict__"),
)
_CACHED_FUNCTION = type(functools.lru_cache(len))
_DICT_VIEWS = (
    "dict_keys",
    "dict_values",
    "dict_items",
    "odict_keys",
    "odict_values",
    "odict_items",
)
_ENUM_OWN = re.compile(r"_.*_")
_TABLE_LIBRARIES = ("pandas", "polars", "pyarrow")
_GLOBAL_GENERATORS = ("Random", "RandomState")


class VariablePickler(_Base):  # type: ignore[misc]
    """Pickles the variables in `names`, and notes what they have in common with others.

    The notebook's other classes and functions are pickled as their names. The arrays whose owners
    have an id in `shared_owners` are pickled as views.
    """

    def __init__(
        self,
        file: object,
        on_buffer: Callable[[pickle.PickleBuffer], bool],
        scope: Scope,
        names: Collection[str] | None,
        shared_owners: Collection[int] = (),
    ) -> None:
        """With no `names`, the pickle depends on no variable."""
        super().__init__(file, PROTOCOL, on_buffer)
        self._scope = scope
        self._names = names
        self._shared_owners = shared_owners
        self._table_depth = 0
        self.needs: set[str] = set()
        # Each array, and whether it is inside a pandas table that copies on write.
        self.arrays: list[tuple[Any, bool]] = []
        self.library_classes: list[type] = []
        # By id, the globals of functions that `%run` or `exec` made, which belong to no module.
        self.script_globals: dict[int, dict[str, Any]] = {}
        # The ids of the objects that two variables can have in common with no consequence.
        self.harmless: set[int] = set()

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind in _MARKERS:
            return self._reduce_marker(value)
        if issubclass(kind, (type, types.FunctionType)):
            return self._reduce_definition(value)
        _refuse_if_tied_to_kernel(value)
        if arrays.is_array(value):
            return self._reduce_array(value)
        if home := self._home_if_unique(value):
            self.harmless.add(id(value))
            return rebuilding.module_attribute, home
        if reduce := _REDUCERS.get(kind):
            return reduce(value)
        if kind in self.dispatch_table:
            return NotImplemented
        return self._reduce_instance(value)

    def _reduce_marker(self, marker: Any) -> Any:
        if type(marker) is Call:
            return marker.function, marker.arguments
        if type(marker) is arrays.OwnData:
            return marker.array.__reduce_ex__(PROTOCOL)
        self._table_depth -= 1
        return tuple, ()

    def _reduce_definition(self, value: Any) -> Any:
        name = self._scope.definitions.get(id(value))
        if name and self._names is not None and name not in self._names:
            self.needs.add(name)
            self.harmless.add(id(value))
            return rebuilding.definition, (name,)
        if cloudpickle._should_pickle_by_reference(value):
            self.harmless.add(id(value))
            if isinstance(value, type):
                self.library_classes.append(value)
            return super().reducer_override(value)
        # A library may name a module as the home of a class without having imported that module.
        if value.__module__ != "__main__" and (home := self._scope.home_of(value)):
            self.harmless.add(id(value))
            return rebuilding.module_attribute, home
        if not isinstance(value, type):
            return self._reduce_function(value)
        self._refuse_if_base_has_hook(value)
        reduced = super().reducer_override(value)
        if reduced is NotImplemented or len(reduced) < 3:
            self.harmless.add(id(value))
        else:
            # Pickling an instance adds this to its class, which would then seem to have changed.
            reduced[2][0].pop("__slotnames__", None)
            if issubclass(value, enum.Enum):
                return _with_member_attributes(value, reduced)
            # cloudpickle sets these only after it has made the class, when they do nothing.
            if "__slots__" in vars(value):
                reduced[1][3]["__slots__"] = vars(value)["__slots__"]
        return reduced

    def _refuse_if_base_has_hook(self, kind: type) -> None:
        """Loading would run the hook again, which may register the class a second time."""
        for base in kind.__mro__[1:]:
            hook = getattr(vars(base).get("__init_subclass__"), "__func__", None)
            if getattr(hook, "__globals__", None) is self._scope.namespace:
                raise holds("a class whose base class has its own `__init_subclass__`")

    def _reduce_function(self, function: types.FunctionType) -> Any:
        """cloudpickle would give it a copy of its globals, and closures of its own."""
        module_name = function.__globals__.get("__name__", "")
        if function.__globals__ is self._scope.namespace:
            namespace = Call(rebuilding.user_namespace)
        elif function.__globals__ is getattr(sys.modules.get(module_name), "__dict__", None):
            namespace = Call(rebuilding.module_namespace, module_name)
        else:
            self.script_globals[id(function.__globals__)] = function.__globals__
            return super().reducer_override(function)
        arguments = (function.__code__, namespace, function.__closure__)
        state = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
        return rebuilding.function, arguments, state, None, None, rebuilding.set_attributes

    def _reduce_array(self, array: Any) -> Any:
        if array is getattr(sys.modules.get("numpy.ma"), "masked", None):
            self.harmless.add(id(array))
            return NotImplemented
        owner, _ = arrays.owner_of(array)
        self.arrays.append((array, self._table_depth > 0))
        if self._table_depth:
            self.harmless.add(id(array))
        # A sliding window or a broadcast can be far larger than the memory behind it.
        is_inflated = array.nbytes > owner.nbytes and owner.flags.forc
        if is_inflated or id(owner) in self._shared_owners:
            return arrays.reduce_shared(array, owner)
        return NotImplemented

    def _home_if_unique(self, value: object) -> tuple[str, str] | None:
        """A copy of a sentinel, or of a global random generator, would not do as the original."""
        is_sentinel = type(value) in (object, types.MappingProxyType)
        if is_sentinel or type(value).__name__ in _GLOBAL_GENERATORS:
            return self._scope.home_of(value)
        return None

    def _reduce_instance(self, value: Any) -> Any:
        reduced = value.__reduce_ex__(PROTOCOL)
        if isinstance(reduced, str):
            if getattr(value, "__module__", None) == "__main__":
                return _reduce_named_in_notebook(value)
            self.harmless.add(id(value))
        elif library_of(value) == "pandas" or self._table_depth:
            return self._reduce_in_pandas(value, reduced)
        elif type(value).__name__ == "CallbackRegistry" and library_of(value) == "matplotlib":
            _take_back_count(value, reduced[2])
        elif _is_plain_exception_of_notebook(value):
            return rebuilding.exception, (type(value), value.args), *reduced[2:]
        elif library_of(value) == "polars":
            _refuse_if_query_holds_function(value, reduced)
        return reduced

    def _reduce_in_pandas(self, value: Any, reduced: tuple[Any, ...]) -> Any:
        reduced = pandas_objects.corrected(value, reduced)
        if pandas_objects.is_table(value) and pandas_objects.copies_on_write():
            self._table_depth += 1
            state = (reduced[2], _EndOfTable())
            return *reduced[:2], state, None, None, rebuilding.set_table_state
        if self._table_depth and library_of(value) == "pandas":
            self.harmless.add(id(value))
        return reduced


class Call:
    """Pickles as whatever the call returns when it is loaded."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self.function, self.arguments = function, arguments


class _EndOfTable:
    """Tells the pickler that all of a table's state is written."""


class SharingPickler(VariablePickler):
    """Only finds which objects a variable holds, and so never goes into a table or an array."""

    def reducer_override(self, value: Any) -> Any:
        if arrays.is_array(value):
            self.arrays.append((value, False))
            return tuple, ()
        if library_of(value) in _TABLE_LIBRARIES:
            return tuple, ()
        return super().reducer_override(value)


def _take_back_count(registry: Any, state: dict[str, Any]) -> None:
    """Matplotlib counts up each time that it is pickled, so a figure would never seem unchanged."""
    if isinstance(count := state.get("_cid_gen"), int):
        registry._cid_gen = itertools.count(count)


def _refuse_if_tied_to_kernel(value: object) -> None:
    kind = type(value)
    if issubclass(kind, io.IOBase) and kind not in (io.StringIO, io.BytesIO):
        raise holds("a file object")
    if kind is memoryview or kind.__name__ in _DICT_VIEWS:
        raise holds("a live view of another object")
    if kind.__name__ in ("void", "record") and getattr(value, "base", None) is not None:
        raise holds("a live view of another object")
    if kind is weakref.finalize:
        raise holds("something temporary, such as a temporary folder")
    if kind.__name__ == "memmap" and library_of(value) == "numpy":
        raise holds("an array that is mapped to a file")
    widgets = sys.modules.get("ipywidgets")
    if widgets and issubclass(kind, getattr(widgets, "Widget", ())):
        raise holds("a widget, which is tied to the browser")


def _is_plain_exception_of_notebook(value: object) -> bool:
    if library_of(value) != "__main__":
        return False
    return getattr(type(value).__reduce__, "__objclass__", None) is BaseException


def _refuse_if_query_holds_function(value: object, reduced: tuple[Any, ...]) -> None:
    """Polars pickles such a function itself, with a copy of the variables that it uses."""
    is_query = type(value).__name__ in ("LazyFrame", "Expr")
    if is_query and any(type(one) is bytes and b"cloudpickle" in one for one in reduced):
        raise holds("a Polars query that calls a Python function")


def _reduce_named_in_notebook(value: Any) -> Any:
    """Pickle would store only its name, and so load whatever has that name by then."""
    if type(value) is _CACHED_FUNCTION:
        return rebuilding.cached_function, (value.__wrapped__, value.cache_parameters())
    raise NotRestorableError("it can be saved only as its name")


def _with_member_attributes(kind: type[enum.Enum], reduced: tuple[Any, ...]) -> Any:
    """cloudpickle keeps only the name and the value of an enum's members."""
    members = {
        member.name: {key: one for key, one in vars(member).items() if not _ENUM_OWN.fullmatch(key)}
        for member in kind
    }
    state = (reduced[5], reduced[2], members)
    return *reduced[:2], state, None, None, rebuilding.set_enum_state


def _reduce_mapping_proxy(proxy: object) -> Any:
    """cloudpickle would copy the mapping that it shows."""
    (mapping,) = gc.get_referents(proxy)
    return types.MappingProxyType, (mapping,)


def _reduce_cell(cell: types.CellType) -> Any:
    try:
        state = {"cell_contents": cell.cell_contents}
    except ValueError:
        state = {}
    return rebuilding.empty_cell, (), state, None, None, rebuilding.set_attributes


def _reduce_code(code: types.CodeType) -> Any:
    """cloudpickle drops the file's name, by which a traceback finds the cell's source."""
    _, arguments = cloudpickle._code_reduce(code)
    return rebuilding.code, (sys.version_info[:2], code.co_filename, arguments)


_MARKERS = (Call, _EndOfTable, arrays.OwnData)
_REDUCERS: dict[type, Callable[[Any], Any]] = {
    types.CellType: _reduce_cell,
    types.CodeType: _reduce_code,
    types.MappingProxyType: _reduce_mapping_proxy,
}
