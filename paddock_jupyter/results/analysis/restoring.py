"""What loading a snapshot does to the model of a kernel.

A value that is put back has the writers that it had at the snapshot. So cells are judged as if the
runs in between had not touched it.
"""

from collections.abc import Callable, Iterable

from paddock_jupyter.results.analysis.cloning import Cloner
from paddock_jupyter.results.analysis.namespace import (
    Binding,
    Key,
    Loss,
    LossKind,
    Namespace,
    Writer,
)
from paddock_jupyter.results.analysis.tracker import LAST_OUTPUT
from paddock_jupyter.results.analysis.values import Trait, Value, union
from paddock_jupyter.results.model import RestoreStep

_LAST_OUTPUT = Key("variable", LAST_OUTPUT)


class Restoring:
    """Changes `present`. `source` and `until` are the states that `RestoreStep` names."""

    def __init__(
        self,
        restore: RestoreStep,
        step: int,
        present: Namespace,
        source: Namespace,
        until: Namespace,
    ) -> None:
        self._restore = restore
        self._step = step
        self._present = present
        self._source = source
        self._until = until
        self._cloner = Cloner(source, present)

    def apply(self) -> None:
        restore, present, source = self._restore, self._present, self._source
        self._put_back_unchanged()
        for key in _variables(restore.restored):
            self._put_back_variable(key)
        # A name that the snapshot lacks may still have a writer there, such as a `del`.
        for key in _variables(restore.removed) + self._absent_from_both():
            self._put_back(key, source.bindings.get(key), "removed")
        for key in _variables(restore.lost):
            self._note_lost(key)
        for library in restore.generators:
            key = Key("generator", library)
            self._put_back(key, source.bindings.get(key), "undone")
        self._put_back_settings()
        for key in _keys_of_kind("table", source):
            self._note_lost(key)
        if restore.is_whole:
            # What an earlier restore lost is in no later snapshot either.
            for key, losses in source.losses.items():
                present.losses[key] = present.losses.get(key, frozenset()) | losses
        # Loading the values imports the modules that they need.
        for module in source.modules:
            present.modules.setdefault(module, self._step)

    def take_over_files(self, is_intact: Callable[[Key], bool]) -> None:
        """No file is restored, but one that another life of the kernel wrote may still be there."""
        for key in filter(is_intact, _keys_of_kind("file", self._source)):
            self._present.bindings[key] = self._source.bindings[key]
            self._present.paths_written[key] = self._source.paths_written[key]
            self._join_groups(key)

    def _put_back_unchanged(self) -> None:
        present = self._present
        shown = present.bindings.get(_LAST_OUTPUT)
        shown_objects = self._objects_of(_LAST_OUTPUT)
        for key in self._unchanged_keys():
            is_shown = not shown_objects.isdisjoint(self._objects_of(key))
            self._put_back_variable(key)
            if shown and is_shown:
                # The last output is still the same object, so the variable can change through it.
                objects = Value(self._objects_of(key))
                shown = shown._replace(value=union([shown.value, objects]))
                present.bindings[_LAST_OUTPUT] = shown

    def _unchanged_keys(self) -> list[Key]:
        """The variables that were not loaded, and yet hold just what they held at the snapshot.

        One that shares an object with a variable that stays is left out. They still share it in the
        kernel, and a copy in the model would hide a change through the other name.
        """
        restore, present = self._restore, self._present
        candidates = {
            key: self._objects_of(key)
            for key in _variables(restore.unchanged)
            if present.writers_of(key) == self._until.writers_of(key)
        }
        replaced = {*_variables(restore.restored | restore.removed), _LAST_OUTPUT}
        staying = present.bindings.keys() - candidates.keys() - replaced
        while staying:
            objects = {number for key in staying for number in self._objects_of(key)}
            staying = {key for key, own in candidates.items() if not objects.isdisjoint(own)}
            for key in staying:
                del candidates[key]
        return list(candidates)

    def _absent_from_both(self) -> list[Key]:
        """A whole restore names every variable that the snapshot has."""
        if not self._restore.is_whole:
            return []
        known = {*self._present.bindings, *_variables(self._restore.lost), _LAST_OUTPUT}
        return [key for key in _keys_of_kind("variable", self._source) if key not in known]

    def _put_back_variable(self, key: Key) -> None:
        self._put_back(key, self._source.bindings.get(key), "undone")
        if key not in self._present.bindings:
            # No code that could be read has bound it.
            unknown = self._present.heap.new(traits=Trait.EXTERNAL)
            writer = self._source.binds_unknown_names
            self._present.bindings[key] = Binding(unknown, writer, is_temporary=True)

    def _put_back_settings(self) -> None:
        present, source = self._present, self._source
        for key in sorted({*_keys_of_kind("setting", present), *_keys_of_kind("setting", source)}):
            kinds = {one.setting_kinds[key] for one in (present, source) if key in one.bindings}
            if kinds <= self._restore.settings:
                self._put_back(key, source.bindings.get(key), "undone")
                present.setting_kinds[key] = source.setting_kinds.get(key, "")
                self._join_groups(key)
            else:
                self._note_lost(key)

    def _put_back(self, key: Key, binding: Binding | None, kind: LossKind) -> None:
        present = self._present
        before = present.writers_of(key)
        if binding is None:
            present.bindings.pop(key, None)
        else:
            present.bindings[key] = binding._replace(value=self._cloner.clone(binding.value))
        kept = {writer.step for writer in present.writers_of(key)}
        losses = present.losses.get(key, frozenset()) | self._losses(before, kind)
        losses = frozenset(loss for loss in losses if loss.writer_step not in kept)
        if losses := losses | self._source.losses.get(key, frozenset()):
            present.losses[key] = losses
        else:
            present.losses.pop(key, None)

    def _note_lost(self, key: Key) -> None:
        """Nothing is lost if no run has touched the value since the snapshot."""
        present, wanted = self._present, self._source.writers_of(key)
        if present.writers_of(key) != wanted:
            losses = self._losses(wanted, "lost")
            present.losses[key] = present.losses.get(key, frozenset()) | losses

    def _losses(self, writers: Iterable[Writer], kind: LossKind) -> frozenset[Loss]:
        return frozenset(Loss(self._step, writer.step, kind) for writer in writers)

    def _join_groups(self, key: Key) -> None:
        groups = self._present.groups
        for group, keys in self._source.groups.items():
            if key in keys:
                groups[group] = groups.get(group, frozenset()) | {key}

    def _objects_of(self, key: Key) -> frozenset[int]:
        binding = self._present.bindings.get(key)
        return self._present.heap.reachable(binding.value).objects if binding else frozenset()


def _variables(names: Iterable[str]) -> list[Key]:
    return [Key("variable", name) for name in sorted(names)]


def _keys_of_kind(kind: str, namespace: Namespace) -> list[Key]:
    return [key for key in namespace.bindings if key.kind == kind]
