"""The queries on routines and their runs. Where two servers could race, it is one transaction."""

import sqlite3
from typing import NamedTuple

from paddock_jupyter.protocol.base import Trigger
from paddock_jupyter.protocol.routines import RoutineDefinition, Run
from paddock_jupyter.storage.database import Database

_RUNS_SHOWN = 100
_KEPT_MS = 30 * 86_400_000
# A run whose chat does not exist yet counts as running for this long.
_STARTING_MS = 30_000


class RoutineRow(NamedTuple):
    id: str
    definition: RoutineDefinition
    next_run_at: int | None
    key_digest: str | None


class NewRun(NamedTuple):
    routine_id: str
    at: int
    trigger: Trigger
    delivery_id: str | None
    chat_id: str


class RoutineTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rows(self, routine_id: str | None = None) -> list[RoutineRow]:
        return await self._select("id = coalesce(?, id)", routine_id)

    async def due(self, now: int) -> list[RoutineRow]:
        return await self._select("next_run_at <= ?", now)

    async def next_run_after(self, now: int) -> int | None:
        query = "SELECT min(next_run_at) FROM routines WHERE next_run_at > ?"
        found: int | None = (await self._database.rows(query, (now,)))[0][0]
        return found

    async def put(self, routine_id: str, definition: RoutineDefinition, due: int | None) -> None:
        await self._database.execute(
            """INSERT INTO routines (id, definition, next_run_at) VALUES (?, ?, ?) ON CONFLICT (id)
            DO UPDATE SET definition = excluded.definition, next_run_at = excluded.next_run_at""",
            (routine_id, definition.model_dump_json(), due),
        )

    async def set_key(self, routine_id: str, digest: str | None) -> None:
        query = "UPDATE routines SET key_digest = ? WHERE id = ?"
        await self._database.execute(query, (digest, routine_id))

    async def delete(self, routine_id: str) -> None:
        await self._database.execute("DELETE FROM routines WHERE id = ?", (routine_id,))

    async def advance(self, row: RoutineRow, due: int | None) -> bool:
        """Move the routine's next run to `due`. Returns False if another server did so first."""
        query = "UPDATE routines SET next_run_at = ? WHERE id = ? AND next_run_at = ?"
        return bool(await self._database.execute(query, (due, row.id, row.next_run_at)))

    async def claim(self, run: NewRun) -> str | None:
        """Record the run and return the id of its chat.

        If the same delivery was already handled, return that run's chat instead. Returns None while
        the routine's last run is still active.
        """

        def work(connection: sqlite3.Connection) -> str | None:
            for (earlier,) in connection.execute(
                "SELECT chat_id FROM routine_runs WHERE routine_id = ? AND delivery_id = ?",
                (run.routine_id, run.delivery_id),
            ).fetchall():
                return str(earlier)
            if _is_last_run_active(connection, run):
                return None
            connection.execute(
                """DELETE FROM routine_runs WHERE routine_id = :id AND at < :old AND id NOT IN (
                    SELECT id FROM routine_runs WHERE routine_id = :id ORDER BY id DESC LIMIT :kept
                )""",
                {"id": run.routine_id, "old": run.at - _KEPT_MS, "kept": _RUNS_SHOWN},
            )
            connection.execute(
                """INSERT INTO routine_runs (routine_id, at, trigger, delivery_id, chat_id)
                VALUES (?, ?, ?, ?, ?)""",
                run,
            )
            return run.chat_id

        return await self._database.write(work)

    async def note_problem(self, run: NewRun, problem: str) -> None:
        """Replace the run's entry with the reason why it did not start.

        If the previous entry has the same problem, it is replaced too, so that repeats do not fill
        the history.
        """

        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM routine_runs WHERE chat_id = ?", (run.chat_id,))
            connection.execute(
                """DELETE FROM routine_runs WHERE problem = ?
                AND id = (SELECT max(id) FROM routine_runs WHERE routine_id = ?)""",
                (problem, run.routine_id),
            )
            connection.execute(
                """INSERT INTO routine_runs (routine_id, at, trigger, problem)
                SELECT id, ?, ?, ? FROM routines WHERE id = ?""",
                (run.at, run.trigger, problem, run.routine_id),
            )

        await self._database.write(work)

    async def runs(self, routine_id: str) -> list[Run]:
        rows = await self._database.rows(
            """SELECT at, trigger, chat_id, CASE
                WHEN json_extract(state, '$.deleted') THEN 'deleted'
                WHEN json_extract(state, '$.status') = 'idle'
                    THEN json_extract(state, '$.last_outcome')
                ELSE json_extract(state, '$.status')
            END, problem FROM routine_runs LEFT JOIN chats ON chats.id = chat_id
            WHERE routine_id = ? ORDER BY routine_runs.id DESC LIMIT ?""",
            (routine_id, _RUNS_SHOWN),
        )
        return [Run(**dict(zip(Run.model_fields, row, strict=True))) for row in rows]

    async def _select(self, condition: str, value: object) -> list[RoutineRow]:
        query = f"SELECT id, definition, next_run_at, key_digest FROM routines WHERE {condition}"
        found = await self._database.rows(query, (value,))
        return [RoutineRow(key, RoutineDefinition.parse(body), *rest) for key, body, *rest in found]


def _is_last_run_active(connection: sqlite3.Connection, run: NewRun) -> bool:
    """Whether the last run's chat, or one that it spawned, has a turn or a background call."""
    last = connection.execute(
        """SELECT chat_id, at FROM routine_runs WHERE routine_id = ? AND chat_id IS NOT NULL
        ORDER BY id DESC LIMIT 1""",
        (run.routine_id,),
    ).fetchone()
    if last is None:
        return False
    chats = connection.execute(
        """SELECT json_extract(state, '$.status') != 'idle'
        OR json_array_length(state, '$.background') FROM chats
        WHERE id = :id OR json_extract(state, '$.origin.spawners[0]') = :id""",
        {"id": last[0]},
    ).fetchall()
    return any(is_busy for (is_busy,) in chats) if chats else run.at - last[1] < _STARTING_MS
