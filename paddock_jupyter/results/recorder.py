"""Runs cells and throw-away code so that the record knows who ran them, and from which cell."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import TracebackType
from typing import Self

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.kernels.runs import CellRun, Runs, Starting
from paddock_jupyter.results.agent_runs import AgentRun, AgentRuns
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.record import Entry, RunRecord


@dataclass(frozen=True)
class AgentCall:
    chat_id: str
    turn_id: str
    call_id: str
    # Told of each run as its code is sent to the kernel.
    starting: Starting


class Recorder:
    """Serves one tool call, or with no `agent` one request of the user's. Use it in `with`.

    Runs of an agent that were not passed to `store` are stored when the block ends.
    """

    def __init__(
        self,
        runs: Runs,
        channel: Channel,
        document: Document,
        record: RunRecord,
        agent_runs: AgentRuns,
        agent: AgentCall | None,
    ) -> None:
        self._runs = runs
        self._channel = channel
        self._document = document
        self._record = record
        self._agent_runs = agent_runs
        self._agent = agent
        self._latest: tuple[Execution, Entry] | None = None
        self._unstored: dict[Execution, AgentRun] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        for execution in list(self._unstored):
            self.store(execution)

    async def cell(
        self, cell: Cell, *, is_replay: bool = False, check: Callable[[], None] = lambda: None
    ) -> CellRun:
        """`check` is called once the kernel is free, and may raise to leave the cell unrun."""

        def starting(execution: Execution) -> None:
            check()
            replaced_count = cell.execution_count if is_replay else None
            run = Run(code=cell.source, is_replay=is_replay, replaced_count=replaced_count)
            self._begin(execution, run, cell.id)

        try:
            return await self._runs.cell(self._channel, self._document, cell, starting)
        finally:
            self._end()

    async def code(self, code: str) -> Execution:
        def starting(execution: Execution) -> None:
            self._begin(execution, Run(code=code), None)

        if self._may_follow_semicolon() and not code.rstrip().endswith(";"):
            await self._runs.show_next_result(self._channel)
        try:
            return await self._runs.code(self._channel, code, starting=starting)
        finally:
            self._end()

    def store(self, execution: Execution, shown: str = "") -> None:
        """Keep an agent's run now. `shown` is the text that the model gets, if it gets any."""
        if run := self._unstored.pop(execution, None):
            self._agent_runs.add(self._document, replace(run, text=shown))

    def _may_follow_semicolon(self) -> bool:
        runs = (entry.run for entry in reversed(self._record.entries))
        last_cell = next((run for run in runs if run.count and not run.is_imported), None)
        return last_cell is not None and (last_cell.code is None or ";" in last_cell.code)

    def _begin(self, execution: Execution, run: Run, cell_id: str | None) -> None:
        entry = Entry(run, execution.request_id, self._agent.chat_id if self._agent else None)
        if cell_id:
            entry.cell_ids[self._document] = cell_id
        self._record.expect(entry)
        self._latest = (execution, entry)
        if self._agent:
            self._agent.starting(execution)

    def _end(self) -> None:
        if self._latest is None:
            return
        (execution, entry), self._latest = self._latest, None
        count = execution.count if execution.has_begun or execution.succeeded else None
        self._record.finish(execution.request_id, count, has_failed=not execution.succeeded)
        if self._agent is None or count is None:
            return
        cell_id = entry.cell_ids.get(self._document)
        self._unstored[execution] = AgentRun(
            id=execution.request_id,
            file=self._document.location.file,
            cell_id=cell_id,
            code=entry.run.code or "",
            count=count if cell_id else None,
            turn_id=self._agent.turn_id,
            call_id=self._agent.call_id,
            at=entry.run.at or time.time(),
            has_failed=not execution.succeeded,
            outputs=execution.visible_outputs(),
        )
