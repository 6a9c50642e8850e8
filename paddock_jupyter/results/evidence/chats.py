"""Keeps the traces of the chats that were asked about last, and brings them up to date."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.cuts import conversation
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import events
from paddock_jupyter.results.evidence.chat_traces import ChatTraces
from paddock_jupyter.results.evidence.turns import Turn, read_turn, split_turns
from paddock_jupyter.results.service import Results

T = TypeVar("T")

CHATS_KEPT = 6
# The runs of so many turns are in memory at once, with their pictures.
_TURNS_PER_BATCH = 20


@dataclass
class _Entry:
    traces: ChatTraces
    last_rename_ms: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class TracedChats:
    def __init__(
        self, log: ChatLog, projects: Projects, notebooks: Notebooks, results: Results
    ) -> None:
        self._log = log
        self._projects = projects
        self._notebooks = notebooks
        self._results = results
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._tasks = BackgroundTasks()

    async def use(self, chat_id: str, work: Callable[[ChatTraces, Turn], Awaitable[T]]) -> T:
        """`work` has the traces to itself, and is also given the turn that is under way."""
        entry = self._entries.pop(chat_id, None) or _Entry(ChatTraces(chat_id))
        self._entries[chat_id] = entry
        if len(self._entries) > CHATS_KEPT:
            self._entries.popitem(last=False)

        async def locked() -> T:
            async with entry.lock:
                open_turn = await self._catch_up(chat_id, entry)
                return await work(entry.traces, open_turn)

        # A thread cannot be cancelled, so the lock must be held even if the caller has gone.
        return await asyncio.shield(self._tasks.track(locked()))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _catch_up(self, chat_id: str, entry: _Entry) -> Turn:
        last_rename_ms = self._notebooks.documents.last_rename_ms
        # The stored runs move a moment after a rename. Reading them sooner caches the old name.
        await self._notebooks.wait_until_followed()
        chat = await self._log.get(chat_id)
        folder = (await self._projects.workplace(chat, must_exist=False)).folder
        if entry.last_rename_ms != last_rename_ms:
            # The stored runs follow a rename, and another notebook may take the old name.
            entry.traces, entry.last_rename_ms = ChatTraces(chat_id), last_rename_ms
        pages = self._log.pages(chat_id, after=entry.traces.seq)
        lines = [line.json async for page in pages for line in page]
        log: list[events.Event] = await asyncio.to_thread(list, map(events.parse_event, lines))
        if await asyncio.to_thread(any, (isinstance(one, events.Reverted) for one in log)):
            entry.traces = ChatTraces(chat_id)
            log = await asyncio.to_thread(conversation, await self._log.events(chat_id))
        ended, rest = await asyncio.to_thread(split_turns, log)
        for start in range(0, len(ended), _TURNS_PER_BATCH):
            batch = ended[start : start + _TURNS_PER_BATCH]
            turns = await self._read(batch, folder)
            await asyncio.to_thread(list, map(entry.traces.add, turns))
            entry.traces.seq = batch[-1][-1].seq
        return (await self._read([rest], folder))[0]

    async def _read(self, logs: Sequence[Sequence[events.Event]], folder: Path) -> list[Turn]:
        started = [one for log in logs for one in log if isinstance(one, events.TurnStarted)]
        runs_by_call = defaultdict(list)
        for run in await self._results.agent_runs([one.turn_id for one in started]):
            runs_by_call[run.call_id].append(run)
        return await asyncio.to_thread(list, (read_turn(one, runs_by_call, folder) for one in logs))
