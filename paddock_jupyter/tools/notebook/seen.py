"""How much of each cell a chat's agent has been shown, and whether the cell has changed since."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from paddock_jupyter.notebooks.documents.cell_ids import digest
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.storage.notebook_tables import NotebookTables


class View(NamedTuple):
    """`read_up_to` is None if the agent has seen the whole source that has this digest.

    Otherwise it is the number of characters at the start that the agent has read.
    """

    digest: str
    read_up_to: int | None = None

    @classmethod
    def parse(cls, stored: str) -> "View":
        source_digest, _, count = stored.partition(":")
        return cls(source_digest, int(count) if count else None)

    def stored(self) -> str:
        return self.digest if self.read_up_to is None else f"{self.digest}:{self.read_up_to}"


class SeenCells:
    """Load it for one call, record what the call showed or wrote, and then save it."""

    @classmethod
    async def load(cls, tables: NotebookTables, chat_id: str, document: Document) -> "SeenCells":
        stored = await tables.seen(chat_id, document.location.file)
        return cls(tables, chat_id, document, stored)

    def __init__(
        self, tables: NotebookTables, chat_id: str, document: Document, stored: Mapping[str, str]
    ) -> None:
        self._tables = tables
        self._chat_id = chat_id
        self._document = document
        self._views = {cell_id: View.parse(view) for cell_id, view in stored.items()}
        self._unsaved: dict[str, str] = {}

    def record_whole(self, cell_id: str, source: str) -> None:
        self._set(cell_id, View(digest(source)))

    def record_excerpts(self, cells: Iterable[Cell]) -> None:
        """An excerpt does not count as having seen what the user changed elsewhere in a cell."""
        for cell in cells:
            if cell.id not in self._views:
                self._set(cell.id, View(digest(cell.source), 0))

    def record_part(self, cell: Cell, start: int, end: int) -> None:
        """Parts that follow one another from the start add up to the whole."""
        view = self._views.get(cell.id)
        read_up_to = view.read_up_to if view and view.digest == digest(cell.source) else 0
        if read_up_to is not None and start <= read_up_to:
            read_up_to = None if end >= len(cell.source) else max(end, read_up_to)
        self._set(cell.id, View(digest(cell.source), read_up_to))

    def record_replacement(self, cell: Cell, new_source: str) -> None:
        """The agent changed a part of the cell, so it knows as much of it as it did before."""
        view = self._views.get(cell.id)
        if view and view.digest == digest(cell.source):
            self._set(cell.id, View(digest(new_source), None if view.read_up_to is None else 0))

    def check_unchanged(self, cell: Cell) -> None:
        view = self._views.get(cell.id)
        if view and view.digest != digest(cell.source):
            raise NotebookError(
                f"{cell.label} was changed by the user since you read it, so it was left as it is. "
                "Call cell_read, and keep their change in yours."
            )

    def check_seen_whole(self, cell: Cell) -> None:
        view = self._views.get(cell.id)
        if view and view.read_up_to is not None:
            raise NotebookError(
                f"You were shown only part of {cell.label}, so replacing its whole source would "
                "lose the rest. Change it with `old` and `new`, or read all of it with cell_read."
            )

    async def save(self) -> None:
        if self._unsaved:
            await self._tables.record_seen(
                self._chat_id, self._document.location.file, self._unsaved
            )
            self._unsaved = {}

    def _set(self, cell_id: str, view: View) -> None:
        if self._views.get(cell_id) != view:
            self._views[cell_id] = view
            self._unsaved[cell_id] = view.stored()
