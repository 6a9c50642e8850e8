"""Remembers the variables of notebooks' kernels, so that a slow one cannot stall a question."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels import variables
from paddock_jupyter.notebooks.kernels.manager import RunningKernel
from paddock_jupyter.notebooks.service import Notebooks

# Lab asks for a new reading after it has seen a cell run. This catches code that it did not see.
_FRESH_SECONDS = 60
_PATIENCE_SECONDS = 1
_KERNELS_KEPT = 20


@dataclass
class _Reading:
    """`outlines` has the type, shape and columns of each variable, by its name."""

    outlines: dict[str, str] = field(default_factory=dict)
    asked_at: float = 0
    # The latest reading that is expected to bring news, which a question waits a moment for.
    awaited: asyncio.Task[None] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class VariableCache:
    """It never starts a kernel. A kernel's reading is not used after that kernel has restarted."""

    def __init__(self, notebooks: Notebooks) -> None:
        self._notebooks = notebooks
        self._readings: dict[RunningKernel, _Reading] = {}
        self._tasks = BackgroundTasks()

    async def known(self, path: str | None) -> dict[str, str]:
        """The last reading. If that is old, a new one is started for the next question."""
        found = await self._find(path)
        if found is None:
            return {}
        location, reading = found
        if reading.awaited is None:
            reading.awaited = self._start_reading(location, reading)
        age = time.monotonic() - reading.asked_at
        if age > _FRESH_SECONDS:
            self._start_reading(location, reading)
        elif age < _PATIENCE_SECONDS and not reading.awaited.done():
            await asyncio.wait([reading.awaited], timeout=_PATIENCE_SECONDS - age)
        return reading.outlines

    async def refresh(self, path: str | None) -> None:
        if found := await self._find(path):
            location, reading = found
            reading.awaited = self._start_reading(location, reading)
            await asyncio.wait([reading.awaited])

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _find(self, path: str | None) -> tuple[NotebookLocation, _Reading] | None:
        if not path:
            return None
        location = await asyncio.to_thread(self._notebooks.locator.locate, path.lstrip("/"))
        kernel = await self._notebooks.kernels.running(location)
        if kernel is None:
            return None
        # The most recently used kernel goes last.
        reading = self._readings[kernel] = self._readings.pop(kernel, _Reading())
        if len(self._readings) > _KERNELS_KEPT:
            del self._readings[next(iter(self._readings))]
        return location, reading

    def _start_reading(self, location: NotebookLocation, reading: _Reading) -> asyncio.Task[None]:
        reading.asked_at = time.monotonic()
        return self._tasks.start("Reading a kernel's variables", self._read(location, reading))

    async def _read(self, location: NotebookLocation, reading: _Reading) -> None:
        """If the kernel cannot answer, or is not Python's, the last reading stays."""
        async with reading.lock:
            with suppress(NotebookError):
                if channel := await self._notebooks.kernels.connect_if_running(location):
                    reading.outlines = await variables.outline(channel)
