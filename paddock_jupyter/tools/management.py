"""What the tools for chats and routines share. Outside MCP clients can call these tools too."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.history.chat_manager import ChatManager
from paddock_jupyter.history.forks import Forks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.commands import Id
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.tools.base import Tool
from paddock_jupyter.tools.callers import Caller
from paddock_jupyter.tools.children import Children
from paddock_jupyter.tools.registry import ToolClass, run_tool, spec_of
from paddock_jupyter.turns.service import Turns

OTHER_PROJECT = "This reaches into another project."

ProjectId = Annotated[Id | None, Field(description="From projects_list. By default, your own.")]


@dataclass(frozen=True, kw_only=True)
class ManagementContext:
    log: ChatLog
    projects: Projects
    turns: Turns
    forks: Forks
    chat_manager: ChatManager
    routines: Routines
    children: Children
    allow_dont_ask: bool
    caller: Caller

    def for_chat(self, chat: ChatState, _folder: Path) -> "ManagementContext":
        return replace(self, caller=Caller(chat))

    async def get_chat(self, chat_id: str) -> ChatState:
        chat = await self.log.get(chat_id)
        if not await self.projects.is_under_root(chat.project_id):
            raise NotFoundError("That chat's project is outside this server's root.")
        return chat


class ManagementTool(Tool[ManagementContext, PreparedCall]):
    """A chat may read its own project and direct its own children unasked. The rest asks."""

    @abstractmethod
    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        """The warning for the approval card, or an empty string if the call needs no approval."""

    @abstractmethod
    async def carry_out(self, context: ManagementContext) -> str:
        """Returns the reply's text."""

    async def prepare(self, call: PreparedCall, context: ManagementContext) -> PreparedCall:
        chat = context.caller.chat
        warning = await self.why_ask(chat, context) if chat else ""
        return replace(call, kind="other", harmless=not warning, warning=warning)

    async def run(self, call: PreparedCall, context: ManagementContext) -> ToolReply:
        # The text begins with JSON, which would make a poor summary in the transcript.
        return ToolReply(await self.carry_out(context), summary="")


class OutsideTools:
    """The tools as an MCP client calls them. It has the user's rights, so nothing asks first."""

    def __init__(self, tools: Sequence[ToolClass], context: ManagementContext) -> None:
        self.specs = list(map(spec_of, tools))
        self._tools = {tool.tool_name: tool for tool in tools}
        self._context = context

    async def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        if name not in self._tools:
            raise NotFoundError(f"There is no tool {name}.")
        tool = self._tools[name].parse(arguments)
        call = await tool.prepare(tool.new_call(str(uuid4()), None), self._context)
        return (await run_tool(tool, call, self._context)).text


def warning_for_project(project_id: str | None, chat: ChatState) -> str:
    return "" if project_id in (None, chat.project_id) else OTHER_PROJECT
