"""The queries on agents and their versions."""

import json
from typing import NamedTuple

from paddock_jupyter.protocol.agents import AgentDefinition
from paddock_jupyter.storage.database import Database


class AgentRow(NamedTuple):
    id: str
    draft: AgentDefinition
    building_until: float | None
    failure: str


class Version(NamedTuple):
    """A published version. `tool_descriptions` covers its connections' tools, by full name."""

    number: int
    definition: AgentDefinition
    tool_descriptions: dict[str, str]


class AgentTables:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rows(self, agent_id: str | None = None) -> list[AgentRow]:
        query = "SELECT id, draft, building_until, failure FROM agents WHERE id = coalesce(?, id)"
        found = await self._database.rows(query, (agent_id,))
        return [AgentRow(key, AgentDefinition.parse(draft), *rest) for key, draft, *rest in found]

    async def put(self, agent_id: str, draft: AgentDefinition) -> None:
        await self._database.execute(
            """INSERT INTO agents (id, draft) VALUES (?, ?)
            ON CONFLICT (id) DO UPDATE SET draft = excluded.draft, failure = '' """,
            (agent_id, draft.model_dump_json()),
        )

    async def set_build(self, agent_id: str, until: float | None, failure: str = "") -> None:
        query = "UPDATE agents SET building_until = ?, failure = ? WHERE id = ?"
        await self._database.execute(query, (until, failure, agent_id))

    async def delete(self, agent_id: str) -> None:
        await self._database.execute("DELETE FROM agents WHERE id = ?", (agent_id,))

    async def version(self, agent_id: str, number: int | None = None) -> Version | None:
        """Return the version with this number, or the latest if `number` is None."""
        found = await self._database.rows(
            """SELECT version, definition, tool_descriptions FROM agent_versions
            WHERE agent_id = ? AND version = coalesce(?, version) ORDER BY version DESC LIMIT 1""",
            (agent_id, number),
        )
        versions = (
            Version(n, AgentDefinition.parse(body), json.loads(tools)) for n, body, tools in found
        )
        return next(versions, None)

    async def add_version(
        self, agent_id: str, definition: AgentDefinition, tools: dict[str, str]
    ) -> None:
        await self._database.execute(
            """INSERT INTO agent_versions SELECT ?, coalesce(max(version), 0) + 1, ?, ?
            FROM agent_versions WHERE agent_id = ?""",
            (agent_id, definition.model_dump_json(), json.dumps(tools), agent_id),
        )
