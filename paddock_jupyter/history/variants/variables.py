"""What an Adopt does to the original's variables."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.commands import VariableChoice
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.events import MissingVariable
from paddock_jupyter.protocol.variants import AdoptedVariable
from paddock_jupyter.snapshots import planning
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.variant_files import StoredVariant

_TURNED_OFF = "Snapshots are turned off on this server, so only the cells are adopted."
_NOT_SAVED = "The variant's variables are gone, so only its cells are adopted."
_FROM_SNAPSHOT = "The variant's kernel has ended, so its variables are those that were last saved."
_RESTARTED = (
    "The variant's kernel has been restarted, so only the variables that it has now are adopted. "
    "If some are missing, run the variant's cells first."
)
_NEW_KERNEL = "The original has no variables now, so any that were saved are restored first."


@dataclass
class VariantVariables:
    """`base` is the variant's kernel at its start, and `target` is that kernel now.

    If either is missing, no variable is adopted. `note` tells the user of anything unusual.
    """

    snapshots: Snapshots
    original: Document
    note: str = ""
    base: SavedKernel | None = None
    target: SavedKernel | None = None
    # What the original's kernel must load first, if it has ended or has come back empty.
    to_restore: SavedKernel | None = None
    has_restarted: bool = False

    @classmethod
    async def read(
        cls,
        snapshots: Snapshots,
        notebooks: Notebooks,
        variant: StoredVariant,
        original: Document,
        copy: Document,
    ) -> Self:
        if not snapshots.is_enabled:
            return cls(snapshots, original, _TURNED_OFF)
        base, target, note = await snapshots.kept(variant.id), await snapshots.take(copy), ""
        # Opening the copy after its kernel has ended starts an empty one.
        if target is None or (target.life_id != variant.life_id and not target.variables):
            target, note = None, _FROM_SNAPSHOT
            with suppress(NotFoundError):
                target = await snapshots.restorer.find(copy, prefers_earlier_life=True)
        if base is None or target is None:
            return cls(snapshots, original, _NOT_SAVED)
        has_restarted = target.life_id != variant.life_id
        if has_restarted and not note:
            note = _RESTARTED
        found = cls(snapshots, original, note, base, target, has_restarted=has_restarted)
        if await _has_lost_its_variables(snapshots, notebooks, original):
            found.add_note(_NEW_KERNEL)
            found.to_restore = base
            # The original may have gone on working after the variant started.
            with suppress(NotFoundError):
                found.to_restore = await snapshots.restorer.find(
                    original, prefers_earlier_life=True
                )
        return found

    def add_note(self, sentence: str) -> None:
        self.note = f"{self.note} {sentence}".strip()

    async def plan(self) -> tuple[list[AdoptedVariable], list[MissingVariable]]:
        """What would be brought over, and what cannot be."""
        base, target = self.base, self.target
        if base is None or target is None:
            return [], []
        if self.to_restore is None:
            plan = await self.snapshots.plan_move(
                self.original, self._path, base=base, target=target
            )
            changes = [
                AdoptedVariable(
                    name=one.name, is_removed=one.action == "delete", is_conflict=bool(one.doubt)
                )
                for one in (*plan.variables, *plan.kernel_settings)
            ]
        else:
            moves = planning.plan([planning.Change(target, base)], self.to_restore).variables
            changes = [
                AdoptedVariable(
                    name=name, is_removed=move.action == "delete", is_conflict=bool(move.doubt)
                )
                for name, move in moves.items()
            ]
        spared = self._missing_after_restart()
        missing = [MissingVariable(name=name, reason=why) for name, why in target.left_out.items()]
        return [change for change in changes if change.name not in spared], missing

    async def move(
        self, chat_id: str, step_id: str, overwrite: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Returns the names that changed, and those that stayed since both had changed them."""
        if self.base is None or self.target is None:
            return [], []
        if self.to_restore:
            await self.snapshots.restore(self.original, self.to_restore)
        spared = self._missing_after_restart()
        choice = VariableChoice.model_validate(
            {
                "overwrite_variables": [{"path": self._path, "name": name} for name in overwrite],
                "keep_variables": [{"path": self._path, "name": name} for name in spared],
            }
        )
        changed, kept = await self.snapshots.move(
            chat_id,
            step_id,
            self.original,
            self._path,
            base=self.base,
            target=self.target,
            choice=choice,
        )
        return changed, [name for name in kept if name not in spared]

    @property
    def _path(self) -> str:
        return self.original.location.name

    def _missing_after_restart(self) -> set[str]:
        """The variant did not delete these, so the original must keep them."""
        if not (self.has_restarted and self.base and self.target):
            return set()
        return self.base.variables.keys() - self.target.variables.keys()


async def _has_lost_its_variables(
    snapshots: Snapshots, notebooks: Notebooks, original: Document
) -> bool:
    """Opening a notebook after its kernel has ended starts an empty one, which counts as none."""
    if await notebooks.kernels.running(original.location) is None:
        return True
    if await snapshots.restorer.offer(original) is None:
        return False
    now = await snapshots.take(original)
    return now is None or not now.variables
