"""The chats that this server has loaded, each with its lease, its writer and a warm engine."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines import processes
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.errors import ConflictError, UnavailableError
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.lease import Lease
from paddock_jupyter.turns.dependencies import Dependencies
from paddock_jupyter.turns.locked_chat import LockedChat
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
        return self.users > 0 or (self.runner.is_busy and not self.runner.fatal_failure)

    async def is_surely_idle(self) -> bool:
        """Unloading a chat ends its processes, so first learn whether its turn left any running."""
        if not self.is_busy:
            await self.runner.wait_for_jobs_report()
        return not self.is_busy


class Pool:
    def __init__(
        self,
        data: DataFolder,
        settings: PoolSettings,
        dependencies: Dependencies,
    ) -> None:
        self._data = data
        self._dependencies = dependencies
        self._log = dependencies.log
        self._settings = settings
        self._loaded: dict[str, _Loaded] = {}
        self._loading_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tidier = BackgroundTasks()
        self._recoverer = BackgroundTasks()
        # The failures that could not be stored before their chats were unloaded, by chat id.
        self._failures: dict[str, Failure] = {}
        self._closed = False

    @property
    def is_working(self) -> bool:
        return any(runner.is_working for runner in self.runners())

    @asynccontextmanager
    async def runner(self, chat_id: str, *, ask_holder: bool = True) -> AsyncIterator[Runner]:
        """Raises ConflictError if another server has the chat and does not let go."""
        async with self._loading_lock(chat_id):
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
    async def locked(self, chat_id: str) -> AsyncIterator[LockedChat]:
        """Load and lock a chat. Raises NotFoundError unless it exists."""
        await self._log.get(chat_id)
        async with self.runner(chat_id) as runner, runner.locked() as chat:
            # It may have been deleted while this call waited for the lock.
            await self._log.get(chat_id)
            yield chat

    @asynccontextmanager
    async def locked_for_sending(self, chat_id: str) -> AsyncIterator[LockedChat]:
        """Load and lock a chat, which may be new.

        A Stop in progress ends first, so that a message sent just after it starts a turn instead
        of joining the held queue.
        """
        async with self.runner(chat_id) as runner:
            await runner.wait_for_stop()
            async with runner.locked() as chat:
                yield chat

    def runners(self) -> list[Runner]:
        return [chat.runner for chat in self._loaded.values()]

    async def open(self) -> None:
        await self._recover()
        self._recoverer.start("Recovering chats", self._keep_recovering())

    async def close(self) -> None:
        self._closed = True
        chats = {*self._loaded, *self._loading_locks}
        await asyncio.gather(*(self._unload(chat_id, even_if_busy=True) for chat_id in chats))
        self._tidier.cancel_nowait()
        self._recoverer.cancel_nowait()

    async def _keep_recovering(self) -> None:
        """Another server can crash at any time, and a full disk can get space again."""
        while True:
            await asyncio.sleep(_RECOVERY_SECONDS)
            await self._recover()

    async def _recover(self) -> None:
        """Load every chat that a crashed server left behind, which ends its turn and processes."""

        async def load(chat_id: str) -> None:
            with suppress(ConflictError, UnavailableError, OSError):
                async with self.runner(chat_id, ask_holder=False):
                    pass

        leased = await asyncio.to_thread(self._data.leased_chats)
        await asyncio.gather(
            *map(load, set(leased) - self._loaded.keys() - set(self._loading_locks))
        )

    def _loading_lock(self, chat_id: str) -> asyncio.Lock:
        """Held while the chat is being loaded or unloaded."""
        return self._loading_locks.setdefault(chat_id, asyncio.Lock())

    async def _load(self, chat_id: str, ask_holder: bool) -> _Loaded:
        lease = Lease(self._data.locks, chat_id, self._settings.server_url)
        await self._acquire(lease, chat_id, ask_holder)
        try:
            stale_tag, _ = await asyncio.to_thread(lease.read_holder)
            if stale_tag:
                await asyncio.to_thread(processes.end_tagged, stale_tag)
            await asyncio.to_thread(lease.write_holder)
            runner = Runner(await self._log.open_writer(chat_id), lease.tag, self._dependencies)
            await runner.recover(self._failures.get(chat_id))
            self._failures.pop(chat_id, None)
        except BaseException:
            await self._log.close_writer(chat_id)
            lease.release(clean=False)
            raise
        chat = self._loaded[chat_id] = _Loaded(runner, lease)
        if not self._tidier.is_running:
            self._tidier.start("Unloading idle chats", self._tidy())
        return chat

    async def _acquire(self, lease: Lease, chat_id: str, ask_holder: bool) -> None:
        deadline = time.monotonic() + _HANDOVER_SECONDS
        while not await asyncio.to_thread(lease.acquire):
            idle = (await self._log.find(chat_id)).status == "idle"
            if not (ask_holder and idle and time.monotonic() < deadline):
                _, server = await asyncio.to_thread(lease.read_holder)
                raise ConflictError(
                    f"This chat is running in another Jupyter server, at {server}. "
                    "Use it there, or wait until it is idle."
                )
            await asyncio.to_thread(lease.request_release)
            await asyncio.sleep(0.1)

    async def _unload(self, chat_id: str, *, even_if_busy: bool = False) -> None:
        async with self._loading_lock(chat_id):
            chat = self._loaded.get(chat_id)
            if chat is None or not (even_if_busy or await chat.is_surely_idle()):
                return
            del self._loaded[chat_id]
            clean = False
            try:
                await chat.runner.close()
                clean = True
            except Exception:
                _log.exception("Chat %s was not unloaded cleanly", chat_id)
                if chat.runner.fatal_failure:
                    self._failures[chat_id] = chat.runner.fatal_failure
            await self._log.close_writer(chat_id)
            await asyncio.to_thread(chat.lease.release, clean=clean)
            if not chat.runner.state.exists:
                await self._discard_unused(chat_id, chat.lease)

    async def _discard_unused(self, chat_id: str, lease: Lease) -> None:
        """Delete the files of a chat whose engine was warmed up but which never got a message."""
        with suppress(OSError):
            await self._dependencies.engines.forget(chat_id)
            await asyncio.to_thread(lease.discard)
            await asyncio.to_thread((self._data.scratch / chat_id).rmdir)

    async def _tidy(self) -> None:
        while self._loaded:
            await asyncio.sleep(_TIDY_SECONDS)
            if self.is_working:
                self._settings.report_activity()
            await asyncio.gather(*map(self._unload, await self._chats_to_unload()))

    async def _chats_to_unload(self) -> list[str]:
        now = time.monotonic()
        for chat in self._loaded.values():
            if chat.is_busy:
                chat.last_busy = now
        idle = [chat for chat in self._loaded.values() if not chat.is_busy]
        warm = [
            chat
            for chat in sorted(idle, key=lambda chat: chat.last_busy, reverse=True)
            if chat.runner.has_engine
            and not chat.runner.fatal_failure
            and now - chat.last_busy < self._settings.idle_engine_seconds
            and not await asyncio.to_thread(chat.lease.is_release_requested)
        ]
        kept = warm[: self._settings.max_idle_engines]
        return [chat.runner.state.id for chat in idle if chat not in kept]
