"""Finds or starts the kernel of a notebook: the same one that the user's browser gets."""

import asyncio
import inspect
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.locations import NotebookLocation, NotebookLocator
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import working_folder
from paddock_jupyter.notebooks.kernels import silent
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.sessions import KernelSessions
from paddock_jupyter.notebooks.kernels.specs import KernelSpec, KernelSpecs
from paddock_jupyter.protocol.notebooks import Json

# An open channel receives all that the user's own cells print, so an unused one is closed.
_UNUSED_SECONDS = 300
_RESTART_SECONDS = 30
_START_SECONDS = 60
_MOVE_SECONDS = 2
_WORKING_FOLDER_SOURCE = inspect.getsource(working_folder)


@dataclass(frozen=True)
class RunningKernel:
    """One life of a kernel. After a restart, the same kernel no longer compares equal."""

    id: str
    name: str
    # The kernel's manager replaces its `ready` future at each start.
    ready: object


@dataclass(frozen=True)
class Switch:
    """The kernel that a notebook was switched to. `language_info` is empty unless it is new."""

    kernel_id: str
    is_new: bool
    language_info: Json


class Kernels:
    def __init__(self, kernel_manager: Any, session_manager: Any, locator: NotebookLocator) -> None:
        self._manager = kernel_manager
        self._session_manager = session_manager
        self._sessions = KernelSessions(kernel_manager, session_manager, locator)
        self.specs = KernelSpecs(kernel_manager)
        # Held while a notebook gains, changes or loses its kernel.
        self._assigning = asyncio.Lock()
        self._channels: dict[str, Channel] = {}
        self._replaced_channels: list[Channel] = []
        self._waiting_for_chat: Counter[str] = Counter()
        self._cleanup = BackgroundTasks()
        self._is_cleanup_scheduled = False

    @contextmanager
    def waiting_for_chat(self, kernel_id: str) -> Iterator[None]:
        """Mark the kernel, for the length of the block, as running a cell that awaits a chat."""
        self._waiting_for_chat += Counter([kernel_id])
        try:
            yield
        finally:
            self._waiting_for_chat -= Counter([kernel_id])

    def is_waiting_for_chat(self, kernel_id: str) -> bool:
        return self._waiting_for_chat[kernel_id] > 0

    def check_not_waiting_for_chat(self, channel: Channel) -> None:
        self._check_not_waiting(channel.manager.kernel_id)

    def _check_not_waiting(self, kernel_id: str) -> None:
        if self.is_waiting_for_chat(kernel_id):
            raise NotebookError(
                "This kernel is waiting for the end of this turn, in Chat.ask() or %%paddock, so "
                "it can do nothing else until then. kernel_variables and editing cells still "
                "work. Leave the code in cells for the user to run."
            )

    async def notebook_of(self, kernel_id: str) -> str | None:
        """Return the path of the kernel's notebook, relative to the Jupyter root."""
        return await self._sessions.notebook_of(kernel_id)

    async def running(self, location: NotebookLocation) -> RunningKernel | None:
        """Return the notebook's kernel, if it has one, without sending it anything."""
        kernel_id = await self._sessions.kernel_of(location)
        if kernel_id is None or kernel_id not in self._manager:
            return None
        manager = self._manager.get_kernel(kernel_id)
        return RunningKernel(kernel_id, manager.kernel_name, manager.ready)

    async def manager_if_up(self, location: NotebookLocation) -> Any | None:
        """Return the manager of the notebook's kernel, unless that is starting, dead or ending."""
        kernel_id = await self._sessions.kernel_of(location)
        if kernel_id is None or kernel_id not in self._manager:
            return None
        manager = self._manager.get_kernel(kernel_id)
        return manager if await _is_up(manager) else None

    async def connect_if_running(self, location: NotebookLocation) -> Channel | None:
        """Connect to the notebook's kernel, or return None if it has none."""
        kernel_id = await self._sessions.kernel_of(location)
        return await self._channel(kernel_id) if kernel_id else None

    async def connect_or_start(
        self, location: NotebookLocation, kernel_name: str | None, language: str | None = None
    ) -> Channel:
        """Connect to the notebook's kernel, starting one if it has none."""
        async with self._assigning:
            kernel_id = await self._sessions.kernel_of(location)
            if kernel_id is None:
                spec = await self.specs.for_notebook(kernel_name, language)
                started = await self._start(location, spec.name)
                # A browser may have opened the notebook meanwhile, and it keeps the kernel it got.
                if kernel_id := await self._sessions.kernel_of(location):
                    await self._sessions.end_if_unused(started)
                else:
                    kernel_id = started
                    await self._sessions.assign(location, kernel_id)
        return await self._channel(kernel_id)

    @asynccontextmanager
    async def switching(
        self, location: NotebookLocation, spec: KernelSpec
    ) -> AsyncIterator[Switch]:
        """Give the notebook a kernel of this kind. If that does not start, it keeps its old one.

        The old kernel ends after the block, so that a browser can leave it first.
        """
        old = await self.running(location)
        if old and old.name == spec.name:
            yield Switch(old.id, is_new=False, language_info={})
            return
        if old:
            self._check_not_waiting(old.id)
        kernel_id = await self._start(location, spec.name)
        try:
            with self._starting(spec.name):
                async with asyncio.timeout(_START_SECONDS):
                    info = await (await self._channel(kernel_id)).kernel_info(lambda: None)
            async with self._assigning:
                old = await self.running(location)
                await self._sessions.assign(location, kernel_id)
            yield Switch(kernel_id, is_new=True, language_info=info.get("language_info") or {})
        finally:
            await self._sessions.end_if_unused(kernel_id)
            if old:
                await self._sessions.end_if_unused(old.id)

    async def release(self, location: NotebookLocation) -> None:
        """Make sure that a notebook which is about to be created inherits no kernel."""
        async with self._assigning:
            await self._sessions.release(location)

    async def renamed(self, old: str, new: str) -> None:
        """A file or a folder was renamed. The paths are relative to the Jupyter root."""
        async with self._assigning:
            await self._sessions.renamed(old, new)

    async def deleted(self, path: str) -> None:
        """A file or a folder was deleted. The path is relative to the Jupyter root."""
        async with self._assigning:
            await self._sessions.deleted(path)

    async def end_all_in(self, folder: NotebookLocation) -> None:
        """End the kernels of the notebooks in a folder that goes with its chat."""
        async with self._assigning:
            await self._sessions.end_without_session(folder.file)
            if folder.path is not None:
                await self._sessions.end_all_in(folder.path)

    async def copied_out(self, old: Path, new: Path) -> None:
        """Move the kernels of a scratch folder to its copy, before the folder is deleted."""
        async with self._assigning:
            moved = await self._sessions.copied_out(old, new)
        for kernel_id, location in moved.items():
            with suppress(NotebookError):
                channel = await self._channel(kernel_id)
                if channel.manager.kernel_spec.language.lower() == "python":
                    folders = (str(old), str(new), str(location.file.parent))
                    move = f"follow_move(*{folders!r})"
                    await silent.evaluate(channel, _WORKING_FOLDER_SOURCE, move, _MOVE_SECONDS)

    async def restart(self, channel: Channel) -> None:
        await ensure_async(self._manager.restart_kernel(channel.manager.kernel_id))

    @asynccontextmanager
    async def temporary(
        self,
        location: NotebookLocation,
        kernel_name: str | None,
        language: str | None,
        environment: Mapping[str, str],
    ) -> AsyncIterator[Channel]:
        """Start a kernel in the notebook's folder, and shut it down when the block ends."""
        spec = await self.specs.for_notebook(kernel_name, language)
        kernel_id = await self._start_without_session(location, spec.name, environment)
        try:
            yield await self._channel(kernel_id)
        finally:
            if kernel_id in self._manager:
                await ensure_async(self._manager.shutdown_kernel(kernel_id, now=True))

    def close(self) -> None:
        self._cleanup.cancel_nowait()
        for channel in [*self._channels.values(), *self._replaced_channels]:
            channel.close()
        self._channels, self._replaced_channels = {}, []

    async def _start(self, location: NotebookLocation, name: str) -> str:
        """Start a kernel as Jupyter would for the notebook, but do not assign it yet."""
        if location.path is None:
            return await self._start_without_session(location, name)
        with self._starting(name):
            kernel_id = await self._session_manager.start_kernel_for_session(
                session_id=self._session_manager.new_session_id(),
                path=location.path,
                name=location.name,
                type="notebook",
                kernel_name=name,
            )
        return str(kernel_id)

    async def _start_without_session(
        self, location: NotebookLocation, name: str, environment: Mapping[str, str] = os.environ
    ) -> str:
        with self._starting(name):
            starting = self._manager.start_kernel(
                kernel_name=name, cwd=str(location.file.parent), env=dict(environment)
            )
            return str(await ensure_async(starting))

    @contextmanager
    def _starting(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._forget_failed_starts()
            reason = str(error) or "it gave no answer"
            raise NotebookError(f"The kernel “{name}” did not start: {reason}") from error

    def _forget_failed_starts(self) -> None:
        """Jupyter keeps a kernel that failed to launch as pending, and then cannot shut down."""
        pending = getattr(self._manager, "_pending_kernels", {})
        for kernel_id, launch in list(pending.items()):
            if launch.done() and kernel_id not in self._manager:
                del pending[kernel_id]

    async def _channel(self, kernel_id: str) -> Channel:
        known = self._channels.get(kernel_id)
        if known and not await known.why_lost():
            known.used_at = time.monotonic()
            return known
        manager = await self._wait_until_alive(kernel_id)
        if earlier := self._channels.get(kernel_id):
            self._replaced_channels.append(earlier)
        channel = self._channels[kernel_id] = Channel(manager)
        if not self._is_cleanup_scheduled:
            self._is_cleanup_scheduled = True
            self._cleanup.start("Closing unused kernel channels", self._close_unused_channels())
        return channel

    async def _wait_until_alive(self, kernel_id: str) -> Any:
        """Return the kernel's manager once the kernel is up.

        Jupyter restarts a dead kernel within seconds, and removes one that keeps failing.
        """
        deadline = time.monotonic() + _RESTART_SECONDS
        while kernel_id in self._manager and time.monotonic() < deadline:
            manager = self._manager.get_kernel(kernel_id)
            if await _is_up(manager):
                return manager
            await asyncio.sleep(0.1)
        raise NotebookError("The kernel is gone or does not start. The server's log may say why.")

    async def _close_unused_channels(self) -> None:
        def is_kept(channel: Channel) -> bool:
            if channel.is_in_use or time.monotonic() - channel.used_at < _UNUSED_SECONDS:
                return True
            channel.close()
            return False

        try:
            while self._channels or self._replaced_channels:
                await asyncio.sleep(_UNUSED_SECONDS)
                self._replaced_channels = list(filter(is_kept, self._replaced_channels))
                self._channels = {k: kept for k, kept in self._channels.items() if is_kept(kept)}
        finally:
            self._is_cleanup_scheduled = False


async def _is_up(manager: Any) -> bool:
    return bool(manager.ready.done() and not manager.shutting_down and await manager.is_alive())
