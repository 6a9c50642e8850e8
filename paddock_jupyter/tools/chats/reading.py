"""The tools that list and read projects and chats, and wait for chats."""

import asyncio
import json
from typing import Annotated

from pydantic import Field

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.digest import digest, last_reply, tail_of
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol.commands import Id
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.tools.base import MAX_REPLY_CHARACTERS
from paddock_jupyter.tools.management import (
    OTHER_PROJECT,
    ManagementContext,
    ManagementTool,
    ProjectId,
    warning_for_project,
)

_MAX_LISTED = 100
_SUMMARY_FIELDS = {"id", "title", "parent_id", "status", "last_outcome", "archived"}

ChatId = Annotated[Id, Field(description="From chats_list, chat_spawn or chat_fork.")]


class ProjectsList(ManagementTool):
    """List the projects, with their ids and folders."""

    tool_name = "projects_list"
    tool_kind = "read"
    tool_title = "List projects"

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return ""

    async def carry_out(self, context: ManagementContext) -> str:
        return "\n".join(project.to_json() for project in await context.projects.all()) or "None."


class ChatsList(ManagementTool):
    """List a project's 100 latest chats, with their ids, titles and states."""

    tool_name = "chats_list"
    tool_kind = "read"
    tool_title = "List chats"

    project_id: ProjectId = None

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return warning_for_project(self.project_id, chat)

    async def carry_out(self, context: ManagementContext) -> str:
        project_id = context.caller.project(self.project_id)
        if project_id:
            # This raises for a project that does not exist.
            await context.projects.folder_of(project_id)
        chats = [chat for chat in await context.log.all() if chat.project_id == project_id]
        return "\n".join(map(summary_of, chats[:_MAX_LISTED])) or "None."


class ChatRead(ManagementTool):
    """Read a chat: its messages and what its agent did, or the end of that if it is long."""

    tool_name = "chat_read"
    tool_kind = "read"
    tool_title = "Read a chat"

    chat_id: ChatId

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return await _warning_for_reading([self.chat_id], chat, context)

    async def carry_out(self, context: ManagementContext) -> str:
        chat = await context.get_chat(self.chat_id)
        text = await asyncio.to_thread(digest, cuts.conversation(await context.log.events(chat.id)))
        return f"{summary_of(chat)}\n\n{tail_of(text, MAX_REPLY_CHARACTERS)}"


class ChatsWait(ManagementTool):
    """Wait until chats have finished, and return how each ended with its last reply.

    Waiting costs nothing, however long it takes.
    """

    tool_name = "chats_wait"
    tool_kind = "wait"
    tool_title = "Wait for chats"

    chat_ids: list[Id] = Field(
        default_factory=list, max_length=100, description="By default, your children."
    )
    seconds: float | None = Field(None, gt=0, description="Return after this long in any case.")

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return await _warning_for_reading(self.chat_ids, chat, context)

    async def carry_out(self, context: ManagementContext) -> str:
        waiter, chat_ids = context.caller.chat, self.chat_ids
        if waiter and not chat_ids:
            children = await context.log.spawned_by(waiter.id)
            chat_ids = [child.id for child in children if not child.archived]
        if not chat_ids:
            raise BadInputError("There is no chat to wait for.")
        for chat_id in chat_ids:
            await context.get_chat(chat_id)
        await context.children.wait(waiter, chat_ids, self.seconds)
        share = MAX_REPLY_CHARACTERS // len(chat_ids)
        return "\n\n".join([await _report(chat_id, share, context) for chat_id in chat_ids])


def summary_of(chat: ChatState) -> str:
    return json.dumps(chat.model_dump(include=_SUMMARY_FIELDS), ensure_ascii=False)


async def _warning_for_reading(
    chat_ids: list[str], reader: ChatState, context: ManagementContext
) -> str:
    for chat_id in chat_ids:
        other = await context.get_chat(chat_id)
        if other.project_id != reader.project_id and reader.id not in other.spawners:
            return OTHER_PROJECT
    return ""


async def _report(chat_id: str, characters: int, context: ManagementContext) -> str:
    chat = await context.log.find(chat_id)
    if not chat.exists:
        return f"{chat_id} was deleted."
    reply = last_reply(cuts.conversation(await context.log.events(chat_id)))
    return f"{summary_of(chat)}\n{tail_of(reply, characters)}"
