"""Puts together the documents, kernels and runs of one Jupyter server."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from paddock_jupyter.notebooks.activity import UserActivity
from paddock_jupyter.notebooks.checks.service import Checks
from paddock_jupyter.notebooks.documents.files import Files
from paddock_jupyter.notebooks.documents.locations import NotebookLocator
from paddock_jupyter.notebooks.documents.registry import Documents
from paddock_jupyter.notebooks.documents.tabs import Tabs
from paddock_jupyter.notebooks.environment_notes import EnvironmentNotes
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.live_runs import LiveRuns
from paddock_jupyter.notebooks.kernels.manager import Kernels
from paddock_jupyter.notebooks.kernels.runs import Runs
from paddock_jupyter.notebooks.work_feed import WorkFeed
from paddock_jupyter.storage.check_files import CheckFiles

_KERNEL_EVENTS = "https://events.jupyter.org/jupyter_server/kernel_actions/v1"
_FOLLOWING_SECONDS = 10


class Records(Protocol):
    """Keeps facts about notebooks by their paths, and so must learn what happens to the files."""

    async def saved(self, file: Path, changed_at: str) -> None: ...

    async def renamed(self, old: Path, new: Path) -> None: ...

    async def restored(self, files: Collection[Path]) -> None: ...


class Notebooks:
    def __init__(
        self,
        server: Any,
        locator: NotebookLocator,
        tabs: Tabs,
        records: Records,
        check_files: CheckFiles,
    ) -> None:
        self.locator = locator
        self.tabs = tabs
        self.work = WorkFeed(locator)
        self.files = Files(server.contents_manager, locator)
        self.documents = Documents(locator, self.files, tabs, records.saved)
        self.kernels = Kernels(server.kernel_manager, server.session_manager, locator)
        self.runs = Runs(self.kernels)
        self.live_runs = LiveRuns()
        self.checks = Checks(self.kernels, self.runs, check_files)
        self.environment_notes = EnvironmentNotes(self.kernels)
        self.activity = UserActivity(server, locator.root, self.documents, self.kernels)
        # Called with the old and new path of what Jupyter renamed. For a deletion, new is None.
        self.file_observers: list[Callable[[Path, Path | None], Awaitable[None]]] = []
        self._records = records
        # Jupyter runs each event as a task of its own, and this keeps them in order.
        self._following = asyncio.Lock()
        self._events = server.event_logger
        self._listening = {
            "schema_id": server.contents_manager.event_schema_id,
            "listener": self._on_contents_event,
        }
        self._events.add_listener(**self._listening)
        self._events.add_listener(schema_id=_KERNEL_EVENTS, listener=self._on_kernel_event)

    async def save_open(self, path: Path) -> None:
        """Save the unsaved edits to an open file or running notebook, or to those in a folder.

        Failures are ignored. What changed on disk is never overwritten: a notebook is merged with
        it first, and a text editor is left unsaved.
        """
        await self.tabs.save_editors_under(path)
        await self.documents.save_batches_under(path)
        for file in self.tabs.open_under(path, only_unsaved=True):
            with suppress(NotebookError):
                await self.documents.at(self.locator.locate(file)).save()

    async def show_restored(self, folder: Path, paths: Collection[str]) -> None:
        """Bring the marks and the open files in line with what was just restored on disk."""
        files = {folder / path for path in paths}
        await self._records.restored(files)
        for file in self.tabs.open_under(folder) & files:
            with suppress(NotebookError):
                await self.documents.at(self.locator.locate(file)).announce_save()
        await self.tabs.show_restored(files)

    async def scratch_promoted(self, chat_id: str, folder: Path) -> None:
        """A scratch chat's files were copied to the folder, and their kernels follow them."""
        scratch = await asyncio.to_thread(self.locator.locate, self.locator.scratch / chat_id)
        await self.kernels.copied_out(scratch.file, folder)
        for observer in self.file_observers:
            await observer(scratch.file, folder)

    async def follow_rename(self, old_path: str, new_path: str) -> None:
        """A file or a folder was renamed. The paths are relative to the Jupyter root."""
        old, new = self.locator.locate(old_path).file, self.locator.locate(new_path).file
        self.documents.renamed(old, new)
        async with self._following:
            for observer in self.file_observers:
                await observer(old, new)
            await self.kernels.renamed(old_path, new_path)
            await self.move_records(old, new)

    async def move_records(self, old: Path, new: Path) -> None:
        """The marks, runs and checks of the notebooks at or under `old` now belong to `new`."""
        await self.checks.renamed(old, new)
        await self._records.renamed(old, new)

    async def wait_until_followed(self) -> None:
        """Wait until the kernels and records have followed the renames and deletions so far.

        The wait is limited, since following a deletion may have to stop the caller's own turn.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(_FOLLOWING_SECONDS), self._following:
                pass

    async def scratch_deleted(self, chat_id: str) -> None:
        await self.end_kernels_in(self.locator.scratch / chat_id)

    async def end_kernels_in(self, folder: Path) -> None:
        await self.kernels.end_all_in(await asyncio.to_thread(self.locator.locate, folder))

    async def close(self) -> None:
        self._events.remove_listener(**self._listening)
        self._events.remove_listener(schema_id=_KERNEL_EVENTS, listener=self._on_kernel_event)
        await self.runs.close()
        await self.documents.close()
        self.kernels.close()

    async def _on_kernel_event(self, logger: Any, schema_id: str, data: dict[str, str]) -> None:
        if data["action"] == "interrupt":
            self.activity.interrupts[data.get("kernel_id", "")] += 1

    async def _on_contents_event(self, logger: Any, schema_id: str, data: dict[str, str]) -> None:
        if data["action"] in ("save", "rename", "delete"):
            self.activity.record_save(data["path"])
        if data["action"] == "delete":
            await self._follow_deletion(data["path"].strip("/"))
        if data["action"] == "rename":
            self.activity.record_save(data["source_path"])
            await self.follow_rename(data["source_path"].strip("/"), data["path"].strip("/"))

    async def _follow_deletion(self, path: str) -> None:
        async with self._following:
            await self.kernels.deleted(path)
            for observer in self.file_observers:
                await observer(self.locator.locate(path).file, None)
