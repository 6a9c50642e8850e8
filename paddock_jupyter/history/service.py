"""Revert, rewind, clear, compact, reset and promote. Each is allowed only between turns."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import EngineError, Memory
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.history.rewinds import Rewinds
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.protocol.resources import Tail
from paddock_jupyter.turns import preconditions
from paddock_jupyter.turns.locked_chat import LockedChat
from paddock_jupyter.turns.pool import Pool
from paddock_jupyter.turns.service import Turns

_log = logging.getLogger(__name__)


class History:
    def __init__(
        self,
        pool: Pool,
        turns: Turns,
        log: ChatLog,
        projects: Projects,
        scratch: ScratchFolders,
        rewinds: Rewinds,
        engines: Engines,
        *,
        notebooks: Notebooks,
    ) -> None:
        self._notebooks = notebooks
        self._rewinds = rewinds
        self._pool = pool
        self._turns = turns
        self._log = log
        self._projects = projects
        self._scratch = scratch
        self._engines = engines

    async def tail(self, chat_id: str, message_id: str) -> Tail:
        log = await self._log.events(chat_id)
        return await asyncio.to_thread(lambda: cuts.tail(log, cuts.to_revert_to(log, message_id)))

    async def steps_after(self, chat_id: str, message_id: str) -> list[str]:
        """The ids of the steps whose files a revert to the message would restore."""
        log = await self._log.events(chat_id)
        cut = await asyncio.to_thread(cuts.to_revert_to, log, message_id)
        return await asyncio.to_thread(cuts.steps_in_tail, log, cut)

    async def revert(self, chat_id: str, command: commands.RevertChat) -> ChatState:
        async with self._idle(chat_id) as chat:
            if command.rewind:
                steps = await self.steps_after(chat_id, command.message_id)
                await self._rewinds.rewind(chat, steps, command.rewind)
            await chat.commit(*await self._cut(chat, command.message_id))
            await self._shrink_memories(chat)
            return chat.state

    async def rewind(self, chat_id: str, step_id: str, choice: commands.Rewind) -> ChatState:
        async with self._pool.locked(chat_id) as chat:
            preconditions.check_between_turns(chat.state)
            await self._rewinds.rewind(chat, [step_id], choice)
            return chat.state

    async def resend(
        self, chat_id: str, replaced_id: str, message: commands.SendMessage
    ) -> ChatState:
        """Revert to one of the user's messages and send another in its place, in one write."""
        revert = partial(self._cut, message_id=replaced_id)
        state = await self._turns.send(chat_id, message, revert=revert)
        async with self._pool.locked(chat_id) as chat:
            await self._shrink_memories(chat)
        return state

    async def _cut(self, chat: LockedChat, message_id: str) -> list[events.Event]:
        """Returns the event that reverts the chat, or nothing if the revert would remove nothing.

        The engine's new memory is written before that event is stored. So a crash leaves the chat
        either unchanged or fully reverted.
        """
        preconditions.check_between_turns(chat.state)
        chat_id = chat.state.id
        log = await self._log.events(chat_id)
        cut = await asyncio.to_thread(cuts.to_revert_to, log, message_id)
        if await asyncio.to_thread(cuts.removes_nothing, log, cut):
            return []
        await chat.end_engine()
        if chat.state.seq != log[-1].seq:
            log = await self._log.events(chat_id)
        source = await asyncio.to_thread(cuts.memory_at, log, cut, chat_id)
        reverted = await asyncio.to_thread(_reverted, log, cut, chat.state.memory)
        await self._engines.copy_memory(source, Memory(chat_id, reverted.memory_id), cut.memory)
        return [reverted]

    async def _shrink_memories(self, chat: LockedChat) -> None:
        """Call this after a revert is stored. It also does what any earlier revert left undone."""
        chat_id = chat.state.id
        memories = [
            Memory(chat_id, event.earlier_memory_id)
            for event in await self._log.events(chat_id)
            if isinstance(event, events.MemoryChange)
        ]
        try:
            await self._engines.shrink_memories([*memories, chat.state.memory])
        except EngineError as error:
            _log.warning("The earlier memories of chat %s were left whole: %s", chat_id, error)

    async def clear(self, chat_id: str) -> ChatState:
        async with self._idle(chat_id) as chat:
            await chat.end_engine()
            earlier = chat.state.memory.id
            await chat.commit(
                events.ContextCleared(memory_id=str(uuid4()), earlier_memory_id=earlier)
            )
            return chat.state

    async def compact(self, chat_id: str, instructions: str) -> ChatState:
        async with self._idle(chat_id) as chat:
            await chat.compact(instructions)
            return chat.state

    async def reset(self, chat_id: str) -> ChatState:
        async with self._idle(chat_id) as chat:
            await chat.end_engine()
            await chat.commit(events.Retired())
            return chat.state

    async def promote(self, chat_id: str, path: str) -> ChatState:
        """The files are copied before the chat moves, and deleted after, so a crash loses none.

        Wherever a crash interrupts it, the same request finishes it.
        """
        async with self._idle(chat_id) as chat:
            if chat.state.project_id:
                if not await self._is_promotion_unfinished(chat.state, path):
                    raise ConflictError("This chat already belongs to a project.")
                await self._scratch.delete(chat_id)
                return chat.state
            folder = await self._projects.resolve_new_folder(path)
            await self._scratch.check_no_overwrite(chat_id, folder)
            await chat.end_engine()
            await self._scratch.copy_out(chat_id, folder)
            project = await self._projects.open(path, trusted=None)
            await chat.commit(events.Promoted(project_id=project.id))
            await self._notebooks.scratch_promoted(chat_id, folder)
            await self._scratch.delete(chat_id)
            return chat.state

    async def _is_promotion_unfinished(self, chat: ChatState, path: str) -> bool:
        """Whether the chat has moved to this path, but its scratch folder is still there."""
        if not await self._scratch.exists(chat.id):
            return False
        workplace = await self._projects.workplace(chat)
        return workplace.folder == await self._projects.resolve_new_folder(path)

    @asynccontextmanager
    async def _idle(self, chat_id: str) -> AsyncIterator[LockedChat]:
        async with self._pool.locked(chat_id) as chat:
            preconditions.check_in_use(chat.state)
            preconditions.check_between_turns(chat.state)
            yield chat


def _reverted(log: cuts.Log, cut: cuts.Cut, earlier: Memory) -> events.Reverted:
    tail = cuts.tail(log, cut)
    return events.Reverted(
        memory_id=str(uuid4()),
        earlier_memory_id=earlier.id,
        after=cut.after,
        spared=cuts.spared(log, cut),
        messages=tail.messages,
        tool_calls=tail.tool_calls,
        context=cuts.context_at(log, cut),
    )
