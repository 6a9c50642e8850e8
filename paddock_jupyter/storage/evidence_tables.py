"""The queries on what a turn's outputs followed from, and on the doubts that agents were told."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from paddock_jupyter.storage.database import Database


class EvidenceTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def put_fingerprints(self, turn_id: str, by_output: Mapping[str, str]) -> None:
        """Does nothing if no chat has the turn any longer."""
        await self._database.execute(
            """INSERT OR IGNORE INTO output_fingerprints SELECT ?, ?
            WHERE EXISTS (SELECT 1 FROM chat_turns WHERE turn_id = ?)""",
            (turn_id, json.dumps(by_output), turn_id),
        )

    async def fingerprints(self, turn_ids: Collection[str]) -> dict[str, str]:
        """By the id of the output."""
        rows = await self._database.rows(
            """SELECT key, value FROM output_fingerprints, json_each(body)
            WHERE turn_id IN (SELECT value FROM json_each(?))""",
            (json.dumps(list(turn_ids)),),
        )
        return dict(rows)

    async def has_outputs(self, chat_id: str) -> bool:
        """Whether any of the chat's turns was shown an output from a notebook."""
        rows = await self._database.rows(
            """SELECT 1 FROM chat_turns JOIN output_fingerprints USING (turn_id)
            WHERE chat_id = ? LIMIT 1""",
            (chat_id,),
        )
        return bool(rows)

    async def told(self, chat_id: str) -> set[str]:
        query = "SELECT doubt FROM told_doubts WHERE chat_id = ?"
        return {doubt for (doubt,) in await self._database.rows(query, (chat_id,))}

    async def add_told(self, chat_id: str, doubts: Sequence[str], *, forget_others: bool) -> None:
        def work(connection: sqlite3.Connection) -> None:
            if forget_others:
                connection.execute(
                    """DELETE FROM told_doubts
                    WHERE chat_id = ? AND doubt NOT IN (SELECT value FROM json_each(?))""",
                    (chat_id, json.dumps(list(doubts))),
                )
            query = "INSERT OR IGNORE INTO told_doubts VALUES (?, ?)"
            connection.executemany(query, [(chat_id, one) for one in doubts])

        await self._database.write(work)

    async def chats_that_saw(self, file: Path, cell_ids: Collection[str], limit: int) -> list[str]:
        """The chats that read or wrote any of these cells, by when they last used the notebook."""
        rows = await self._database.rows(
            """SELECT chat_id FROM notebook_views AS views
            JOIN notebooks ON notebooks.id = views.notebook_id
            WHERE file = ? AND EXISTS (
                SELECT 1 FROM seen_cells
                WHERE chat_id = views.chat_id AND notebook_id = views.notebook_id
                AND cell_id IN (SELECT value FROM json_each(?))
            ) ORDER BY used_at DESC LIMIT ?""",
            (str(file), json.dumps(list(cell_ids)), limit),
        )
        return [chat_id for (chat_id,) in rows]
