"""Starts a variant: the copy, then its kernel, and last its chat."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.checkpoints.service import Checkpoints, in_thread
from paddock_jupyter.history.forks import Forks, cut_for_fork
from paddock_jupyter.history.past_notebooks import Point, notebook_at, snapshot_of
from paddock_jupyter.history.variants import copies
from paddock_jupyter.history.variants.records import VariantRecords
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.documents.versions import SavedVersion
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.specs import KernelSpec
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Origin
from paddock_jupyter.protocol.errors import (
    BadInputError,
    ConflictError,
    ForbiddenError,
    LimitError,
    NotFoundError,
)
from paddock_jupyter.protocol.variants import StartedVariant
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.variant_files import StoredVariant


@dataclass(frozen=True, kw_only=True)
class VariantStarter:
    records: VariantRecords
    log: ChatLog
    forks: Forks
    projects: Projects
    notebooks: Notebooks
    checkpoints: Checkpoints
    snapshots: Snapshots
    results: Results
    max_variants: int
    # Held from counting the variants until the new one has its record, and so its name.
    _reserving: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def check(self, chat: ChatState, original: Document) -> None:
        """Raise if the chat could not start a variant of the notebook. This changes nothing."""
        if self.max_variants == 0:
            raise ForbiddenError("Variants are turned off on this server (max_variants).")
        if not self.snapshots.is_enabled:
            raise ForbiddenError(
                "A variant needs a snapshot of the kernel's variables, and snapshots are turned "
                "off on this server (kernel_snapshots)."
            )
        folder, location = (await self.projects.workplace(chat)).folder, original.location
        if location.path is None:
            raise BadInputError("Only a notebook that Jupyter can open can have variants.")
        if not location.file.is_relative_to(folder):
            raise BadInputError(
                f"“{location.name}” is not in this chat's folder. Start the variant from a chat "
                "in the notebook's own project."
            )
        await self._kernel_spec(original, await original.read(as_shown=True))
        self._check_room(len(await self.records.usable()))

    async def start(
        self,
        chat_id: str,
        original: Document,
        message_id: str | None = None,
        origin: Origin | None = None,
    ) -> StartedVariant:
        """Returns once the copy's kernel has the variables. A failure leaves nothing behind."""
        chat = await self.log.get(chat_id)
        await self.check(chat, original)
        log = await self.log.events(chat_id)
        cut = await asyncio.to_thread(cut_for_fork, log, message_id)
        point = await asyncio.to_thread(Point.at, chat_id, log, cut) if message_id else None
        if point:
            await self._check_copy_existed(chat, original, log, cut.after)
        notebook, is_trusted = await self._copy_of(chat, original, point)

        variant_id = str(uuid4())
        lock = await asyncio.to_thread(self.records.files.starting_lock, variant_id)
        await asyncio.to_thread(lock.acquire)
        try:
            copy = await self._create_copy(variant_id, chat, original, notebook, is_trusted)
            # The new kernel boots while the original's variables are being saved.
            kernel_name = (await copy.read()).kernel_name
            channel = await self.notebooks.kernels.connect_or_start(copy.location, kernel_name)
            saved = await self._variables(original, point)
            left_out = await self._load_variables(variant_id, copy, channel, saved)
            life = await self.results.listen(copy)
            await self.records.mark_ready(variant_id, life.id if life else "", left_out)
            start = events.VariantStart(
                notebook=copy.location.name,
                original=original.location.name,
                variables_left_out=left_out,
            )
            title = copies.chat_title(chat.title, copy.location.file)
            fork = await self.forks.fork_as_variant(
                variant_id, chat, log, cut, variant=start, title=title, origin=origin
            )
        except SnapshotError as error:
            raise ConflictError(error.with_outcome("No variant was started")) from error
        finally:
            lock.release()
            await asyncio.shield(self.records.tidy_unfinished(variant_id))
        path = copy.location.path or copy.location.name
        return StartedVariant(chat=fork.public(), path=path, variables_left_out=left_out)

    def _check_room(self, count: int) -> None:
        if count >= self.max_variants:
            raise LimitError(
                f"This server allows {self.max_variants} variants at once (max_variants), since "
                "each has its own kernel. Open Compare, and discard one first."
            )

    async def _check_copy_existed(
        self, chat: ChatState, original: Document, log: list[events.Event], seq: int
    ) -> None:
        """A variant's chat has messages from before its own notebook was made."""
        own = await asyncio.to_thread(self.records.files.find, chat.id)
        is_inherited = any(isinstance(event, events.Forked) and event.seq > seq for event in log)
        if own and own.file == original.location.file and is_inherited:
            raise ConflictError(
                f"“{own.file.name}” did not exist yet at that message. Choose a later one, or "
                "start the variant from the original chat."
            )

    async def _kernel_spec(self, original: Document, notebook: Snapshot) -> KernelSpec:
        kernels = self.notebooks.kernels
        running = await kernels.running(original.location)
        name = running.name if running else notebook.kernel_name
        spec = await kernels.specs.for_notebook(name, notebook.language)
        if not spec.is_python:
            raise ConflictError(
                f"Variants work only with Python kernels, and “{notebook.name}” uses "
                f"{spec.display_name}."
            )
        return spec

    async def _copy_of(
        self, chat: ChatState, original: Document, point: Point | None
    ) -> tuple[StoredNotebook, bool]:
        """The copy's content, with any unsaved edits, and whether its outputs are trusted."""
        files, location = self.notebooks.files, original.location
        notebook, is_trusted = await original.read_with_trust()
        spec = await self._kernel_spec(original, notebook)
        metadata = (await files.read(location)).notebook.metadata
        if point:
            folder, store = (await self.projects.workplace(chat)).folder, self.checkpoints.store
            find = partial(notebook_at, point, store, folder, location.file, notebook)
            if earlier := await in_thread(find):
                notebook = await asyncio.to_thread(snapshot_of, earlier, location.name)
                is_trusted = await files.is_signed(SavedVersion(earlier, earlier, None, 0))
        copy = await asyncio.to_thread(copies.copy_of, notebook, metadata, spec.as_metadata())
        return copy, is_trusted

    async def _variables(self, original: Document, point: Point | None) -> SavedKernel | None:
        """If the original has no kernel, these are its last saved variables, if it has any."""
        saved = None
        if point:
            saved = await self.snapshots.at_point(
                point.chat_id,
                original,
                point.earlier_step_ids,
                point.later_step_ids,
                point.variable_step_ids,
            )
        saved = saved or await self.snapshots.take(original)
        with suppress(NotFoundError):
            saved = saved or await self.snapshots.restorer.find(original)
        return saved

    async def _create_copy(
        self,
        variant_id: str,
        chat: ChatState,
        original: Document,
        notebook: StoredNotebook,
        is_trusted: bool,
    ) -> Document:
        files, original_file = self.records.files, original.location.file
        async with self._reserving:
            await self.records.tidy()
            others = await asyncio.to_thread(files.all)
            self._check_room(len(others))
            groups = (one.group_id for one in others if one.original_file == original_file)
            variant = StoredVariant(
                id=variant_id,
                group_id=next(groups, str(uuid4())),
                original_chat_id=chat.id,
                original_file=original_file,
                file=await self._free_name(original_file, [one.file for one in others]),
                started_at=time.time(),
            )
            await asyncio.to_thread(files.save, variant)
        await asyncio.to_thread(lambda: files.save_base(variant_id, notebook.text()))
        location = (await self.records.document(variant.file)).location
        await self.notebooks.kernels.release(location)
        await self.notebooks.documents.create_from(location, notebook, is_trusted=is_trusted)
        return self.notebooks.documents.at(location)

    async def _free_name(self, original: Path, taken: list[Path]) -> Path:
        """Jupytext's settings may pair the copy with a file in another folder. That must be new."""
        names = copies.free_names(original, taken)
        while True:
            file = await asyncio.to_thread(lambda: next(names))
            paired = await (await self.records.document(file)).paired_files()
            if not await asyncio.to_thread(any, map(Path.exists, paired)):
                return file

    async def _load_variables(
        self, variant_id: str, copy: Document, channel: Channel, saved: SavedKernel | None
    ) -> list[events.MissingVariable]:
        """Returns the variables that the new kernel lacks."""
        if saved is None:
            await self.notebooks.runs.wait_until_free(channel)
            # An Adopt compares with the start, so even an empty kernel needs its snapshot.
            if empty := await self.snapshots.take(copy):
                await self.snapshots.keep(variant_id, empty)
            return []
        await self.snapshots.keep(variant_id, saved)
        restored = await self.snapshots.restore(copy, saved)
        return [
            events.MissingVariable(name=one.name, reason=one.reason)
            for one in restored.variables_left_out
        ]
