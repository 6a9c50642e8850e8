"""Finds, reads and writes each project's overview and changelog."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, get_args

from paddock_jupyter.projects import note_texts
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import ConflictError, PaddockError
from paddock_jupyter.protocol.notes import ChangeNotes, Note, NoteName, ProjectNotes
from paddock_jupyter.storage.notes_table import NotesState, NotesTable
from paddock_jupyter.storage.spending_table import SpendingTable

T = TypeVar("T")

_NAMES: tuple[NoteName, ...] = get_args(NoteName)
_OVERVIEW_CHARACTERS = 24_000


@dataclass(frozen=True)
class NoteFiles:
    """The note files of one project. Every method blocks."""

    state: NotesState
    project: Path
    data: Path

    def path(self, name: NoteName) -> Path:
        """Return where the note is kept: in the project, or in the data folder.

        A file in the project that has lost its mark is no longer Paddock's, and is left alone.
        """
        file = self.project / name
        if name not in self.state.made_in_project or file.is_symlink():
            return self.data / name
        is_managed = not file.exists() or note_texts.MARKS[name].encode() in file.read_bytes()
        return file if is_managed else self.data / name

    def read(self, name: NoteName) -> str:
        file = self.path(name)
        try:
            return file.read_text(encoding="utf-8-sig") if file.exists() else ""
        except UnicodeError:
            raise ConflictError(f"{file} is not in UTF-8. Save it so.") from None

    def write(self, name: NoteName, text: str) -> None:
        file = self.path(name)
        if file.parent == self.data and name in self.state.made_in_project:
            self.state.made_in_project.remove(name)
        self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        part = file.with_name(f".{name}.paddock")
        part.write_text(note_texts.marked(name, text), encoding="utf-8", errors="replace")
        part.replace(file)

    def overview(self) -> note_texts.Overview:
        return note_texts.parts_of(self.read("OVERVIEW.md"), self.state.drafts)

    def move(self, into_project: bool) -> None:
        """Move the notes into or out of the project.

        A note whose name is already taken in the project stays in the data folder.
        """
        self.state.keep_in_project = into_project
        for name in _NAMES:
            old, text, file = self.path(name), self.read(name), self.project / name
            is_free = old == file or not (file.exists() or file.is_symlink())
            self.state.made_in_project = [n for n in self.state.made_in_project if n != name]
            if into_project and is_free:
                self.state.made_in_project.append(name)
            if self.path(name) != old and old.exists():
                there = note_texts.unmarked(self.read(name))
                self.write(name, f"{there}\n\n{text}" if there else text)
                old.unlink()


class Notes:
    def __init__(
        self, table: NotesTable, spending: SpendingTable, projects: Projects, folder: Path
    ) -> None:
        self.table = table
        self._spending = spending
        self._projects = projects
        self._folder = folder

    async def overview(self, project_id: str) -> str:
        """Return the overview for a model, or "" if it is unreadable, so that chats still start."""
        try:
            text = await self.with_files(project_id, lambda files: files.read("OVERVIEW.md"))
        except PaddockError:
            return ""
        return note_texts.unmarked(text)[:_OVERVIEW_CHARACTERS]

    async def describe(self, project_id: str) -> ProjectNotes:
        spent = await self._spending.on_sweeps(project_id)

        def describe(files: NoteFiles) -> ProjectNotes:
            notes = [
                Note(name=n, text=files.read(n), is_in_project=files.path(n).parent != files.data)
                for n in _NAMES
            ]
            return ProjectNotes(
                notes=notes,
                swept_at=files.state.swept_at or None,
                **files.state.model_dump(include={"sweep", "keep_in_project", "problem"}),
                **files.overview()._asdict(),
                **spent._asdict(),
            )

        return await self.with_files(project_id, describe)

    async def change(self, project_id: str, change: ChangeNotes) -> ProjectNotes:
        def apply(files: NoteFiles) -> None:
            if edit := change.edit:
                if files.read(edit.name) != edit.based_on:
                    raise ConflictError(f"{edit.name} changed while you wrote. Nothing was saved.")
                files.write(edit.name, edit.text)
            if change.sweep is not None:
                files.state.sweep = change.sweep
            if change.keep_in_project is not None:
                files.move(change.keep_in_project)

        await self.with_locked_files(project_id, apply)
        return await self.describe(project_id)

    async def with_files(self, project_id: str, work: Callable[[NoteFiles], T]) -> T:
        """Call `work` on a thread to read the notes. Changes to their state are not saved."""
        bound = await self._bind_files(project_id, work)
        return await asyncio.to_thread(bound, await self.table.get(project_id))

    async def with_locked_files(self, project_id: str, work: Callable[[NoteFiles], T]) -> T:
        """Call `work` to change the notes. Only one such call runs at a time, on any server."""
        return await self.table.change(project_id, await self._bind_files(project_id, work))

    async def _bind_files(
        self, project_id: str, work: Callable[[NoteFiles], T]
    ) -> Callable[[NotesState], T]:
        project = await self._projects.folder_of(project_id)

        def bound(state: NotesState) -> T:
            try:
                return work(NoteFiles(state, project, self._folder / project_id))
            except OSError as error:
                raise ConflictError(f"The project's notes cannot be used: {error}.") from None

        return bound
