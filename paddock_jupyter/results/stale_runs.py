"""Run stale cells, as the user's button does it."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.results import StaleRun
from paddock_jupyter.results.assessing import NotebookStates
from paddock_jupyter.results.model import PlannedCell
from paddock_jupyter.results.recorder import Recorder
from paddock_jupyter.results.service import Results

_ACTIVITY_SECONDS = 5


class _StoppedError(NotebookError):
    pass


@dataclass
class PlanProgress:
    """Says which planned cells may still run, after others have failed."""

    plan: Sequence[PlannedCell]
    ran: int = 0
    failed: list[Cell] = field(default_factory=list)
    skipped: list[Cell] = field(default_factory=list)
    is_stopped: bool = False

    def __post_init__(self) -> None:
        self._needs = {planned.id: planned.needs for planned in self.plan}
        self._without_result: set[str] = set()

    def skips(self, cell: Cell) -> bool:
        if self._needs[cell.id].isdisjoint(self._without_result):
            return False
        self.skipped.append(cell)
        self._without_result.add(cell.id)
        return True

    def add(self, cell: Cell, execution: Execution) -> None:
        self.ran += 1
        if execution.succeeded:
            return
        if execution.was_cut_short:
            self.is_stopped = True
        elif not cell.expects_error:
            self.failed.append(cell)
            self._without_result.add(cell.id)


def planned_cells(found: NotebookStates) -> list[Cell]:
    """Raises if no plan can be made."""
    if not found.is_python:
        raise NotebookError("Only in a Python notebook can Paddock tell which cells are stale.")
    if found.plan is None:
        raise NotebookError(found.note)
    cells = {cell.id: cell for cell in found.notebook.cells}
    return [cells[planned.id] for planned in found.plan]


class StaleRuns:
    def __init__(
        self, results: Results, notebooks: Notebooks, report_activity: Callable[[], None]
    ) -> None:
        self._results = results
        self._notebooks = notebooks
        self._report_activity = report_activity
        self._running: set[Document] = set()
        self._tasks = BackgroundTasks()

    def is_running(self, document: Document) -> bool:
        return document in self._running

    async def run(self, document: Document, names: Collection[str] | None = None) -> StaleRun:
        """With `names`, run only the cells that make those variables, even if they are fresh.

        The cells go on running if the caller is cancelled.
        """
        if self.is_running(document):
            raise NotebookError("The stale cells of this notebook are already being run.")
        self._running.add(document)
        task = self._tasks.track(self._run(document, names))
        task.add_done_callback(lambda _: self._running.discard(document))
        while not task.done():
            self._report_activity()
            await asyncio.wait([task], timeout=_ACTIVITY_SECONDS)
        return task.result()

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _run(self, document: Document, names: Collection[str] | None) -> StaleRun:
        kernels, activity = self._notebooks.kernels, self._notebooks.activity
        earlier_interrupts = activity.interrupts.copy()
        found = await self._results.plan_when_free(document, names)
        cells, progress = planned_cells(found), PlanProgress(found.plan or [])
        if names and not cells:
            listed = " or ".join(f"`{name}`" for name in names)
            raise NotebookError(f"No cell of this notebook makes {listed}.")
        if not cells:
            return _summary(progress, total=0)
        channel = await kernels.connect_or_start(
            document.location, found.notebook.kernel_name, found.notebook.language
        )

        def check() -> None:
            # A kernel ignores an interrupt that comes between two cells, and a cell may catch one.
            kernel_id = channel.manager.kernel_id
            if activity.interrupts[kernel_id] > earlier_interrupts[kernel_id]:
                raise _StoppedError

        recorder = self._results.recorder(channel, document, None)
        with activity.running_for_user(document), recorder:
            async with document.batch():
                try:
                    await _run_cells(document, cells, recorder, progress, check)
                except _StoppedError:
                    progress.is_stopped = True
        return _summary(progress, total=len(cells))


async def _run_cells(
    document: Document,
    cells: Sequence[Cell],
    recorder: Recorder,
    progress: PlanProgress,
    check: Callable[[], None],
) -> None:
    for cell in cells:
        if progress.is_stopped:
            return
        if not progress.skips(cell):
            await document.save_before_running(cell.source)
            run = await recorder.cell(cell, is_replay=True, check=check)
            progress.add(cell, run.execution)


def _summary(progress: PlanProgress, total: int) -> StaleRun:
    if total == 0:
        sentences = ["No cell needed to run."]
    elif progress.is_stopped:
        sentences = [f"Stopped after starting {progress.ran:,} of {_cells(total)}."]
    else:
        sentences = [f"Ran {_cells(progress.ran)}."]
    failed = progress.failed
    if failed:
        others = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
        sentences.append(f"Cell {failed[0].index + 1}{others} failed.")
    if progress.skipped:
        sentences.append(f"Skipped {_cells(len(progress.skipped))} that needed a failed cell.")
    return StaleRun(summary=" ".join(sentences), failed_cell_id=failed[0].id if failed else None)


def _cells(count: int) -> str:
    return "1 cell" if count == 1 else f"{count:,} cells"
