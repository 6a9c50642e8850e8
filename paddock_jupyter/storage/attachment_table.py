"""The queries on attachments."""

import sqlite3
from collections.abc import Collection

from paddock_jupyter.protocol.base import Attachment
from paddock_jupyter.storage.database import Database


class AttachmentTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, attachment: Attachment, at: int) -> None:
        query = "INSERT INTO attachments (id, uploaded_at, body) VALUES (?, ?, ?)"
        values = (attachment.id, at, attachment.to_json())
        await self._database.execute(query, values)

    async def by_id(self, attachment_id: str) -> Attachment | None:
        query = "SELECT body FROM attachments WHERE id = ?"
        rows = await self._database.rows(query, (attachment_id,))
        return Attachment.model_validate_json(rows[0][0]) if rows else None

    async def used_by(self, chat_id: str) -> list[str]:
        query = "SELECT attachment_id FROM attachment_uses WHERE chat_id = ?"
        return [found for (found,) in await self._database.rows(query, (chat_id,))]

    async def drop_unused(self, uploaded_before: int, or_among: Collection[str]) -> list[str]:
        """Delete the rows of attachments that no chat uses, and return their ids.

        Only those that were uploaded before `uploaded_before`, or are in `or_among`, are deleted.
        """

        def work(connection: sqlite3.Connection) -> list[str]:
            unused = connection.execute(
                """SELECT id, uploaded_at FROM attachments
                WHERE id NOT IN (SELECT attachment_id FROM attachment_uses)"""
            ).fetchall()
            ids = [found for found, at in unused if at < uploaded_before or found in or_among]
            connection.executemany("DELETE FROM attachments WHERE id = ?", zip(ids))
            return ids

        return await self._database.write(work)
