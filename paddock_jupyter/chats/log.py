"""Reading chats. History, reconnecting and live viewing are one path: the events after N."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.chats.writer import ChatWriter, now_ms
from paddock_jupyter.protocol.errors import NotFoundError, UnavailableError
from paddock_jupyter.protocol.events import Event, parse_event
from paddock_jupyter.storage.chat_tables import ChatTables, Line

# Called with a chat's id and, unless only streamed text was added, its new state.
Listener = Callable[[str, ChatState | None], None]
# Called with a chat's new state and the events that led to it, if this server wrote them.
Observer = Callable[[ChatState, Sequence[Event]], None]

_OTHER_SERVERS_SECONDS = 1

_log = logging.getLogger(__name__)


class ChatLog:
    def __init__(self, tables: ChatTables) -> None:
        self.observers: list[Observer] = []
        self._tables = tables
        self._writers: dict[str, ChatWriter] = {}
        self._listeners: list[Listener] = []
        self._watcher = BackgroundTasks()
        self._is_watching = False

    async def find(self, chat_id: str) -> ChatState:
        """Return the chat's state, which is blank if the chat has not begun."""
        if writer := self._writers.get(chat_id):
            return writer.state
        stored = await self._tables.state(chat_id)
        return ChatState.model_validate_json(stored) if stored else ChatState(id=chat_id)

    async def get(self, chat_id: str) -> ChatState:
        state = await self.find(chat_id)
        if not state.exists:
            raise NotFoundError(f"There is no chat {chat_id}.")
        return state

    async def all(self) -> list[ChatState]:
        """Return every chat but the reviewers, the most recently active first."""
        stored = [state for _, state in await self._tables.states_since(0)]
        states = await asyncio.to_thread(list, map(ChatState.model_validate_json, stored))
        existing = (state for state in states if state.exists and not state.is_reviewer)
        return sorted(existing, key=lambda state: state.updated_at, reverse=True)

    async def spawned_by(self, chat_id: str) -> list[ChatState]:
        children = map(ChatState.model_validate_json, await self._tables.spawned_by(chat_id))
        return [child for child in children if not child.is_reviewer]

    async def reviewers(self) -> list[ChatState]:
        return list(map(ChatState.model_validate_json, await self._tables.reviewers()))

    async def has_message(self, chat_id: str, message_id: str) -> bool:
        return await self._tables.has_message(chat_id, message_id)

    async def has_event(self, chat_id: str, seq: int) -> bool:
        writer = self._writers.get(chat_id)
        if writer and writer.is_unsaved(seq):
            return True
        return await self._tables.has_event(chat_id, seq)

    async def pages(self, chat_id: str, after: int) -> AsyncGenerator[list[Line]]:
        """The events after `after`, up to the present end of the log."""
        while True:
            writer = self._writers.get(chat_id)
            lines = writer.recent(after) if writer else None
            if lines is None:
                lines = await self._tables.page(chat_id, after)
            if not lines:
                return
            yield lines
            after = lines[-1].seq

    async def events(self, chat_id: str) -> list[Event]:
        """Return the whole log, including the events that were reverted."""
        lines = [line.json async for page in self.pages(chat_id, after=0) for line in page]
        return await asyncio.to_thread(list, map(parse_event, lines))

    async def create(self, chat_id: str, events: Sequence[Event]) -> ChatState:
        """Store a whole chat at once, under an id that nobody else knows yet.

        Events copied from another chat keep their times.
        """

        def number() -> tuple[ChatState, list[Line]]:
            numbered = [
                event.model_copy(update={"seq": seq, "at": event.at or now_ms()})
                for seq, event in enumerate(events, start=1)
            ]
            lines = [Line(event.seq, event.to_json()) for event in numbered]
            return fold(ChatState(id=chat_id), *numbered), lines

        state, lines = await asyncio.to_thread(number)
        await self._tables.save(chat_id, state.to_json(), lines, update_derived=True)
        self._announce(chat_id, state)
        return state

    async def follow(
        self, chat_id: str, after: int, *, until_idle: bool
    ) -> AsyncGenerator[list[Line]]:
        """Yield the events after `after`, and then new ones as they are written.

        Nothing is queued for a slow reader: it reads on from the log at its own pace.
        """
        changed = asyncio.Event()

        def notice(changed_id: str, _state: ChatState | None) -> None:
            if changed_id == chat_id:
                changed.set()

        with self.listening(notice):
            while True:
                changed.clear()
                last_round = until_idle and (await self.find(chat_id)).status == "idle"
                async for lines in self.pages(chat_id, after):
                    yield lines
                    after = lines[-1].seq
                if last_round:
                    return
                await changed.wait()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners.append(listener)
        if not self._is_watching:
            self._is_watching = True
            self._watcher.start("Watching other servers", self._watch_other_servers())
        try:
            yield
        finally:
            self._listeners.remove(listener)
            if not self._listeners:
                self.stop_watching()

    def stop_watching(self) -> None:
        self._watcher.cancel_nowait()
        self._is_watching = False

    async def open_writer(self, chat_id: str) -> ChatWriter:
        """Open the chat's one writer. The caller must hold the chat's lease."""
        state = await self.find(chat_id)
        writer = ChatWriter(state, self._tables, partial(self._announce, chat_id))
        self._writers[chat_id] = writer
        return writer

    async def close_writer(self, chat_id: str) -> None:
        if writer := self._writers.get(chat_id):
            await writer.flush()
            del self._writers[chat_id]

    def _announce(
        self, chat_id: str, state: ChatState | None, new_events: Sequence[Event] = ()
    ) -> None:
        if state and new_events:
            for observer in self.observers:
                observer(state, new_events)
        for listener in list(self._listeners):
            listener(chat_id, state)

    async def _watch_other_servers(self) -> None:
        """Poll for writes by other servers on this data folder, which cannot notify this one."""
        seen: int | None = None
        while True:
            try:
                if seen is None:
                    seen = await self._tables.revision()
                for revision, stored in await self._tables.states_since(seen):
                    seen = revision
                    state = ChatState.model_validate_json(stored)
                    if state.id not in self._writers:
                        self._announce(state.id, state)
            except UnavailableError as error:
                _log.warning("%s", error)
            await asyncio.sleep(_OTHER_SERVERS_SECONDS)
