"""Agents: drafts that can be edited, and published versions that never change."""

import asyncio
import time
from importlib import import_module

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.state import one_line
from paddock_jupyter.protocol.agents import Agent, AgentDefinition, Connection, Published
from paddock_jupyter.protocol.base import PinnedAgent
from paddock_jupyter.protocol.errors import (
    BadInputError,
    ConflictError,
    NotFoundError,
    PaddockError,
)
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.storage.agent_tables import AgentRow, AgentTables, Version

_GRACE_SECONDS = 15
_DESCRIPTION_CHARACTERS = 200
_INTERRUPTED_MESSAGE = "The server stopped while it was being published."


class Agents:
    def __init__(
        self, tables: AgentTables, connection_seconds: float, options: ServerOptions
    ) -> None:
        self._options = options
        self._tables = tables
        self._seconds = connection_seconds
        self._builds = BackgroundTasks()

    async def all(self) -> list[Agent]:
        agents = [await self._public(row) for row in await self._tables.rows()]
        return sorted(agents, key=lambda agent: agent.draft.name.casefold())

    async def get(self, agent_id: str) -> Agent:
        return await self._public(await self._row(agent_id))

    async def save(self, agent_id: str, draft: AgentDefinition) -> Agent:
        """Store the draft.

        An empty secret keeps its stored value, but only if the connection still names the same
        server, so that an edit cannot send the secret elsewhere.
        """
        rows = await self._tables.rows(agent_id)
        stored = {
            _server_key(connection): connection.secrets
            for row in rows
            for connection in row.draft.connections
        }
        for connection in draft.connections:
            earlier = stored.get(_server_key(connection), {})
            connection.secrets = {k: v or earlier.get(k, "") for k, v in connection.secrets.items()}
        await self._tables.put(agent_id, draft)
        return await self.get(agent_id)

    async def publish(self, agent_id: str) -> Agent:
        """Start to publish the draft as a new version.

        Asking the connections for their tools takes time, so this returns while the build goes on.
        An agent without connections is published by the time this returns.
        """
        row = await self._row(agent_id)
        if (row.building_until or 0) > time.time():
            raise ConflictError("This agent is being published already.")
        allowed_settings.check(row.draft, self._options, None)
        for connection in row.draft.connections:
            if empty := [name for name, value in connection.secrets.items() if not value]:
                raise BadInputError(
                    f"The connection “{connection.name}” has no value for {empty[0]}."
                )
        await self._tables.set_build(agent_id, time.time() + self._seconds + _GRACE_SECONDS)
        build = self._builds.start(f"Publishing agent {agent_id}", self._build(row))
        if not row.draft.connections:
            await asyncio.shield(build)
        return await self.get(agent_id)

    async def delete(self, agent_id: str) -> None:
        await self._row(agent_id)
        await self._tables.delete(agent_id)

    async def pin(self, agent_id: str) -> PinnedAgent:
        """Return a reference to the agent's latest version, which a new chat keeps for good."""
        row, latest = await self._row(agent_id), await self._tables.version(agent_id)
        if latest is None:
            raise ConflictError(
                f"The agent “{row.draft.name}” is not published, and takes no chats."
            )
        return PinnedAgent(id=agent_id, version=latest.number, name=latest.definition.name)

    async def version(self, pinned: PinnedAgent | None) -> Version:
        """Return the pinned version, or for None the built-in agent of Keeper and Scratch."""
        found = await self._tables.version(pinned.id, pinned.version) if pinned else None
        if pinned and found is None:
            raise NotFoundError(f"Version {pinned.version} of the agent “{pinned.name}” is gone.")
        return found or Version(0, AgentDefinition(name="Built in"), {})

    async def close(self) -> None:
        await self._builds.cancel()

    async def _row(self, agent_id: str) -> AgentRow:
        for row in await self._tables.rows(agent_id):
            return row
        raise NotFoundError(f"There is no agent {agent_id}.")

    async def _public(self, row: AgentRow) -> Agent:
        latest = await self._tables.version(row.id)
        published = None
        if latest:
            fields = latest.definition.model_dump(include=set(Published.model_fields))
            published = Published(version=latest.number, **fields)
        is_building = (row.building_until or 0) > time.time()
        return Agent(
            id=row.id,
            draft=row.draft.without_secrets(),
            published=published,
            has_changes=latest is None or latest.definition != row.draft,
            is_building=is_building,
            failure=_INTERRUPTED_MESSAGE if row.building_until and not is_building else row.failure,
        )

    async def _build(self, row: AgentRow) -> None:
        try:
            found = await asyncio.gather(*map(self._tools_of, row.draft.connections))
        except PaddockError as error:
            return await self._tables.set_build(row.id, None, str(error))
        tools = {name: description for listed in found for name, description in listed.items()}
        await self._tables.add_version(row.id, row.draft, tools)
        return await self._tables.set_build(row.id, None)

    async def _tools_of(self, connection: Connection) -> dict[str, str]:
        # The MCP client is slow to import.
        probing = await asyncio.to_thread(import_module, "paddock_jupyter.agents.probing")
        tools: dict[str, str] = await asyncio.to_thread(probing.probe, connection, self._seconds)
        return {
            f"mcp__{connection.name}__{name}": one_line(description, _DESCRIPTION_CHARACTERS)
            for name, description in tools.items()
        }


def _server_key(connection: Connection) -> tuple[str, str]:
    return connection.name, connection.url or connection.command
