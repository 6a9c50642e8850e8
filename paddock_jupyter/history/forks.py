"""Copying a chat into a new one. The original is only read, so it may be in a turn."""

import asyncio
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.event_rules import rule_for
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.engines.interface import Memory, MemoryCut
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.history.fork_views import ForkViews
from paddock_jupyter.history.leftovers import Leftovers
from paddock_jupyter.history.past_notebooks import Point
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Origin
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.turns import preconditions, turn_events


class Forks:
    def __init__(
        self,
        log: ChatLog,
        scratch: ScratchFolders,
        checkpoints: Checkpoints,
        engines: Engines,
        leftovers: Leftovers,
        views: ForkViews,
    ) -> None:
        self._views = views
        self._leftovers = leftovers
        self._checkpoints = checkpoints
        self._log = log
        self._scratch = scratch
        self._engines = engines

    async def fork(
        self, chat_id: str, message_id: str | None, origin: Origin | None = None
    ) -> ChatState:
        parent, log = await self._log.get(chat_id), await self._log.events(chat_id)
        cut = await asyncio.to_thread(cut_for_fork, log, message_id)
        return await self._fork(parent, log, cut, " (fork)", origin)

    async def fork_as_variant(
        self,
        fork_id: str,
        parent: ChatState,
        log: cuts.Log,
        cut: cuts.Cut,
        *,
        variant: events.VariantStart,
        title: str,
        origin: Origin | None,
    ) -> ChatState:
        """It gets none of its parent's steps, since rewinding one would change the original."""
        copy = await asyncio.to_thread(_copied_events, parent, log, cut, origin, variant)
        async with self._leftovers.removing(fork_id):
            await self._copy_memories(fork_id, parent.id, log, cut, copy)
            return await self._log.create(fork_id, [*copy, events.Titled(title=title)])

    async def restore_tail(self, chat_id: str, seq: int) -> ChatState:
        """The chat as it was before the revert numbered `seq`."""
        parent, log = await self._log.get(chat_id), await self._log.events(chat_id)
        if not any(isinstance(event, events.Reverted) and event.seq == seq for event in log):
            raise NotFoundError(f"This chat has no revert numbered {seq}.")
        return await self._fork(parent, log, cuts.between_turns(log, seq - 1), " (before revert)")

    async def _fork(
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
        async with self._leftovers.removing(fork_id):
            await self._copy_memories(fork_id, parent.id, log, cut, copy)
            if parent.project_id is None:
                await self._scratch.duplicate(parent.id, fork_id)
            await self._checkpoints.copy_steps(parent.id, fork_id)
            await self._views.prepare(parent.id)
            fork = await self._log.create(fork_id, [*copy, title])
        await self._views.set_back(fork, await asyncio.to_thread(Point.at, parent.id, log, cut))
        return fork

    async def _copy_memories(
        self, fork_id: str, parent_id: str, log: cuts.Log, cut: cuts.Cut, copy: list[events.Event]
    ) -> None:
        source = await asyncio.to_thread(cuts.memory_at, log, cut, parent_id)
        await self._engines.copy_memory(source, Memory(fork_id, fork_id), cut.memory)
        for event in copy:
            if isinstance(event, events.ContextCleared):
                await self._copy_cleared_memory(event, parent_id, fork_id)

    async def _copy_cleared_memory(
        self, cleared: events.ContextCleared, parent_id: str, fork_id: str
    ) -> None:
        """Copy the memory from before a Clear, so the fork can go back to it without its parent."""
        source, own = Memory(parent_id, cleared.earlier_memory_id), Memory(fork_id, str(uuid4()))
        await self._engines.copy_memory(source, own, MemoryCut())
        cleared.earlier_memory_id = own.id


def cut_for_fork(log: cuts.Log, message_id: str | None) -> cuts.Cut:
    return cuts.to_fork_at(log, message_id) if message_id else cuts.at_end(log)


def _copied_events(
    parent: ChatState,
    log: cuts.Log,
    cut: cuts.Cut,
    origin: Origin | None,
    variant: events.VariantStart | None = None,
) -> list[events.Event]:
    """The conversation up to the cut, with any open turn ended, and the parent's settings."""
    copied = [e for e in cuts.conversation(log, cut.after) if rule_for(e).copied_to_fork]
    # Sorting keeps an opinion ahead of the messages that sent its findings.
    copied = sorted([*copied, *cuts.opinions_to_fork(log, cut)], key=lambda event: event.seq)
    kept: list[events.Event] = [event.model_copy() for event in copied]
    for event in kept:
        if isinstance(event, events.ChatCreated):
            event.project_id, event.origin = parent.project_id, origin
    for closing in turn_events.close_everything(fold(ChatState(id=""), *kept), "stopped"):
        if isinstance(closing, events.TurnEnded):
            closing.is_cut = True
        kept.append(closing)
    forked = events.Forked(parent_id=parent.id, context=cuts.context_at(log, cut), variant=variant)
    now = commands.Settings(
        engine=parent.engine,
        access=parent.access,
        model=parent.model,
        effort=parent.effort,
        dont_ask=parent.dont_ask,
    )
    return [*kept, forked, *preconditions.setting_changes(fold(ChatState(id=""), *kept), now)]
