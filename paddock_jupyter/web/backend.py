"""What the routes and the socket call."""

import asyncio
from dataclasses import dataclass

from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.assist.service import Assist
from paddock_jupyter.automation.one_shots import OneShots
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.webhooks import Webhooks
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.pages import Pages
from paddock_jupyter.chats.reads import Reads
from paddock_jupyter.chats.search import Search
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.history.chat_manager import ChatManager
from paddock_jupyter.history.forks import Forks
from paddock_jupyter.history.project_moves import ProjectMoves
from paddock_jupyter.history.rewinds import Rewinds
from paddock_jupyter.history.service import History
from paddock_jupyter.history.variants.service import Variants
from paddock_jupyter.notebooks.marks import Marks
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.opinions.service import SecondOpinions
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.resources import Chat, ServerOptions
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.service import Results
from paddock_jupyter.results.stale_runs import StaleRuns
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.speech.dictation import Dictation
from paddock_jupyter.tools.management import OutsideTools
from paddock_jupyter.turns.service import Turns


@dataclass(frozen=True, kw_only=True)
class Backend:
    log: ChatLog
    pages: Pages
    search: Search
    reads: Reads
    attachments: Attachments
    projects: Projects
    project_moves: ProjectMoves
    turns: Turns
    history: History
    checkpoints: Checkpoints
    rewinds: Rewinds
    forks: Forks
    variants: Variants
    chat_manager: ChatManager
    one_shots: OneShots
    opinions: SecondOpinions
    assist: Assist
    engines: Engines
    agents: Agents
    notes: Notes
    routines: Routines
    webhooks: Webhooks
    # The tools for MCP clients, if they are served.
    outside_tools: OutsideTools | None
    dictation: Dictation
    notebooks: Notebooks
    marks: Marks
    results: Results
    evidence: Evidence
    stale_runs: StaleRuns
    snapshots: Snapshots
    options: ServerOptions

    async def chats(self) -> list[Chat]:
        """Scratch chats, and those of the projects under this server's root."""
        states = await self.log.all()
        ours = {None, *(project.id for project in await self.projects.all())}
        return await asyncio.to_thread(list, (s.public() for s in states if s.project_id in ours))

    async def is_under_root(self, state: ChatState) -> bool:
        return await self.projects.is_under_root(state.project_id)

    async def check_under_root(self, state: ChatState) -> None:
        if not await self.is_under_root(state):
            raise NotFoundError("This chat's project is outside this server's root.")
