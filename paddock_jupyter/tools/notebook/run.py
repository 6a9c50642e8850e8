"""The tools that run code: cells, throw-away code, and the check from the top."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.checks.findings import cells_to_run
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.results.stale_runs import PlanProgress, planned_cells
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.check_reply import check_reply
from paddock_jupyter.tools.notebook.replies import reply_with
from paddock_jupyter.tools.notebook.running import (
    check_as_approved,
    report,
    run_cells,
    running_cells,
)


class _RunsCells(NotebookTool):
    tool_kind = "run"

    @abstractmethod
    def select_cells(self, notebook: Snapshot) -> list[Cell]:
        """The cells with code that the call would run, in order."""

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        # An error about the notebook is reported only once the policy has allowed the call.
        with suppress(NotebookError):
            notebook = await prepared.document.read()
            return running_cells(prepared, notebook, self.select_cells(notebook))
        return prepared


class CellRun(_RunsCells):
    """Run cells on the notebook's live kernel, as the user would, and get their outputs and charts.

    Give one of cell_ids, through, all and stale (just what is needed to make every cell fresh).
    Except with stale, it stops at the first failure. A run of over 15 cells reports only the last
    in full. The call waits even for hours, so never poll.
    """

    tool_name = "cell_run"
    tool_title = "Run cells of"

    cell_ids: list[str] | None = Field(None, min_length=1, max_length=1000)
    through: str | None = Field(
        None, description="A cell id: run from the top up to and including it."
    )
    all: bool = False
    stale: bool = False

    @model_validator(mode="after")
    def _has_one_selection(self) -> Self:
        if [bool(self.cell_ids), bool(self.through), self.all, self.stale].count(True) != 1:
            raise ValueError("give exactly one of cell_ids, through, all and stale")
        return self

    def select_cells(self, notebook: Snapshot) -> list[Cell]:
        return [cell for cell in self._named_cells(notebook) if cell.has_code]

    def _named_cells(self, notebook: Snapshot) -> list[Cell]:
        if self.cell_ids:
            return [notebook.cell(cell_id) for cell_id in self.cell_ids]
        if self.through:
            return notebook.cells[: notebook.cell(self.through).index + 1]
        return notebook.cells

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        if not self.stale:
            return await super().prepare(call, context)
        prepared = await NotebookTool.prepare(self, call, context)
        with suppress(NotebookError):
            found = await context.results.assess(prepared.document, with_plan=True)
            return running_cells(prepared, found.notebook, planned_cells(found))
        return prepared

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        if self.stale:
            return await _run_stale(call, context)
        notebook = await call.document.save()
        cells = self.select_cells(notebook)
        check_as_approved(call, [cell.source for cell in cells])
        if not cells:
            return ToolReply("There is no code to run in those cells.")
        return await run_cells(notebook, cells, call, context)


async def _run_stale(call: NotebookCall, context: NotebookContext) -> ToolReply:
    found = await context.results.plan_when_free(call.document)
    cells = planned_cells(found)
    if not cells:
        return ToolReply("No cell is stale, so nothing ran.")
    if call.was_approved and tuple(cell.source for cell in cells) != call.code:
        raise NotebookError(
            "The cells to run are no longer those that the user approved, so nothing ran. "
            "Call this again."
        )
    progress = PlanProgress(found.plan or [])
    return await run_cells(found.notebook, cells, call, context, progress=progress)


class KernelRun(NotebookTool):
    """Run throw-away code on the notebook's live kernel, and get its output and charts.

    It sees and can change the user's variables, and adds nothing to the notebook.
    """

    tool_name = "kernel_run"
    tool_kind = "run"
    tool_title = "Run code in the kernel of"

    code: str

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        return replace(await super().prepare(call, context), code=(self.code,))

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        document, kernels = call.document, context.notebooks.kernels
        channel = await kernels.connect_if_running(document.location)
        if channel is None:
            notebook = await document.read()
            channel = await kernels.connect_or_start(
                document.location, notebook.kernel_name, notebook.language
            )
        with context.showing_run(call, 1) as live:
            await context.save_variables(channel, call)
            with context.recorder(channel, call, live) as recorder:
                execution = await recorder.code(self.code)
                section = await report("The code", execution, None, call, context)
                recorder.store(execution, section[1].text)
        return reply_with([section], failed=not execution.succeeded)


class NotebookCheck(_RunsCells):
    """Run a copy of the notebook in a fresh kernel, and report every cell that fails, differs from
    its saved output, cannot be compared or is skipped.

    Side effects, such as writing files, happen again, so the user is always asked first.
    """

    tool_name = "notebook_check"
    tool_title = "Check from the top"

    def select_cells(self, notebook: Snapshot) -> list[Cell]:
        return cells_to_run(notebook)

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        warning = "Every cell runs again, so whatever they write, send or delete happens again."
        return replace(await super().prepare(call, context), warning=warning)

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        document, notebooks = call.document, context.notebooks
        notebook = await document.read(whole=True)
        cells = self.select_cells(notebook)
        check_as_approved(call, [cell.source for cell in cells])
        with context.showing_run(call, len(cells)) as live:
            if cells:
                live.wait_for_kernel(cells[0], 1)
            return check_reply(await notebooks.checks.run(document, notebook, live))
