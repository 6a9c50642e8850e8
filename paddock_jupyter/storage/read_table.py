"""The queries on how far each user has read each chat."""

from paddock_jupyter.storage.database import Database


class ReadTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, reader: str) -> dict[str, int]:
        query = "SELECT chat_id, seq FROM reads WHERE reader = ?"
        return dict(await self._database.rows(query, (reader,)))

    async def put(self, reader: str, chat_id: str, seq: int) -> None:
        query = "INSERT OR REPLACE INTO reads (reader, chat_id, seq) VALUES (?, ?, ?)"
        values = (reader, chat_id, seq)
        await self._database.execute(query, values)
