"""One chat's notebook tools: what a call would touch and run, and carrying it out."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import Action, ToolReply
from paddock_jupyter.notebooks import checks
from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.places import Place
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.tools import manual
from paddock_jupyter.tools.cell_tools import CellTools
from paddock_jupyter.tools.kernel_tools import KernelTools
from paddock_jupyter.tools.marks import Marks

_REPEATS_EFFECTS = "Every cell runs again, so whatever they write, send or delete happens again."
_SILENT_TAB = (
    "A browser tab that had this notebook open did not answer, so the saved file was used. "
    "Any unsaved edits in that tab are merged with yours when it wakes."
)


class NotebookTools:
    def __init__(
        self, chat: Callable[[], ChatState], bench: Workbench, tables: NotebookTables, marks: Marks
    ) -> None:
        self._chat = chat
        self._bench = bench
        self._tables = tables
        self._marks = marks
        self._lost_tabs: dict[Path, int] = {}
        # By a call's tool and arguments, the sources that its approval showed.
        self._shown: dict[str, dict[str, str]] = {}

    async def examine(self, action: Action, folder: Path) -> Action:
        self._shown.pop(_key(action.tool, action.arguments), None)
        try:
            call = _parse(action.tool, action.arguments)
            place = await self._place(call, folder)
        except (NotebookError, BadInputError):
            # It can only fail, and the agent should hear why without the user being asked.
            return replace(action, harmless=True)
        # From here, since the checkpoint that follows may be what finds a tab silent.
        self._lost_tabs.setdefault(place.file, self._bench.documents.at(place).lost_tabs)
        warning = _REPEATS_EFFECTS if isinstance(call, manual.NotebookCheck) else ""
        uses_kernel = isinstance(call, manual.KernelVariables)
        return replace(action, target=str(place.file), warning=warning, uses_kernel=uses_kernel)

    async def code_of(self, action: Action, folder: Path) -> list[str]:
        call = _parse(action.tool, action.arguments) if action.kind == "run" else None
        if isinstance(call, manual.KernelRun):
            return [call.code]
        if not isinstance(call, manual.CellRun | manual.NotebookCheck):
            return []
        cells = []
        with suppress(NotebookError):
            notebook = await self._bench.documents.at(await self._place(call, folder)).read()
            if isinstance(call, manual.CellRun):
                cells = [notebook.cell(cell_id) for cell_id in call.cell_ids]
            else:
                cells = checks.cells_to_run(notebook)
        self._shown[_key(action.tool, action.arguments)] = {cell.id: cell.source for cell in cells}
        return [cell.source for cell in cells]

    async def call(self, tool: str, arguments: Mapping[str, Any], folder: Path) -> ToolReply:
        approved = self._shown.pop(_key(tool, arguments), None)
        call = _parse(tool, arguments)
        document = self._bench.documents.at(await self._place(call, folder))
        lost_tabs = self._lost_tabs.pop(document.place.file, document.lost_tabs)
        work = self._carry_out(call, document, approved)
        # An edit is finished or not begun, whenever Stop comes.
        reply = await (asyncio.shield(work) if call.tool[1] == "edit" else work)
        notes = [_SILENT_TAB] * (document.lost_tabs > lost_tabs)
        if document.place.file != await asyncio.to_thread((folder / call.path).resolve):
            path = await asyncio.to_thread(os.path.relpath, document.place.file, folder)
            notes.append(f"The user renamed this notebook. Its path is now {path}")
        return replace(reply, text="\n\n".join([reply.text, *notes]))

    def files_may_have_changed(self, folder: Path) -> None:
        self._bench.tabs.look_under(folder)

    async def _place(self, call: manual.Arguments, folder: Path) -> Place:
        if not call.path.lower().endswith(".ipynb") or "\0" in call.path:
            raise NotebookError(f"“{call.path}” is not a notebook: `path` must end in .ipynb.")
        if isinstance(call, manual.NotebookCreate):
            return await asyncio.to_thread(self._bench.places.of, folder / call.path)
        return await self._bench.documents.meant_by(folder / call.path, self._chat().updated_at)

    def _carry_out(
        self, call: manual.Arguments, document: Document, approved: dict[str, str] | None
    ) -> Awaitable[ToolReply]:
        cells = CellTools(self._chat(), document, self._tables, self._marks)
        kernel = KernelTools(self._bench, document, approved)
        methods: dict[type[manual.Arguments], Callable[[Any], Awaitable[ToolReply]]] = {
            manual.NotebookCreate: lambda call: self._create(call, document.place),
            manual.NotebookOutline: cells.outline,
            manual.CellRead: cells.read,
            manual.CellInsert: cells.insert,
            manual.CellEdit: cells.edit,
            manual.CellMove: cells.move,
            manual.CellDelete: cells.delete,
            manual.CellRun: kernel.run_cells,
            manual.KernelRun: kernel.run_code,
            manual.KernelVariables: kernel.variables,
            manual.KernelInterrupt: lambda _: kernel.interrupt(),
            manual.KernelRestart: lambda _: kernel.restart(),
            manual.NotebookCheck: lambda _: kernel.check(),
        }
        return methods[type(call)](call)

    async def _create(self, call: manual.NotebookCreate, place: Place) -> ToolReply:
        kernelspec = await self._bench.kernels.spec(call.kernel)
        await self._bench.documents.create(place, kernelspec)
        return ToolReply(f"Created, with no cells, for the kernel {kernelspec['display_name']}.")


def _parse(tool: str, arguments: Mapping[str, Any]) -> manual.Arguments:
    return manual.TOOLS[tool].parse(arguments)


def _key(tool: str, arguments: Mapping[str, Any]) -> str:
    return json.dumps([tool, arguments], sort_keys=True)
