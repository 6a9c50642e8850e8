"""Says how the outputs of cells that ran again differ from those that they had before."""

import asyncio
from collections.abc import Sequence

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.outputs.comparison import Comparison, compare_outputs
from paddock_jupyter.protocol.notebooks import Json

_MAX_SHOWN = 6
_MAX_NUMBERED = 30


class OutputChanges:
    @classmethod
    async def before_running(
        cls, document: Document, notebook: Snapshot, cells: Sequence[Cell]
    ) -> "OutputChanges":
        # An error is no value that anyone has relied on.
        ids = {cell.id for cell in cells if cell.outputs and not cell.shows_error}
        if ids and notebook.is_open:
            notebook = await document.read(whole=True)
        return cls({cell.id: cell.outputs for cell in notebook.cells if cell.id in ids})

    def __init__(self, outputs: dict[str, list[Json]]) -> None:
        self._outputs = outputs
        self._changed: list[tuple[Cell, Comparison]] = []

    async def add(self, cell: Cell, execution: Execution) -> None:
        old = self._outputs.pop(cell.id, None)
        if old is None or not execution.succeeded:
            return
        new = execution.outputs.as_list()
        if new != old:
            comparison = await asyncio.to_thread(compare_outputs, old, new)
            if comparison.verdict == "different":
                self._changed.append((cell, comparison))

    def text(self) -> str:
        parts = [_describe(*change) for change in self._changed[:_MAX_SHOWN]]
        if rest := self._changed[_MAX_SHOWN:]:
            numbers = ", ".join(str(cell.index + 1) for cell, _ in rest[:_MAX_NUMBERED])
            more = f" and {len(rest) - _MAX_NUMBERED:,} more" if len(rest) > _MAX_NUMBERED else ""
            parts.append(f"The outputs of these cells changed too: {numbers}{more}.")
        return "\n".join(parts)


def _describe(cell: Cell, comparison: Comparison) -> str:
    lines = [f"The output of cell {cell.index + 1} changed. {comparison.why}".strip()]
    if comparison.old or comparison.new:
        lines += [_labelled("Was:", comparison.old), _labelled("Now:", comparison.new)]
    return "\n".join(lines)


def _labelled(label: str, text: str) -> str:
    text = text.strip("\n")
    return f"{label}\n{text}" if "\n" in text else f"{label} {text}"
