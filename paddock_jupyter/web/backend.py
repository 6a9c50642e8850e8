"""What the routes and the socket call."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.resources import Chat, EngineStatus, ServerOptions
from paddock_jupyter.turns.service import Turns


@dataclass(frozen=True)
class Backend:
    log: ChatLog
    projects: Projects
    turns: Turns
    engine_status: Callable[[], Awaitable[EngineStatus]]
    options: ServerOptions

    async def chats(self) -> list[Chat]:
        """Scratch chats, and those of the projects under this server's root."""
        states = await self.log.all()
        ours = {None, *(project.id for project in await self.projects.all())}
        return [state.public() for state in states if state.project_id in ours]

    async def check_ours(self, state: ChatState) -> None:
        if state.project_id and await self.projects.find(state.project_id) is None:
            raise NotFoundError("This chat's project is outside this server's root.")
