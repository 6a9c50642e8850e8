"""Which variants exist. Follows their notebooks through renames, and ends them."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.history.past_notebooks import snapshot_of
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.variant_files import StoredVariant, VariantFiles


class VariantRecords:
    def __init__(
        self,
        files: VariantFiles,
        log: ChatLog,
        notebooks: Notebooks,
        snapshots: Snapshots,
        background: BackgroundTasks,
    ) -> None:
        self.files = files
        self._log = log
        self._notebooks = notebooks
        self._snapshots = snapshots
        self._background = background
        # Held while a stored record is read and written back, or deleted.
        self._changing = asyncio.Lock()
        notebooks.file_observers.append(self._follow_file)
        log.observers.append(self._observe)

    async def usable(self) -> list[StoredVariant]:
        """Those that have started and have both of their notebooks, oldest first."""
        return await asyncio.to_thread(lambda: list(filter(_is_usable, self.files.all())))

    async def get(self, variant_id: str) -> StoredVariant:
        for variant in await self.usable():
            if variant.id == variant_id:
                return variant
        raise NotFoundError(
            "This variant has ended: it was discarded, or one of its two notebooks is gone."
        )

    async def document(self, file: Path) -> Document:
        location = await asyncio.to_thread(self._notebooks.locator.locate, file)
        return self._notebooks.documents.at(location)

    async def mark_ready(
        self, variant_id: str, life_id: str, left_out: list[events.MissingVariable]
    ) -> None:
        async with self._changing:
            if variant := await asyncio.to_thread(self.files.find, variant_id):
                variant.is_ready, variant.life_id = True, life_id
                variant.variables_left_out = left_out
                await asyncio.to_thread(self.files.save, variant)

    async def end(self, variant_id: str, *, deletes_copy: bool = False) -> None:
        """End the variant and its kernel. Does nothing for a chat that is not a variant."""
        variant = await asyncio.to_thread(self.files.find, variant_id)
        if variant is None:
            return
        copy = await self.document(variant.file)
        if deletes_copy:
            files = {*await copy.paired_files(), variant.file}
            for file in files:
                await self._notebooks.files.delete((await self.document(file)).location)
            await self._notebooks.tabs.show_restored(files)
        if copy.location.path is not None:
            await self._notebooks.kernels.deleted(copy.location.path)
        await self._forget(variant_id)

    async def tidy(self) -> None:
        """End the variants that a crash, a rewind or a program outside Jupyter has broken."""
        for variant in await asyncio.to_thread(self.files.all):
            chat = await self._log.find(variant.id)
            if chat.seq == 0:
                await self.tidy_unfinished(variant.id)
            elif chat.deleted or not await asyncio.to_thread(os.path.exists, variant.file):
                await self.end(variant.id)
            elif not await asyncio.to_thread(os.path.exists, variant.original_file):
                await self._forget(variant.id)

    async def tidy_unfinished(self, variant_id: str) -> None:
        """Remove what a failed start has left. A start that is still under way is left alone."""
        lock = await asyncio.to_thread(self.files.starting_lock, variant_id)
        with suppress(Timeout):
            await asyncio.to_thread(lock.acquire, blocking=False)
            try:
                variant = await asyncio.to_thread(self.files.find, variant_id)
                if variant is None:
                    await self._forget(variant_id)
                elif (await self._log.find(variant_id)).seq == 0:
                    # A variant that has been worked in has no chat either, if the database is lost.
                    await self.end(variant_id, deletes_copy=await self._is_untouched(variant))
            finally:
                lock.release()

    async def base_cells(self, variant_id: str) -> list[Cell]:
        """The cells that the variant's copy started with."""

        def read() -> list[Cell]:
            stored = StoredNotebook(self.files.base(variant_id), "base")
            return snapshot_of(stored, "base").cells

        return await asyncio.to_thread(read)

    async def _is_untouched(self, variant: StoredVariant) -> bool:
        try:
            now = await (await self.document(variant.file)).read(whole=True)
            base = await self.base_cells(variant.id)
        except (NotebookError, OSError):
            return False
        return _work_in(now.cells) == _work_in(base)

    async def _forget(self, variant_id: str) -> None:
        await self._snapshots.release(variant_id)
        async with self._changing:
            await asyncio.to_thread(self.files.delete, variant_id)

    async def _follow_file(self, old: Path, new: Path | None) -> None:
        """A copy whose original is deleted or replaced goes on as an ordinary notebook."""
        # Jupyter reports a deletion after the fact, when a new variant may have the name already.
        if new is None and await asyncio.to_thread(os.path.exists, old):
            return
        gone = new or old
        async with self._changing:
            variants = await asyncio.to_thread(self.files.all)
            ended = [variant for variant in variants if _is_under(gone, variant)]
            for variant in variants:
                if new and variant not in ended and _is_under(old, variant):
                    variant.file = _moved(variant.file, old, new)
                    variant.original_file = _moved(variant.original_file, old, new)
                    await asyncio.to_thread(self.files.save, variant)
        for variant in ended:
            await self._forget(variant.id)

    def _observe(self, _chat: ChatState, new_events: Sequence[events.Event]) -> None:
        if any(isinstance(event, events.Rewound) for event in new_events):
            self._background.start("Ending the variants that a rewind removed", self.tidy())


def _is_usable(variant: StoredVariant) -> bool:
    return variant.is_ready and all(map(os.path.exists, (variant.file, variant.original_file)))


def _work_in(cells: Sequence[Cell]) -> object:
    return [(cell.source, cell.outputs) for cell in cells]


def _is_under(path: Path, variant: StoredVariant) -> bool:
    return variant.file.is_relative_to(path) or variant.original_file.is_relative_to(path)


def _moved(file: Path, old: Path, new: Path) -> Path:
    return new / file.relative_to(old) if file.is_relative_to(old) else file
