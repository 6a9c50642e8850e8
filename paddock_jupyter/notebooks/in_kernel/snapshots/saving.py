"""Writes one snapshot, and returns the manifest that says what is in it.

Each variable is first pickled alone and only hashed. That gives its fingerprint, its size and what
it shares. Then each group of variables that share something is stored as one pickle, a *part*.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from . import arrays, chunks, errors, rebuilding, sharing
from .chunks import Chunk, ChunkStore
from .output import Output, Pickled
from .pickler import Call, SharingPickler, VariablePickler
from .scope import Scope, library_of, loaded_submodules
from .sharing import Holdings
from .time_limit import TimeLimit

# When only some variables are saved, this much of each other one is searched for what they share.
_SEARCHED_BYTES = 256 << 10


@dataclass
class SaveRequest:
    objects_folder: str
    max_bytes: int
    # Lower than `max_bytes` when memory is short.
    max_stream_bytes: int
    # If given, only these variables are saved, with those that are tied to them.
    names: list[str] | None = None
    # Whether to find only what a snapshot would hold, and write nothing.
    is_dry_run: bool = False
    # By the identity of each object that is known to hang, the reason.
    hanging: dict[str, str] = field(default_factory=dict)


def identity(value: object) -> str:
    """Stands for the fingerprint of a value that cannot be pickled."""
    return f"unsaved {type(value).__name__} {id(value)}"


def content_of_module_global(value: object, scope: Scope) -> str:
    """A module's own object is restored by name, which is right only if this is still the same."""
    output = Output(chunks.describe, sys.maxsize, sys.maxsize)
    with suppress(Exception):
        if not callable(value):
            VariablePickler(output, output.on_buffer, scope, None).dump(value)
            return output.finish().fingerprint
    return ""


class Saver:
    def __init__(self, request: SaveRequest, scope: Scope, limit: TimeLimit) -> None:
        self._request = request
        self._scope = scope
        self._limit = limit
        self._store = ChunkStore(request.objects_folder)
        self._alone: dict[str, Pickled] = {}
        self._holdings: dict[str, Holdings] = {}
        self._module_contents: dict[str, str] = {}
        self._partners: dict[str, set[str]] = {}
        self._reasons: dict[str, str] = {}

    def save(self, settings: dict[str, Any], left_out: dict[str, str]) -> dict[str, Any]:
        """`left_out` has the reasons for the variables that must not even be tried."""
        variables = self._scope.variables
        self._reasons = dict(left_out)
        for name, value in variables.items():
            if reason := self._request.hanging.get(identity(value)):
                self._reasons[name] = reason
        # This is done first, so that its time is not charged to a variable.
        self._scope.find_module_globals()
        saved_settings = self._save_settings(settings)
        names = self._names_to_save()
        for name in names:
            self._survey(name)
        self._leave_out_foreign_memory()
        parts = self._save_parts()
        return {
            "variables": {name: self._describe(name) for name in names},
            "parts": parts,
            "settings": saved_settings,
            "imports": loaded_submodules(variables) if self._request.names is None else [],
            "bytes_written": self._store.bytes_written,
        }

    def _names_to_save(self) -> list[str]:
        variables, wanted = self._scope.variables, self._request.names
        if wanted is None:
            return list(variables)
        holdings = {name: self._search(name) for name in variables}
        tied = sharing.connected(holdings, wanted)
        return [name for name in variables if name in tied]

    def _search(self, name: str) -> Holdings:
        output = Output(self._hash, _SEARCHED_BYTES, _SEARCHED_BYTES)
        picklers: list[VariablePickler] = [
            SharingPickler(output, output.on_buffer, self._scope, [name])
        ]
        if name not in self._reasons:
            with self._trying([name], reasons={}):
                picklers[0].dump(self._value(name))
        return sharing.holdings_of(picklers, self._scope)

    def _survey(self, name: str) -> None:
        if name in self._reasons:
            return
        value = self._scope.variables[name]
        with self._trying([name], self._reasons):
            self._check_copy_fits(value)
            output = self._output(self._hash)
            picklers = [VariablePickler(output, output.on_buffer, self._scope, [name])]
            picklers[0].dump({name: self._value(name)})
            self._alone[name] = output.finish()
            if self._scope.home_of(value) and _is_instance(value):
                self._module_contents[name] = content_of_module_global(value, self._scope)
            self._holdings[name] = sharing.holdings_of(picklers, self._scope)

    def _value(self, name: str) -> object:
        """A copy of a module's own object, such as `plt.rcParams`, would be cut off from it."""
        value = self._scope.variables[name]
        home = self._scope.home_of(value) if _is_instance(value) else None
        return Call(rebuilding.module_attribute, *home) if home else value

    def _check_copy_fits(self, value: Any) -> None:
        """Polars copies a whole table before the first byte is written."""
        if library_of(value) == "polars" and hasattr(type(value), "estimated_size"):
            if value.estimated_size() > self._request.max_bytes:
                raise errors.NotRestorableError(errors.TOO_LARGE)
            if value.estimated_size() > self._request.max_stream_bytes:
                raise errors.NotRestorableError(errors.NO_MEMORY)

    def _leave_out_foreign_memory(self) -> None:
        """An array over a bytearray or a tensor that is also in a variable would come apart."""
        holders = {one for held in self._holdings.values() for one in held.memory_holders.values()}
        also_held = {one for held in self._holdings.values() for one in holders & held.objects}
        for name, held in list(self._holdings.items()):
            if also_held.intersection(held.memory_holders.values()):
                self._reasons[name] = arrays.SHARES_MEMORY
                del self._holdings[name]

    def _save_parts(self) -> list[dict[str, Any]]:
        """The smallest go first, so that one large variable cannot crowd out all the others."""
        owners = sharing.shared_owners(self._holdings)
        self._partners = sharing.partners_of(self._holdings, owners)
        groups = sharing.groups_of(self._holdings, self._partners)
        saved: dict[str, Pickled] = {}
        room = self._request.max_bytes
        for group in sorted(groups, key=self._least_size):
            with self._trying(group, self._reasons):
                if self._least_size(group) > room:
                    raise errors.NotRestorableError(errors.TOO_LARGE)
                saved[group[0]] = self._save_group(group, owners, room)
                room -= saved[group[0]].size
        parts = []
        for group in groups:
            needs = sorted({need for name in group for need in self._holdings[name].needs})
            if missing := [need for need in needs if need in self._reasons]:
                reason = f"it needs `{missing[0]}`, which cannot be restored"
                self._reasons = {**dict.fromkeys(group, reason), **self._reasons}
            elif pickled := saved.get(group[0]):
                outside = [need for need in needs if need not in group]
                described = {"names": group, "needs": outside, "fingerprint": pickled.fingerprint}
                parts.append({**described, **pickled.as_json()})
        return parts

    def _least_size(self, group: Collection[str]) -> int:
        return max(self._alone[name].size for name in group)

    def _save_group(self, group: list[str], owners: set[int], room: int) -> Pickled:
        alone = self._alone[group[0]]
        is_as_alone = len(group) == 1 and not owners & self._holdings[group[0]].arrays.keys()
        if is_as_alone and all(map(self._store.has, alone.chunks)):
            return alone
        output = Output(self._put, room, self._request.max_stream_bytes)
        pickler = VariablePickler(output, output.on_buffer, self._scope, group, owners)
        pickler.dump({name: self._value(name) for name in group})
        return output.finish()

    def _save_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        saved: dict[str, Any] = {}
        for name, value in settings.items():
            saved[name] = None
            with self._trying([], reasons={}):
                output = self._output(self._put)
                VariablePickler(output, output.on_buffer, self._scope, None).dump(value)
                pickled = output.finish()
                saved[name] = {"fingerprint": pickled.fingerprint, **pickled.as_json()}
        return saved

    def _describe(self, name: str) -> dict[str, Any]:
        content = self._module_contents.get(name, "")
        value, alone = self._scope.variables[name], self._alone.get(name)
        return {
            "fingerprint": alone.fingerprint + content if alone else identity(value),
            "reason": self._reasons.get(name, ""),
            "module_content": content,
            "library": library_of(value),
            "shares_with": sorted(self._partners.get(name, ())),
        }

    @contextmanager
    def _trying(self, names: list[str], reasons: dict[str, str]) -> Iterator[None]:
        """Whatever goes wrong in the block is noted in `reasons`, and spares other variables."""
        try:
            with self._limit.limiting(names):
                yield
        except (errors.StoreError, KeyboardInterrupt):
            raise
        except BaseException as error:
            is_late = isinstance(error, errors.TookTooLong) and self._limit.is_used_up
            reason = errors.OUT_OF_TIME if is_late else errors.reason_for(error)
            reasons.update(dict.fromkeys(names, reason))

    def _output(self, take: Callable[[bytes | memoryview], Chunk]) -> Output:
        return Output(take, self._request.max_bytes, self._request.max_stream_bytes)

    def _hash(self, content: bytes | memoryview) -> Chunk:
        self._limit.progress()
        return chunks.describe(content)

    def _put(self, content: bytes | memoryview) -> Chunk:
        self._limit.progress()
        return chunks.describe(content) if self._request.is_dry_run else self._store.put(content)


def _is_instance(value: object) -> bool:
    """Modules, classes and functions are pickled by name anyway, where they have one."""
    return not issubclass(type(value), (type, type(sys), type(identity)))
