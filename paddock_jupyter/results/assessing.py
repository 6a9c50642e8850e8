"""Works out the states of a notebook's cells from its kernel's record, on a thread."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.model import CellState, CodeCell, PlannedCell, Run
from paddock_jupyter.results.record import Entry
from paddock_jupyter.results.rerun_plan import plan_rerun
from paddock_jupyter.results.states import (
    Assessor,
    assess_without_dependencies,
    state_of_empty_cell,
)

_ONLY_PYTHON = (
    "Paddock follows what depends on what only in Python. Here it marks only the cells that were "
    "edited or have not run."
)
_BUSY_NOTE = "The kernel is busy or starting, and has not yet said which cells it has run."
_FAULT_NOTE = "Paddock could not work out which cells are stale. The server's log says why."
_NOT_SEEN = "it may have run before Paddock listened, and the kernel cannot tell"
_NO_HISTORY = "the kernel has not yet been free to say what it ran"

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class NotebookStates:
    """`states` has every code cell, by id and in order."""

    notebook: Snapshot
    states: dict[str, CellState]
    # None if the notebook has no kernel that is up.
    life: KernelLife | None
    is_python: bool
    # A sentence on what cannot be known, or "".
    note: str = ""
    # What Run stale cells would run, if that was asked for and can be known.
    plan: list[PlannedCell] | None = None


@dataclass(frozen=True)
class PlanRequest:
    """`names` asks for only the cells that make these variables."""

    names: Collection[str] | None = None


class NotebookAssessor:
    """Assesses one notebook against one life of its kernel, or against none."""

    def __init__(self, life: KernelLife | None) -> None:
        self.life = life
        self._assessor = Assessor()
        self._lock = asyncio.Lock()

    async def assess(
        self, document: Document, notebook: Snapshot, request: PlanRequest | None
    ) -> NotebookStates:
        life = self.life
        language = life.language if life else notebook.language or "python"
        is_python = language.lower().startswith(("python", "ipython"))
        found = NotebookStates(notebook=notebook, states={}, life=life, is_python=is_python)
        if life and not life.has_history:
            return _all_unknown(found, _NO_HISTORY, _BUSY_NOTE)
        async with self._lock:
            entries = list(life.record.entries) if life else []
            work = partial(self._assess, found, document, entries, request)
            try:
                return await asyncio.to_thread(work)
            except Exception:
                # Code can be anything, and a fault in reading it must not fail a tool or a turn.
                _log.exception("Could not work out the states of a notebook's cells")
                self._assessor = Assessor()
                return _all_unknown(found, "Paddock could not follow the code", _FAULT_NOTE)

    def _assess(
        self,
        found: NotebookStates,
        document: Document,
        entries: list[Entry],
        request: PlanRequest | None,
    ) -> NotebookStates:
        cells = [_code_cell(cell) for cell in found.notebook.cells if cell.type == "code"]
        runs = [entry.run_in(document) for entry in entries]
        if not found.is_python:
            _tie_by_count(document, cells, entries)
            states = assess_without_dependencies(cells, runs)
            states = _with_unseen_runs(states, cells, runs)
            return replace(found, states=_by_id(states), note=_ONLY_PYTHON)
        changed_at = partial(_changed_at, document.location.file.parent)
        assessment = self._assessor.assess(cells, runs, changed_at)
        # Once a cell is edited, nothing else would say that the run came from it.
        for cell_id, index in assessment.run_of.items():
            entries[index].cell_ids[document] = cell_id
        plan = plan_rerun(assessment, request.names) if request else None
        states = _with_unseen_runs(assessment.states, cells, runs)
        return replace(found, states=_by_id(states), plan=plan)


class Assessors:
    def __init__(self) -> None:
        self._assessors: WeakKeyDictionary[Document, NotebookAssessor] = WeakKeyDictionary()
        self._tasks = BackgroundTasks()

    async def assess(
        self,
        document: Document,
        notebook: Snapshot,
        life: KernelLife | None,
        request: PlanRequest | None,
    ) -> NotebookStates:
        assessor = self._assessors.get(document)
        if assessor is None or assessor.life is not life:
            assessor = self._assessors[document] = NotebookAssessor(life)
        # A thread cannot be cancelled, so its lock must be held even if the caller has gone.
        task = self._tasks.track(assessor.assess(document, notebook, request))
        return await asyncio.shield(task)

    async def close(self) -> None:
        await self._tasks.cancel()


def _code_cell(cell: Cell) -> CodeCell:
    tags = cell.metadata.get("tags")
    return CodeCell(
        id=cell.id,
        number=cell.index + 1,
        source=cell.source,
        execution_count=cell.execution_count,
        shows_error=cell.shows_error,
        tags=tuple(map(str, tags)) if isinstance(tags, list) else (),
    )


def _tie_by_count(document: Document, cells: Sequence[CodeCell], entries: Sequence[Entry]) -> None:
    shown = {(cell.execution_count, cell.source): cell.id for cell in cells if cell.execution_count}
    for entry in entries:
        if cell_id := shown.get((entry.run.count or 0, entry.run.code or "")):
            entry.cell_ids.setdefault(document, cell_id)


def _with_unseen_runs(
    states: Sequence[CellState], cells: Sequence[CodeCell], runs: Sequence[Run]
) -> list[CellState]:
    """A cell that shows the count of a run whose code is unknown may well have run."""
    unseen = {run.count for run in runs if run.code is None and run.count}
    return [
        replace(state, state="unknown", reason=_NOT_SEEN)
        if state.state == "not_run" and cell.execution_count in unseen
        else state
        for state, cell in zip(states, cells, strict=True)
    ]


def _all_unknown(found: NotebookStates, reason: str, note: str) -> NotebookStates:
    cells = [_code_cell(cell) for cell in found.notebook.cells if cell.type == "code"]
    states = [
        CellState(cell.id, "unknown", reason) if cell.source.strip() else state_of_empty_cell(cell)
        for cell in cells
    ]
    return replace(found, states=_by_id(states), note=note)


def _by_id(states: Sequence[CellState]) -> dict[str, CellState]:
    return {state.id: state for state in states}


def _changed_at(folder: Path, path: str) -> float | None:
    try:
        status = (folder / Path(path).expanduser()).stat()
    except (OSError, RuntimeError, ValueError):
        return None
    # A file that is moved or unpacked into place keeps its old time of modification.
    return max(status.st_mtime, status.st_ctime)
