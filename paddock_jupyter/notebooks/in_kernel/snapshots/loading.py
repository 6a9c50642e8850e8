"""Loads variables from a snapshot. If that raises, the namespace is as it was."""

from __future__ import annotations

import functools
import importlib
import pickle
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from . import errors, rebuilding, settings
from .chunks import Chunk, ChunkStore
from .saving import content_of_module_global
from .scope import Scope
from .time_limit import TimeLimit


@dataclass
class LoadRequest:
    objects_folder: str
    # Each comes after those that it needs.
    parts: list[dict[str, Any]]
    # The variables in those parts that get their names back.
    bind: list[str]
    remove: list[str]
    settings: dict[str, dict[str, Any]]
    imports: list[str]
    # By name, what a module's own object must hold.
    module_contents: dict[str, str]
    # Whether to give up if a variable fails to load, rather than to go on without it.
    all_or_nothing: bool


class LoadError(Exception):
    pass


class Loader:
    def __init__(self, request: LoadRequest, scope: Scope, limit: TimeLimit) -> None:
        self._request = request
        self._scope = scope
        self._limit = limit
        self._store = ChunkStore(request.objects_folder)
        self._names_to_bind = set(request.bind)
        self._loaded: dict[str, Any] = {}
        self._failed: dict[str, str] = {}

    def load(self) -> dict[str, Any]:
        """Returns why each of the variables that failed to load did, and the settings it set."""
        earlier_settings = settings.read_all()
        namespace = self._scope.namespace
        earlier_values = {name: namespace[name] for name in self._request.bind if name in namespace}
        rebuilding.loading = rebuilding.Loading(namespace, self._loaded)
        try:
            # Settings come first, since finding a module may depend on the folder or the path.
            written = self._load_settings()
            self._import_submodules()
            for part in self._request.parts:
                self._load_part(part)
            # Importing and unpickling can draw random numbers.
            _write_settings({name: written[name] for name in written if "generator" in name})
        except BaseException:
            for name in set(self._request.bind) - earlier_values.keys():
                namespace.pop(name, None)
            namespace.update(earlier_values)
            _write_settings(earlier_settings)
            raise
        finally:
            rebuilding.loading = rebuilding.Loading()
        for name in self._request.remove:
            namespace.pop(name, None)
        return {"failed": self._failed, "settings": list(written)}

    def _load_settings(self) -> dict[str, Any]:
        written = {}
        for name in settings.SETTINGS:
            if pickled := self._request.settings.get(name):
                with suppress(Exception, errors.TookTooLong), self._limit.limiting([]):
                    value = self._unpickle(pickled)
                    settings.write(name, value)
                    written[name] = value
        return written

    def _import_submodules(self) -> None:
        for name in self._request.imports:
            with suppress(Exception, errors.TookTooLong), self._limit.limiting([]):
                importlib.import_module(name)

    def _load_part(self, part: dict[str, Any]) -> None:
        names = part["names"]
        try:
            if missing := [need for need in part["needs"] if need in self._failed]:
                raise LoadError(f"it needs `{missing[0]}`, which cannot be restored")
            with self._limit.limiting(names):
                self._loaded.update(self._checked_values(part))
            # A later part may use them as it loads, in a formula or in its own `__hash__`.
            for name in names:
                if name in self._names_to_bind:
                    self._scope.namespace[name] = self._loaded[name]
        except (errors.StoreError, KeyboardInterrupt):
            raise
        except BaseException as error:
            reason = _reason_for(error)
            if self._request.all_or_nothing:
                raise LoadError(f"`{names[0]}` cannot be restored, because {reason}") from None
            self._failed.update(dict.fromkeys(names, reason))

    def _checked_values(self, part: dict[str, Any]) -> dict[str, Any]:
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            values: dict[str, Any] = self._unpickle(part)
        if any("Version" in warning.category.__name__ for warning in heard):
            raise LoadError("it was saved with another version of its library")
        for name, value in values.items():
            expected = self._request.module_contents.get(name)
            if expected and content_of_module_global(value, self._scope) != expected:
                raise LoadError("it belongs to a module, where it now has another value")
        return values

    def _unpickle(self, pickled: dict[str, Any]) -> Any:
        def read(chunks: list[Any]) -> memoryview:
            self._limit.progress()
            return self._store.read([Chunk(*chunk) for chunk in chunks])

        rebuilding.loading.has_loaded_a_table = False
        stream, buffers = read(pickled["stream"]), map(read, pickled["buffers"])
        load = functools.partial(pickle.loads, stream, buffers=buffers)
        # statsmodels looks for the names in a formula among its caller's globals.
        return eval("_load_pickle()", self._scope.namespace, {"_load_pickle": load})


def _write_settings(values: dict[str, Any]) -> None:
    for name, value in values.items():
        with suppress(Exception):
            settings.write(name, value)


def _reason_for(error: BaseException) -> str:
    if isinstance(error, (LoadError, errors.NotRestorableError)):
        return str(error)
    if isinstance(error, errors.TookTooLong):
        return "loading it took too long"
    return f"loading it failed ({errors.describe(error)})"
