"""Check from the top: runs a notebook's cells in a fresh kernel, and changes nothing in it."""

import re
from dataclasses import dataclass

from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.kernels import Kernels
from paddock_jupyter.notebooks.rendering import Rendered, cut, render
from paddock_jupyter.notebooks.runs import Runs
from paddock_jupyter.notebooks.snapshot import Cell, Snapshot
from paddock_jupyter.protocol.notebooks import Json

_DETAIL_CHARACTERS = 4000
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{6,}")


@dataclass(frozen=True)
class Finding:
    """`cell` is the first with a fault, or None if the check passed."""

    summary: str
    details: str = ""
    cell: Cell | None = None


def cells_to_run(notebook: Snapshot) -> list[Cell]:
    code = (cell for cell in notebook.cells if cell.type == "code" and cell.source.strip())
    return [cell for cell in code if "skip-execution" not in _tags(cell)]


async def check(document: Document, notebook: Snapshot, kernels: Kernels, runs: Runs) -> Finding:
    """`notebook` must be a whole reading. A cell that was never run has nothing to differ from."""
    cells = cells_to_run(notebook)
    async with kernels.fresh(document.place, notebook.kernel_name) as channel:
        for cell in cells:
            execution = await runs.code(channel, cell.source, is_cell=True)
            outputs, name = execution.outputs.as_list(), f"Cell {cell.index + 1}"
            if not execution.succeeded and "raises-exception" not in _tags(cell):
                return Finding(f"{name} fails in a fresh kernel.", _shown(render(outputs)), cell)
            before, after = _comparable(cell.outputs), _comparable(outputs)
            if (cell.execution_count or cell.outputs) and before != after:
                summary = f"{name} gives another output in a fresh kernel."
                return Finding(summary, _difference(before, after), cell)
    count = f"{len(cells)} code cell{'s' * (len(cells) != 1)}"
    return Finding(f"It runs from the top: {count}, and no saved output differs.")


def _tags(cell: Cell) -> list[str]:
    return list(cell.metadata.get("tags") or [])


def _comparable(outputs: list[Json]) -> Rendered:
    """Without what differs in every run: warnings, progress bars, addresses and tracebacks."""
    steady = [{**output, "traceback": []} for output in outputs if output.get("name") != "stderr"]
    rendered = render(steady)
    rendered.text = _ADDRESS.sub("0x…", rendered.text)
    return rendered


def _difference(before: Rendered, after: Rendered) -> str:
    if before.text == after.text:
        return "Its text is the same, and a picture differs."
    return f"In the notebook:\n{_shown(before)}\n\nIn a fresh kernel:\n{_shown(after)}"


def _shown(rendered: Rendered) -> str:
    return cut(rendered.text, _DETAIL_CHARACTERS) or "(no output)"
