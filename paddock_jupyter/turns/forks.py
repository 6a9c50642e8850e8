"""Copying a chat into a new one. The original is only read, so it may be answering."""

import asyncio
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import Memory, MemoryCut
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Origin
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.turns import boundaries, rules

_NOT_COPIED = cuts.HOUSEKEEPING | events.Reverted


class Forks:
    def __init__(
        self, log: ChatLog, scratch: ScratchFolders, checkpoints: Checkpoints, engines: Engines
    ) -> None:
        self._checkpoints = checkpoints
        self._log = log
        self._scratch = scratch
        self._engines = engines

    async def fork(
        self, chat_id: str, message_id: str | None, origin: Origin | None = None
    ) -> ChatState:
        parent, log = await self._log.get(chat_id), await self._log.events(chat_id)
        if message_id:
            cut = await asyncio.to_thread(cuts.to_fork_at, log, message_id)
        else:
            cut = await asyncio.to_thread(cuts.at_end, log)
        return await self._copy(parent, log, cut, " (fork)", origin)

    async def restore_tail(self, chat_id: str, seq: int) -> ChatState:
        """The chat as it was before the revert numbered `seq`."""
        parent, log = await self._log.get(chat_id), await self._log.events(chat_id)
        if not any(isinstance(event, events.Reverted) and event.seq == seq for event in log):
            raise NotFoundError(f"This chat has no revert numbered {seq}.")
        return await self._copy(parent, log, cuts.between_turns(log, seq - 1), " (before revert)")

    async def _copy(
        self,
        parent: ChatState,
        log: cuts.Log,
        cut: cuts.Cut,
        title_suffix: str,
        origin: Origin | None = None,
    ) -> ChatState:
        fork_id = str(uuid4())
        copy = await asyncio.to_thread(_copied_events, parent, log, cut, origin)
        title = events.Titled(title=parent.title.removesuffix(title_suffix) + title_suffix)
        try:
            source = await asyncio.to_thread(cuts.memory_at, log, cut, parent.id)
            await self._engines.copy_memory(source, Memory(fork_id, fork_id), cut.memory)
            for event in copy:
                if isinstance(event, events.ContextCleared):
                    await self._copy_cleared_memory(event, parent.id, fork_id)
            if parent.project_id is None:
                await self._scratch.duplicate(parent.id, fork_id)
            await self._checkpoints.share(parent.id, fork_id)
            return await self._log.create(fork_id, [*copy, title])
        except Exception:
            await self._engines.forget(fork_id)
            await self._scratch.delete(fork_id)
            await self._checkpoints.delete(fork_id)
            raise

    async def _copy_cleared_memory(
        self, cleared: events.ContextCleared, parent_id: str, fork_id: str
    ) -> None:
        """So that the fork can be cut before the clearing, even once its parent is deleted."""
        source, own = Memory(parent_id, cleared.earlier_memory_id), Memory(fork_id, str(uuid4()))
        await self._engines.copy_memory(source, own, MemoryCut())
        cleared.earlier_memory_id = own.id


def _copied_events(
    parent: ChatState, log: cuts.Log, cut: cuts.Cut, origin: Origin | None
) -> list[events.Event]:
    """The conversation up to the cut, closed, with the project and settings that hold now."""
    kept: list[events.Event] = [
        event.model_copy()
        for event in cuts.conversation(log, cut.after)
        if not isinstance(event, _NOT_COPIED)
    ]
    for event in kept:
        if isinstance(event, events.ChatCreated):
            event.project_id, event.origin = parent.project_id, origin
    kept += boundaries.without_engine(fold(ChatState(id=""), *kept), "stopped")
    forked = events.Forked(parent_id=parent.id, context=cuts.context_at(log, cut))
    now = commands.Settings(
        engine=parent.engine,
        access=parent.access,
        model=parent.model,
        effort=parent.effort,
        dont_ask=parent.dont_ask,
    )
    return [*kept, forked, *rules.setting_changes(fold(ChatState(id=""), *kept), now)]
