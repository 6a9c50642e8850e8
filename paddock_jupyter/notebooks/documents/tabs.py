"""The browser tabs that have notebooks or other files open, and asking them to work on one."""

import asyncio
import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.base import Model

# Every operation starts with a quick read, so a short timeout on that finds a dead tab early.
_READ_SECONDS = 5
_WORK_SECONDS = 60


class TabGoneError(Exception):
    """The tab closed or fell silent. It may or may not have done what it was asked."""


@dataclass(frozen=True)
class OpenFile:
    path: str
    dirty: bool


class Tab:
    def __init__(self, send: Callable[[Model], None]) -> None:
        self.send = send
        self.open_notebooks: dict[Path, OpenFile] = {}
        self.open_editors: dict[Path, OpenFile] = {}
        self.reported_at = 0.0
        self.gone = asyncio.Event()
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[wire.TabAnswer | None]] = {}

    def set_open_files(
        self, notebooks: dict[Path, OpenFile], editors: dict[Path, OpenFile]
    ) -> None:
        self.open_notebooks, self.open_editors = notebooks, editors
        self.reported_at = time.monotonic()

    async def ask(self, request: wire.TabRequest) -> wire.TabAnswer:
        if self.gone.is_set():
            raise TabGoneError
        request.id = next(self._ids)
        waiting = self._waiting[request.id] = asyncio.get_running_loop().create_future()
        self.send(request)
        is_ping = isinstance(request, wire.ReadNotebook) and not request.whole
        is_quick = is_ping or isinstance(request, wire.SaveEditor)
        try:
            await asyncio.wait([waiting], timeout=_READ_SECONDS if is_quick else _WORK_SECONDS)
        finally:
            del self._waiting[request.id]
        answer: wire.TabAnswer | None = waiting.result() if waiting.done() else None
        if answer is None:
            self.drop()
            raise TabGoneError
        if answer.error:
            raise NotebookError(f"JupyterLab, which has the notebook open, says: {answer.error}")
        return answer

    def receive_answer(self, answer: wire.TabAnswer) -> None:
        waiting = self._waiting.get(answer.id)
        if waiting and not waiting.done():
            waiting.set_result(answer)

    def drop(self) -> None:
        """Give up on the tab. If it wakes, it connects again and catches up from the files."""
        self.gone.set()
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)


class Tabs:
    def __init__(self) -> None:
        self._tabs: list[Tab] = []

    @contextmanager
    def connected(self, tab: Tab) -> Iterator[None]:
        self._tabs.append(tab)
        try:
            yield
        finally:
            self._tabs.remove(tab)
            tab.drop()

    def with_open(self, file: Path) -> list[tuple[Tab, str]]:
        """Return the tabs that have the file open, each with its own path for the file.

        The tab that the user works in comes first: one with unsaved edits, or else the last to
        report.
        """
        tabs = [tab for tab in self._tabs if file in tab.open_notebooks and not tab.gone.is_set()]
        tabs.sort(key=lambda tab: (tab.open_notebooks[file].dirty, tab.reported_at), reverse=True)
        return [(tab, tab.open_notebooks[file].path) for tab in tabs]

    def open_under(self, folder: Path, *, only_unsaved: bool = False) -> set[Path]:
        return {
            file
            for tab in self._tabs
            for file, notebook in tab.open_notebooks.items()
            if file.is_relative_to(folder) and (notebook.dirty or not only_unsaved)
        }

    async def save_editors_under(self, folder: Path) -> None:
        """Save the text editors that have unsaved edits. Failures are ignored."""
        unsaved = [
            (tab, editor.path)
            for tab in self._tabs
            for file, editor in tab.open_editors.items()
            if editor.dirty and file.is_relative_to(folder)
        ]
        # They are saved one at a time, because two tabs may have edits to the same file.
        for tab, path in unsaved:
            with suppress(TabGoneError, NotebookError):
                await tab.ask(wire.SaveEditor(path=path))

    def check_files_under(self, folder: Path) -> None:
        """Tell the tabs to check whether their open files in this folder have changed on disk."""
        for tab, file, path in self._open_files():
            if file.is_relative_to(folder):
                tab.send(wire.LookAtFile(path=path))

    async def show_restored(self, files: set[Path]) -> None:
        """Tell the tabs to close those of the files that are gone, and to reload the others."""
        for tab, file, path in self._open_files():
            if file not in files:
                continue
            if await asyncio.to_thread(os.path.exists, file):
                tab.send(wire.LookAtFile(path=path))
            else:
                tab.send(wire.FileDeleted(path=path))

    def _open_files(self) -> set[tuple[Tab, Path, str]]:
        return {
            (tab, file, opened.path)
            for tab in self._tabs
            for file, opened in (*tab.open_notebooks.items(), *tab.open_editors.items())
        }
