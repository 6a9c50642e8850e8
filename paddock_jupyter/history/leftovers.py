"""Removes the files of a chat that does not exist, after a deletion or a fork that failed."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.projects.scratch import ScratchFolders


class Leftovers:
    """While a chat's files may exist without the chat, a marker file names it.

    The marker lists the chat's attachments, and its server holds a lock beside it. So a marker
    whose lock is free was left by a crash.
    """

    def __init__(
        self,
        folder: Path,
        *,
        log: ChatLog,
        scratch: ScratchFolders,
        checkpoints: Checkpoints,
        attachments: Attachments,
        engines: Engines,
    ) -> None:
        self._folder = folder
        self._log = log
        self._scratch = scratch
        self._checkpoints = checkpoints
        self._attachments = attachments
        self._engines = engines

    @asynccontextmanager
    async def removing(self, chat_id: str, attached: Iterable[str] = ()) -> AsyncIterator[None]:
        """Remove the chat's files if it does not exist after the block, even after a crash."""
        attached = list(attached)
        lock = self._lock(chat_id)
        try:
            # A full disk must not prevent a deletion, which is how the user frees space.
            with suppress(OSError):
                await asyncio.to_thread(lock.acquire)
                await asyncio.to_thread(self._marker(chat_id).write_text, "\n".join(attached))
            yield
        finally:
            await self._finish(chat_id, attached, lock)

    async def remove_after_crash(self) -> None:
        for marker in await asyncio.to_thread(lambda: list(self._folder.glob("*.unfinished"))):
            lock = self._lock(marker.stem)
            with suppress(Timeout, FileNotFoundError):
                attached = (await asyncio.to_thread(marker.read_text)).split()
                await asyncio.to_thread(lock.acquire, blocking=False)
                await self._finish(marker.stem, attached, lock)

    async def _finish(self, chat_id: str, attached: list[str], lock: FileLock) -> None:
        try:
            if not (await self._log.find(chat_id)).exists:
                await self._attachments.drop_unused(attached)
                await self._scratch.delete(chat_id)
                await self._checkpoints.delete(chat_id)
                await self._engines.forget(chat_id)
            await asyncio.to_thread(self._marker(chat_id).unlink, missing_ok=True)
        finally:
            lock.release()
        with suppress(OSError):
            await asyncio.to_thread(Path(lock.lock_file).unlink)

    def _marker(self, chat_id: str) -> Path:
        return self._folder / f"{chat_id}.unfinished"

    def _lock(self, chat_id: str) -> FileLock:
        return FileLock(self._folder / f"{chat_id}.unfinished-lock", thread_local=False, mode=0o600)
