"""The notebooks that agents have worked on, followed through renames."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.files import Files
from paddock_jupyter.notebooks.documents.locations import NotebookLocation, NotebookLocator
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.documents.tabs import Tabs

_RENAMES_KEPT = 200


@dataclass(frozen=True)
class _Rename:
    """The rename of a file or a folder."""

    old: Path
    new: Path
    at_ms: float

    def applied_to(self, file: Path) -> Path:
        return self.new / file.relative_to(self.old) if file.is_relative_to(self.old) else file


class Documents:
    def __init__(
        self,
        locator: NotebookLocator,
        files: Files,
        tabs: Tabs,
        saved: Callable[[Path, str], Awaitable[None]],
    ) -> None:
        self.locator = locator
        self._files = files
        self._tabs = tabs
        self._saved = saved
        self._documents: dict[Path, Document] = {}
        self._renames: deque[_Rename] = deque(maxlen=_RENAMES_KEPT)

    def at(self, location: NotebookLocation) -> Document:
        if location.file not in self._documents:
            self._documents[location.file] = Document(
                location, self._files, self._tabs, self._saved
            )
        return self._documents[location.file]

    @property
    def last_rename_ms(self) -> float:
        return self._renames[-1].at_ms if self._renames else 0

    def edited_by_others(self, since: float) -> list[Path]:
        """The notebooks in which someone else is known to have changed a cell since that time."""
        documents = self._documents.items()
        return [file for file, document in documents if document.edited_by_others_after >= since]

    async def follow_renames(self, given: Path, since_ms: int) -> NotebookLocation:
        """Find the notebook that a path refers to, following renames.

        That is the notebook that had the path at `since_ms`. If no file has the path now, it is the
        notebook that last had it.
        """

        def follow(renames: list[_Rename]) -> NotebookLocation:
            location = self.locator.locate(given)
            for rename in renames:
                moved = rename.applied_to(location.file)
                if moved != location.file and (
                    rename.at_ms >= since_ms or not location.file.exists()
                ):
                    location = self.locator.locate(moved)
            return location

        return await asyncio.to_thread(follow, list(self._renames))

    async def create(self, location: NotebookLocation, kernelspec: dict[str, str]) -> None:
        await self._files.create(location, kernelspec)
        self._forget_earlier(location.file)

    async def create_from(
        self, location: NotebookLocation, stored: StoredNotebook, *, is_trusted: bool
    ) -> None:
        await self._files.create_from(location, stored, is_trusted=is_trusted)
        self._forget_earlier(location.file)

    async def save_batches_under(self, folder: Path) -> None:
        for file, document in list(self._documents.items()):
            if file.is_relative_to(folder):
                await document.save_batches()

    async def close(self) -> None:
        for document in list(self._documents.values()):
            await document.close()

    def renamed(self, old: Path, new: Path) -> None:
        rename = _Rename(old, new, time.time() * 1000)
        self._renames.append(rename)
        for file in [file for file in self._documents if file.is_relative_to(old)]:
            document = self._documents.pop(file)
            document.location = self.locator.locate(rename.applied_to(file))
            self._documents[document.location.file] = document

    def _forget_earlier(self, file: Path) -> None:
        """A new notebook has nothing to do with one that had its path before."""
        self._documents.pop(file, None)
        kept = [rename for rename in self._renames if rename.old != file]
        self._renames = deque(kept, maxlen=_RENAMES_KEPT)
