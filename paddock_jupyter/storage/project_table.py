"""The queries on projects."""

import sqlite3
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from paddock_jupyter.storage.database import Database

_SELECT = "SELECT id, folder, trusted FROM projects"


class ProjectRow(NamedTuple):
    id: str
    folder: Path
    trusted: bool


class ProjectTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[ProjectRow]:
        return [_row(*values) for values in await self._database.rows(_SELECT)]

    async def by_id(self, project_id: str) -> ProjectRow | None:
        rows = await self._database.rows(f"{_SELECT} WHERE id = ?", (project_id,))
        return _row(*rows[0]) if rows else None

    async def by_folder(self, folder: Path) -> ProjectRow | None:
        rows = await self._database.rows(f"{_SELECT} WHERE folder = ?", (str(folder),))
        return _row(*rows[0]) if rows else None

    async def put(self, folder: Path, trusted: bool | None) -> ProjectRow:
        """Return the folder's project, creating it if needed. None leaves its trust unchanged."""

        def work(connection: sqlite3.Connection) -> ProjectRow:
            values = {"id": str(uuid4()), "folder": str(folder), "trusted": trusted}
            connection.execute(
                """INSERT INTO projects (id, folder, trusted)
                VALUES (:id, :folder, coalesce(:trusted, 0))
                ON CONFLICT (folder) DO UPDATE SET trusted = coalesce(:trusted, trusted)""",
                values,
            )
            found = connection.execute(f"{_SELECT} WHERE folder = :folder", values)
            return _row(*found.fetchone())

        return await self._database.write(work)

    async def move(self, project_id: str, folder: Path, trusted: bool) -> bool:
        """Returns False if the folder has a project that is in use. An unused one is deleted."""

        def work(connection: sqlite3.Connection) -> bool:
            values = {"id": project_id, "folder": str(folder), "trusted": trusted}
            connection.execute(
                """DELETE FROM projects WHERE folder = :folder AND id != :id
                AND NOT EXISTS (SELECT 1 FROM project_notes WHERE project_id = projects.id)
                AND NOT EXISTS (SELECT 1 FROM chats
                    WHERE json_extract(state, '$.project_id') = projects.id
                    AND NOT json_extract(state, '$.deleted'))
                AND NOT EXISTS (SELECT 1 FROM routines
                    WHERE json_extract(definition, '$.project_id') = projects.id)""",
                values,
            )
            query = (
                "UPDATE OR IGNORE projects SET folder = :folder, trusted = :trusted WHERE id = :id"
            )
            return connection.execute(query, values).rowcount == 1

        return await self._database.write(work)


def _row(project_id: str, folder: str, trusted: int) -> ProjectRow:
    return ProjectRow(project_id, Path(folder), bool(trusted))
