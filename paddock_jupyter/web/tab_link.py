"""The server's end of the socket of a browser tab that has notebooks open."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from paddock_jupyter.notebooks import checks
from paddock_jupyter.notebooks.places import Place
from paddock_jupyter.notebooks.tabs import Held, Tab
from paddock_jupyter.protocol import frames
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.subscriber import HEARTBEAT_SECONDS


class TabLink:
    def __init__(self, backend: Backend, send: Callable[[str], Awaitable[None]]) -> None:
        self._bench = backend.workbench
        self._marks = backend.marks
        self._send = send
        self._outgoing: asyncio.Queue[Model] = asyncio.Queue()
        self._tab = Tab(self._outgoing.put_nowait)
        self._checks: dict[str, asyncio.Task[None]] = {}

    async def serve(self, received: asyncio.Queue[str | bytes]) -> None:
        """Runs until cancelled or the tab falls silent, or raises the first error."""
        self._tab.send(wire.TabHello())
        work = (self._read(received), self._write(), self._tab.gone.wait())
        tasks = list(map(asyncio.create_task, work))
        try:
            with self._bench.tabs.connected(self._tab):
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
        finally:
            for task in (*tasks, *self._checks.values()):
                task.cancel()

    async def _write(self) -> None:
        while True:
            try:
                frame = await asyncio.wait_for(self._outgoing.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                frame = frames.Heartbeat()
            await self._send(await asyncio.to_thread(frame.to_json))

    async def _read(self, received: asyncio.Queue[str | bytes]) -> None:
        while True:
            message = (await asyncio.to_thread(wire.FromTab.parse, await received.get())).message
            match message:
                case wire.TabAnswer():
                    self._tab.hear(message)
                case wire.Holding():
                    await self._hold(message.notebooks)
                case wire.DropMark():
                    await self._marks.drop((await self._place(message.path)).file, message.cell_id)
                case wire.CheckFromTop():
                    if earlier := self._checks.pop(message.path, None):
                        earlier.cancel()
                    if message.type == "start_check":
                        self._checks[message.path] = asyncio.create_task(self._check(message.path))

    async def _hold(self, notebooks: list[wire.HeldNotebook]) -> None:
        held: dict[Path, Held] = {}
        for notebook in notebooks:
            held[(await self._place(notebook.path)).file] = Held(notebook.path, notebook.dirty)
        new = held.keys() - self._tab.held.keys()
        self._tab.hold(held)
        for file in new:
            await self._marks.tell(file)

    async def _check(self, path: str) -> None:
        bench = self._bench
        try:
            document = bench.documents.at(await self._place(path))
            notebook = await document.read(whole=True)
            found = await checks.check(document, notebook, bench.kernels, bench.runs)
            result = wire.Checked(
                path=path,
                passed=found.cell is None,
                summary=found.summary,
                details=found.details,
                cell_number=found.cell.index + 1 if found.cell else None,
            )
        except PaddockError as error:
            result = wire.Checked(path=path, passed=False, summary=str(error))
        self._tab.send(result)

    async def _place(self, path: str) -> Place:
        if "\0" in path or Path(path).is_absolute() or ".." in Path(path).parts:
            raise BadInputError("path: must be a path from the Jupyter root")
        return await asyncio.to_thread(self._bench.places.of, path)
