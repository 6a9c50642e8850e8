"""The tools that start, fork, message and archive chats."""

from uuid import uuid4

from pydantic import Field

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.base import Access, EngineName
from paddock_jupyter.protocol.commands import Id, ModelId, Title, Words
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.tools.chats.reading import ChatId, summary_of
from paddock_jupyter.tools.management import (
    ManagementContext,
    ManagementTool,
    ProjectId,
    warning_for_project,
)
from paddock_jupyter.turns import preconditions
from paddock_jupyter.turns.new_chats import AutomatedSender


class ChatSpawn(ManagementTool):
    """Start a child chat on a job, and return its id at once. Then use chats_wait.

    The child knows nothing of this conversation. It has your settings, and never more access.
    """

    tool_name = "chat_spawn"
    tool_kind = "other"
    tool_title = "Spawn"

    text: Words = Field(
        description="The whole job: what to do, on which files, and what to report."
    )
    title: Title | None = Field(None, description="A few words, for the user's list.")
    project_id: ProjectId = None
    access: Access | None = Field(None, description="plan only reads.")
    engine: EngineName | None = None
    model: ModelId | None = None

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return warning_for_project(self.project_id, chat)

    async def carry_out(self, context: ManagementContext) -> str:
        caller = context.caller
        settings = self.model_dump(include={"access", "engine", "model"}, exclude_none=True)
        if parent := caller.chat:
            inherited = parent.model_dump(include=set(commands.Settings.model_fields))
            if self.engine not in (None, parent.engine):
                inherited["model"] = None
            inherited["dont_ask"] = parent.dont_ask and context.allow_dont_ask
            settings = inherited | settings
        message = commands.SendMessage(
            id=str(uuid4()), text=self.text, project_id=caller.project(self.project_id), **settings
        )
        caller.check_access(message.access, message.dont_ask)
        by = AutomatedSender(caller.name, caller.origin_of_child(), self.title or "", caller.chat)
        async with context.children.reserve(caller.chat):
            return summary_of(await context.turns.send(str(uuid4()), message, by=by))


class ChatFork(ManagementTool):
    """Copy a chat with all that its agent knows, and send the copy, your child, a message."""

    tool_name = "chat_fork"
    tool_kind = "other"
    tool_title = "Fork a chat"

    text: Words
    chat_id: Id | None = Field(None, description="By default, this chat.")

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return await _warning_for_directing(self.chat_id or chat.id, chat, context)

    async def carry_out(self, context: ManagementContext) -> str:
        caller = context.caller
        source = await context.get_chat(self.chat_id) if self.chat_id else caller.chat
        if source is None:
            raise BadInputError("chat_id is needed.")
        caller.check_access(source.access, source.dont_ask)
        async with context.children.reserve(caller.chat):
            fork = await context.forks.fork(source.id, None, caller.origin_of_child())
        try:
            return await ChatMessage(chat_id=fork.id, text=self.text).carry_out(context)
        except PaddockError:
            await context.chat_manager.delete(fork.id)
            raise


class ChatMessage(ManagementTool):
    """Send a message to a chat that is idle, and return at once. Then use chats_wait."""

    tool_name = "chat_message"
    tool_kind = "other"
    tool_title = "Message a chat"

    chat_id: ChatId
    text: Words

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return await _warning_for_directing(self.chat_id, chat, context)

    async def carry_out(self, context: ManagementContext) -> str:
        caller, chat = context.caller, await context.get_chat(self.chat_id)
        caller.check_access(chat.access, chat.dont_ask)
        message = commands.SendMessage(id=str(uuid4()), text=self.text)
        by = AutomatedSender(caller.name)
        if not chat.archived:
            return summary_of(await context.turns.send(chat.id, message, by=by))
        # An archived child counts towards the limit again while it works.
        async with context.children.reserve(caller.chat, is_new=False):
            return summary_of(await context.turns.send(chat.id, message, by=by))


class ChatArchive(ManagementTool):
    """Move an idle chat to the archive, from which the user can bring it back."""

    tool_name = "chat_archive"
    tool_kind = "other"
    tool_title = "Archive a chat"

    chat_id: ChatId

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return await _warning_for_directing(self.chat_id, chat, context)

    async def carry_out(self, context: ManagementContext) -> str:
        preconditions.check_between_turns(await context.get_chat(self.chat_id))
        change = commands.ChangeChat(archived=True)
        return summary_of(await context.chat_manager.change(self.chat_id, change))


async def _warning_for_directing(
    chat_id: str, director: ChatState, context: ManagementContext
) -> str:
    other = await context.get_chat(chat_id)
    if director.id in (other.id, *other.spawners):
        return ""
    return f"“{other.title}” is not one of this chat's children."
