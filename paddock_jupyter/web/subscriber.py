"""One browser page's view of the server. It only reads: turns live without it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.protocol import frames
from paddock_jupyter.protocol.commands import Watch
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.web.backend import Backend

# Lets a browser notice a dead link, and keeps a proxy from dropping a quiet one.
_HEARTBEAT_SECONDS = 15


class Subscriber:
    """Each frame is awaited before the next is read, so nothing piles up for a slow client."""

    def __init__(self, backend: Backend, send: Callable[[str], Awaitable[None]]) -> None:
        self._backend = backend
        self._send = send
        self._changed: dict[str, ChatState] = {}
        self._has_changes = asyncio.Event()
        self._watches: dict[str, asyncio.Task[None]] = {}

    async def serve(self, received: asyncio.Queue[str | bytes]) -> None:
        """Runs until cancelled, or raises the first error."""
        try:
            with self._backend.log.listening(self._note_change):
                await self._greet()
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._send_changes())
                    while True:
                        self._watch(Watch.parse(await received.get()), tasks)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _greet(self) -> None:
        chats, projects = await self._backend.chats(), await self._backend.projects.all()
        options = self._backend.options
        hello = frames.Hello(now=now_ms(), options=options, chats=chats, projects=projects)
        await self._send(await asyncio.to_thread(hello.to_json))

    def _note_change(self, chat_id: str, state: ChatState | None) -> None:
        if state:
            self._changed[chat_id] = state
            self._has_changes.set()

    async def _send_changes(self) -> None:
        while True:
            try:
                await asyncio.wait_for(self._has_changes.wait(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                await self._send(frames.Heartbeat().to_json())
            self._has_changes.clear()
            while self._changed:
                _, state = self._changed.popitem()
                project_id = state.project_id
                project = await self._backend.projects.find(project_id) if project_id else None
                if project or project_id is None:
                    change = frames.ChatChanged(chat=state.public(), project=project)
                    await self._send(change.to_json())

    def _watch(self, watch: Watch, tasks: asyncio.TaskGroup) -> None:
        if earlier := self._watches.pop(watch.chat_id, None):
            earlier.cancel()
        if watch.after is not None:
            following = self._follow(watch.chat_id, watch.after)
            self._watches[watch.chat_id] = tasks.create_task(following)

    async def _follow(self, chat_id: str, after: int) -> None:
        log = self._backend.log
        try:
            await self._backend.check_ours(await log.find(chat_id))
        except NotFoundError:
            return
        if after and not await log.has_event(chat_id, after):
            await self._send(frames.Diverged(chat_id=chat_id).to_json())
            after = 0
        async with aclosing(log.follow(chat_id, after, until_idle=False)) as pages:
            async for lines in pages:
                await self._send(frames.events_frame(chat_id, after, (line.json for line in lines)))
                after = lines[-1].seq
