"""The queries on what was spent. A chat's own usage is entered with its events."""

from typing import NamedTuple

from paddock_jupyter.storage.database import Database

_TOTAL = "SELECT coalesce(sum(tokens), 0), total(cost_usd) FROM spending"


class Total(NamedTuple):
    tokens: int
    cost_usd: float


class SpendingTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def since(self, at: int) -> Total:
        return Total(*(await self._database.rows(f"{_TOTAL} WHERE at >= ?", (at,)))[0])

    async def on_purpose_since(self, purpose: str, at: int) -> Total:
        rows = await self._database.rows(f"{_TOTAL} WHERE at >= ? AND purpose = ?", (at, purpose))
        return Total(*rows[0])

    async def on_sweeps(self, project_id: str) -> Total:
        rows = await self._database.rows(f"{_TOTAL} WHERE project_id = ?", (project_id,))
        return Total(*rows[0])

    async def input_since_renewal(self, payer_id: str) -> int:
        rows = await self._database.rows(
            """SELECT total(input_tokens) FROM spending WHERE payer_id = ? AND id > (
                SELECT coalesce(max(id), 0) FROM spending WHERE payer_id = ? AND purpose = 'renewal'
            )""",
            (payer_id, payer_id),
        )
        return int(rows[0][0])

    async def renew(self, at: int, payer_id: str) -> None:
        query = "INSERT INTO spending (at, purpose, payer_id) VALUES (?, 'renewal', ?)"
        await self._database.execute(query, (at, payer_id))

    async def add_sweep(
        self, at: int, payer_id: str, project_id: str | None, spent: Total, input_tokens: int
    ) -> None:
        await self._database.execute(
            """INSERT INTO spending (at, purpose, payer_id, project_id, tokens, cost_usd,
            input_tokens) VALUES (?, 'sweep', ?, ?, ?, ?, ?)""",
            (at, payer_id, project_id, *spent, input_tokens),
        )

    async def add_without_chat(
        self, at: int, purpose: str, spent: Total, input_tokens: int
    ) -> None:
        await self._database.execute(
            """INSERT INTO spending (at, purpose, payer_id, tokens, cost_usd, input_tokens)
            VALUES (?, ?, '', ?, ?, ?)""",
            (at, purpose, *spent, input_tokens),
        )
