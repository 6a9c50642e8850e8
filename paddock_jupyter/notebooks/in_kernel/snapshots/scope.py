"""What a kernel holds: the user's variables, and the objects that belong to modules."""

from __future__ import annotations

import re
import sys
import types
from collections.abc import Mapping
from typing import Any

_IPYTHON_NAME = re.compile(r"_{1,3}|_i{1,3}|_i?\d+|_exit_code|__\w+__")
_NEVER_BY_NAME = (type(None), bool, int, float, complex, str, bytes, tuple, frozenset)


def user_variables(namespace: Mapping[str, Any], hidden: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in list(namespace.items())
        if isinstance(name, str)
        and not _IPYTHON_NAME.fullmatch(name)
        and not (name in hidden and hidden[name] is value)
    }


class Scope:
    def __init__(self, namespace: dict[str, Any], variables: dict[str, Any]) -> None:
        self.namespace = namespace
        self.variables = variables
        # By id, the classes and functions that are bound to the name that they were defined with.
        self.definitions = {
            id(value): name
            for name, value in variables.items()
            if issubclass(type(value), (type, types.FunctionType))
            and (value.__module__, value.__qualname__) == ("__main__", name)
        }
        self._module_globals: dict[int, tuple[str, str]] = {}

    def home_of(self, value: object) -> tuple[str, str] | None:
        """The module that has this very object as a global, and its name there."""
        if issubclass(type(value), _NEVER_BY_NAME):
            return None
        if not self._module_globals:
            self.find_module_globals()
        return self._module_globals.get(id(value))

    def find_module_globals(self) -> None:
        found = {}
        # The shortest name comes last and wins, as it is the likeliest to be public.
        for module_name, module in sorted(sys.modules.items(), key=_by_length, reverse=True):
            if not issubclass(type(module), types.ModuleType) or module_name == "builtins":
                continue
            # Asking a lazy module for its `__dict__` in the usual way would load it.
            members = object.__getattribute__(module, "__dict__")
            if members is not self.namespace:
                for name, member in list(members.items()):
                    found[id(member)] = (module_name, name)
        self._module_globals = found


def loaded_submodules(variables: Mapping[str, Any]) -> list[str]:
    """`import a.b` binds only `a`, so importing the variable's module again may not be enough."""
    packages = tuple(
        f"{value.__name__}." for value in variables.values() if type(value) is types.ModuleType
    )
    return [name for name in list(sys.modules) if name.startswith(packages) and "._" not in name]


def library_of(value: object) -> str:
    return str(type(value).__module__).partition(".")[0]


def _by_length(item: tuple[str, object]) -> tuple[int, str]:
    return len(item[0]), item[0]
