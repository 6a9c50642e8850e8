"""Moves a kernel's variables to those of other snapshots, as a rewind and an Adopt do."""

import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from paddock_jupyter.checkpoints.snapshot_records import KernelChange, SnapshotRecords, VariableStep
from paddock_jupyter.notebooks.in_kernel.snapshots.loading import LoadRequest
from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.changes import VariableLeftOut, VariablePlan, VariableRestoration
from paddock_jupyter.protocol.commands import VariableChoice
from paddock_jupyter.results.restores import Restore
from paddock_jupyter.snapshots import differences, planning
from paddock_jupyter.snapshots.differences import SETTING_LABELS
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.live_kernel import LiveKernel, Load, Saving
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.planning import Change, Move, Plan

# How long a request of the user's waits for a kernel that is busy.
PATIENCE_SECONDS = 5
_GENERATOR = " generator"


@dataclass(frozen=True)
class KernelMove:
    """A plan for one kernel. `path` names its notebook to the user."""

    kernel: LiveKernel
    path: str
    changes: Sequence[Change]
    now: SavedKernel
    next_count: int
    plan: Plan

    @classmethod
    async def prepare(
        cls,
        kernel: LiveKernel,
        path: str,
        changes: Sequence[Change],
        folder: Path,
        *,
        is_dry_run: bool,
    ) -> "KernelMove":
        """Only the variables that matter are looked at, so that large ones beside them are free."""
        names = planning.names_to_look_at(changes)
        now, next_count = await kernel.save(
            folder, patience=PATIENCE_SECONDS, names=names, is_dry_run=is_dry_run
        )
        return cls(kernel, path, changes, now, next_count, planning.plan(changes, now))

    def add_to(self, public: VariablePlan) -> None:
        plan = self.plan
        public.variables += [self._public(name, move) for name, move in plan.variables.items()]
        public.kernel_settings += [
            self._public(SETTING_LABELS[name], move) for name, move in plan.settings.items()
        ]
        public.variables_left_out += left_out_list(self.path, plan.left_out)

    def chosen(self, choice: VariableChoice) -> "KernelMove":
        """Without what the user keeps."""
        path = as_sent(self.path)
        overwrite = {one.name for one in choice.overwrite_variables if one.path == path}
        keep = {one.name for one in choice.keep_variables if one.path == path}

        def goes(name: str, move: Move) -> bool:
            return name not in keep and (name in overwrite or not move.doubt)

        variables = {name: move for name, move in self.plan.variables.items() if goes(name, move)}
        settings = {
            name: move
            for name, move in self.plan.settings.items()
            if goes(SETTING_LABELS[name], move)
        }
        return replace(self, plan=replace(self.plan, variables=variables, settings=settings))

    @property
    def names(self) -> list[str]:
        return [*self.plan.variables, *(SETTING_LABELS[name] for name in self.plan.settings)]

    async def apply(self, folder: Path, chat_id: str, step_id: str) -> None:
        """Records a step that can be rewound. If this raises, the kernel is as it was."""
        kernel = self.kernel
        restores = [restore async for restore in self._restores()]
        if not self.names:
            # The same values may still have been made again, by runs that no cell shows any more.
            for restore in restores:
                kernel.restores.record_restore(kernel.life, kernel.document, restore)
            return
        change = KernelChange(str(kernel.document.location.file), self.now.name)

        def record(records: SnapshotRecords) -> None:
            step = records.find_step(chat_id, step_id) or VariableStep(time.time())
            step.changes = [*(one for one in step.changes if one.file != change.file), change]
            records.save_step(chat_id, step_id, step)

        await kernel.store.with_records(record)
        saving = await kernel.begin(
            folder,
            patience=PATIENCE_SECONDS,
            names=sorted({*self.now.variables, *(self.now.asked_for or ())}),
            load=self._load(),
            next_count=self.next_count,
        )
        for restore in restores:
            record_restore(kernel, saving, restore)
        # Without this snapshot an undo still works, but must doubt every variable.
        with suppress(SnapshotError):
            change.after = (await kernel.finish(folder, saving, await kernel.history(saving))).name
            await kernel.store.with_records(record)

    def _public(self, name: str, move: Move) -> VariableRestoration:
        return VariableRestoration(
            path=self.path, name=name, action=move.action, doubt=move.doubt, note=move.note
        )

    def _names_from(self, source: SavedKernel, *actions: str) -> list[str]:
        moves = self.plan.variables.items()
        return [name for name, move in moves if move.source is source and move.action in actions]

    def _load(self) -> Load:
        variables, settings = self.plan.variables, self.plan.settings
        sources = {name: move.source for name, move in variables.items() if move.action != "delete"}
        parts = []
        # The oldest snapshot loads last, so that its values are the ones that stay.
        for change in reversed(self.changes):
            names = self._names_from(change.before, "restore", "bring back")
            parts += differences.parts_to_load(names, change.before, self.now)
        first = self.changes[0].before
        request = LoadRequest(
            objects_folder=str(self.kernel.store.objects_folder),
            parts=[part.model_dump() for part in parts],
            bind=list(sources),
            remove=[name for name in variables if name not in sources],
            settings={name: setting_json(move.source, name) for name, move in settings.items()},
            imports=first.imports if first.life_id != self.now.life_id else [],
            module_contents={
                name: one.variables[name].module_content for name, one in sources.items()
            },
            all_or_nothing=True,
        )
        return Load(request, sources, {n: move.source for n, move in settings.items()})

    async def _restores(self) -> AsyncIterator[Restore]:
        """What the record of runs must be told."""
        store, first, last = self.kernel.store, self.changes[0].before, self.changes[-1].after
        until = await store.history(last) if last.history else None
        for change in reversed(self.changes):
            source = change.before
            restored = self._names_from(source, "restore", "bring back")
            removed = self._names_from(source, "delete")
            settings = {name for name, move in self.plan.settings.items() if move.source is source}
            if restored or removed or settings or source is first:
                yield Restore(
                    source=await store.history(source),
                    next_count=self.next_count,
                    restored=set(restored),
                    removed=set(removed),
                    lost=source.left_out.keys() & self.plan.left_out.keys(),
                    unchanged=set(self._unchanged()) if source is first else set(),
                    until=until,
                    settings=settings,
                )

    def _unchanged(self) -> Iterator[str]:
        first = self.changes[0].before
        snapshots = [one for change in self.changes for one in (change.before, change.after)]
        for name in first.variables.keys() - first.left_out.keys() - self.plan.variables.keys():
            values = {one.fingerprint(name) for one in (*snapshots, self.now) if one.covers(name)}
            if len(values) == 1:
                yield name


def record_restore(kernel: LiveKernel, saving: Saving, restore: Restore) -> None:
    """Of the settings in `restore`, only those that the kernel did set are recorded."""
    written = set(saving.answer["loaded"]["settings"]).intersection(restore.settings or ())
    generators = {name for name in written if name.endswith(_GENERATOR)}
    done = replace(
        restore,
        next_count=saving.next_count,
        generators={name.removesuffix(_GENERATOR) for name in generators},
        settings=written - generators,
    )
    kernel.restores.record_restore(kernel.life, kernel.document, done)


def setting_json(saved: SavedKernel, name: str) -> dict[str, object]:
    setting = saved.settings[name]
    return setting.model_dump() if setting else {}


def left_out_list(path: str, reasons: dict[str, str]) -> list[VariableLeftOut]:
    return [VariableLeftOut(path=path, name=name, reason=reasons[name]) for name in sorted(reasons)]
