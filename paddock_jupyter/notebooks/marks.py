"""The marks on cells that an agent changed. They are stored in the database, not the notebook."""

import asyncio
import difflib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.saved_cells import (
    SavedCell,
    find_saved_cell,
    read_saved_cells,
)
from paddock_jupyter.notebooks.documents.tabs import Tabs
from paddock_jupyter.notebooks.mark_undo import undo_change
from paddock_jupyter.protocol.notebooks import AgentsWork, Mark
from paddock_jupyter.storage.notebook_tables import MarkVersion, NotebookTables, StoredMark

# Finding the least difference takes quadratic time, so longer sources are shown as replaced.
_MAX_COMPARED_LINES = 2000
_DIFF_HEADER_LINES = 3
_VERSIONS_KEPT = 20


def source_diff(before: str, after: str) -> list[str]:
    """Lines that start with "+", "-", " " or, between hunks, "@"."""
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    lines = list(difflib.unified_diff(old, new, lineterm=""))[_DIFF_HEADER_LINES:]
    return ["@ …" if line.startswith("@") else line for line in lines]


class Author(NamedTuple):
    """The chat that changed a cell, and the user's message that began that turn."""

    chat_id: str
    message_id: str
    seq: int


class Marks:
    def __init__(self, tables: NotebookTables, tabs: Tabs) -> None:
        self._tables = tables
        self._tabs = tabs

    async def saved(self, file: Path, changed_at: str) -> None:
        await self._tables.set_written(file, changed_at)
        await self.send_to_tabs(file)

    async def renamed(self, old: Path, new: Path) -> None:
        await self._tables.rename(old, new)
        await self.send_to_tabs(new)

    async def restored(self, files: Collection[Path]) -> None:
        """Make the marks describe these files, which a rewind or a discard has just replaced."""
        for file in await self._tables.marked_files():
            if file not in files:
                continue
            cells = await asyncio.to_thread(read_saved_cells, file)
            for mark in await self._tables.marks(file):
                matching = _matching_version(mark, cells)
                if matching != mark:
                    await self._tables.update_mark(file, matching)

    async def put(
        self, file: Path, cell_id: str, before: str | None, after: str, author: Author
    ) -> None:
        """Consecutive changes to one cell share a mark, so its Undo reverses all of them."""
        earlier = await self._find(file, cell_id)
        if earlier and not earlier.is_hidden and earlier.after == before:
            before, digest = earlier.before, earlier.outputs_digest
        elif before is None:
            digest = None
        else:
            digest = await asyncio.to_thread(_outputs_digest, file, cell_id, after)
        others = [
            version
            for version in (_versions(earlier) if earlier else [])
            if version.chat_id == author.chat_id and version.message_id != author.message_id
        ]
        mark = StoredMark(
            cell_id=cell_id,
            before=before,
            after=after,
            diff=source_diff(before or "", after),
            chat_id=author.chat_id,
            message_id=author.message_id,
            seq=author.seq,
            outputs_digest=digest,
            others=others[-_VERSIONS_KEPT:],
        )
        await self._tables.put_mark(file, mark)
        await self.send_to_tabs(file)

    async def drop(self, file: Path, cell_ids: Collection[str]) -> None:
        """The tabs are told only at the end, or the marks that they had removed would come back."""
        for cell_id in cell_ids:
            await self._tables.drop_mark(file, cell_id)
        await self.send_to_tabs(file)

    async def hide(self, file: Path, cell_ids: Collection[str]) -> None:
        """The mark comes back if a rewind, or the undo of one, restores the agent's change."""
        for mark in await self._tables.marks(file):
            if mark.cell_id in cell_ids:
                await self._tables.update_mark(file, mark.model_copy(update={"is_hidden": True}))
        await self.send_to_tabs(file)

    async def undo(self, document: Document, cell_id: str) -> None:
        mark = await self._find(document.location.file, cell_id)
        if mark and not mark.is_hidden:
            await undo_change(document, mark)
            await self.hide(document.location.file, [cell_id])

    async def send_to_tabs(self, file: Path) -> None:
        if not self._tabs.with_open(file):
            return
        written, stored = await self._tables.written(file), await self._tables.marks(file)
        fields = set(Mark.model_fields)
        marks = [Mark(**mark.model_dump(include=fields)) for mark in stored if not mark.is_hidden]
        for tab, path in self._tabs.with_open(file):
            tab.send(AgentsWork(path=path, written=written, marks=marks))

    async def _find(self, file: Path, cell_id: str) -> StoredMark | None:
        marks = await self._tables.marks(file)
        return next((mark for mark in marks if mark.cell_id == cell_id), None)


def _outputs_digest(file: Path, cell_id: str, source: str) -> str | None:
    cell = find_saved_cell(read_saved_cells(file), cell_id, source)
    return cell.outputs_digest() if cell else None


def _versions(mark: StoredMark) -> list[MarkVersion]:
    current = MarkVersion(**mark.model_dump(include=set(MarkVersion.model_fields)))
    return [*mark.others, current]


def _matching_version(mark: StoredMark, cells: list[SavedCell]) -> StoredMark:
    """Return the mark as it should be, now that the notebook has these cells."""
    versions = _versions(mark)
    for version in reversed(versions):
        if find_saved_cell(cells, mark.cell_id, version.after):
            others = [other for other in versions if other is not version]
            return StoredMark(**version.model_dump(), others=others)
    source = next((cell.source for cell in cells if cell.id == mark.cell_id), None)
    if source is None or any(version.before == source for version in versions):
        return mark.model_copy(update={"is_hidden": True})
    # The user has edited the cell, so its source does not tell whether the change is still in it.
    return mark
