"""The cells and variables of a notebook that `@` offers in the composer."""

import ast
import asyncio
import inspect
import json
import re
from collections.abc import Iterator

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.in_kernel import variable_names
from paddock_jupyter.notebooks.kernels import silent
from paddock_jupyter.notebooks.kernels.manager import Kernels
from paddock_jupyter.protocol.cells import CellChoice, NotebookChoices, VariableChoice

_KERNEL_SECONDS = 1
_LINE_CHARACTERS = 100
_MAX_PARSED_CHARACTERS = 100_000
_LISTING_SOURCE = inspect.getsource(variable_names)
_MAGIC_LINE = re.compile(r"^([ \t]*)[%!].*", re.M)
_OWN_SCOPE = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension


async def choices_in(document: Document, kernels: Kernels, agents_path: str) -> NotebookChoices:
    """This starts no kernel, and sends a busy one nothing. The cells' code then gives the names."""
    notebook = await document.read(as_shown=True)
    variables = await _live_variables(document, kernels)
    if variables is None:
        variables = await asyncio.to_thread(_assigned_variables, notebook)
    cells = [_choice(cell) for cell in notebook.cells]
    return NotebookChoices(path=agents_path, cells=cells, variables=variables)


def _choice(cell: Cell) -> CellChoice:
    first_line = cell.source.lstrip()[:_LINE_CHARACTERS].partition("\n")[0].strip()
    return CellChoice(id=cell.id, number=cell.index + 1, first_line=first_line)


async def _live_variables(document: Document, kernels: Kernels) -> list[VariableChoice] | None:
    manager = await kernels.manager_if_up(document.location)
    if manager is None or manager.kernel_spec.language.lower() != "python":
        return None
    channel = await kernels.connect_if_running(document.location)
    if channel is None or channel.is_in_use or manager.execution_state == "busy":
        return None
    answer = await silent.evaluate(channel, _LISTING_SOURCE, "variable_names()", _KERNEL_SECONDS)
    if answer is None:
        return None
    # The newest come first.
    return [VariableChoice(name=name, detail=kind) for name, kind in reversed(json.loads(answer))]


def _assigned_variables(notebook: Snapshot) -> list[VariableChoice]:
    """The names that the cells assign at their top level, where they read as Python. Blocks."""
    first_cells: dict[str, int] = {}
    for cell in notebook.cells:
        if not cell.has_code or len(cell.source) > _MAX_PARSED_CHARACTERS:
            continue
        try:
            names = list(_assigned_in(ast.parse(_MAGIC_LINE.sub(r"\1pass", cell.source))))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        for name in names:
            first_cells.setdefault(name, cell.index + 1)
    return [
        VariableChoice(name=name, detail=f"set in cell {number}")
        for name, number in reversed(first_cells.items())
        if not name.startswith("_")
    ]


def _assigned_in(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, _OWN_SCOPE):
        for child in ast.iter_child_nodes(node):
            yield from _assigned_in(child)
