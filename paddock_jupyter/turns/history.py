"""Changing what a chat's agent knows, or where it works. All of it happens between turns."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import Memory
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.protocol.resources import Tail
from paddock_jupyter.turns import rules
from paddock_jupyter.turns.pool import Pool
from paddock_jupyter.turns.rewinds import Rewinds
from paddock_jupyter.turns.runner import Runner


class History:
    def __init__(
        self,
        pool: Pool,
        log: ChatLog,
        projects: Projects,
        scratch: ScratchFolders,
        rewinds: Rewinds,
        engines: Engines,
    ) -> None:
        self._rewinds = rewinds
        self._pool = pool
        self._log = log
        self._projects = projects
        self._scratch = scratch
        self._engines = engines

    async def tail(self, chat_id: str, message_id: str) -> Tail:
        log = await self._log.events(chat_id)
        return await asyncio.to_thread(lambda: cuts.tail(log, cuts.to_revert_to(log, message_id)))

    async def steps_after(self, chat_id: str, message_id: str) -> list[str]:
        """Those whose files a revert to the message would restore."""
        log = await self._log.events(chat_id)
        cut = await asyncio.to_thread(cuts.to_revert_to, log, message_id)
        return await asyncio.to_thread(cuts.steps_in_tail, log, cut)

    async def revert(self, chat_id: str, command: commands.RevertChat) -> ChatState:
        async with self._idle(chat_id) as runner:
            if command.rewind:
                steps = await self.steps_after(chat_id, command.message_id)
                await self._rewinds.rewind(runner, steps, command.rewind)
            await runner.commit(*await self.cut(runner, command.message_id))
            return runner.state

    async def rewind(self, chat_id: str, step_id: str, choice: commands.Rewind) -> ChatState:
        async with self._pool.locked(chat_id) as runner:
            rules.check_between_turns(runner.state)
            await self._rewinds.rewind(runner, [step_id], choice)
            return runner.state

    async def cut(self, runner: Runner, message_id: str) -> list[events.Event]:
        """The event that reverts the chat, if any. Needs the runner's lock.

        The new memory is made first, so that a crash leaves the chat whole or reverted.
        """
        rules.check_between_turns(runner.state)
        chat_id = runner.state.id
        log = await self._log.events(chat_id)
        cut = await asyncio.to_thread(cuts.to_revert_to, log, message_id)
        if await asyncio.to_thread(cuts.takes_nothing, log, cut):
            return []
        await runner.end_engine()
        if runner.state.seq != log[-1].seq:
            log = await self._log.events(chat_id)
        source = await asyncio.to_thread(cuts.memory_at, log, cut, chat_id)
        reverted = await asyncio.to_thread(_reverted, log, cut, runner.state.memory)
        await self._engines.copy_memory(source, Memory(chat_id, reverted.memory_id), cut.memory)
        return [reverted]

    async def clear(self, chat_id: str) -> ChatState:
        async with self._idle(chat_id) as runner:
            await runner.end_engine()
            earlier = runner.state.memory.id
            await runner.commit(
                events.ContextCleared(memory_id=str(uuid4()), earlier_memory_id=earlier)
            )
            return runner.state

    async def compact(self, chat_id: str, instructions: str) -> ChatState:
        async with self._idle(chat_id) as runner:
            await runner.compact(instructions)
            return runner.state

    async def reset(self, chat_id: str) -> ChatState:
        async with self._idle(chat_id) as runner:
            await runner.end_engine()
            await runner.commit(events.Retired())
            return runner.state

    async def promote(self, chat_id: str, path: str) -> ChatState:
        """The files are copied before the chat moves, and deleted after, so a crash loses none."""
        async with self._idle(chat_id) as runner:
            if runner.state.project_id:
                raise ConflictError("This chat already belongs to a project.")
            folder = await self._projects.folder_to_be(path)
            await self._scratch.check_room(chat_id, folder)
            await runner.end_engine()
            await self._scratch.copy_out(chat_id, folder)
            project = await self._projects.open(path, trusted=None)
            await runner.commit(events.Promoted(project_id=project.id))
            await self._scratch.delete(chat_id)
            return runner.state

    @asynccontextmanager
    async def _idle(self, chat_id: str) -> AsyncIterator[Runner]:
        async with self._pool.locked(chat_id) as runner:
            rules.check_in_use(runner.state)
            rules.check_between_turns(runner.state)
            yield runner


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
