"""Self-management: which calls need the user, and carrying them out."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import Action
from paddock_jupyter.protocol.errors import BadInputError, NotFoundError
from paddock_jupyter.tools import management_manual as manual
from paddock_jupyter.tools.callers import Caller
from paddock_jupyter.tools.chat_tools import ChatTools
from paddock_jupyter.tools.routine_tools import RoutineTools

_ELSEWHERE = "This reaches into another project."


class Management:
    def __init__(self, chats: ChatTools, routines: RoutineTools) -> None:
        self._chats = chats
        self._methods: dict[type[manual.Arguments], Callable[[Any, Caller], Awaitable[str]]] = {
            manual.ProjectsList: chats.list_projects,
            manual.ChatsList: chats.list_chats,
            manual.ChatRead: chats.read,
            manual.ChatSpawn: chats.spawn,
            manual.ChatFork: chats.fork,
            manual.ChatMessage: chats.message,
            manual.ChatsWait: chats.wait,
            manual.ChatArchive: chats.archive,
            manual.RoutinesList: routines.list,
            manual.RoutineSave: routines.save,
            manual.RoutineRun: routines.run,
            manual.RoutineDelete: routines.delete,
        }

    async def examine(self, action: Action, chat: ChatState) -> Action:
        """A chat reads its own project and directs its own children unasked."""
        try:
            warning = await self._warning(manual.TOOLS[action.tool].parse(action.arguments), chat)
        except (BadInputError, NotFoundError):
            # It can only fail, and the agent should hear why without the user being asked.
            warning = ""
        return replace(action, kind="other", harmless=not warning, warning=warning)

    async def call(self, tool: str, arguments: Mapping[str, Any], chat: ChatState | None) -> str:
        """With no chat, for an outside client."""
        if tool not in manual.TOOLS:
            raise NotFoundError(f"There is no tool {tool}.")
        call = manual.TOOLS[tool].parse(arguments)
        work = self._methods[type(call)](call, Caller(chat))
        # A change is finished or not begun, whenever Stop comes.
        return await (asyncio.shield(work) if call.tool[1] == "other" else work)

    async def _warning(self, call: manual.Arguments, chat: ChatState) -> str:
        match call:
            case manual.ChatsList() | manual.RoutinesList() | manual.ChatSpawn():
                return _ELSEWHERE * (call.project_id not in (None, chat.project_id))
            case manual.ChatRead() | manual.ChatsWait():
                ids = [call.chat_id] if isinstance(call, manual.ChatRead) else call.chat_ids
                others = [await self._chats.get(chat_id) for chat_id in ids]
                strangers = (other for other in others if chat.id not in other.spawners)
                return _ELSEWHERE * any(one.project_id != chat.project_id for one in strangers)
            case manual.ChatFork() | manual.ChatMessage() | manual.ChatArchive():
                other = await self._chats.get(call.chat_id or chat.id)
                if chat.id in (other.id, *other.spawners):
                    return ""
                return f"“{other.title}” is not one of this chat's children."
            case manual.ProjectsList():
                return ""
        return "A routine runs with nobody watching."
