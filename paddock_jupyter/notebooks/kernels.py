"""Finds or starts the kernel of a notebook: the same one that the user's browser gets."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_core.utils import ensure_async

from paddock_jupyter.notebooks.channel import Channel
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.places import Place, Places

# An open channel receives all that the user's own cells print, so an unused one is closed.
_UNUSED_SECONDS = 300
_RESTART_SECONDS = 30


class Kernels:
    def __init__(self, kernel_manager: Any, session_manager: Any, places: Places) -> None:
        self._manager = kernel_manager
        self._sessions = session_manager
        self._places = places
        self._starting = asyncio.Lock()
        # Jupyter has sessions only for the notebooks under its root.
        self._without_session: dict[Path, str] = {}
        self._channels: dict[str, Channel] = {}
        self._outlived: list[Channel] = []
        self._asking: Counter[str] = Counter()
        self._tidier: asyncio.Task[None] | None = None

    @contextmanager
    def asking(self, kernel_id: str) -> Iterator[None]:
        """While a cell in that kernel waits for a chat."""
        self._asking += Counter([kernel_id])
        try:
            yield
        finally:
            self._asking -= Counter([kernel_id])

    def check_not_asking(self, channel: Channel) -> None:
        if self._asking[channel.manager.kernel_id]:
            raise NotebookError(
                "This kernel is waiting for the end of this turn, in Chat.ask() or %%paddock, so "
                "it can do nothing else until then. kernel_variables and editing cells still "
                "work. Leave the code in cells for the user to run."
            )

    async def notebook_of(self, kernel_id: str) -> str | None:
        """Its path from the Jupyter root."""
        sessions = await self._sessions.list_sessions()
        own = (s for s in sessions if s["kernel"]["id"] == kernel_id and s["type"] == "notebook")
        return next((session["path"] for session in own), None)

    async def spec(self, name: str | None) -> dict[str, str]:
        """As a notebook's metadata names a kernel. None means the server's default."""
        specs = self._manager.kernel_spec_manager
        name = name or self._manager.default_kernel_name
        try:
            spec = await asyncio.to_thread(specs.get_kernel_spec, name)
        except NoSuchKernel:
            installed = ", ".join(sorted(await asyncio.to_thread(specs.find_kernel_specs)))
            raise NotebookError(
                f"The kernel “{name}” is not installed. These are: {installed}. The user can "
                "install it, or pick another with Kernel > Change Kernel."
            ) from None
        return {"name": name, "display_name": spec.display_name, "language": spec.language}

    async def running(self, place: Place) -> Channel | None:
        kernel_id = await self._find(place)
        return await self._channel(kernel_id) if kernel_id else None

    async def live(self, place: Place, kernel_name: str | None) -> Channel:
        async with self._starting:
            kernel_id = await self._find(place) or await self._start(place, kernel_name)
        return await self._channel(kernel_id)

    async def restart(self, channel: Channel) -> None:
        await ensure_async(self._manager.restart_kernel(channel.manager.kernel_id))

    @asynccontextmanager
    async def fresh(self, place: Place, kernel_name: str | None) -> AsyncIterator[Channel]:
        """A kernel for this block alone, in the notebook's folder."""
        kernel_id = await self._start_alone(place, (await self.spec(kernel_name))["name"])
        try:
            yield await self._channel(kernel_id)
        finally:
            if kernel_id in self._manager:
                await ensure_async(self._manager.shutdown_kernel(kernel_id, now=True))

    def close(self) -> None:
        if self._tidier:
            self._tidier.cancel()
        for channel in [*self._channels.values(), *self._outlived]:
            channel.close()
        self._channels, self._outlived = {}, []

    async def _find(self, place: Place) -> str | None:
        sessions = await self._sessions.list_sessions()

        def search() -> str | None:
            own = (s for s in sessions if self._places.of(s["path"] or "").file == place.file)
            return next((session["kernel"]["id"] for session in own), None)

        kernel_id = await asyncio.to_thread(search) or self._without_session.get(place.file)
        return kernel_id if kernel_id in self._manager else None

    async def _start(self, place: Place, kernel_name: str | None) -> str:
        name = (await self.spec(kernel_name))["name"]
        if place.path is None:
            kernel_id = self._without_session[place.file] = await self._start_alone(place, name)
            return kernel_id
        with _starting(name):
            session = await self._sessions.create_session(
                path=place.path, name=place.name, type="notebook", kernel_name=name
            )
        return str(session["kernel"]["id"])

    async def _start_alone(self, place: Place, name: str) -> str:
        with _starting(name):
            starting = self._manager.start_kernel(
                kernel_name=name, cwd=str(place.file.parent), env=dict(os.environ)
            )
            return str(await ensure_async(starting))

    async def _channel(self, kernel_id: str) -> Channel:
        known = self._channels.get(kernel_id)
        if known and not await known.loss():
            known.used_at = time.monotonic()
            return known
        manager = await self._alive(kernel_id)
        if earlier := self._channels.get(kernel_id):
            self._outlived.append(earlier)
        channel = self._channels[kernel_id] = Channel(manager)
        if self._tidier is None or self._tidier.done():
            self._tidier = asyncio.create_task(self._tidy())
        return channel

    async def _alive(self, kernel_id: str) -> Any:
        """Jupyter restarts a kernel that died within seconds, and gives up on one that fails."""
        deadline = time.monotonic() + _RESTART_SECONDS
        while kernel_id in self._manager and time.monotonic() < deadline:
            manager = self._manager.get_kernel(kernel_id)
            if manager.ready.done() and not manager.shutting_down and await manager.is_alive():
                return manager
            await asyncio.sleep(0.1)
        raise NotebookError("The kernel is gone or does not start. The server's log may say why.")

    async def _tidy(self) -> None:
        def is_kept(channel: Channel) -> bool:
            if channel.is_in_use or time.monotonic() - channel.used_at < _UNUSED_SECONDS:
                return True
            channel.close()
            return False

        while self._channels or self._outlived:
            await asyncio.sleep(_UNUSED_SECONDS)
            self._outlived = list(filter(is_kept, self._outlived))
            self._channels = {key: kept for key, kept in self._channels.items() if is_kept(kept)}


@contextmanager
def _starting(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise NotebookError(f"The kernel “{name}” did not start: {error}") from error
