"""The queries on what agents changed in notebooks, and which cell sources they have seen."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from paddock_jupyter.protocol.notebooks import Mark
from paddock_jupyter.storage.database import Database

_OF_FILE = "notebook_id = (SELECT id FROM notebooks WHERE file = ?)"


class MarkVersion(Mark):
    """`outputs_digest` identifies the outputs that the cell had before the change."""

    outputs_digest: str | None = None


class StoredMark(MarkVersion):
    """A cell's mark, with what a rewind or its undo needs to bring back another version of it.

    A hidden mark's change has been taken back. `others` holds the marks that the chat's other
    turns left on the cell, oldest first.
    """

    is_hidden: bool = False
    others: list[MarkVersion] = Field(default_factory=list)


class NotebookTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def written(self, file: Path) -> str | None:
        query = "SELECT written FROM notebooks WHERE file = ?"
        rows = await self._database.rows(query, (str(file),))
        return rows[0][0] if rows else None

    async def set_written(self, file: Path, written: str) -> None:
        await self._database.execute(
            """INSERT INTO notebooks (file, written) VALUES (?, ?)
            ON CONFLICT (file) DO UPDATE SET written = excluded.written""",
            (str(file), written),
        )

    async def rename(self, old: Path, new: Path) -> None:
        """Update the paths of the notebooks after a file or a folder was renamed."""

        def work(connection: sqlite3.Connection) -> None:
            for (name,) in connection.execute("SELECT file FROM notebooks").fetchall():
                if Path(name).is_relative_to(old):
                    moved = str(new / Path(name).relative_to(old))
                    connection.execute("DELETE FROM notebooks WHERE file = ?", (moved,))
                    query = "UPDATE notebooks SET file = ? WHERE file = ?"
                    connection.execute(query, (moved, name))

        await self._database.write(work)

    async def marked_files(self) -> list[Path]:
        query = "SELECT file FROM notebooks WHERE id IN (SELECT notebook_id FROM cell_marks)"
        return [Path(file) for (file,) in await self._database.rows(query, ())]

    async def marks(self, file: Path) -> list[StoredMark]:
        query = f"SELECT body FROM cell_marks WHERE {_OF_FILE}"
        rows = await self._database.rows(query, (str(file),))
        return [StoredMark.model_validate_json(body) for (body,) in rows]

    async def put_mark(self, file: Path, mark: StoredMark) -> None:
        def work(connection: sqlite3.Connection) -> None:
            values = (notebook_id(connection, file), mark.cell_id, mark.chat_id, mark.to_json())
            connection.execute("INSERT OR REPLACE INTO cell_marks VALUES (?, ?, ?, ?)", values)

        await self._database.write(work)

    async def update_mark(self, file: Path, mark: StoredMark) -> None:
        """Does nothing if the mark was dropped meanwhile."""
        query = f"UPDATE cell_marks SET body = ? WHERE {_OF_FILE} AND cell_id = ?"
        await self._database.execute(query, (mark.to_json(), str(file), mark.cell_id))

    async def drop_mark(self, file: Path, cell_id: str) -> None:
        query = f"DELETE FROM cell_marks WHERE {_OF_FILE} AND cell_id = ?"
        await self._database.execute(query, (str(file), cell_id))

    async def seen(self, chat_id: str, file: Path) -> dict[str, str]:
        query = f"SELECT cell_id, digest FROM seen_cells WHERE chat_id = ? AND {_OF_FILE}"
        return dict(await self._database.rows(query, (chat_id, str(file))))

    async def record_seen(self, chat_id: str, file: Path, digests: Mapping[str, str]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            notebook = notebook_id(connection, file)
            rows = [(chat_id, notebook, *pair) for pair in digests.items()]
            connection.executemany("INSERT OR REPLACE INTO seen_cells VALUES (?, ?, ?, ?)", rows)

        await self._database.write(work)


def notebook_id(connection: sqlite3.Connection, file: Path) -> int:
    connection.execute("INSERT OR IGNORE INTO notebooks (file) VALUES (?)", (str(file),))
    query = "SELECT id FROM notebooks WHERE file = ?"
    return int(connection.execute(query, (str(file),)).fetchone()[0])
