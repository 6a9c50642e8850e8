"""The queries on how each project's notes are kept."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, Field

from paddock_jupyter.listeners import Listeners
from paddock_jupyter.storage.database import Database

T = TypeVar("T")


class NotesState(BaseModel):
    """How one project's notes are kept.

    `swept_at` is when the last sweep began, and `covered_to` is when the last successful one began.
    `made_in_project` are the files that Paddock put in the project's folder. `drafts` are the
    sweep's latest overviews, which are used to tell its paragraphs from a person's.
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
        # They get the project's id after each change that this server makes.
        self.listeners = Listeners[str]()

    async def get(self, project_id: str) -> NotesState:
        return await self._database.read(lambda connection: _state(connection, project_id))

    async def change(self, project_id: str, work: Callable[[NotesState], T]) -> T:
        """Let `work` change the state in place, and save it.

        `work` may block. It runs inside a write transaction, so no other server changes the state
        meanwhile.
        """

        def transaction(connection: sqlite3.Connection) -> T:
            state = _state(connection, project_id)
            result = work(state)
            values = (project_id, state.model_dump_json())
            connection.execute("INSERT OR REPLACE INTO project_notes VALUES (?, ?)", values)
            return result

        result = await self._database.write(transaction)
        self.listeners.notify(project_id)
        return result


def _state(connection: sqlite3.Connection, project_id: str) -> NotesState:
    query = "SELECT state FROM project_notes WHERE project_id = ?"
    row = connection.execute(query, (project_id,)).fetchone()
    return NotesState.model_validate_json(row[0]) if row else NotesState()
