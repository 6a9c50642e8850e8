"""The browser tabs that have notebooks open, and asking them to work on one."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.base import Model

# A reading comes before all else, and so finds out whether the tab is awake.
_READ_SECONDS = 5
_WORK_SECONDS = 60


class TabGoneError(Exception):
    """The tab closed or fell silent. It may or may not have done what it was asked."""


@dataclass(frozen=True)
class Held:
    path: str
    dirty: bool


class Tab:
    def __init__(self, send: Callable[[Model], None]) -> None:
        self.send = send
        self.held: dict[Path, Held] = {}
        self.heard_at = 0.0
        self.gone = asyncio.Event()
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[wire.TabAnswer | None]] = {}

    def hold(self, held: dict[Path, Held]) -> None:
        self.held, self.heard_at = held, time.monotonic()

    async def ask(self, request: wire.TabRequest) -> wire.TabAnswer:
        if self.gone.is_set():
            raise TabGoneError
        request.id = next(self._ids)
        waiting = self._waiting[request.id] = asyncio.get_running_loop().create_future()
        self.send(request)
        is_ping = isinstance(request, wire.ReadNotebook) and not request.whole
        try:
            await asyncio.wait([waiting], timeout=_READ_SECONDS if is_ping else _WORK_SECONDS)
        finally:
            del self._waiting[request.id]
        answer: wire.TabAnswer | None = waiting.result() if waiting.done() else None
        if answer is None:
            self.drop()
            raise TabGoneError
        if answer.error:
            raise NotebookError(f"JupyterLab, which has the notebook open, says: {answer.error}")
        return answer

    def hear(self, answer: wire.TabAnswer) -> None:
        waiting = self._waiting.get(answer.id)
        if waiting and not waiting.done():
            waiting.set_result(answer)

    def drop(self) -> None:
        """When it wakes it connects anew, and catches up from the files."""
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

    def holding(self, file: Path) -> list[tuple[Tab, str]]:
        """With each tab's path for the file. First comes the tab that the user works in."""
        tabs = [tab for tab in self._tabs if file in tab.held and not tab.gone.is_set()]
        tabs.sort(key=lambda tab: (tab.held[file].dirty, tab.heard_at), reverse=True)
        return [(tab, tab.held[file].path) for tab in tabs]

    def open_under(self, folder: Path, *, only_unsaved: bool = False) -> set[Path]:
        held = (pair for tab in self._tabs for pair in tab.held.items())
        wanted = (file for file, state in held if state.dirty or not only_unsaved)
        return {file for file in wanted if file.is_relative_to(folder)}

    def look_under(self, folder: Path) -> None:
        for tab in self._tabs:
            for file, held in tab.held.items():
                if file.is_relative_to(folder):
                    tab.send(wire.LookAtFile(path=held.path))
