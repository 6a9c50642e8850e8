"""What a chat's engine is started with: its folder, and its agent's instructions and tools."""

from dataclasses import dataclass

from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import SessionSpec
from paddock_jupyter.projects.catalog import Workplace
from paddock_jupyter.protocol.agents import ALL_TOOLS, ToolGroup
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.events import ToolKind
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns.policy import CREDENTIALS
from paddock_jupyter.turns.toolbox import Toolbox

_KINDS: dict[ToolGroup, ToolKind] = {"files": "edit", "commands": "command", "web": "web"}


@dataclass(frozen=True)
class Outfit:
    """`tool_descriptions` are for the transcript."""

    engine: EngineName
    spec: SessionSpec
    tool_descriptions: dict[str, str]


class Outfitter:
    def __init__(self, agents: Agents, toolbox: Toolbox, tag: str, options: ServerOptions) -> None:
        self._options = options
        self._agents = agents
        self._toolbox = toolbox
        self._tag = tag

    async def outfit(self, chat: ChatState, place: Workplace) -> Outfit:
        _, agent, descriptions = await self._agents.version(chat.agent)
        tools, manual = self._toolbox.offer(agent.tools, place)
        lacking = (group for group in ALL_TOOLS if group not in agent.tools)
        spec = SessionSpec(
            memory=chat.memory,
            folder=place.folder,
            trusted=place.trusted,
            tag=self._tag,
            secret_names=CREDENTIALS,
            tools=tools,
            instructions=f"{manual}\n\n{agent.instructions}".strip(),
            withheld=frozenset(_KINDS[group] for group in lacking if group in _KINDS),
            models=tuple(self._options.models.get(chat.engine, ())),
            connections=tuple(agent.connections),
        )
        return Outfit(chat.engine, spec, descriptions)
