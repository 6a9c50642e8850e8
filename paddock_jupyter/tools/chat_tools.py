"""The tools that list, read, start and wait for chats."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.digest import digest, last_reply, tail_of
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.errors import BadInputError, LimitError, NotFoundError, PaddockError
from paddock_jupyter.tools import management_manual as manual
from paddock_jupyter.tools.callers import Caller
from paddock_jupyter.tools.replies import TEXT_CHARACTERS
from paddock_jupyter.turns import rules
from paddock_jupyter.turns.beginnings import Commission
from paddock_jupyter.turns.forks import Forks
from paddock_jupyter.turns.housekeeping import Housekeeping
from paddock_jupyter.turns.service import Turns

_LISTED = 100
_SHOWN = {"id", "title", "parent_id", "status", "last_outcome", "archived"}


@dataclass(frozen=True, kw_only=True)
class ChatTools:
    log: ChatLog
    projects: Projects
    turns: Turns
    forks: Forks
    housekeeping: Housekeeping
    allow_dont_ask: bool
    max_depth: int
    max_children: int
    # Who waits now, and for which chats.
    _waits: list[tuple[str, list[str]]] = field(default_factory=list)
    _spawning: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def get(self, chat_id: str) -> ChatState:
        chat = await self.log.get(chat_id)
        if not await self.projects.is_here(chat.project_id):
            raise NotFoundError("That chat's project is outside this server's root.")
        return chat

    async def list_projects(self, _call: manual.ProjectsList, _caller: Caller) -> str:
        return "\n".join(project.to_json() for project in await self.projects.all()) or "None."

    async def list_chats(self, call: manual.ChatsList, caller: Caller) -> str:
        if project_id := caller.project(call.project_id):
            await self.projects.folder_of(project_id)
        chats = [chat for chat in await self.log.all() if chat.project_id == project_id]
        return "\n".join(map(_line, chats[:_LISTED])) or "None."

    async def read(self, call: manual.ChatRead, _caller: Caller) -> str:
        chat = await self.get(call.chat_id)
        text = await asyncio.to_thread(digest, cuts.conversation(await self.log.events(chat.id)))
        return f"{_line(chat)}\n\n{tail_of(text, TEXT_CHARACTERS)}"

    async def spawn(self, call: manual.ChatSpawn, caller: Caller) -> str:
        settings = call.model_dump(include={"access", "engine", "model"}, exclude_none=True)
        if parent := caller.chat:
            inherited = parent.model_dump(include=set(commands.Settings.model_fields))
            if call.engine not in (None, parent.engine):
                inherited["model"] = None
            inherited["dont_ask"] &= self.allow_dont_ask
            settings = inherited | settings
        project_id = caller.project(call.project_id)
        message = commands.SendMessage(
            id=str(uuid4()), text=call.text, project_id=project_id, **settings
        )
        caller.check_access(message.access, message.dont_ask)
        by = Commission(caller.name, caller.origin_of_child(), call.title or "", caller.chat)
        async with self._room_for_child(caller):
            return _line(await self.turns.send(str(uuid4()), message, by=by))

    async def fork(self, call: manual.ChatFork, caller: Caller) -> str:
        source = await self.get(call.chat_id) if call.chat_id else caller.chat
        if source is None:
            raise BadInputError("chat_id is needed.")
        caller.check_access(source.access, source.dont_ask)
        async with self._room_for_child(caller):
            fork = await self.forks.fork(source.id, None, caller.origin_of_child())
        try:
            return await self.message(manual.ChatMessage(chat_id=fork.id, text=call.text), caller)
        except PaddockError:
            await self.housekeeping.delete(fork.id)
            raise

    async def message(self, call: manual.ChatMessage, caller: Caller) -> str:
        chat = await self.get(call.chat_id)
        caller.check_access(chat.access, chat.dont_ask)
        message = commands.SendMessage(id=str(uuid4()), text=call.text)
        # One in the archive counts again while it works.
        async with self._room_for_child(caller, is_new=False) if chat.archived else nullcontext():
            return _line(await self.turns.send(chat.id, message, by=Commission(caller.name)))

    async def wait(self, call: manual.ChatsWait, caller: Caller) -> str:
        ids = call.chat_ids
        if caller.chat:
            ids = ids or [c.id for c in await self.log.spawned_by(caller.chat.id) if not c.archived]
            if {caller.chat.id, *caller.chat.spawners} & self._with_awaited(ids):
                raise BadInputError("A chat cannot wait for itself, or for one that waits for it.")
        if not ids:
            raise BadInputError("There is no chat to wait for.")
        for chat_id in ids:
            await self.get(chat_id)
        self._waits.append(wait := (caller.chat.id if caller.chat else "", ids))
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._until_idle(ids), call.seconds)
        finally:
            self._waits.remove(wait)
        return "\n\n".join([await self._report(one, TEXT_CHARACTERS // len(ids)) for one in ids])

    async def archive(self, call: manual.ChatArchive, _caller: Caller) -> str:
        rules.check_between_turns(await self.get(call.chat_id))
        return _line(
            await self.housekeeping.change(call.chat_id, commands.ChangeChat(archived=True))
        )

    def _with_awaited(self, ids: list[str]) -> set[str]:
        found = set(ids)
        while more := {one for by, some in self._waits if by in found for one in some} - found:
            found |= more
        return found

    async def _until_idle(self, ids: list[str]) -> None:
        changed = asyncio.Event()

        def notice(chat_id: str, state: ChatState | None) -> None:
            if state and state.status == "idle" and chat_id in ids:
                changed.set()

        with self.log.listening(notice):
            for chat_id in ids:
                while (await self.log.find(chat_id)).status != "idle":
                    await changed.wait()
                    changed.clear()

    async def _report(self, chat_id: str, characters: int) -> str:
        chat = await self.log.find(chat_id)
        if not chat.exists:
            return f"{chat_id} was deleted."
        reply = last_reply(cuts.conversation(await self.log.events(chat_id)))
        return f"{_line(chat)}\n{tail_of(reply, characters)}"

    @asynccontextmanager
    async def _room_for_child(self, caller: Caller, *, is_new: bool = True) -> AsyncIterator[None]:
        """Held until the child is stored, so that calls at the same moment count each other."""
        async with self._spawning:
            if parent := caller.chat:
                if is_new and len(parent.spawners) >= self.max_depth:
                    raise LimitError("This chat may start no others (max_spawn_depth).")
                children = await self.log.spawned_by(parent.id)
                active = sum(not child.archived or child.status != "idle" for child in children)
                if active >= self.max_children:
                    raise LimitError(
                        f"This chat has {active} children, the most that it may (max_children). "
                        "Wait for some, and archive them."
                    )
            yield


def _line(chat: ChatState) -> str:
    return json.dumps(chat.model_dump(include=_SHOWN), ensure_ascii=False)
