"""One notebook, worked on where it lives: in the tab that has it open, or else in its file."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.notebooks.cell_ids import CellIds
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.files import Files
from paddock_jupyter.notebooks.places import Place
from paddock_jupyter.notebooks.snapshot import Snapshot
from paddock_jupyter.notebooks.stored import StoredNotebook
from paddock_jupyter.notebooks.tabs import Tab, TabGoneError, Tabs
from paddock_jupyter.protocol import notebooks as wire

# From the notebook as it is to the change, or to None if it needs none. May be called again.
Plan = Callable[[Snapshot], wire.Change | None]

_ATTEMPTS = 8


@dataclass(frozen=True)
class _InTab:
    snapshot: Snapshot
    tab: Tab
    path: str
    version: int


@dataclass(frozen=True)
class _InFile:
    snapshot: Snapshot
    stored: StoredNotebook


class Document:
    """`place` follows the notebook when it is renamed.

    `saved` is called with the file and its time of change after each save.
    """

    def __init__(
        self, place: Place, files: Files, tabs: Tabs, saved: Callable[[Path, str], Awaitable[None]]
    ) -> None:
        self.place = place
        # How many times a tab fell silent, and the file was used in its place.
        self.lost_tabs = 0
        # By display id: the cell that shows it, that run's count, and the indexes of its outputs.
        self.displays: dict[str, tuple[str, int | None, list[int]]] = {}
        self._files = files
        self._tabs = tabs
        self._saved = saved
        self._ids = CellIds()
        self._lock = asyncio.Lock()
        self._in_tab: _InTab | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._tabs.holding(self.place.file))

    async def read(self, *, whole: bool = False) -> Snapshot:
        """Unless `whole`, an open notebook's outputs have only their kinds."""
        async with self._lock:
            return (await self._load(whole)).snapshot

    async def save(self) -> Snapshot:
        """Saves an open notebook, so that closing its tab costs the user's edits nothing."""
        await self._files.check_writable(self.place)
        async with self._lock:
            reading = await self._load(whole=False)
            if isinstance(reading, _InTab):
                with suppress(TabGoneError):
                    await self._save_in(reading)
            return reading.snapshot

    async def change(self, plan: Plan, *, whole: bool = False) -> Snapshot:
        """Makes the change and saves it. Returns the notebook as it was just before."""
        await self._files.check_writable(self.place)
        async with self._lock:
            for _ in range(_ATTEMPTS):
                reading = await self._load(whole)
                with suppress(TabGoneError):
                    if await self._apply(reading, plan(reading.snapshot)):
                        return reading.snapshot
        raise NotebookError("The user is editing this cell right now. Read it again later.")

    async def show(self, plan: Plan) -> None:
        """For passing states: an open notebook is changed without being read or saved."""
        async with self._lock:
            for _ in range(_ATTEMPTS):
                reading = self._in_tab or await self._load(whole=False)
                self._in_tab = None
                with suppress(TabGoneError):
                    if await self._apply(reading, plan(reading.snapshot), save=False):
                        self._in_tab = reading if isinstance(reading, _InTab) else None
                        return

    async def _load(self, whole: bool) -> _InTab | _InFile:
        self._in_tab = None
        for tab, path in self._tabs.holding(self.place.file):
            try:
                answer = await tab.ask(wire.ReadNotebook(path=path, whole=False))
                if whole:
                    answer = await tab.ask(wire.ReadNotebook(path=path, whole=True))
            except TabGoneError:
                self.lost_tabs += 1
                continue
            if answer.notebook is not None:
                snapshot = await asyncio.to_thread(self._snapshot, answer.notebook, is_open=True)
                return _InTab(snapshot, tab, path, answer.version)
        stored = await self._files.read(self.place)
        snapshot = await asyncio.to_thread(self._snapshot, stored.notebook, is_open=False)
        return _InFile(snapshot, stored)

    def _snapshot(self, notebook: wire.Json, *, is_open: bool) -> Snapshot:
        ids = self._ids.of(notebook["cells"])
        return Snapshot.of(self.place.name, notebook, ids, is_open=is_open)

    async def _apply(
        self, reading: _InTab | _InFile, change: wire.Change | None, *, save: bool = True
    ) -> bool:
        """False if nothing was done, since the reading is out of date."""
        if change is None:
            return True
        if isinstance(reading, _InFile):
            if not await asyncio.to_thread(self.place.file.exists):
                return False
            await self._files.change(self.place, reading.stored, change)
            self._ids.follow(change)
            await self.announce_save()
            return True
        request = wire.ChangeNotebook(path=reading.path, version=reading.version, change=change)
        if (await reading.tab.ask(request)).stale:
            return False
        self._ids.follow(change)
        # A tab that closed the notebook just now has taken the change with it.
        return await self._save_in(reading) if save else True

    async def _save_in(self, reading: _InTab) -> bool:
        async with self._files.keeping_distrust(self.place):
            answer = await reading.tab.ask(wire.SaveNotebook(path=reading.path))
        if not answer.stale:
            await self.announce_save()
        return not answer.stale

    async def announce_save(self) -> None:
        """Its tabs then take in what the file holds."""
        await self._saved(self.place.file, await self._files.changed_at(self.place))
