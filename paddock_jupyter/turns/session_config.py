"""What a chat's engine is started with: its folder, and its agent's instructions and tools."""

from dataclasses import dataclass

from paddock_jupyter.access.paths import CREDENTIALS
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import SessionSpec
from paddock_jupyter.projects.catalog import Workplace
from paddock_jupyter.protocol.agents import ToolGroup
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.events import ToolKind
from paddock_jupyter.turns.dependencies import Dependencies

# The groups that consist of the engine's built-in tools, with the kind of those tools.
_BUILT_IN_GROUPS: dict[ToolGroup, ToolKind] = {"files": "edit", "commands": "command", "web": "web"}
# Without sub-agents, a reviewer starts nothing that could outlast its one turn.
_WITHHELD_FROM_REVIEWERS: list[ToolKind] = ["edit", "command", "web", "question", "agent"]


@dataclass(frozen=True)
class SessionConfig:
    """If this changes between two turns, the engine is restarted."""

    engine: EngineName
    spec: SessionSpec
    # What the transcript says about each tool of the agent's MCP connections.
    tool_descriptions: dict[str, str]
    is_scratch: bool


class SessionConfigBuilder:
    def __init__(self, dependencies: Dependencies, process_tag: str) -> None:
        self._options = dependencies.options
        self._agents = dependencies.agents
        self._toolbox = dependencies.toolbox
        self._process_tag = process_tag

    async def build(self, chat: ChatState, workplace: Workplace) -> SessionConfig:
        if chat.is_reviewer:
            return self._for_reviewer(chat, workplace)
        _, agent, descriptions = await self._agents.version(chat.agent)
        tools, instructions = self._toolbox.offer(agent.tools, is_scratch=workplace.is_scratch)
        withheld = (kind for group, kind in _BUILT_IN_GROUPS.items() if group not in agent.tools)
        spec = SessionSpec(
            memory=chat.memory,
            folder=workplace.folder,
            trusted=workplace.trusted,
            tag=self._process_tag,
            secret_names=CREDENTIALS,
            tools=tools,
            instructions=f"{instructions}\n\n{agent.instructions}".strip(),
            withheld=frozenset(withheld),
            models=tuple(self._options.models.get(chat.engine, ())),
            connections=tuple(agent.connections),
        )
        return SessionConfig(chat.engine, spec, descriptions, workplace.is_scratch)

    def _for_reviewer(self, chat: ChatState, workplace: Workplace) -> SessionConfig:
        """It gets nothing of the reviewed chat's agent, and the folder's hooks do not run."""
        tools, instructions = self._toolbox.offer_to_reviewer()
        spec = SessionSpec(
            memory=chat.memory,
            folder=workplace.folder,
            trusted=False,
            tag=self._process_tag,
            secret_names=CREDENTIALS,
            tools=tools,
            instructions=instructions,
            withheld=frozenset(_WITHHELD_FROM_REVIEWERS),
            models=tuple(self._options.models.get(chat.engine, ())),
        )
        return SessionConfig(chat.engine, spec, {}, workplace.is_scratch)
