"""The queries on what agents did in notebooks, and saw of them."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from paddock_jupyter.protocol.notebooks import Mark
from paddock_jupyter.storage.database import Database

_OF_FILE = "notebook_id = (SELECT id FROM notebooks WHERE file = ?)"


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
        """Of a file or a folder."""

        def work(connection: sqlite3.Connection) -> None:
            for (name,) in connection.execute("SELECT file FROM notebooks").fetchall():
                if Path(name).is_relative_to(old):
                    moved = str(new / Path(name).relative_to(old))
                    connection.execute("DELETE FROM notebooks WHERE file = ?", (moved,))
                    query = "UPDATE notebooks SET file = ? WHERE file = ?"
                    connection.execute(query, (moved, name))

        await self._database.write(work)

    async def marks(self, file: Path) -> list[Mark]:
        query = f"SELECT body FROM cell_marks WHERE {_OF_FILE}"
        rows = await self._database.rows(query, (str(file),))
        return [Mark.model_validate_json(body) for (body,) in rows]

    async def put_mark(self, file: Path, mark: Mark) -> None:
        def work(connection: sqlite3.Connection) -> None:
            values = (_notebook_id(connection, file), mark.cell_id, mark.chat_id, mark.to_json())
            connection.execute("INSERT OR REPLACE INTO cell_marks VALUES (?, ?, ?, ?)", values)

        await self._database.write(work)

    async def drop_mark(self, file: Path, cell_id: str) -> None:
        query = f"DELETE FROM cell_marks WHERE {_OF_FILE} AND cell_id = ?"
        await self._database.execute(query, (str(file), cell_id))

    async def seen(self, chat_id: str, file: Path) -> dict[str, str]:
        query = f"SELECT cell_id, digest FROM seen_cells WHERE chat_id = ? AND {_OF_FILE}"
        return dict(await self._database.rows(query, (chat_id, str(file))))

    async def see(self, chat_id: str, file: Path, digests: Mapping[str, str]) -> None:
        def work(connection: sqlite3.Connection) -> None:
            notebook_id = _notebook_id(connection, file)
            rows = [(chat_id, notebook_id, *pair) for pair in digests.items()]
            connection.executemany("INSERT OR REPLACE INTO seen_cells VALUES (?, ?, ?, ?)", rows)

        await self._database.write(work)


def _notebook_id(connection: sqlite3.Connection, file: Path) -> int:
    connection.execute("INSERT OR IGNORE INTO notebooks (file) VALUES (?)", (str(file),))
    query = "SELECT id FROM notebooks WHERE file = ?"
    return int(connection.execute(query, (str(file),)).fetchone()[0])
