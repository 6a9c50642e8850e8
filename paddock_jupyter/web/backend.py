"""What the routes and the socket call."""

import asyncio
from dataclasses import dataclass

from paddock_jupyter.automation.asides import Asides
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.webhooks import Webhooks
from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.pages import Pages
from paddock_jupyter.chats.reads import Reads
from paddock_jupyter.chats.search import Search
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.resources import Chat, ServerOptions
from paddock_jupyter.speech.dictation import Dictation
from paddock_jupyter.tools.management import Management
from paddock_jupyter.tools.marks import Marks
from paddock_jupyter.turns.forks import Forks
from paddock_jupyter.turns.history import History
from paddock_jupyter.turns.housekeeping import Housekeeping
from paddock_jupyter.turns.rewinds import Rewinds
from paddock_jupyter.turns.service import Turns


@dataclass(frozen=True, kw_only=True)
class Backend:
    log: ChatLog
    pages: Pages
    search: Search
    reads: Reads
    attachments: Attachments
    projects: Projects
    turns: Turns
    history: History
    checkpoints: Checkpoints
    rewinds: Rewinds
    forks: Forks
    housekeeping: Housekeeping
    asides: Asides
    engines: Engines
    agents: Agents
    notes: Notes
    routines: Routines
    webhooks: Webhooks
    # The tools for MCP clients, if they are served.
    outside: Management | None
    dictation: Dictation
    workbench: Workbench
    marks: Marks
    options: ServerOptions

    async def chats(self) -> list[Chat]:
        """Scratch chats, and those of the projects under this server's root."""
        states = await self.log.all()
        ours = {None, *(project.id for project in await self.projects.all())}
        return await asyncio.to_thread(list, (s.public() for s in states if s.project_id in ours))

    async def is_ours(self, state: ChatState) -> bool:
        return await self.projects.is_here(state.project_id)

    async def check_ours(self, state: ChatState) -> None:
        if not await self.is_ours(state):
            raise NotFoundError("This chat's project is outside this server's root.")
