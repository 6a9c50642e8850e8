"""Keeps a cell's outputs up to date after its run, for threads, tasks and display updates."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.channel import Channel, MessageHandler, Parent
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.outputs.collector import Outputs
from paddock_jupyter.protocol.notebooks import Json, SetOutputs

SHOW_SECONDS = 0.15
WRITE_SECONDS = 2
# Showing outputs takes at most one part in this many of the time.
REST_FACTOR = 10

# Past either limit, the cells that ran longest ago are no longer followed.
_MAX_CELLS = 1000
_MAX_BYTES = 64 << 20
_COMM_MESSAGES = ("comm_open", "comm_msg", "comm_close")


@dataclass(eq=False)
class FollowedCell:
    channel: Channel
    document: Document
    cell_id: str
    execution: Execution
    # The revision of the outputs that the notebook has. It is None until the run is recorded.
    written: int | None = None
    size: int = 0
    has_news: bool = False
    is_updating: bool = False


class LateOutputs:
    def __init__(self) -> None:
        # By request id, oldest first.
        self._cells: dict[str, FollowedCell] = {}
        # The cell that each kernel ran last, unless other code has run there since.
        self._latest: dict[Channel, FollowedCell] = {}
        self._tasks = BackgroundTasks()

    def follow(
        self, channel: Channel, document: Document, cell_id: str, execution: Execution
    ) -> FollowedCell:
        """Call this before the run begins, and `recorded` once the notebook has its outputs."""
        for earlier in list(self._cells.values()):
            is_same_cell = earlier.cell_id == cell_id and earlier.document is document
            if is_same_cell or earlier.channel.is_outdated:
                self._forget(earlier)
        cell = FollowedCell(channel, document, cell_id, execution)
        self._cells[execution.request_id] = self._latest[channel] = cell
        channel.find_handler = partial(self._find_handler, channel)
        return cell

    def other_code_runs(self, channel: Channel) -> None:
        self._latest.pop(channel, None)

    async def recorded(self, cell: FollowedCell, revision: int) -> None:
        """Also saves this run's updates to the displays of other cells."""
        cell.written = revision
        for other in self._share_displays(cell.channel, cell.execution.outputs, cell):
            await self._write(other, save=True)
        if cell.has_news or cell.execution.widgets.has_unsent:
            self._update_soon(cell)
        self._keep_within_limits(cell)

    def show_display_updates(self, cell: FollowedCell) -> None:
        for other in self._share_displays(cell.channel, cell.execution.outputs, cell):
            self._update_soon(other)

    async def close(self) -> None:
        self._cells.clear()
        self._latest.clear()
        await self._tasks.cancel()

    def _find_handler(self, channel: Channel, parent: Parent, kind: str) -> MessageHandler | None:
        if kind == "execute_input":
            self.other_code_runs(channel)
        if kind in ("status", "execute_input"):
            return None
        cell = self._cells.get(parent.request_id)
        if _ran_no_code(parent):
            cell = self._latest.get(channel)
        if cell and cell.channel is channel:
            return partial(self._take, cell)
        if kind == "update_display_data" and not parent.is_ours:
            return partial(self._take_users_update, channel)
        return None

    def _take(self, cell: FollowedCell, kind: str, content: Json, size: int) -> None:
        cell.channel.used_at = time.monotonic()
        cell.execution.take(kind, content, size)
        self._update_soon(cell)

    def _take_users_update(self, channel: Channel, kind: str, content: Json, size: int) -> None:
        """Lab updates only the displays of the cells that it ran itself."""
        update = Outputs()
        update.take(kind, content, size)
        for cell in self._share_displays(channel, update, None):
            self._update_soon(cell)

    def _share_displays(
        self, channel: Channel, source: Outputs, sender: FollowedCell | None
    ) -> list[FollowedCell]:
        """Give the display updates in `source` to the kernel's other cells. Returns those hit."""
        updates, source.display_updates = source.display_updates, {}
        if not updates:
            return []
        changed = []
        for cell in self._cells.values():
            is_other = cell is not sender and cell.channel.manager is channel.manager
            if is_other and cell.execution.outputs.update_displays(updates):
                changed.append(cell)
        return changed

    def _update_soon(self, cell: FollowedCell) -> None:
        cell.has_news = True
        if cell.written is not None and not cell.is_updating:
            cell.is_updating = True
            self._tasks.start("Showing a cell's late outputs", self._update(cell))

    async def _update(self, cell: FollowedCell) -> None:
        try:
            await asyncio.sleep(SHOW_SECONDS)
            while cell.has_news and cell.execution.request_id in self._cells:
                cell.has_news, began = False, time.monotonic()
                self.show_display_updates(cell)
                await self._write(cell, save=not cell.document.is_open)
                self._keep_within_limits(cell)
                least = SHOW_SECONDS if cell.document.is_open else WRITE_SECONDS
                rest = max(least, (time.monotonic() - began) * REST_FACTOR)
                await _send_captured_when_free(cell)
                await asyncio.sleep(rest)
        finally:
            cell.is_updating = False

    async def _write(self, cell: FollowedCell, *, save: bool) -> None:
        revision = cell.execution.outputs.revision
        if cell.written in (None, revision):
            return
        cell.written = revision
        with suppress(NotebookError):
            if save:
                await cell.document.change(partial(self._plan, cell))
            else:
                # Without a new reading, `show` would not see that the user has run the cell again.
                await cell.document.read()
                await cell.document.show(partial(self._plan, cell))

    def _plan(self, cell: FollowedCell, notebook: Snapshot) -> SetOutputs | None:
        """A cell that was deleted, cleared or run again no longer belongs to this run."""
        count = cell.execution.count
        for found in notebook.cells:
            if count is not None and (found.id, found.execution_count) == (cell.cell_id, count):
                outputs = cell.execution.outputs.as_list()
                return SetOutputs(
                    index=found.index, outputs=outputs, execution_count=count, running=False
                )
        self._forget(cell)
        return None

    def _keep_within_limits(self, changed: FollowedCell) -> None:
        changed.size = changed.execution.size
        total = sum(cell.size for cell in self._cells.values())
        while len(self._cells) > _MAX_CELLS or (total > _MAX_BYTES and len(self._cells) > 1):
            oldest = next(iter(self._cells.values()))
            total -= oldest.size
            self._forget(oldest)

    def _forget(self, cell: FollowedCell) -> None:
        self._cells.pop(cell.execution.request_id, None)
        if self._latest.get(cell.channel) is cell:
            del self._latest[cell.channel]


async def _send_captured_when_free(cell: FollowedCell) -> None:
    """A kernel handles messages for widgets only between cells, and the user's may take long."""
    if cell.execution.widgets.has_unsent:
        with suppress(NotebookError):
            await cell.channel.wait_until_free(lambda: None)
            await cell.execution.sync_widgets()


def _ran_no_code(parent: Parent) -> bool:
    """ipykernel credits a thread's output to the newest request, whatever that asked for.

    A tab's message to a widget may run a callback, whose output belongs to no cell. Nor does the
    kernel's complaint when a newly opened tab asks for widgets that it has not loaded.
    """
    may_run_callback = parent.kind in _COMM_MESSAGES and not parent.is_ours
    return parent.kind not in ("execute_request", "") and not may_run_callback
