"""Runs cells one after another and reports on them, for every tool that runs cells."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.charts.finding import looks_like_chart
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.kernels.live_runs import LiveRun
from paddock_jupyter.notebooks.kernels.next_input import SourceChange
from paddock_jupyter.notebooks.kernels.runs import CellRun
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.recorder import Recorder
from paddock_jupyter.results.stale_runs import PlanProgress
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext
from paddock_jupyter.tools.notebook.changing import mark_change
from paddock_jupyter.tools.notebook.output_changes import OutputChanges
from paddock_jupyter.tools.notebook.outputs import show_outputs
from paddock_jupyter.tools.notebook.replies import Section, counted, reply_with

# In a run of more cells than this, only the last one and failures are reported in full.
_MAX_CELLS_IN_FULL = 15
_MAX_FAILURES_IN_FULL = 5
# The lines about the other cells share this many characters for the start of their outputs.
_BRIEF_CHARACTERS = 4000
_MAX_BRIEF_LINES = 400
_LEAST_EXCERPT, _MOST_EXCERPT = 15, 100
_MAX_IDS_NOT_RUN = 10


def running_cells(call: NotebookCall, notebook: Snapshot, cells: Sequence[Cell]) -> NotebookCall:
    """The call with the code that it will run, as its approval shows it."""
    return replace(
        call,
        code=tuple(cell.source for cell in cells),
        cell_numbers=tuple(cell.index + 1 for cell in cells),
        language=notebook.code_language,
    )


def check_as_approved(call: NotebookCall, sources: Sequence[str]) -> None:
    """If the user approved the call, it runs exactly the code that they saw, or nothing."""
    if call.was_approved and any(a != b for a, b in zip_longest(sources, call.code)):
        raise NotebookError(
            "A cell changed while the user was asked to approve it, so nothing ran. "
            "Read it, and call this again."
        )


async def run_cells(
    notebook: Snapshot,
    cells: Sequence[Cell],
    call: NotebookCall,
    context: NotebookContext,
    opening: str = "",
    progress: PlanProgress | None = None,
) -> ToolReply:
    """Run the cells up to the first that fails. The reply begins with `opening`.

    With the `progress` of a plan for stale cells, it goes on with those that need no failed cell.
    """
    document, kernels = call.document, context.notebooks.kernels
    sections: list[Section] = [(opening, Rendered())] if opening else []
    with context.showing_run(call, len(cells)) as live:
        live.wait_for_kernel(cells[0], 1)
        try:
            changes = await OutputChanges.before_running(document, notebook, cells)
            channel = await kernels.connect_or_start(
                document.location, notebook.kernel_name, notebook.language
            )
        except NotebookError as error:
            sections.append((f"{cells[0].label} did not run. {error}", Rendered()))
            has_failed, done = True, 0
        else:
            await context.save_variables(channel, call)
            with context.recorder(channel, call, live) as recorder:
                run = _CellsRun(cells, progress, recorder, changes, call, context)
                await run.run(live)
                sections += await run.sections()
            has_failed, done = run.has_failed, run.done
    reply = await asyncio.to_thread(reply_with, sections, failed=has_failed)
    if len(cells) > 1:
        return replace(reply, summary=f"Ran {done:,} of {counted(len(cells), 'cell')}")
    return reply


class _CellsRun:
    """Runs the cells of one call, and gathers what its result says."""

    def __init__(
        self,
        cells: Sequence[Cell],
        progress: PlanProgress | None,
        recorder: Recorder,
        changes: OutputChanges,
        call: NotebookCall,
        context: NotebookContext,
    ) -> None:
        self.done = 0
        self._cells = cells
        self._progress = progress
        self._recorder = recorder
        self._changes = changes
        self._call = call
        self._context = context
        # Only the cells that are reported in full keep their outputs here, which may be large.
        self._in_full: list[tuple[Cell, CellRun]] = []
        self._brief = _BriefReport(len(cells))
        self._waiting = deque(cells)
        self._notes: list[str] = []
        self._problem = ""

    @property
    def has_failed(self) -> bool:
        last_failed = any(not run.execution.succeeded for _, run in self._in_full[-1:])
        return bool(self._problem or last_failed or (self._progress and self._progress.failed))

    async def run(self, live: LiveRun) -> None:
        try:
            async with self._call.document.batch():
                while self._waiting and await self._run_next(live):
                    pass
        except NotebookError as error:
            subject = f"{self._waiting[0].label} did not run" if self._waiting else "Saving failed"
            self._problem = f"{subject}. {error}"

    async def sections(self) -> list[Section]:
        sections: list[Section] = []
        if text := self._brief.text():
            sections.append((text, Rendered()))
        for cell, run in self._in_full:
            section = await report(cell.label, run.execution, cell.id, self._call, self._context)
            self._recorder.store(run.execution, section[1].text)
            sections.append(section)
            if run.unsaved:
                sections.append((f"Its outputs were not saved. {run.unsaved}", Rendered()))
        if text := self._changes.text():
            sections.append(("", Rendered(text)))
        if self._notes:
            sections.append(("", Rendered("\n\n".join(self._notes))))
        if self._problem:
            sections.append((self._problem, Rendered()))
        elif rest := [*(self._progress.skipped if self._progress else []), *self._waiting]:
            sections.append((_not_run(rest), Rendered()))
        return sections

    async def _run_next(self, live: LiveRun) -> bool:
        """Returns whether to go on."""
        cell, progress = self._waiting[0], self._progress
        if progress and progress.skips(cell):
            self._waiting.popleft()
            return True
        live.wait_for_kernel(cell, len(self._cells) - len(self._waiting) + 1)
        await self._call.document.save_before_running(cell.source)
        context = self._context
        context.notebooks.work.report(context.chat.id, "run", self._call.document, cell.id)
        run = await self._recorder.cell(cell, is_replay=progress is not None)
        self._waiting.popleft()
        await self._add(cell, run)
        if progress:
            progress.add(cell, run.execution)
            return not progress.is_stopped
        return _went_as_expected(cell, run.execution)

    async def _add(self, cell: Cell, run: CellRun) -> None:
        self.done += 1
        self._notes += run.notes
        if run.source_change:
            await _record_source_change(run.source_change, self._call, self._context)
        await self._changes.add(cell, run.execution)
        if self._in_full and len(self._cells) > _MAX_CELLS_IN_FULL:
            self._shorten_latest()
        self._in_full.append((cell, run))

    def _shorten_latest(self) -> None:
        cell, run = self._in_full[-1]
        if _went_as_expected(cell, run.execution) or len(self._in_full) > _MAX_FAILURES_IN_FULL:
            self._in_full.pop()
            self._brief.add(cell, run)
            self._recorder.store(run.execution)


def _went_as_expected(cell: Cell, execution: Execution) -> bool:
    return execution.succeeded or (cell.expects_error and not execution.trouble)


async def report(
    subject: str,
    execution: Execution,
    cell_id: str | None,
    call: NotebookCall,
    context: NotebookContext,
) -> Section:
    rendered = await show_outputs(execution.visible_outputs(), cell_id, call, context)
    if execution.succeeded and rendered.text:
        return f"{subject} ran:", rendered
    if execution.succeeded:
        return f"{subject} ran, with no output.", rendered
    if execution.trouble:
        return f"{subject} {execution.trouble}.", rendered
    return f"{subject} failed:", rendered


async def _record_source_change(
    change: SourceChange, call: NotebookCall, context: NotebookContext
) -> None:
    """Code that a run put into the notebook, as `%load` does, counts as the agent's change."""
    cell, seen = change.cell, await context.seen_cells(call.document)
    seen.record_part(cell, 0, change.shown_characters)
    await seen.save()
    await mark_change(context, call.document, cell.id, change.before, cell.source)


def _not_run(cells: Sequence[Cell]) -> str:
    if len(cells) <= _MAX_IDS_NOT_RUN:
        return f"Not run: {', '.join(cell.id for cell in cells)}"
    return f"Not run: {cells[0].label} and {len(cells) - 1:,} more."


class _BriefReport:
    """One line for each cell of a long run."""

    def __init__(self, cell_count: int) -> None:
        share = _BRIEF_CHARACTERS // max(cell_count, 1) - len("Cell 100 ran: \n")
        self._excerpt_length = min(share, _MOST_EXCERPT)
        self._lines: list[str] = []
        self._unsaved = ""

    def add(self, cell: Cell, run: CellRun) -> None:
        verb = "ran" if run.execution.succeeded else "failed"
        if cell.expects_error and not run.execution.succeeded:
            verb += ", as its tag expects"
        excerpt = ""
        if self._excerpt_length >= _LEAST_EXCERPT:
            excerpt = _start_of(run.execution.visible_outputs(), self._excerpt_length)
        line = f"Cell {cell.index + 1} {verb}"
        self._lines.append(f"{line}: {excerpt}" if excerpt else f"{line}.")
        self._unsaved = self._unsaved or run.unsaved

    def text(self) -> str:
        if not self._lines:
            return ""
        lines = self._lines[-_MAX_BRIEF_LINES:]
        if earlier := len(self._lines) - len(lines):
            lines.insert(0, f"The first {counted(earlier, 'cell')} of this run ran.")
        lines.append("To see the outputs of those cells, call cell_read.")
        if self._unsaved:
            lines.append(f"Some outputs were not saved. {self._unsaved}")
        return "\n".join(lines)


def _start_of(outputs: Sequence[Json], length: int) -> str:
    """This looks only at plain text, so that a long run draws no chart that is never sent."""
    if any(kind.startswith("image/") for output in outputs for kind in output.get("data") or {}):
        return "a picture"
    if any(looks_like_chart(output.get("data") or {}) for output in outputs):
        return "a chart"
    for output in outputs[:1]:
        text = output.get("text") or (output.get("data") or {}).get("text/plain") or "an output"
        words = " ".join(str(text)[: length * 10].split())
        is_all = len(outputs) == 1 and len(words) <= length and len(text) <= length * 10
        return words if is_all else f"{words[: length - 1]}…"
    return ""
