"""What is done to a chat as a whole: its settings, name, star, archiving and deletion."""

import asyncio
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.git.program import GitError
from paddock_jupyter.history.leftovers import Leftovers
from paddock_jupyter.history.variants.records import VariantRecords
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects import worktrees
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.changes import WorktreeState
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns import preconditions
from paddock_jupyter.turns.pool import Pool


class ChatManager:
    def __init__(
        self,
        pool: Pool,
        *,
        log: ChatLog,
        attachments: Attachments,
        leftovers: Leftovers,
        notebooks: Notebooks,
        variants: VariantRecords,
        options: ServerOptions,
    ) -> None:
        self._pool = pool
        self._log = log
        self._attachments = attachments
        self._leftovers = leftovers
        self._notebooks = notebooks
        self._variants = variants
        self._options = options

    async def change(self, chat_id: str, change: commands.ChangeChat) -> ChatState:
        async with self._pool.locked(chat_id) as chat:
            state = chat.state
            allowed_settings.check(change, self._options, state.engine)
            changes = preconditions.setting_changes(state, change)
            preconditions.check_may_change(state, changes)
            if change.title is not None:
                changes.append(events.Titled(title=change.title))
            if change.starred is not None and change.starred != state.starred:
                changes.append(events.Starred(starred=change.starred))
            if change.archived is not None and change.archived != state.archived:
                changes.append(events.Archived(archived=change.archived))
            await chat.commit(*changes)
            return chat.state

    async def name_if_unnamed(self, then: ChatState, title: str) -> None:
        """`then` is the state that the title was made for. A new first message voids the title."""
        async with self._pool.locked(then.id) as chat:
            if not chat.state.is_titled and chat.state.first_message_seq == then.first_message_seq:
                await chat.commit(events.Titled(title=title, is_generated=True))

    async def worktree_state(self, chat: ChatState) -> WorktreeState:
        if chat.worktree is None:
            return WorktreeState()
        if any(c.worktree == chat.worktree and c.id != chat.id for c in await self._log.all()):
            return WorktreeState(is_shared=True)
        return await asyncio.to_thread(worktrees.state, chat.worktree)

    async def delete(self, chat_id: str, *, discard_worktree: bool = False) -> None:
        """A worktree that holds unmerged work stays, unless it is to be discarded."""
        async with self._pool.locked(chat_id) as chat:
            preconditions.check_between_turns(chat.state)
            await chat.end_engine()
            if worktree := chat.state.worktree:
                with suppress(GitError):  # If git cannot tell, the worktree stays.
                    found = await self.worktree_state(chat.state)
                    if found == WorktreeState() or (discard_worktree and not found.is_shared):
                        await asyncio.to_thread(worktrees.remove, worktree)
                        await self._notebooks.end_kernels_in(Path(worktree.top))
            await self._notebooks.scratch_deleted(chat_id)
            attached = await self._attachments.used_by(chat_id)
            async with self._leftovers.removing(chat_id, attached):
                await chat.erase()
            await self._variants.end(chat_id)
