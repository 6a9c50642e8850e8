"""Runs code on a notebook's kernel, and keeps a cell's outputs in the notebook as they come."""

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import quiet_results
from paddock_jupyter.notebooks.kernels import silent
from paddock_jupyter.notebooks.kernels.channel import Channel, finishes_within
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.kernels.late_outputs import (
    REST_FACTOR,
    SHOW_SECONDS,
    WRITE_SECONDS,
    FollowedCell,
    LateOutputs,
)
from paddock_jupyter.notebooks.kernels.manager import Kernels
from paddock_jupyter.notebooks.kernels.next_input import SourceChange, set_next_input
from paddock_jupyter.protocol.notebooks import SetOutputs

_STOP_SECONDS = 2
_QUIET_SECONDS = 2
_QUIET_SOURCE = inspect.getsource(quiet_results)
# A batch saves once a second, so with this pause a crash loses less than two seconds of outputs.
_BATCH_SECONDS = 0.25

# Called once the kernel is free, just before the code is sent. It may raise to keep it unsent.
Starting = Callable[[Execution], None]


@dataclass(frozen=True)
class CellRun:
    """`unsaved` says why the outputs are not in the notebook, if they are not.

    `notes` are sentences for the model about what the cell did besides giving outputs.
    """

    execution: Execution
    unsaved: str = ""
    notes: list[str] = field(default_factory=list)
    source_change: SourceChange | None = None


class Runs:
    """Runs code and cells.

    Cancelling a call interrupts its code. If a cell ignores the interrupt and runs on, its outputs
    still reach the notebook.
    """

    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        self._tasks = BackgroundTasks()
        self._late_outputs = LateOutputs()

    async def code(
        self,
        channel: Channel,
        code: str,
        *,
        is_cell: bool = False,
        starting: Starting | None = None,
    ) -> Execution:
        await self.wait_until_free(channel)
        execution = Execution(channel, code)
        if starting:
            starting(execution)
        self._late_outputs.other_code_runs(channel)
        await self._run_shielded(execution, execution.run(is_cell=is_cell))
        return execution

    async def show_next_result(self, channel: Channel) -> None:
        """Call this before throw-away code if the last cell may have ended in a semicolon."""
        if channel.manager.kernel_spec.language.lower() == "python":
            await self.wait_until_free(channel)
            await silent.evaluate(channel, _QUIET_SOURCE, "show_next_result()", _QUIET_SECONDS)

    async def cell(
        self, channel: Channel, document: Document, cell: Cell, starting: Starting
    ) -> CellRun:
        await self.wait_until_free(channel)
        # Lab sends the same. Reactive kernels and debuggers tell cells apart by it.
        metadata = {**cell.metadata, "deletedCells": [], "recordTiming": False, "cellId": cell.id}
        execution = Execution(channel, cell.source, metadata)
        starting(execution)
        followed = self._late_outputs.follow(channel, document, cell.id, execution)
        unsaved = await self._run_shielded(execution, _record(followed, self._late_outputs))
        notes, change = await _heed_payloads(execution, document, cell)
        return CellRun(execution, unsaved, notes, change)

    async def close(self) -> None:
        await self._tasks.cancel()
        await self._late_outputs.close()

    async def wait_until_free(self, channel: Channel) -> None:
        await channel.wait_until_free(partial(self._kernels.check_not_waiting_for_chat, channel))

    async def _run_shielded(self, execution: Execution, work: Coroutine[Any, Any, Any]) -> Any:
        task = self._tasks.track(work)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            execution.stop("was stopped")
            await asyncio.wait([task], timeout=_STOP_SECONDS)
            raise


async def _record(followed: FollowedCell, late_outputs: LateOutputs) -> str:
    """Run a cell and write its outputs to the notebook. Returns why they were not saved, or ""."""
    execution, document = followed.execution, followed.document

    def plan(notebook: Snapshot, *, running: bool) -> SetOutputs:
        cell = notebook.cell(followed.cell_id)
        if cell.type != "code":
            raise NotebookError("The user has made this cell into text.")
        outputs = execution.outputs.as_list()
        return SetOutputs(
            index=cell.index, outputs=outputs, execution_count=execution.count, running=running
        )

    run = asyncio.create_task(execution.run(is_cell=True))
    try:
        shown, due = None, time.monotonic()
        while not await finishes_within(run, SHOW_SECONDS):
            late_outputs.show_display_updates(followed)
            state, began = (execution.outputs.revision, document.is_open), time.monotonic()
            if state != shown and began >= due:
                try:
                    rest = await document.show(partial(plan, running=True)) * REST_FACTOR
                except NotebookError:
                    rest = (time.monotonic() - began) * REST_FACTOR
                shown, due = state, began + max(rest, _least_pause(document))
        run.result()
    finally:
        run.cancel()
    revision = execution.outputs.revision
    try:
        await document.change(partial(plan, running=False))
    except NotebookError as error:
        return str(error)
    finally:
        await late_outputs.recorded(followed, revision)
    return ""


def _least_pause(document: Document) -> float:
    """The seconds between two updates of a running cell. Outside a batch, each writes the file."""
    if document.is_open:
        return 0
    return _BATCH_SECONDS if document.is_in_batch else WRITE_SECONDS


async def _heed_payloads(
    execution: Execution, document: Document, cell: Cell
) -> tuple[list[str], SourceChange | None]:
    """Do what the kernel's reply asks. Returns the notes for the model, and any change of code."""
    notes, change = [], None
    if edit := execution.payloads.get("edit_magic"):
        file = edit.get("filename")
        notes.append(f"{cell.label} asked for an editor for {file}, which Lab does not open.")
    if next_input := execution.payloads.get("set_next_input"):
        try:
            change = await set_next_input(document, cell, next_input)
            notes.append(f"{cell.label} {change.note}")
        except NotebookError as error:
            notes.append(f"{cell.label} offered code that was not put in the notebook. {error}")
    return notes, change
