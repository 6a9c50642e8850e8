"""What the agents' tool calls are running right now. None of it is stored."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.outputs.last_lines import last_lines
from paddock_jupyter.protocol.frames import RunningCell

_REPORT_SECONDS = 0.25
# A call that ends sooner than this would only make the transcript flicker.
_SHOWN_AFTER_SECONDS = 0.4


class LiveRun:
    """One tool call's progress through its `total` cells. Throw-away code has no cell."""

    def __init__(self, chat_id: str, call_id: str, document: Document, total: int) -> None:
        self.chat_id = chat_id
        self.began = time.monotonic()
        self._call_id = call_id
        self._document = document
        self._total = total
        self._position = 1
        self._cell: Cell | None = None
        self._execution: Execution | None = None
        self._since = time.time()

    def wait_for_kernel(self, cell: Cell, position: int) -> None:
        """The cell is the next to run. `position` counts from 1."""
        self._cell, self._position = cell, position
        self._execution, self._since = None, time.time()

    def start(self, execution: Execution) -> None:
        self._execution, self._since = execution, time.time()

    def report(self) -> RunningCell:
        cell, execution = self._cell, self._execution
        return RunningCell(
            call_id=self._call_id,
            notebook=self._document.location.name,
            path=self._document.location.path,
            cell_id=cell.id if cell else None,
            number=(self._document.last_known_number(cell.id) or cell.index + 1) if cell else None,
            position=self._position,
            total=self._total,
            is_waiting=execution is None,
            since=int(self._since * 1000),
            lines=last_lines(execution.visible_outputs()) if execution else [],
        )


class LiveRuns:
    def __init__(self) -> None:
        self._runs: list[LiveRun] = []
        self._next_begins = asyncio.Event()

    @contextmanager
    def showing(
        self, chat_id: str, call_id: str, document: Document, total: int
    ) -> Iterator[LiveRun]:
        run = LiveRun(chat_id, call_id, document, total)
        self._runs.append(run)
        self._next_begins.set()
        self._next_begins = asyncio.Event()
        try:
            yield run
        finally:
            self._runs.remove(run)

    async def follow(self, chat_id: str) -> AsyncIterator[list[RunningCell]]:
        """Yield all that the chat is running, whenever that differs from what was last yielded."""
        reported: list[RunningCell] = []
        while True:
            runs = [run for run in self._runs if run.chat_id == chat_id]
            if not runs and not reported:
                await self._next_begins.wait()
                continue
            old_enough = time.monotonic() - _SHOWN_AFTER_SECONDS
            cells = [run.report() for run in runs if run.began <= old_enough]
            if cells != reported:
                reported = cells
                yield cells
            await asyncio.sleep(_REPORT_SECONDS)
