"""All that it takes to work on notebooks, put together over one Jupyter server."""

import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from paddock_jupyter.notebooks.documents import Documents
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.files import Files
from paddock_jupyter.notebooks.kernels import Kernels
from paddock_jupyter.notebooks.places import Places
from paddock_jupyter.notebooks.runs import Runs
from paddock_jupyter.notebooks.tabs import Tabs

_SAVES_KEPT = 5000


class Records(Protocol):
    """Whatever keeps facts about notebooks by their files."""

    async def saved(self, file: Path, changed_at: str) -> None: ...

    async def renamed(self, old: Path, new: Path) -> None: ...


class Workbench:
    def __init__(self, server: Any, places: Places, tabs: Tabs, records: Records) -> None:
        self.places = places
        self.tabs = tabs
        self.documents = Documents(places, Files(server.contents_manager), tabs, records.saved)
        self.kernels = Kernels(server.kernel_manager, server.session_manager, places)
        self.runs = Runs(self.kernels)
        self._records = records
        self._saves: deque[tuple[float, str]] = deque(maxlen=_SAVES_KEPT)
        self._events = server.event_logger
        self._listening = {
            "schema_id": server.contents_manager.event_schema_id,
            "listener": self._on_contents_event,
        }
        self._events.add_listener(**self._listening)

    async def save_open(self, folder: Path) -> None:
        """The notebooks in the folder that have unsaved edits, as far as they can be saved."""
        for file in self.tabs.open_under(folder, only_unsaved=True):
            with suppress(NotebookError):
                await self.documents.at(self.places.of(file)).save()

    async def show_restored(self, folder: Path, paths: Collection[str]) -> None:
        for file in self.tabs.open_under(folder):
            if file.relative_to(folder).as_posix() in paths:
                with suppress(NotebookError):
                    await self.documents.at(self.places.of(file)).announce_save()

    def saved_since(self, began: float, folder: Path) -> list[str]:
        """What was saved, renamed or deleted through Jupyter, from the folder."""
        files = {self.places.root / path for at, path in self._saves if at >= began}
        return [file.relative_to(folder).as_posix() for file in files if folder in file.parents]

    async def close(self) -> None:
        self._events.remove_listener(**self._listening)
        await self.runs.close()
        self.kernels.close()

    async def _on_contents_event(self, logger: Any, schema_id: str, data: dict[str, str]) -> None:
        if data["action"] in ("save", "rename", "delete"):
            self._saves.append((time.time(), data["path"].strip("/")))
        if data["action"] == "rename":
            self._saves.append((time.time(), data["source_path"].strip("/")))
            old, new = (self.places.of(data[key].strip("/")) for key in ("source_path", "path"))
            self.documents.renamed(old.file, new.file)
            await self._records.renamed(old.file, new.file)
