"""Limits how many children a chat starts, and lets it wait for them without a deadlock."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol.errors import BadInputError, LimitError


class Children:
    """A `parent` of None stands for an outside client, which has no limits."""

    def __init__(self, log: ChatLog, *, max_depth: int, max_children: int) -> None:
        self._log = log
        self._max_depth = max_depth
        self._max_children = max_children
        # For each wait in progress: the id of the chat that waits, and the ids that it waits for.
        self._waits: list[tuple[str, list[str]]] = []
        self._spawning = asyncio.Lock()

    @asynccontextmanager
    async def reserve(
        self, parent: ChatState | None, *, is_new: bool = True
    ) -> AsyncIterator[None]:
        """Raises LimitError if there is no room for one more child.

        Store the child inside this block, so that simultaneous calls count each other's children.
        """
        async with self._spawning:
            if parent:
                await self._check_room(parent, is_new=is_new)
            yield

    def _check_may_wait(self, waiter: ChatState, chat_ids: list[str]) -> None:
        if {waiter.id, *waiter.spawners} & self._with_indirect_waits(chat_ids):
            raise BadInputError("A chat cannot wait for itself, or for one that waits for it.")

    async def wait(
        self, waiter: ChatState | None, chat_ids: list[str], seconds: float | None
    ) -> None:
        """Return when all the chats are idle, or after `seconds`."""
        if waiter:
            self._check_may_wait(waiter, chat_ids)
        entry = (waiter.id if waiter else "", chat_ids)
        self._waits.append(entry)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._until_idle(chat_ids), seconds)
        finally:
            self._waits.remove(entry)

    async def _check_room(self, parent: ChatState, *, is_new: bool) -> None:
        if is_new and len(parent.spawners) >= self._max_depth:
            raise LimitError("This chat may start no others (max_spawn_depth).")
        children = await self._log.spawned_by(parent.id)
        active = sum(not child.archived or child.status != "idle" for child in children)
        if active >= self._max_children:
            raise LimitError(
                f"This chat has {active} children, the most that it may (max_children). "
                "Wait for some, and archive them."
            )

    def _with_indirect_waits(self, chat_ids: list[str]) -> set[str]:
        """These chats, the chats that they wait for, the chats that those wait for, and so on."""
        found = set(chat_ids)
        while True:
            awaited = {one for waiter, ids in self._waits if waiter in found for one in ids}
            if awaited <= found:
                return found
            found |= awaited

    async def _until_idle(self, chat_ids: list[str]) -> None:
        changed = asyncio.Event()

        def on_change(chat_id: str, state: ChatState | None) -> None:
            if state and state.status == "idle" and chat_id in chat_ids:
                changed.set()

        with self._log.listening(on_change):
            for chat_id in chat_ids:
                while (await self._log.find(chat_id)).status != "idle":
                    await changed.wait()
                    changed.clear()
