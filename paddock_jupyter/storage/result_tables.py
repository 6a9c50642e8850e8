"""The queries on what agents ran, and on what each chat was last told about its notebooks."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.notebook_tables import notebook_id

# Past this size of all runs together, the oldest are deleted.
MAX_RUN_BYTES = 256 << 20


class RunRow(NamedTuple):
    turn_id: str
    file: Path
    body: str


class ViewRow(NamedTuple):
    chat_id: str
    file: Path
    used_at: float
    body: str


class ResultTables:
    def __init__(self, database: Database, max_run_bytes: int = MAX_RUN_BYTES) -> None:
        self._database = database
        self._max_run_bytes = max_run_bytes

    async def add_runs(self, rows: Sequence[RunRow]) -> None:
        """The runs of a turn that no chat has any longer are left out."""

        def work(connection: sqlite3.Connection) -> None:
            for turn_id, file, body in rows:
                connection.execute(
                    """INSERT INTO agent_runs (turn_id, notebook_id, size, body) SELECT ?, ?, ?, ?
                    WHERE EXISTS (SELECT 1 FROM chat_turns WHERE turn_id = ?)""",
                    (turn_id, notebook_id(connection, file), len(body), body, turn_id),
                )
            (total,) = connection.execute("SELECT total(size) FROM agent_runs").fetchone()
            while total > self._max_run_bytes:
                query = "SELECT id, size FROM agent_runs ORDER BY id LIMIT 1"
                oldest, size = connection.execute(query).fetchone()
                connection.execute("DELETE FROM agent_runs WHERE id = ?", (oldest,))
                total -= size

        await self._database.write(work)

    async def runs(self, turn_ids: Collection[str]) -> list[RunRow]:
        """Oldest first."""
        rows = await self._database.rows(
            """SELECT turn_id, file, body FROM agent_runs
            JOIN notebooks ON notebooks.id = notebook_id
            WHERE turn_id IN (SELECT value FROM json_each(?)) ORDER BY agent_runs.id""",
            (json.dumps(list(turn_ids)),),
        )
        return [RunRow(turn_id, Path(file), body) for turn_id, file, body in rows]

    async def put_views(self, rows: Sequence[ViewRow]) -> None:
        """The views of a chat that has been deleted are left out."""

        def work(connection: sqlite3.Connection) -> None:
            for chat_id, file, used_at, body in rows:
                connection.execute(
                    """INSERT OR REPLACE INTO notebook_views SELECT ?, ?, ?, ?
                    WHERE EXISTS (SELECT 1 FROM chat_turns WHERE chat_id = ?)""",
                    (chat_id, notebook_id(connection, file), used_at, body, chat_id),
                )

        await self._database.write(work)

    async def view(self, chat_id: str, file: Path) -> str | None:
        rows = await self._database.rows(
            """SELECT body FROM notebook_views JOIN notebooks ON notebooks.id = notebook_id
            WHERE chat_id = ? AND file = ?""",
            (chat_id, str(file)),
        )
        return rows[0][0] if rows else None

    async def viewed_files(self, chat_id: str, limit: int) -> list[Path]:
        """The notebooks that the chat has used, the latest first."""
        rows = await self._database.rows(
            """SELECT file FROM notebook_views JOIN notebooks ON notebooks.id = notebook_id
            WHERE chat_id = ? ORDER BY used_at DESC LIMIT ?""",
            (chat_id, limit),
        )
        return [Path(file) for (file,) in rows]
