"""The server's end of the socket of a browser tab that has notebooks or other files open."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.checks.summary import details, is_fault
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.documents.tabs import OpenFile, Tab
from paddock_jupyter.protocol import frames
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.subscriber import HEARTBEAT_SECONDS


class TabLink:
    def __init__(self, backend: Backend, send: Callable[[str], Awaitable[None]]) -> None:
        self._notebooks = backend.notebooks
        self._marks = backend.marks
        self._send = send
        self._outgoing: asyncio.Queue[Model] = asyncio.Queue()
        self._tab = Tab(self._outgoing.put_nowait)
        self._checks: dict[str, BackgroundTasks] = defaultdict(BackgroundTasks)
        # These changes need answers from the tab, so they cannot run in the loop that reads them.
        # If the tab closes meanwhile, they finish in the file.
        self._changes = BackgroundTasks()
        self._undoing = asyncio.Lock()

    async def serve(self, received: asyncio.Queue[str | bytes]) -> None:
        """Runs until cancelled or the tab falls silent, or raises the first error."""
        self._tab.send(wire.TabHello())
        work = (self._read(received), self._write(), self._tab.gone.wait())
        tasks = list(map(asyncio.create_task, work))
        try:
            with self._notebooks.tabs.connected(self._tab):
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            for check in self._checks.values():
                check.cancel_nowait()
            await self._changes.wait()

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
                    self._tab.receive_answer(message)
                case wire.Holding():
                    await self._update_open_files(message)
                case wire.MarkCommand():
                    await self._change_mark(message)
                case wire.UserEdited():
                    self._changes.start(
                        "Saving a notebook", self._save(await self._locate(message.path))
                    )
                case wire.CheckFromTop():
                    check = self._checks[message.path]
                    check.cancel_nowait()
                    if message.type == "start_check":
                        check.start("A check from the top", self._check(message.path))

    async def _update_open_files(self, holding: wire.Holding) -> None:
        notebooks = await self._by_file(holding.notebooks)
        editors = await self._by_file(holding.editors)
        new = notebooks.keys() - self._tab.open_notebooks.keys()
        self._tab.set_open_files(notebooks, editors)
        for file in new:
            await self._marks.send_to_tabs(file)

    async def _by_file(self, held: list[wire.HeldFile]) -> dict[Path, OpenFile]:
        return {(await self._locate(one.path)).file: OpenFile(one.path, one.dirty) for one in held}

    async def _change_mark(self, command: wire.MarkCommand) -> None:
        location = await self._locate(command.path)
        match command.type:
            case "drop_mark":
                await self._marks.drop(location.file, command.cell_ids)
            case "hide_mark":
                await self._marks.hide(location.file, command.cell_ids)
            case "undo_mark":
                for cell_id in command.cell_ids:
                    self._changes.start("Undoing a change", self._undo(location, cell_id))

    async def _undo(self, location: NotebookLocation, cell_id: str) -> None:
        try:
            async with self._undoing:
                await self._marks.undo(self._notebooks.documents.at(location), cell_id)
        except PaddockError as error:
            self._tab.send(wire.UndoFailed(message=str(error)))

    async def _save(self, location: NotebookLocation) -> None:
        with suppress(PaddockError):
            await self._notebooks.documents.at(location).save()

    async def _check(self, path: str) -> None:
        notebooks = self._notebooks
        try:
            document = notebooks.documents.at(await self._locate(path))
            notebook = await document.read(whole=True)
            check = await notebooks.checks.run(document, notebook)
            fault = next(filter(is_fault, check.findings), None)
            result = wire.Checked(
                path=path,
                passed=fault is None,
                summary=check.summary,
                details=details(fault) if fault else "",
                cell_number=fault.cell_number if fault else None,
                findings=check.findings,
            )
        except PaddockError as error:
            result = wire.Checked(path=path, passed=False, summary=str(error))
        self._tab.send(result)

    async def _locate(self, path: str) -> NotebookLocation:
        if "\0" in path or Path(path).is_absolute() or ".." in Path(path).parts:
            raise BadInputError("path: must be a path from the Jupyter root")
        return await asyncio.to_thread(self._notebooks.locator.locate, path)
