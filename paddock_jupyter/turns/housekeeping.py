"""What is done to a chat as a whole: its settings, name, star, archiving and deletion."""

import asyncio
from contextlib import suppress

from paddock_jupyter.chats import locks
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.git.program import GitError
from paddock_jupyter.projects import worktrees
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.changes import WorktreeState
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns import rules
from paddock_jupyter.turns.pool import Pool


class Housekeeping:
    def __init__(
        self,
        pool: Pool,
        *,
        log: ChatLog,
        checkpoints: Checkpoints,
        attachments: Attachments,
        scratch: ScratchFolders,
        engines: Engines,
        options: ServerOptions,
    ) -> None:
        self._pool = pool
        self._log = log
        self._checkpoints = checkpoints
        self._attachments = attachments
        self._scratch = scratch
        self._engines = engines
        self._options = options

    async def change(self, chat_id: str, change: commands.ChangeChat) -> ChatState:
        async with self._pool.locked(chat_id) as runner:
            state = runner.state
            locks.check(change, self._options, state.engine)
            changes = rules.setting_changes(state, change)
            rules.check_may_change(state, changes)
            if change.title is not None:
                changes.append(events.Titled(title=change.title))
            if change.starred is not None and change.starred != state.starred:
                changes.append(events.Starred(starred=change.starred))
            if change.archived is not None and change.archived != state.archived:
                changes.append(events.Archived(archived=change.archived))
            await runner.commit(*changes)
            return runner.state

    async def name_if_unnamed(self, chat_id: str, title: str) -> None:
        async with self._pool.locked(chat_id) as runner:
            if not runner.state.is_titled:
                await runner.commit(events.Titled(title=title))

    async def worktree_state(self, chat: ChatState) -> WorktreeState:
        if chat.worktree is None:
            return WorktreeState()
        if any(c.worktree == chat.worktree and c.id != chat.id for c in await self._log.all()):
            return WorktreeState(is_shared=True)
        return await asyncio.to_thread(worktrees.state, chat.worktree)

    async def delete(self, chat_id: str, *, discard_worktree: bool = False) -> None:
        """A worktree that holds unmerged work stays, unless it is to be discarded."""
        async with self._pool.locked(chat_id) as runner:
            rules.check_between_turns(runner.state)
            await runner.end_engine()
            if worktree := runner.state.worktree:
                with suppress(GitError):  # one that git cannot vouch for stays too
                    found = await self.worktree_state(runner.state)
                    if found == WorktreeState() or (discard_worktree and not found.is_shared):
                        await asyncio.to_thread(worktrees.remove, worktree)
            attached = await self._attachments.used_by(chat_id)
            await runner.writer.erase()
            await self._attachments.drop_unused(attached)
            await self._scratch.delete(chat_id)
            await self._checkpoints.delete(chat_id)
            await self._engines.forget(chat_id)
