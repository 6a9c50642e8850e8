"""Brings a variant's cells and variables into the original, as one step that can be rewound."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState, one_line
from paddock_jupyter.checkpoints.recording import Recording
from paddock_jupyter.checkpoints.service import Checkpoints, in_thread
from paddock_jupyter.history.variants import merging
from paddock_jupyter.history.variants.records import VariantRecords
from paddock_jupyter.history.variants.variables import VariantVariables
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import ConflictError, PaddockError
from paddock_jupyter.protocol.variants import Adopt, AdoptedCell, AdoptionPlan
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.turns.pool import Pool

_FIRST_LINE_CHARACTERS = 32


@dataclass(frozen=True)
class _Adoption:
    """What an Adopt works with. `chat` is the one that gets the step."""

    chat: ChatState
    folder: Path
    original: Document
    copy: Document
    base_cells: list[Cell]
    variant_cells: list[Cell]
    is_trusted: bool
    variables: VariantVariables

    def merge(self, original: Snapshot, choice: Adopt) -> merging.Merge:
        return merging.merge(
            self.base_cells, original.cells, self.variant_cells, choice.overwrite_cells
        )

    def path_of(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.folder)).as_posix()


@dataclass(frozen=True, kw_only=True)
class Adoptions:
    records: VariantRecords
    pool: Pool
    log: ChatLog
    projects: Projects
    notebooks: Notebooks
    checkpoints: Checkpoints
    snapshots: Snapshots

    async def plan(self, variant_id: str) -> AdoptionPlan:
        with _explaining_snapshot_errors():
            adoption = await self._prepare(variant_id)
            variables, left_out = await adoption.variables.plan()
        original, _ = await adoption.original.read_with_trust()
        merge = await asyncio.to_thread(adoption.merge, original, Adopt())
        return AdoptionPlan(
            cells=[_public(change) for change in (*merge.taken, *merge.kept)],
            moves_cells=bool(merge.moved),
            variables=variables,
            variables_left_out=left_out,
            note=adoption.variables.note,
        )

    async def adopt(self, variant_id: str, choice: Adopt) -> ChatState:
        """The variables go first, since they are likelier to fail, and then nothing has changed."""
        with _explaining_snapshot_errors():
            adoption = await self._prepare(variant_id)
        event = events.Adopted(
            id=str(uuid4()),
            notebook=adoption.path_of(adoption.original.location.file),
            variant=adoption.path_of(adoption.copy.location.file),
            cells=0,
            variables=[],
            kept_cells=[],
            kept_variables=[],
        )
        async with self.pool.locked(adoption.chat.id) as chat:
            _check_idle(chat.state)
            # The user's unsaved edits belong before the step, so that a rewind keeps them.
            await adoption.original.save()
            await chat.abandon_checkpoint()
            await self.checkpoints.prepare(adoption.folder)
            with _explaining_snapshot_errors():
                event.variables, event.kept_variables = await adoption.variables.move(
                    chat.state.id, event.id, choice.overwrite_variables
                )
            try:
                await self._adopt_cells(adoption, choice, event)
            except PaddockError:
                if event.variables:
                    await chat.commit(event)
                raise
            if not (event.cells or event.variables):
                raise ConflictError(
                    "Nothing was adopted. The original already has the variant's changes, or has "
                    "changed the same cells and variables itself."
                )
            await chat.commit(event)
        self.checkpoints.collect_garbage_if_due()
        return chat.state

    async def _prepare(self, variant_id: str) -> _Adoption:
        variant = await self.records.get(variant_id)
        own_chat = await self.log.get(variant_id)
        chat = await self.log.find(variant.original_chat_id)
        if not chat.exists:
            chat = own_chat
        _check_idle(own_chat)
        _check_idle(chat)
        folder = (await self.projects.workplace(chat)).folder
        if not variant.original_file.is_relative_to(folder):
            raise ConflictError(
                f"“{variant.original_file.name}” has left its chat's folder, so an Adopt could not "
                "be rewound. Move it back first."
            )
        original = await self.records.document(variant.original_file)
        copy = await self.records.document(variant.file)
        base_cells = await self.records.base_cells(variant_id)
        notebook, is_trusted = await copy.read_with_trust()
        variables = await VariantVariables.read(
            self.snapshots, self.notebooks, variant, original, copy
        )
        if await self.checkpoints.why_left_out(folder, [variant.original_file]):
            variables.add_note(
                "Checkpoints leave this notebook out, so a rewind will not bring back its cells."
            )
        return _Adoption(
            chat, folder, original, copy, base_cells, notebook.cells, is_trusted, variables
        )

    async def _adopt_cells(self, adoption: _Adoption, choice: Adopt, event: events.Adopted) -> None:
        """Records the step's files, and enters the cells in `event`."""
        original = adoption.original
        merge = await asyncio.to_thread(adoption.merge, await original.read(whole=True), choice)
        event.kept_cells = merge.kept_numbers
        if merge.changed_count == 0:
            return
        brings_outputs = any(change.brings_outputs for change in merge.taken)

        def plan(notebook: Snapshot) -> list[Cell]:
            nonlocal merge
            merge = adoption.merge(notebook, choice)
            return merge.cells

        files = [original.location.file, *await original.paired_files()]
        named = [adoption.path_of(file) for file in files if file.is_relative_to(adoption.folder)]
        store, chat_id = self.checkpoints.store, adoption.chat.id
        recording = await in_thread(partial(Recording.begin, store, chat_id, adoption.folder))
        try:
            await in_thread(partial(recording.begin_call, named, runs_code=False))
            await original.replace_cells(
                plan, keeps_trust=adoption.is_trusted or not brings_outputs
            )
        finally:
            # If this scan fails, the next one marks the change as doubtful, which loses nothing.
            with suppress(PaddockError):
                await in_thread(recording.end_work)
            await in_thread(partial(recording.finish, event.id))
        await self.notebooks.show_restored(adoption.folder, named)
        event.cells, event.kept_cells = merge.changed_count, merge.kept_numbers


def _check_idle(chat: ChatState) -> None:
    if chat.status != "idle":
        raise ConflictError(
            f"The chat “{chat.title}” is answering. Stop it, or wait for its turn to end."
        )


@contextmanager
def _explaining_snapshot_errors() -> Iterator[None]:
    try:
        yield
    except SnapshotError as error:
        raise ConflictError(error.with_outcome("Nothing was adopted")) from error


def _public(change: merging.CellChange) -> AdoptedCell:
    first_line = change.cell.source.strip().partition("\n")[0]
    return AdoptedCell(
        id=change.key,
        number=change.cell.index + 1,
        first_line=one_line(first_line, _FIRST_LINE_CHARACTERS),
        action=change.action,
        is_conflict=change.is_conflict,
    )
