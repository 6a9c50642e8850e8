"""How each notebook stood when a chat's agent was last told about it."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from paddock_jupyter.notebooks.documents.cell_ids import digest
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.results.write_behind import WriteBehind
from paddock_jupyter.storage.result_tables import ResultTables, ViewRow


@dataclass(kw_only=True)
class NotebookView:
    """The agent's own changes are entered at once, so that what differs later is someone else's."""

    # The id of the engine's memory that was told. It changes when a chat is reverted or cleared.
    reader: str
    at: float = field(default_factory=time.time)
    used_at: float = field(default_factory=time.time)
    life_id: str | None = None
    # The digest of each cell's source, by id and in order.
    digests: dict[str, str]
    # The cells that the agent added or moved. Their order in `digests` means nothing.
    placed: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    # The cells that the user has reverted in this chat's Changes or Review.
    reverted: list[str] = field(default_factory=list)

    def agent_wrote(self, cell_id: str, source: str) -> None:
        if cell_id not in self.digests:
            self.placed.append(cell_id)
        self.digests[cell_id] = digest(source)

    def agent_moved(self, cell_id: str) -> None:
        self.placed.append(cell_id)

    def agent_deleted(self, cell_id: str) -> None:
        self.digests.pop(cell_id, None)


def digests_of(notebook: Snapshot) -> dict[str, str]:
    return {cell.id: digest(cell.source) for cell in notebook.cells}


class NotebookViews:
    """Change a view and `put` it with no await after `get`, since tool calls run in parallel."""

    def __init__(self, tables: ResultTables) -> None:
        self._tables = tables
        self._unwritten: dict[tuple[str, Document], NotebookView] = {}
        self._writer = WriteBehind("Saving what a chat knows of its notebooks", self._write)

    async def get(self, chat_id: str, document: Document) -> NotebookView | None:
        if view := self._unwritten.get((chat_id, document)):
            return view
        body = await self._tables.view(chat_id, document.location.file)
        stored = NotebookView(**json.loads(body)) if body else None
        return self._unwritten.get((chat_id, document), stored)

    def put(self, chat_id: str, document: Document, view: NotebookView) -> None:
        self._unwritten[chat_id, document] = view
        self._writer.schedule()

    async def files(self, chat_id: str, limit: int) -> list[Path]:
        """The notebooks that the chat has used, the latest first."""
        await self.flush(chat_id)
        return await self._tables.viewed_files(chat_id, limit)

    async def flush(self, chat_id: str) -> None:
        if any(chat_id == owner for owner, _ in self._unwritten):
            await self._writer.flush()

    async def close(self) -> None:
        await self._writer.close()

    async def _write(self) -> None:
        # The database works in order, so a `get` from here on reads what is written now.
        views, self._unwritten = self._unwritten, {}
        rows = [
            ViewRow(chat_id, document.location.file, view.used_at, json.dumps(vars(view)))
            for (chat_id, document), view in views.items()
        ]
        if rows:
            await self._tables.put_views(rows)
