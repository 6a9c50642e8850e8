"""Checks which parts of a finding's place exist, so that no link is dead."""

import asyncio
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.protocol.opinions import Finding

# Counting the lines of a larger file would take too long, so a link opens it at its top.
_MAX_COUNTED_BYTES = 20 << 20


@dataclass(frozen=True)
class Located:
    """A finding with only those parts of its place that exist. Lab opens it at `lab_path`."""

    finding: Finding
    lab_path: str | None = None


class Places:
    """The places in one chat's folder. Each notebook is read only once, so do not keep this."""

    def __init__(self, notebooks: Notebooks, folder: Path) -> None:
        self._notebooks = notebooks
        self._folder = folder
        self._read: dict[Path, Snapshot | None] = {}

    async def follow_renames(self, finding: Finding, since_ms: int) -> Finding:
        """The finding with its file's present path, if that is still in the folder."""
        if not finding.path:
            return finding
        documents = self._notebooks.documents
        file = (await documents.follow_renames(self._folder / finding.path, since_ms)).file
        if not file.is_relative_to(self._folder):
            return finding
        return finding.model_copy(update={"path": file.relative_to(self._folder).as_posix()})

    async def locate(self, given: Finding) -> Located:
        found = Finding(title=given.title, detail=given.detail)
        location = await asyncio.to_thread(self._file_in_folder, given.path)
        if location is None:
            return Located(found)
        found.path = location.file.relative_to(self._folder).as_posix()
        if location.file.suffix.lower() == ".ipynb":
            notebook = await self._notebook(location) if given.cell_id else None
            if notebook and (cell := notebook.find(given.cell_id or "")):
                found.cell_id, found.cell_number = cell.id, cell.index + 1
        elif given.line and await asyncio.to_thread(_has_line, location.file, given.line):
            found.line = given.line
        return Located(found, location.path)

    def _file_in_folder(self, path: str | None) -> NotebookLocation | None:
        if not path or "\0" in path:
            return None
        location = self._notebooks.locator.locate(self._folder / path)
        # Unlike `Path.is_file`, this does not raise for a name that is too long.
        is_file = os.path.isfile(location.file)  # noqa: PTH113
        return location if is_file and location.file.is_relative_to(self._folder) else None

    async def _notebook(self, location: NotebookLocation) -> Snapshot | None:
        if location.file not in self._read:
            document = self._notebooks.documents.at(location)
            try:
                self._read[location.file] = await document.read(as_shown=True)
            except (PaddockError, OSError):
                self._read[location.file] = None
        return self._read[location.file]


def _has_line(file: Path, number: int) -> bool:
    try:
        size = file.stat().st_size
        if size > _MAX_COUNTED_BYTES or not 0 < number <= size:
            return False
        with file.open("rb") as lines:
            return any(islice(lines, number - 1, number))
    except OSError:
        return False
