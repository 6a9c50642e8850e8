"""One notebook, worked on where it lives: in the tab that has it open, or else in its file."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import nbformat

from paddock_jupyter.notebooks.documents.batches import Batches
from paddock_jupyter.notebooks.documents.cell_ids import CellIds
from paddock_jupyter.notebooks.documents.files import Files
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.documents.readings import InFile, InTab, Reading
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.documents.tabs import TabGoneError, Tabs
from paddock_jupyter.notebooks.documents.unsaved import Deferrable, UnsavedChange, UnsavedChanges
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire

# Takes the notebook as it is now, and returns the change to make, or None if none is needed. It is
# called again if the notebook changes before the change is applied.
Plan = Callable[[Snapshot], wire.Change | None]

_ATTEMPTS = 8
_KEEPS_CHANGING = "Someone else keeps changing the notebook right now. Read it again later."
_USES_NOTEBOOK_FILES = re.compile(r"ipynb|nbconvert|nbformat|jupytext|\bgit\b")


class Document:
    """Reads and changes one notebook.

    `location` is updated when the notebook is renamed. After each save, `saved` is called with the
    file and its modification time.
    """

    def __init__(
        self,
        location: NotebookLocation,
        files: Files,
        tabs: Tabs,
        saved: Callable[[Path, str], Awaitable[None]],
    ) -> None:
        self.location = location
        # How many times a tab stopped answering, so that the file was used instead.
        self.lost_tabs = 0
        # Someone other than Paddock is known to have changed a cell after this time.
        self.edited_by_others_after = 0.0
        self._last_read_at = 0.0
        self._files = files
        self._tabs = tabs
        self._saved = saved
        self._ids = CellIds()
        self._lock = asyncio.Lock()
        self._in_tab: InTab | None = None
        # At most one snapshot, which lasts only as long as its parsed file is kept elsewhere.
        self._snapshot_of: WeakKeyDictionary[StoredNotebook, Snapshot] = WeakKeyDictionary()
        self._batches = Batches(self.save_batches, self._finish_batch)
        self._unsaved = UnsavedChanges()
        # Why a change of the batch had to be dropped. The end of the batch reports it.
        self._conflict: NotebookError | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._tabs.with_open(self.location.file))

    @property
    def is_in_batch(self) -> bool:
        """Whether the caller's changes wait for a batch to save them."""
        return self._batches.is_inside

    def last_known_number(self, cell_id: str) -> int | None:
        """The cell's place when the notebook was last read or changed, counting from 1."""
        return self._ids.number_of(cell_id)

    async def paired_files(self) -> list[Path]:
        """The text files that Jupytext pairs with it, which are read and saved with it."""
        return await self._files.paired_files(self.location)

    async def read(self, *, whole: bool = False, as_shown: bool = False) -> Snapshot:
        """Read the notebook. Unless `whole` is set, an open one's outputs have only their types.

        An open one first takes in the changes to its file. A reading that nobody asked for must
        not change what the user sees, so it sets `as_shown`.
        """
        async with self._lock:
            return (await self._load(whole, as_shown)).snapshot

    async def read_with_trust(self) -> tuple[Snapshot, bool]:
        """Read the whole notebook, and say whether the scripts in its outputs may run."""
        async with self._lock:
            reading = await self._load(whole=True)
            if isinstance(reading, InFile):
                return reading.snapshot, await self._files.is_signed(reading.saved)
            # The signature says nothing of outputs that were pasted or merged in since the save.
            is_signed = await self._files.is_signed(await self._files.read(self.location))
            return reading.snapshot, is_signed and reading.is_trusted

    async def save(self) -> Snapshot:
        """Save what is unsaved, so that the user's edits survive closing the notebook's tab."""
        await self._files.check_writable(self.location)
        async with self._lock:
            reading = await self._load(whole=False)
            if isinstance(reading, InTab) or self._unsaved:
                with suppress(TabGoneError):
                    await self._save(reading)
            return reading.snapshot

    async def change(self, plan: Plan, *, whole: bool = False) -> Snapshot:
        """Makes the change and saves it. Returns the notebook as it was just before."""
        await self._files.check_writable(self.location)
        async with self._lock:
            for _ in range(_ATTEMPTS):
                reading = await self._load(whole)
                with suppress(TabGoneError):
                    if await self._apply(reading, plan(reading.snapshot)):
                        return reading.snapshot
        raise NotebookError("The user is editing this cell right now. Read it again later.")

    async def replace_cells(
        self, plan: Callable[[Snapshot], list[Cell]], *, keeps_trust: bool
    ) -> None:
        """Save the notebook, and write the planned cells to its file in one go.

        The tabs that have it open then merge the file in, so nothing that is typed meanwhile is
        lost. `plan` is called again if the file changes first.
        """
        await self.save()
        async with self._lock:
            self._in_tab = None
            for _ in range(_ATTEMPTS):
                reading = await self._read_file()
                stored = await asyncio.to_thread(_with_planned_cells, reading, plan)
                saved = reading.saved
                if await self._files.write(self.location, saved, stored, keeps_trust=keeps_trust):
                    await self.announce_save()
                    return
        raise NotebookError(_KEEPS_CHANGING)

    def batch(self) -> AbstractAsyncContextManager[None]:
        """Changes inside this block are saved together: every second, and however it ends.

        Leaving it raises NotebookError if they could not all be saved.
        """
        return self._batches.open()

    async def save_before_running(self, code: str) -> None:
        """Save the batch so far if the code looks as if it reads the notebook's file."""
        if _USES_NOTEBOOK_FILES.search(code):
            await self.save_batches()

    async def save_batches(self) -> None:
        """Save what the open batches have changed so far. A failure is left for them to report."""
        if self._unsaved:
            with suppress(NotebookError):
                await self._save_unsaved()

    async def show(self, plan: Plan) -> float:
        """Apply a temporary change, such as the outputs of a running cell.

        An open notebook is not saved, and is not read again while the last reading is still valid.
        Returns how many seconds the change took, without any wait for a save that was under way.
        """
        async with self._lock:
            began = time.monotonic()
            await self._show(plan)
            return time.monotonic() - began

    async def announce_save(self) -> None:
        """Report that the file was saved, so that the tabs that have it open load its content."""
        await self._saved(self.location.file, await self._files.changed_at(self.location))

    async def close(self) -> None:
        """Save the batches that are still open."""
        await self._batches.close()

    async def _show(self, plan: Plan) -> None:
        for _ in range(_ATTEMPTS):
            reading = self._in_tab or await self._load(whole=False)
            self._in_tab = None
            change = plan(reading.snapshot)
            if isinstance(reading, InFile):
                if await self._apply(reading, change):
                    return
                continue
            with suppress(TabGoneError):
                if change is None or await self._changed(reading, change):
                    self._in_tab = reading
                    self._follow(change, reading)
                    return

    async def _load(self, whole: bool, as_shown: bool = False) -> Reading:
        """Read the notebook, and make again any unsaved changes that it no longer has."""
        self._in_tab = None
        for _ in range(_ATTEMPTS * (len(self._unsaved) + 1)):
            reading = await self._read_tab(whole, as_shown) or await self._read_file()
            if not self._unsaved.to_redo:
                return reading
            unsaved = self._unsaved.to_redo[0]
            try:
                change = unsaved.planned_on(reading.snapshot)
                if not await self._apply_unsaved(reading, change, unsaved):
                    continue
            except TabGoneError:
                continue
            except NotebookError as error:
                self._conflict = error
            self._unsaved.to_redo.popleft()
        raise NotebookError(_KEEPS_CHANGING)

    async def _read_tab(self, whole: bool, as_shown: bool) -> InTab | None:
        for tab, path in self._tabs.with_open(self.location.file):
            try:
                answer = await tab.ask(wire.ReadNotebook(path=path, whole=False, as_shown=as_shown))
                if whole:
                    answer = await tab.ask(
                        wire.ReadNotebook(path=path, whole=True, as_shown=as_shown)
                    )
            except TabGoneError:
                self.lost_tabs += 1
                continue
            if answer.notebook is not None:
                if not self._unsaved.are_in_tab(tab, answer.version):
                    self._lose_unsaved()
                self._snapshot_of.clear()
                snapshot = await asyncio.to_thread(self._snapshot, answer.notebook, is_open=True)
                return InTab(snapshot, tab, path, answer.version, answer.is_trusted)
        return None

    async def _read_file(self) -> InFile:
        holder = self._unsaved.holder
        known = holder.saved if isinstance(holder, InFile) else None
        saved = await self._files.read(self.location, known)
        if isinstance(holder, InFile) and saved is known:
            stored = holder.draft
        else:
            self._lose_unsaved()
            stored = saved.notebook
        snapshot = self._snapshot_of.get(stored)
        if snapshot and snapshot.name == self.location.name:
            self._last_read_at = time.time()
        else:
            self._snapshot_of.clear()
            snapshot = await asyncio.to_thread(self._snapshot, stored.notebook, is_open=False)
            self._snapshot_of[stored] = snapshot
        return InFile(snapshot, saved, stored)

    def _lose_unsaved(self) -> None:
        if self._unsaved.holder:
            self._ids = self._unsaved.lose_holder()
            self._snapshot_of.clear()

    def _snapshot(self, notebook: wire.Json, *, is_open: bool) -> Snapshot:
        expected = self._ids.known_sources
        ids = self._ids.of(notebook["cells"])
        if self._ids.known_sources != expected:
            self.edited_by_others_after = self._last_read_at
        self._last_read_at = time.time()
        return Snapshot.of(self.location.name, notebook, ids, is_open=is_open)

    async def _apply(self, reading: Reading, change: wire.Change | None) -> bool:
        """Apply the change. Returns False if it was not made because the reading is out of date."""
        if change is None:
            return True
        if self._batches.is_inside and isinstance(change, Deferrable):
            unsaved = UnsavedChange(change, reading.snapshot)
            return await self._apply_unsaved(reading, change, unsaved)
        changed = await self._changed(reading, change)
        if changed is None:
            return False
        if isinstance(changed, InTab):
            self._follow(change, changed)
            # If the tab closed the notebook just now, the change is lost and the save reports it.
            return await self._save(changed)
        if not await self._save(changed):
            return False
        self._follow(change, changed)
        return True

    async def _apply_unsaved(
        self, reading: Reading, change: Deferrable | None, unsaved: UnsavedChange
    ) -> bool:
        changed = await self._changed(reading, change) if change else reading
        if changed is None:
            return False
        self._unsaved.add(unsaved, changed, self._ids.copy())
        self._follow(change, changed)
        return True

    async def _changed(self, reading: Reading, change: wire.Change) -> Reading | None:
        """Change the tab's notebook or the file's draft. Returns None if the tab's has moved on."""
        if isinstance(reading, InFile):
            draft = await asyncio.to_thread(reading.draft.changed, change)
            return InFile(reading.snapshot, reading.saved, draft)
        request = wire.ChangeNotebook(path=reading.path, version=reading.version, change=change)
        return None if (await reading.tab.ask(request)).stale else reading

    def _follow(self, change: wire.Change | None, changed: Reading) -> None:
        """Bring the ids and the snapshot up to date without going through the whole notebook."""
        if change is None:
            return
        self._ids.follow(change)
        self._snapshot_of.clear()
        if isinstance(changed, InFile) and isinstance(change, Deferrable):
            cell = changed.draft.cell(change.index)
            self._snapshot_of[changed.draft] = changed.snapshot.after(change, cell)

    async def _save(self, reading: Reading) -> bool:
        """Returns False if nothing was saved because the reading is out of date."""
        if isinstance(reading, InFile):
            is_saved = await self._files.write(self.location, reading.saved, reading.draft)
        else:
            async with self._files.keeping_untrusted(self.location):
                is_saved = not (await reading.tab.ask(wire.SaveNotebook(path=reading.path))).stale
        if is_saved:
            self._unsaved.clear()
            await self.announce_save()
        return is_saved

    async def _save_unsaved(self) -> None:
        async with self._lock:
            for _ in range(_ATTEMPTS):
                if not self._unsaved:
                    return
                with suppress(TabGoneError):
                    await self._save(await self._load(whole=False))
            if self._unsaved:
                raise NotebookError(_KEEPS_CHANGING)

    async def _finish_batch(self) -> None:
        try:
            await self._save_unsaved()
        except NotebookError:
            # The caller reports that the changes failed, so a later save must not bring them back.
            async with self._lock:
                self._lose_unsaved()
                self._unsaved.clear()
            raise
        finally:
            conflict, self._conflict = self._conflict, None
        if conflict:
            raise conflict


def _with_planned_cells(reading: InFile, plan: Callable[[Snapshot], list[Cell]]) -> StoredNotebook:
    """A cell that the plan hands back untouched keeps its text in the file."""
    stored, own = reading.draft, reading.snapshot.cells
    nodes = []
    for cell in plan(reading.snapshot):
        if cell.index < len(own) and own[cell.index] is cell:
            nodes.append(stored.cell(cell.index))
        else:
            nodes.append(nbformat.from_dict(cell.as_json(with_id=stored.has_cell_ids)))
    return stored.with_cells(nodes)
