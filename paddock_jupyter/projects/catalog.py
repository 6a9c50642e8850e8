"""The projects under this server's root, and the folders that chats work in."""

import asyncio
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.listeners import Listeners
from paddock_jupyter.projects import worktrees
from paddock_jupyter.protocol.base import Worktree
from paddock_jupyter.protocol.errors import BadInputError, ConflictError, NotFoundError
from paddock_jupyter.protocol.resources import Chat, Folder, Project
from paddock_jupyter.storage.project_table import ProjectRow, ProjectTable


@dataclass(frozen=True)
class Workplace:
    """The folder that a chat works in, with its links resolved, and whether it is trusted."""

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
        self._ids_under_root: set[str] = set()
        self._scratch = scratch
        self._find_agent_settings = find_agent_settings
        # They get each project that this server moves.
        self.move_listeners = Listeners[Project]()

    async def all(self) -> list[Project]:
        return [
            self._project(row) for row in await self._table.all() if self._is_row_under_root(row)
        ]

    async def find(self, project_id: str) -> Project | None:
        row = await self._table.by_id(project_id)
        return self._project(row) if row and self._is_row_under_root(row) else None

    async def get(self, project_id: str) -> Project:
        return self._project(await self._row_under_root(project_id))

    async def rows_under(self, folder: Path) -> list[ProjectRow]:
        return [row for row in await self._table.all() if row.folder.is_relative_to(folder)]

    async def move(self, project_id: str, folder: Path, *, trusted: bool) -> Project:
        if not folder.is_relative_to(self._root):
            raise ConflictError(f"{folder} is outside the Jupyter root.")
        if not await self._table.move(project_id, folder, trusted):
            raise ConflictError(
                f"“{self._relative(folder)}” is the folder of another project, and two projects "
                "cannot share one. Put this project's files in a folder with another name."
            )
        project = self._project(ProjectRow(project_id, folder, trusted))
        self.move_listeners.notify(project)
        return project

    async def is_under_root(self, project_id: str | None) -> bool:
        """Whether the project is under this server's root.

        None, for scratch, always is. A project never moves out of the root, so a positive answer
        is cached.
        """
        if project_id is None:
            return True
        if project_id not in self._ids_under_root and await self.find(project_id):
            self._ids_under_root.add(project_id)
        return project_id in self._ids_under_root

    async def open(self, path: str, trusted: bool | None) -> Project:
        folder = await asyncio.to_thread(self._resolve, path)
        return self._project(await self._table.put(folder, trusted))

    async def resolve_new_folder(self, path: str) -> Path:
        """Resolve the path of a future project's folder, which need not exist yet."""
        return await asyncio.to_thread(self._resolve, path, must_exist=False)

    async def describe(self, path: str) -> Folder:
        workplace = await self.workplace_at(path)
        settings = await asyncio.to_thread(self._find_agent_settings, workplace.folder)
        path = self._relative(workplace.folder)
        return Folder(path=path, trusted=workplace.trusted, agent_settings=settings)

    async def workplace_at(self, path: str) -> Workplace:
        folder = await asyncio.to_thread(self._resolve, path)
        row = await self._table.by_folder(folder)
        return Workplace(folder, trusted=bool(row and row.trusted))

    async def planned_workplace(self, chat: Chat, path: str | None) -> Workplace:
        """Where a chat works or, if it has not begun, where it would with `path` as its project."""
        if chat.seq > 0 or path is None:
            return await self.workplace(chat)
        return await self.workplace_at(path)

    async def workplace(
        self, chat: Chat, project_id: str | None = None, *, must_exist: bool = True
    ) -> Workplace:
        """Return where the chat works.

        `project_id` is used only for a chat that has not begun. A scratch chat's folder is only
        named here, and is made when an engine starts in it.
        """
        project_id = chat.project_id if chat.seq else project_id
        if project_id is None:
            owner_id = chat.id
            if chat.origin and chat.origin.kind == "second_opinion":
                # A reviewer reads the folder of the chat that it reviews.
                owner_id = chat.origin.spawners[-1]
            return Workplace(self._scratch / owner_id, trusted=False, is_scratch=True)
        row = await self._row_under_root(project_id)
        folder = Path(chat.worktree.folder) if chat.worktree else row.folder
        if must_exist and not await asyncio.to_thread(folder.is_dir):
            if chat.worktree:
                raise ConflictError(
                    f"The worktree's folder “{folder}” is gone. Put it back, or start a new chat."
                )
            raise ConflictError(
                f"The project's folder “{self._relative(folder)}” is gone. Put it back, or press "
                "“Find the folder…” in one of its chats."
            )
        return Workplace(folder, row.trusted)

    async def folder_of(self, project_id: str) -> Path:
        return (await self.workplace(Chat(id=""), project_id)).folder

    async def add_worktree(self, workplace: Workplace, branch: str, chat_id: str) -> Worktree:
        try:
            return await asyncio.to_thread(
                worktrees.create, self._root, workplace.folder, branch, chat_id
            )
        except OSError as error:
            raise ConflictError(f"The worktree cannot be made: {error}.") from None

    def locate(self, workplace: Workplace, names: Iterable[str]) -> dict[str, str]:
        """Map each name that Jupyter can open in the workplace to its path from the root.

        This blocks.
        """
        found = {}
        for name in names:
            if "\0" in name:
                continue
            path = Path(os.path.realpath(workplace.folder / name))
            inside = path.is_relative_to(workplace.folder) and path.is_relative_to(self._root)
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
            nearest = next(part for part in (folder, *folder.parents) if part.exists())
            if not nearest.is_dir():
                name = self._relative(nearest)
                raise BadInputError(f"“{name}” is a file, and a project is a folder.")
            if "\0" in path:
                raise BadInputError("The path cannot be used: it has a null byte.")
        except (OSError, ValueError) as error:
            raise BadInputError(f"The path cannot be used: {error}") from None
        return folder

    async def _row_under_root(self, project_id: str) -> ProjectRow:
        row = await self._table.by_id(project_id)
        if row is None or not self._is_row_under_root(row):
            raise NotFoundError(f"There is no project {project_id} under this server's root.")
        return row

    def _is_row_under_root(self, row: ProjectRow) -> bool:
        return row.folder.is_relative_to(self._root)

    def _relative(self, path: Path) -> str:
        return "/".join(path.relative_to(self._root).parts)

    def _project(self, row: ProjectRow) -> Project:
        path = self._relative(row.folder)
        return Project(id=row.id, path=path, name=row.folder.name or "/", trusted=row.trusted)
