"""The notebooks that agents have worked on, followed through renames."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.notebooks.document import Document
from paddock_jupyter.notebooks.files import Files
from paddock_jupyter.notebooks.places import Place, Places
from paddock_jupyter.notebooks.tabs import Tabs

_RENAMES_KEPT = 200


@dataclass(frozen=True)
class _Rename:
    """Of a file or a folder."""

    old: Path
    new: Path
    at_ms: float

    def applied_to(self, file: Path) -> Path:
        return self.new / file.relative_to(self.old) if file.is_relative_to(self.old) else file


class Documents:
    def __init__(
        self,
        places: Places,
        files: Files,
        tabs: Tabs,
        saved: Callable[[Path, str], Awaitable[None]],
    ) -> None:
        self.places = places
        self._files = files
        self._tabs = tabs
        self._saved = saved
        self._documents: dict[Path, Document] = {}
        self._renames: deque[_Rename] = deque(maxlen=_RENAMES_KEPT)

    def at(self, place: Place) -> Document:
        if place.file not in self._documents:
            self._documents[place.file] = Document(place, self._files, self._tabs, self._saved)
        return self._documents[place.file]

    async def meant_by(self, spelled: Path, since_ms: int) -> Place:
        """The notebook that had this path at `since_ms`, or that last had it if none does now."""

        def follow(renames: list[_Rename]) -> Place:
            place = self.places.of(spelled)
            for rename in renames:
                moved = rename.applied_to(place.file)
                if moved != place.file and (rename.at_ms >= since_ms or not place.file.exists()):
                    place = self.places.of(moved)
            return place

        return await asyncio.to_thread(follow, list(self._renames))

    async def create(self, place: Place, kernelspec: dict[str, str]) -> None:
        await self._files.create(place, kernelspec)
        self._documents.pop(place.file, None)
        kept = [rename for rename in self._renames if rename.old != place.file]
        self._renames = deque(kept, maxlen=_RENAMES_KEPT)

    def renamed(self, old: Path, new: Path) -> None:
        rename = _Rename(old, new, time.time() * 1000)
        self._renames.append(rename)
        for file in [file for file in self._documents if file.is_relative_to(old)]:
            document = self._documents.pop(file)
            document.place = self.places.of(rename.applied_to(file))
            self._documents[document.place.file] = document
