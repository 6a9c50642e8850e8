"""A new chat's settings: from its first message, or else its agent, or else the server."""

from dataclasses import dataclass

from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Origin
from paddock_jupyter.protocol.resources import ServerOptions


@dataclass(frozen=True)
class AutomatedSender:
    """Who sent a message that no person typed: a routine, another chat or an outside client.

    The fields after `sender` matter only for a new chat. A spawned chat inherits its `spawner`'s
    agent and, if both are in the same project, its worktree.
    """

    sender: str
    origin: Origin | None = None
    title: str = ""
    spawner: ChatState | None = None


async def chat_created(
    message: commands.SendMessage,
    by: AutomatedSender | None,
    agents: Agents,
    options: ServerOptions,
) -> events.ChatCreated:
    spawner = by.spawner if by else None
    pinned = spawner.agent if spawner else None
    if message.agent_id:
        pinned = await agents.pin(message.agent_id)
    agent = (await agents.version(pinned)).definition
    agents_engine = agent.engine or options.engines[0]
    engine = message.engine or agents_engine
    return events.ChatCreated(
        project_id=message.project_id,
        agent=pinned,
        origin=by.origin if by else None,
        worktree=spawner.worktree if spawner and spawner.project_id == message.project_id else None,
        engine=engine,
        access=message.access or agent.access or options.access[0],
        model=message.model or (agent.model if engine == agents_engine else None),
        effort=message.effort,
        dont_ask=bool(message.dont_ask),
    )
