"""The queries on how each project's notes are kept."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, Field

from paddock_jupyter.storage.database import Database

T = TypeVar("T")


class NotesState(BaseModel):
    """`swept_at` is the last sweep's start, and `covered_to` that of the last one that worked.

    `made_in_project` are the files that Paddock put there. `drafts` are the sweep's latest
    overviews, by which its paragraphs are told from a person's.
    """

    sweep: bool = True
    keep_in_project: bool = False
    made_in_project: list[str] = Field(default_factory=list)
    drafts: list[str] = Field(default_factory=list)
    swept_at: int = 0
    covered_to: int = 0
    problem: str = ""


class NotesTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, project_id: str) -> NotesState:
        return await self._database.read(lambda connection: _state(connection, project_id))

    async def change(self, project_id: str, work: Callable[[NotesState], T]) -> T:
        """`work` changes the state in place. It may block, and no other server's runs meanwhile."""

        def transaction(connection: sqlite3.Connection) -> T:
            state = _state(connection, project_id)
            result = work(state)
            values = (project_id, state.model_dump_json())
            connection.execute("INSERT OR REPLACE INTO project_notes VALUES (?, ?)", values)
            return result

        return await self._database.write(transaction)


def _state(connection: sqlite3.Connection, project_id: str) -> NotesState:
    query = "SELECT state FROM project_notes WHERE project_id = ?"
    row = connection.execute(query, (project_id,)).fetchone()
    return NotesState.model_validate_json(row[0]) if row else NotesState()
