"""Sends the server's state to one browser page. It only reads, and turns run without it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.protocol import frames
from paddock_jupyter.protocol.commands import Watch
from paddock_jupyter.protocol.resources import Project
from paddock_jupyter.web.backend import Backend

# Lets a browser notice a dead link, and keeps a proxy from dropping a quiet one.
HEARTBEAT_SECONDS = 15


class Subscriber:
    """Each frame is awaited before the next is read, so nothing piles up for a slow client."""

    def __init__(
        self, backend: Backend, reader: str, send: Callable[[str], Awaitable[None]]
    ) -> None:
        self._backend = backend
        self._reader = reader
        self._send = send
        self._changed: dict[str, ChatState] = {}
        self._work: dict[tuple[str, str], frames.Working] = {}
        self._read: dict[str, int] = {}
        # By type and project.
        self._about_projects: dict[tuple[str, str], frames.NotesChanged | frames.ProjectMoved] = {}
        self._has_changes = asyncio.Event()
        self._watches: dict[str, list[asyncio.Task[None]]] = {}

    async def serve(self, received: asyncio.Queue[str | bytes]) -> None:
        """Runs until cancelled, or raises the first error."""
        log, reads = self._backend.log, self._backend.reads
        try:
            with (
                log.listening(self._note_change),
                reads.listening(self._reader, self._note_read),
                self._backend.notebooks.work.listeners.including(self._note_work),
                self._backend.notes.table.listeners.including(self._note_changed_notes),
                self._backend.projects.move_listeners.including(self._note_move),
            ):
                await self._greet()
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._send_changes())
                    while True:
                        self._watch(Watch.parse(await received.get()), tasks)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _greet(self) -> None:
        hello = frames.Hello(
            chats=await self._backend.chats(),
            projects=await self._backend.projects.all(),
            reads=await self._backend.reads.of(self._reader),
            options=self._backend.options,
            now=now_ms(),
        )
        await self._send(await asyncio.to_thread(hello.to_json))

    def _note_change(self, chat_id: str, state: ChatState | None) -> None:
        if state and not state.is_reviewer:
            self._changed[chat_id] = state
            self._has_changes.set()

    def _note_read(self, chat_id: str, seq: int) -> None:
        self._read[chat_id] = seq
        self._has_changes.set()

    def _note_changed_notes(self, project_id: str) -> None:
        self._about_projects["notes", project_id] = frames.NotesChanged(project_id=project_id)
        self._has_changes.set()

    def _note_move(self, project: Project) -> None:
        self._about_projects["project", project.id] = frames.ProjectMoved(project=project)
        self._has_changes.set()

    def _note_work(self, work: frames.Working) -> None:
        """A slow client gets only the latest place in each notebook, with the newest last."""
        if work.chat_id in self._watches:
            self._work.pop((work.chat_id, work.path), None)
            self._work[work.chat_id, work.path] = work
            self._has_changes.set()

    async def _send_changes(self) -> None:
        while True:
            try:
                await asyncio.wait_for(self._has_changes.wait(), HEARTBEAT_SECONDS)
            except TimeoutError:
                await self._send(frames.Heartbeat().to_json())
            self._has_changes.clear()
            while self._changed:
                await self._send_chat(self._changed.popitem()[1])
            while self._work:
                await self._send(self._work.pop(next(iter(self._work))).to_json())
            while self._about_projects:
                await self._send(self._about_projects.popitem()[1].to_json())
            while self._read:
                chat_id, seq = self._read.popitem()
                await self._send(frames.Read(chat_id=chat_id, seq=seq).to_json())

    async def _send_chat(self, state: ChatState) -> None:
        project = await self._backend.projects.find(state.project_id) if state.project_id else None
        if state.deleted:
            await self._send(frames.ChatDeleted(chat_id=state.id).to_json())
        elif project or state.project_id is None:
            await self._send(frames.ChatChanged(chat=state.public(), project=project).to_json())

    def _watch(self, watch: Watch, tasks: asyncio.TaskGroup) -> None:
        for earlier in self._watches.pop(watch.chat_id, []):
            earlier.cancel()
        if watch.after is not None:
            self._watches[watch.chat_id] = [
                tasks.create_task(self._follow(watch.chat_id, watch.after)),
                tasks.create_task(self._follow_running_cells(watch.chat_id)),
            ]

    async def _follow_running_cells(self, chat_id: str) -> None:
        async for cells in self._backend.notebooks.live_runs.follow(chat_id):
            await self._send(frames.Running(chat_id=chat_id, cells=cells).to_json())

    async def _follow(self, chat_id: str, after: int) -> None:
        log = self._backend.log
        if not await self._backend.is_under_root(await log.find(chat_id)):
            return
        if after and await log.has_event(chat_id, after):
            await self._send_until_reverted(chat_id, after)
        while True:
            after = (await log.find(chat_id)).seq
            await self._send(await self._backend.pages.latest(chat_id, after))
            await self._send_until_reverted(chat_id, after)

    async def _send_until_reverted(self, chat_id: str, after: int) -> None:
        async with aclosing(self._backend.log.follow(chat_id, after, until_idle=False)) as pages:
            async for lines in pages:
                # A tool's input may contain the same text. That only makes the client load the
                # latest page again.
                if any('"type":"reverted"' in line.json for line in lines):
                    return
                frame = frames.Events(chat_id=chat_id, after=after, events=[])
                await self._send(frames.with_events(frame, (line.json for line in lines)))
                after = lines[-1].seq
