"""Runs code on a notebook's kernel, and keeps a cell's outputs in the notebook as they come."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from paddock_jupyter.notebooks.channel import Channel
from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.execution import Execution
from paddock_jupyter.notebooks.kernels import Kernels
from paddock_jupyter.notebooks.snapshot import Cell, Snapshot
from paddock_jupyter.protocol.notebooks import Json, SetOutputs

_SHOW_SECONDS = 0.15
_WRITE_SECONDS = 2
# Showing outputs takes at most one part in this many of a run's time.
_REST_FACTOR = 10
_STOP_SECONDS = 2


@dataclass(frozen=True)
class CellRun:
    """`unsaved` says why the outputs are not in the notebook, if they are not."""

    execution: Execution
    unsaved: str = ""


class Runs:
    """Cancelling a call interrupts its code. One that runs on all the same keeps its outputs."""

    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        self._tasks: set[asyncio.Task[Any]] = set()

    async def code(self, channel: Channel, code: str, *, is_cell: bool = False) -> Execution:
        execution = await self._next_in(channel, code)
        await self._to_its_end(execution, execution.run(is_cell=is_cell))
        return execution

    async def cell(self, channel: Channel, document: Document, cell: Cell) -> CellRun:
        execution = await self._next_in(channel, cell.source)
        unsaved = await self._to_its_end(execution, _record(execution, document, cell.id))
        return CellRun(execution, unsaved)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _next_in(self, channel: Channel, code: str) -> Execution:
        await channel.wait_until_free(partial(self._kernels.check_not_asking, channel))
        return Execution(channel, code)

    async def _to_its_end(self, execution: Execution, work: Coroutine[Any, Any, Any]) -> Any:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            execution.stop("was stopped")
            await asyncio.wait([task], timeout=_STOP_SECONDS)
            raise


async def _record(execution: Execution, document: Document, cell_id: str) -> str:
    def plan(notebook: Snapshot, *, running: bool) -> SetOutputs:
        cell = notebook.cell(cell_id)
        if cell.type != "code":
            raise NotebookError("The user has made this cell into text.")
        outputs = execution.outputs.as_list()
        return SetOutputs(
            index=cell.index, outputs=outputs, execution_count=execution.count, running=running
        )

    run = asyncio.create_task(execution.run(is_cell=True))
    try:
        shown, due = None, time.monotonic()
        while not (await asyncio.wait([run], timeout=_SHOW_SECONDS))[0]:
            state, began = (execution.outputs.revision, document.is_open), time.monotonic()
            if state != shown and began >= due:
                with suppress(NotebookError):
                    await document.show(partial(plan, running=True))
                rest = (time.monotonic() - began) * _REST_FACTOR
                shown, due = state, began + max(rest, 0 if document.is_open else _WRITE_SECONDS)
        run.result()
    finally:
        run.cancel()
    try:
        await document.change(partial(plan, running=False))
        await _update_displays(execution, document, cell_id)
    except NotebookError as error:
        return str(error)
    return ""


async def _update_displays(execution: Execution, document: Document, cell_id: str) -> None:
    """A display that an earlier run showed changes where it stands."""
    document.displays = {key: at for key, at in document.displays.items() if at[0] != cell_id}
    for display_id, indexes in execution.outputs.displays.items():
        document.displays[display_id] = (cell_id, execution.count, indexes)
    for display_id, bundle in execution.outputs.foreign_updates.items():
        if shown_at := document.displays.get(display_id):
            await document.change(partial(_with_display, *shown_at, bundle), whole=True)


def _with_display(
    cell_id: str, count: int | None, indexes: list[int], bundle: Json, notebook: Snapshot
) -> SetOutputs | None:
    for cell in notebook.cells:
        if (cell.id, cell.execution_count) == (cell_id, count):
            display = {"output_type": "display_data", **bundle}
            outputs = [display if n in indexes else old for n, old in enumerate(cell.outputs)]
            return SetOutputs(
                index=cell.index, outputs=outputs, execution_count=count, running=False
            )
    return None
