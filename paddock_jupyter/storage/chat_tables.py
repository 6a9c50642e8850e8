"""The queries on chats and their events. Events and states pass through as JSON text."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from paddock_jupyter.storage import derived
from paddock_jupyter.storage.database import Database

_PAGE_EVENTS = 2000
_PAGE_CHARACTERS = 500_000


class Line(NamedTuple):
    seq: int
    json: str


class ChatTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(
        self, chat_id: str, state: str, lines: Sequence[Line], *, update_derived: bool
    ) -> None:
        """Store events together with the state that they lead to.

        Pass `update_derived` except while a reply is streaming, so that the reply is indexed only
        once.
        """

        def work(connection: sqlite3.Connection) -> None:
            _put_state(connection, chat_id, state)
            connection.executemany(
                "INSERT INTO events (chat_id, seq, body) VALUES (?, ?, ?)",
                [(chat_id, *line) for line in lines],
            )
            if update_derived:
                derived.catch_up(connection, chat_id)

        await self._database.write(work)

    async def erase(self, chat_id: str, tombstone: str) -> None:
        """Delete the chat and its events, leaving only the state `tombstone`."""

        def work(connection: sqlite3.Connection) -> None:
            # Read this before the delete, since the chat's own row may hold the latest revision.
            revision = _latest_revision(connection) + 1
            connection.execute("DELETE FROM chats WHERE id = ?", (chat_id,))
            connection.execute(
                "INSERT INTO chats (id, revision, state) VALUES (?, ?, ?)",
                (chat_id, revision, tombstone),
            )

        await self._database.write(work)

    async def state(self, chat_id: str) -> str | None:
        rows = await self._database.rows("SELECT state FROM chats WHERE id = ?", (chat_id,))
        return rows[0][0] if rows else None

    async def states_since(self, revision: int) -> list[tuple[int, str]]:
        """Return (revision, state) of each chat that changed after `revision`, oldest first."""
        return await self._database.rows(
            "SELECT revision, state FROM chats WHERE revision > ? ORDER BY revision", (revision,)
        )

    async def spawned_by(self, chat_id: str) -> list[str]:
        """Return the states of the chat's direct children, the oldest first."""
        rows = await self._database.rows(
            """SELECT state FROM chats WHERE json_extract(state, '$.origin.spawners[#-1]') = ?
            ORDER BY rowid""",
            (chat_id,),
        )
        return [state for (state,) in rows]

    async def reviewers(self) -> list[str]:
        """Return the states of the chats that give second opinions."""
        query = "SELECT state FROM chats WHERE json_extract(state, '$.origin.kind') = ?"
        return [state for (state,) in await self._database.rows(query, ("second_opinion",))]

    async def activity(self, project_id: str, after: int, through: int) -> list[tuple[str, str]]:
        """Return (chat title, event) for a project's events between two times, chat by chat.

        Events that a fork copied from its parent are left out, and so are reviewers' chats.
        """
        return await self._database.rows(
            """SELECT json_extract(state, '$.title'), body FROM chats
            CROSS JOIN events ON chat_id = chats.id
            WHERE json_extract(state, '$.project_id') = ?
            AND (json_extract(state, '$.updated_at') > ?
                OR json_extract(state, '$.status') != 'idle')
            AND json_extract(state, '$.origin.kind') IS NOT 'second_opinion'
            AND NOT reverted
            AND json_extract(body, '$.at')
                BETWEEN max(?, json_extract(state, '$.created_at')) AND ?
            ORDER BY revision, seq""",
            (project_id, after, after + 1, through),
        )

    async def revision(self) -> int:
        return await self._database.read(_latest_revision)

    async def page(self, chat_id: str, after: int) -> list[Line]:
        """Return the next events, few enough to hold in memory.

        It is empty only at the log's end.
        """

        def work(connection: sqlite3.Connection) -> list[Line]:
            cursor = connection.execute(
                "SELECT seq, body FROM events WHERE chat_id = ? AND seq > ? ORDER BY seq LIMIT ?",
                (chat_id, after, _PAGE_EVENTS),
            )
            lines, characters = [], 0
            for seq, body in cursor:
                lines.append(Line(seq, body))
                characters += len(body)
                if characters > _PAGE_CHARACTERS:
                    break
            cursor.close()
            return lines

        return await self._database.read(work)

    async def between(self, chat_id: str, after: int, through: int) -> list[str]:
        rows = await self._database.rows(
            """SELECT body FROM events WHERE chat_id = ? AND seq > ? AND seq <= ?
            AND NOT reverted ORDER BY seq""",
            (chat_id, after, through),
        )
        return [body for (body,) in rows]

    async def result_of(self, chat_id: str, call_id: str, after: int) -> list[str]:
        """The call's `tool_result` event, if it came after `after`."""
        rows = await self._database.rows(
            """SELECT body FROM events WHERE chat_id = ? AND seq > ? AND NOT reverted
            AND json_extract(body, '$.type') = 'tool_result'
            AND json_extract(body, '$.call_id') = ? ORDER BY seq LIMIT 1""",
            (chat_id, after, call_id),
        )
        return [body for (body,) in rows]

    async def has_event(self, chat_id: str, seq: int) -> bool:
        query = "SELECT 1 FROM events WHERE chat_id = ? AND seq = ?"
        return bool(await self._database.rows(query, (chat_id, seq)))

    async def has_message(self, chat_id: str, message_id: str) -> bool:
        query = "SELECT 1 FROM accepted_messages WHERE chat_id = ? AND id = ?"
        return bool(await self._database.rows(query, (chat_id, message_id)))


def _put_state(connection: sqlite3.Connection, chat_id: str, state: str) -> None:
    connection.execute(
        """INSERT INTO chats (id, revision, state) VALUES (?, ?, ?) ON CONFLICT (id)
        DO UPDATE SET revision = excluded.revision, state = excluded.state""",
        (chat_id, _latest_revision(connection) + 1, state),
    )


def _latest_revision(connection: sqlite3.Connection) -> int:
    (revision,) = connection.execute("SELECT coalesce(max(revision), 0) FROM chats").fetchone()
    return int(revision)
