"""The chats that this server has loaded, each with its lease, its writer and a warm engine."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines import processes
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.errors import ConflictError, UnavailableError
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.lease import Lease
from paddock_jupyter.turns.runner import Runner

_TIDY_SECONDS = 0.5
_HANDOVER_SECONDS = 5
_RECOVERY_SECONDS = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PoolSettings:
    """`report_activity` is called twice a second while a turn works."""

    server_url: str
    max_idle_engines: int
    idle_engine_seconds: float
    report_activity: Callable[[], None]


@dataclass
class _Loaded:
    runner: Runner
    lease: Lease
    users: int = 0
    last_busy: float = field(default_factory=time.monotonic)

    @property
    def is_busy(self) -> bool:
        return self.users > 0 or (self.runner.is_busy and not self.runner.broken)


class Pool:
    def __init__(
        self,
        data: DataFolder,
        log: ChatLog,
        engines: Engines,
        settings: PoolSettings,
        make_runner: Callable[[ChatWriter, str], Runner],
    ) -> None:
        self._data = data
        self._log = log
        self._engines = engines
        self._settings = settings
        self._make_runner = make_runner
        self._loaded: dict[str, _Loaded] = {}
        self._doors: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tidier: asyncio.Task[None] | None = None
        self._recoverer: asyncio.Task[None] | None = None
        # Of the chats that were unloaded before their turn's failure could be stored.
        self._failures: dict[str, Failure] = {}
        self._closed = False

    @property
    def is_working(self) -> bool:
        return any(runner.is_working for runner in self.runners())

    @asynccontextmanager
    async def runner(self, chat_id: str, *, ask_holder: bool = True) -> AsyncIterator[Runner]:
        """Raises ConflictError if another server has the chat and does not let go."""
        async with self._door(chat_id):
            if self._closed:
                raise UnavailableError("The Jupyter server is shutting down.")
            chat = self._loaded.get(chat_id) or await self._load(chat_id, ask_holder)
            chat.users += 1
        try:
            yield chat.runner
        finally:
            chat.users -= 1
            chat.last_busy = time.monotonic()

    @asynccontextmanager
    async def locked(self, chat_id: str) -> AsyncIterator[Runner]:
        """The runner of a chat that exists, with its lock held."""
        await self._log.get(chat_id)
        async with self.runner(chat_id) as runner, runner.lock:
            await self._log.get(chat_id)
            yield runner

    def runners(self) -> list[Runner]:
        return [chat.runner for chat in self._loaded.values()]

    async def open(self) -> None:
        await self._recover()
        self._recoverer = asyncio.create_task(self._keep_recovering())

    async def close(self) -> None:
        self._closed = True
        chats = {*self._loaded, *self._doors}
        await asyncio.gather(*(self._unload(chat_id, even_if_busy=True) for chat_id in chats))
        for task in filter(None, (self._tidier, self._recoverer)):
            task.cancel()

    async def _keep_recovering(self) -> None:
        """Another server can die at any time, and a full disk can get room again."""
        while True:
            await asyncio.sleep(_RECOVERY_SECONDS)
            await self._recover()

    async def _recover(self) -> None:
        """End what was left open or running without an owner. Loading a chat is what does it."""

        async def load(chat_id: str) -> None:
            with suppress(ConflictError, UnavailableError, OSError):
                async with self.runner(chat_id, ask_holder=False):
                    pass

        leased = await asyncio.to_thread(self._data.leased_chats)
        await asyncio.gather(*map(load, set(leased) - self._loaded.keys() - set(self._doors)))

    def _door(self, chat_id: str) -> asyncio.Lock:
        return self._doors.setdefault(chat_id, asyncio.Lock())

    async def _load(self, chat_id: str, ask_holder: bool) -> _Loaded:
        lease = Lease(self._data.locks, chat_id, self._settings.server_url)
        await self._acquire(lease, chat_id, ask_holder)
        try:
            stale_tag, _ = await asyncio.to_thread(lease.signed)
            if stale_tag:
                await asyncio.to_thread(processes.end_tagged, stale_tag)
            await asyncio.to_thread(lease.sign)
            runner = self._make_runner(await self._log.open_writer(chat_id), lease.tag)
            await runner.recover(self._failures.get(chat_id))
            self._failures.pop(chat_id, None)
        except BaseException:
            await self._log.close_writer(chat_id)
            lease.release(clean=False)
            raise
        chat = self._loaded[chat_id] = _Loaded(runner, lease)
        if self._tidier is None or self._tidier.done():
            self._tidier = asyncio.create_task(self._tidy())
        return chat

    async def _acquire(self, lease: Lease, chat_id: str, ask_holder: bool) -> None:
        deadline = time.monotonic() + _HANDOVER_SECONDS
        while not await asyncio.to_thread(lease.acquire):
            idle = (await self._log.find(chat_id)).status == "idle"
            if not (ask_holder and idle and time.monotonic() < deadline):
                _, server = await asyncio.to_thread(lease.signed)
                raise ConflictError(
                    f"This chat is running in another Jupyter server, at {server}. "
                    "Use it there, or wait until it is idle."
                )
            await asyncio.to_thread(lease.ask_for)
            await asyncio.sleep(0.1)

    async def _unload(self, chat_id: str, *, even_if_busy: bool = False) -> None:
        async with self._door(chat_id):
            chat = self._loaded.get(chat_id)
            if chat is None or (chat.is_busy and not even_if_busy):
                return
            del self._loaded[chat_id]
            clean = False
            try:
                await chat.runner.close()
                clean = True
            except Exception:
                _log.exception("Chat %s was not unloaded cleanly", chat_id)
                if chat.runner.broken:
                    self._failures[chat_id] = chat.runner.broken
            await self._log.close_writer(chat_id)
            await asyncio.to_thread(chat.lease.release, clean=clean)
            if not chat.runner.state.exists:
                await self._discard_unbegun(chat_id, chat.lease)

    async def _discard_unbegun(self, chat_id: str, lease: Lease) -> None:
        """A chat that was warmed and never written to leaves nothing behind."""
        with suppress(OSError):
            await self._engines.forget(chat_id)
            await asyncio.to_thread(lease.discard)
            await asyncio.to_thread((self._data.scratch / chat_id).rmdir)

    async def _tidy(self) -> None:
        while self._loaded:
            await asyncio.sleep(_TIDY_SECONDS)
            if self.is_working:
                self._settings.report_activity()
            await asyncio.gather(*map(self._unload, await self._unwanted()))

    async def _unwanted(self) -> list[str]:
        now = time.monotonic()
        for chat in self._loaded.values():
            if chat.is_busy:
                chat.last_busy = now
        idle = [chat for chat in self._loaded.values() if not chat.is_busy]
        warm = [
            chat
            for chat in sorted(idle, key=lambda chat: chat.last_busy, reverse=True)
            if chat.runner.has_engine
            and not chat.runner.broken
            and now - chat.last_busy < self._settings.idle_engine_seconds
            and not await asyncio.to_thread(chat.lease.is_asked_for)
        ]
        kept = warm[: self._settings.max_idle_engines]
        return [chat.runner.state.id for chat in idle if chat not in kept]
