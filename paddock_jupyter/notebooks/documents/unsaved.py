"""The changes of a batch that are not saved yet.

They are held by a draft of the file, or by the tab that has the notebook open. If the file changes,
or a tab opens or closes, they are made again on the notebook as it then is.
"""

from collections import deque
from dataclasses import dataclass

from paddock_jupyter.notebooks.documents.cell_ids import CellIds
from paddock_jupyter.notebooks.documents.readings import InTab, Reading
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.documents.tabs import Tab
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire

# Any other change is saved at once.
Deferrable = wire.InsertCell | wire.EditCell | wire.SetOutputs


@dataclass(frozen=True)
class UnsavedChange:
    change: Deferrable
    # The notebook that the change was planned on.
    before: Snapshot

    def planned_on(self, notebook: Snapshot) -> Deferrable | None:
        """Returns None if it is not needed. What someone else wrote to the cell since is kept."""
        change = self.change
        if isinstance(change, wire.InsertCell):
            return self._insertion(change, notebook)
        old = self.before.cells[change.index]
        cell = notebook.find(old.id)
        if isinstance(change, wire.SetOutputs):
            if cell is None or cell.type != "code" or self._has_other_outputs(old, cell, notebook):
                return None
        elif cell is None or cell.source != change.expected:
            if self.before.is_open or (cell and cell.source == change.source):
                return None
            raise NotebookError(
                f"Someone else changed {old.label} at the same time, and their version was kept. "
                "Read it again."
            )
        return change.model_copy(update={"index": cell.index})

    def _has_other_outputs(self, old: Cell, cell: Cell, notebook: Snapshot) -> bool:
        # A tab reports only the types of outputs, so those cannot be compared.
        if self.before.is_open or notebook.is_open:
            return False
        return (cell.execution_count, cell.outputs) != (old.execution_count, old.outputs)

    def _insertion(self, change: wire.InsertCell, notebook: Snapshot) -> wire.InsertCell | None:
        if notebook.find(change.cell_id):
            return None
        previous = notebook.find(self.before.cells[change.index - 1].id) if change.index else None
        index = previous.index + 1 if previous else min(change.index, len(notebook.cells))
        # In a format without ids, the cell may be there already under another id.
        for cell in notebook.cells[index : index + 1]:
            if cell.source == change.source and not self.before.find(cell.id):
                return None
        return change.model_copy(update={"index": index})


class UnsavedChanges:
    def __init__(self) -> None:
        # The notebook that holds the changes, as it was last read.
        self.holder: Reading | None = None
        # The changes that lost their holder, oldest first.
        self.to_redo: deque[UnsavedChange] = deque()
        self._held: list[UnsavedChange] = []
        self._ids_before = CellIds()

    def __len__(self) -> int:
        return len(self._held) + len(self.to_redo)

    def add(self, change: UnsavedChange, holder: Reading, ids_before: CellIds) -> None:
        if not self._held:
            self._ids_before = ids_before
        self._held.append(change)
        self.holder = holder

    def are_in_tab(self, tab: Tab, version: int) -> bool:
        """A tab's version changes when the notebook is reopened, and also when a cell is added."""
        if not isinstance(self.holder, InTab) or self.holder.tab is not tab:
            return False
        return self.holder.version == version or isinstance(self._held[-1].change, wire.InsertCell)

    def lose_holder(self) -> CellIds:
        """Returns the cell ids as they were before the changes."""
        self.to_redo.extendleft(reversed(self._held))
        self._held, self.holder = [], None
        return self._ids_before

    def clear(self) -> None:
        self._held, self.holder = [], None
        self.to_redo.clear()
