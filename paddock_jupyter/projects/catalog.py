"""The projects under this server's root, and the folders that chats work in."""

import asyncio
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.projects import worktrees
from paddock_jupyter.protocol.base import Worktree
from paddock_jupyter.protocol.errors import BadInputError, ConflictError, NotFoundError
from paddock_jupyter.protocol.resources import Chat, Folder, Project
from paddock_jupyter.storage.project_table import ProjectRow, ProjectTable


@dataclass(frozen=True)
class Workplace:
    """Where a chat works. The folder has no links in it."""

    folder: Path
    trusted: bool
    is_scratch: bool = False


class Projects:
    def __init__(
        self,
        table: ProjectTable,
        root: Path,
        scratch: Path,
        find_agent_settings: Callable[[Path], list[str]],
    ) -> None:
        self._table = table
        self._root = root
        self._here: set[str] = set()
        self._scratch = scratch
        self._find_agent_settings = find_agent_settings

    async def all(self) -> list[Project]:
        return [self._project(row) for row in await self._table.all() if self._is_ours(row)]

    async def find(self, project_id: str) -> Project | None:
        row = await self._table.by_id(project_id)
        return self._project(row) if row and self._is_ours(row) else None

    async def is_here(self, project_id: str | None) -> bool:
        """Whether it is under this server's root, which never changes. Scratch always is."""
        if project_id is None:
            return True
        if project_id not in self._here and await self.find(project_id):
            self._here.add(project_id)
        return project_id in self._here

    async def open(self, path: str, trusted: bool | None) -> Project:
        folder = await asyncio.to_thread(self._resolve, path)
        return self._project(await self._table.put(folder, trusted))

    async def folder_to_be(self, path: str) -> Path:
        """A place for a project, which need not exist yet."""
        return await asyncio.to_thread(self._resolve, path, must_exist=False)

    async def describe(self, path: str) -> Folder:
        place = await self.workplace_at(path)
        settings = await asyncio.to_thread(self._find_agent_settings, place.folder)
        path = self._relative(place.folder)
        return Folder(path=path, trusted=place.trusted, agent_settings=settings)

    async def workplace_at(self, path: str) -> Workplace:
        folder = await asyncio.to_thread(self._resolve, path)
        row = await self._table.by_folder(folder)
        return Workplace(folder, trusted=bool(row and row.trusted))

    async def workplace_to_be(self, chat: Chat, path: str | None) -> Workplace:
        """Where a chat works or, if it has not begun, where it would with `path` as its project."""
        if chat.seq > 0 or path is None:
            return await self.workplace(chat)
        return await self.workplace_at(path)

    async def workplace(self, chat: Chat, project_id: str | None = None) -> Workplace:
        """`project_id` is for a chat that has not begun.

        A scratch chat's folder is named here, and made when an engine starts in it.
        """
        project_id = chat.project_id if chat.seq else project_id
        if project_id is None:
            return Workplace(self._scratch / chat.id, trusted=False, is_scratch=True)
        row = await self._table.by_id(project_id)
        if row is None or not self._is_ours(row):
            raise NotFoundError(f"There is no project {project_id} under this server's root.")
        folder = Path(chat.worktree.folder) if chat.worktree else row.folder
        if not await asyncio.to_thread(folder.is_dir):
            name = str(folder) if chat.worktree else self._relative(folder)
            raise ConflictError(
                f"The {'worktree' if chat.worktree else 'project'}'s folder “{name}” is gone. "
                "Put it back, or start a new chat in another folder."
            )
        return Workplace(folder, row.trusted)

    async def folder_of(self, project_id: str) -> Path:
        return (await self.workplace(Chat(id=""), project_id)).folder

    async def add_worktree(self, place: Workplace, branch: str) -> Worktree:
        try:
            return await asyncio.to_thread(worktrees.create, self._root, place.folder, branch)
        except OSError as error:
            raise ConflictError(f"The worktree cannot be made: {error}.") from None

    def locate(self, place: Workplace, names: Iterable[str]) -> dict[str, str]:
        """Which names are files or folders of the workplace that Jupyter can open. Blocks."""
        found = {}
        for name in names:
            if "\0" in name:
                continue
            path = Path(os.path.realpath(place.folder / name))
            inside = path.is_relative_to(place.folder) and path.is_relative_to(self._root)
            # Unlike Path.exists, this answers False for a name that is too long to be one.
            if inside and os.path.exists(path):  # noqa: PTH110
                found[name] = self._relative(path)
        return found

    def _resolve(self, path: str, *, must_exist: bool = True) -> Path:
        try:
            folder = Path(os.path.realpath(self._root / path))
            if not folder.is_relative_to(self._root):
                raise BadInputError(f"The path “{path}” leads outside the Jupyter root.")
            if must_exist and not folder.exists():
                raise NotFoundError(f"There is no folder “{path}” under the Jupyter root.")
            nearest = next(place for place in (folder, *folder.parents) if place.exists())
            if not nearest.is_dir():
                name = self._relative(nearest)
                raise BadInputError(f"“{name}” is a file, and a project is a folder.")
            if "\0" in path:
                raise BadInputError("The path cannot be used: it has a null byte.")
        except (OSError, ValueError) as error:
            raise BadInputError(f"The path cannot be used: {error}") from None
        return folder

    def _is_ours(self, row: ProjectRow) -> bool:
        return row.folder.is_relative_to(self._root)

    def _relative(self, path: Path) -> str:
        return "/".join(path.relative_to(self._root).parts)

    def _project(self, row: ProjectRow) -> Project:
        path = self._relative(row.folder)
        return Project(id=row.id, path=path, name=row.folder.name or "/", trusted=row.trusted)
