"""The tools that use a notebook's kernel."""

import asyncio
from collections.abc import Mapping

from jupyter_core.utils import ensure_async

from paddock_jupyter.engines.seam import ToolReply
from paddock_jupyter.notebooks import checks, variables
from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.execution import Execution
from paddock_jupyter.notebooks.rendering import Rendered, cut, render
from paddock_jupyter.notebooks.snapshot import Cell
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.tools import manual
from paddock_jupyter.tools.replies import TEXT_CHARACTERS, reply_with


class KernelTools:
    """For one call. `approved` are the sources that the user was shown for it, if they were."""

    def __init__(
        self, bench: Workbench, document: Document, approved: Mapping[str, str] | None
    ) -> None:
        self._kernels = bench.kernels
        self._runs = bench.runs
        self._document = document
        self._approved = approved

    async def run_cells(self, call: manual.CellRun) -> ToolReply:
        notebook = await self._document.save()
        cells = [notebook.cell(cell_id) for cell_id in call.cell_ids]
        self._check_approved(cells)
        channel = await self._kernels.live(self._document.place, notebook.kernel_name)
        sections: list[tuple[str, Rendered]] = []
        for done, cell in enumerate(cells, start=1):
            if cell.type != "code" or not cell.source.strip():
                sections.append((f"{cell.label} has no code to run.", Rendered()))
                continue
            try:
                run = await self._runs.cell(channel, self._document, cell)
            except NotebookError as error:
                sections.append((f"{cell.label} did not run. {error}", Rendered()))
                return reply_with(sections, failed=True)
            sections.append(await _section(cell.label, run.execution))
            if run.unsaved:
                sections.append((f"Its outputs were not saved. {run.unsaved}", Rendered()))
            if not run.execution.succeeded:
                if rest := call.cell_ids[done:]:
                    sections.append((f"Not run: {', '.join(rest)}", Rendered()))
                return reply_with(sections, failed=True)
        return reply_with(sections)

    async def run_code(self, call: manual.KernelRun) -> ToolReply:
        place = self._document.place
        channel = await self._kernels.running(place) or await self._kernels.live(
            place, (await self._document.read()).kernel_name
        )
        execution = await self._runs.code(channel, call.code)
        return reply_with([await _section("The code", execution)], failed=not execution.succeeded)

    async def variables(self, call: manual.KernelVariables) -> ToolReply:
        channel = await self._kernels.running(self._document.place)
        if channel is None:
            return await self._without_kernel()
        return ToolReply(cut(await variables.describe(channel, call.name), TEXT_CHARACTERS))

    async def interrupt(self) -> ToolReply:
        channel = await self._kernels.running(self._document.place)
        if channel is None:
            return await self._without_kernel()
        self._kernels.check_not_asking(channel)
        await ensure_async(channel.manager.interrupt_kernel())
        return ToolReply("The kernel was interrupted. Its variables are as they were.")

    async def restart(self) -> ToolReply:
        channel = await self._kernels.running(self._document.place)
        if channel is None:
            return await self._without_kernel()
        self._kernels.check_not_asking(channel)
        await asyncio.shield(self._kernels.restart(channel))
        return ToolReply("The kernel was restarted. It has no variables until cells are run again.")

    async def check(self) -> ToolReply:
        notebook = await self._document.read(whole=True)
        self._check_approved(checks.cells_to_run(notebook))
        finding = await checks.check(self._document, notebook, self._kernels, self._runs)
        which = f" Its id is {finding.cell.id}." if finding.cell else ""
        return ToolReply(f"{finding.summary}{which}\n{finding.details}".strip())

    async def _without_kernel(self) -> ToolReply:
        # A wrong path should be named as such.
        await self._document.read()
        return ToolReply("This notebook has no kernel, and so no variables. cell_run starts one.")

    def _check_approved(self, cells: list[Cell]) -> None:
        for cell in cells:
            if self._approved is not None and self._approved.get(cell.id) != cell.source:
                raise NotebookError(
                    f"{cell.label} changed while the user was asked to approve it, so nothing "
                    "ran. Read it, and call this again."
                )


async def _section(subject: str, execution: Execution) -> tuple[str, Rendered]:
    rendered = await asyncio.to_thread(render, execution.outputs.as_list())
    if execution.succeeded:
        return f"{subject} ran{':' if rendered.text else ', with no output.'}", rendered
    return (
        f"{subject} {execution.trouble}." if execution.trouble else f"{subject} failed:",
        rendered,
    )
