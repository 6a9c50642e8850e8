"""Keeps a project's chats, notes and routines with its folder when that is renamed or moved."""

import asyncio
import logging
from pathlib import Path

from paddock_jupyter.git import program, uncommitted
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import ConflictError
from paddock_jupyter.protocol.resources import Project

_log = logging.getLogger(__name__)


class ProjectMoves:
    def __init__(self, projects: Projects, notebooks: Notebooks) -> None:
        self._projects = projects
        self._notebooks = notebooks
        notebooks.file_observers.append(self._follow_file)

    async def point_to(self, project_id: str, path: str) -> Project:
        """For a folder that was moved outside Jupyter. Trust is withdrawn: it may be another."""
        project = await self._projects.get(project_id)
        old = await self._projects.resolve_new_folder(project.path)
        if await asyncio.to_thread(old.exists):
            raise ConflictError(f"The project's folder “{project.path}” is still there.")
        new = (await self._projects.workplace_at(path)).folder
        moved = await self._projects.move(project_id, new, trusted=False)
        await asyncio.to_thread(_repair_worktrees, new)
        # Kernels and variants are left alone, since the user may already work at the new place.
        await self._notebooks.move_records(old, new)
        return moved

    async def _follow_file(self, old: Path, new: Path | None) -> None:
        if new is None:
            return
        for row in await self._projects.rows_under(old):
            folder = new / row.folder.relative_to(old)
            try:
                await self._projects.move(row.id, folder, trusted=row.trusted)
            except ConflictError as error:
                _log.warning("The project at %s did not follow its folder: %s", row.folder, error)
            else:
                await asyncio.to_thread(_repair_worktrees, folder)


def _repair_worktrees(folder: Path) -> None:
    """A chat's worktree knows its repository by an absolute path."""
    if uncommitted.is_repository(folder):
        program.try_output(folder, "worktree", "repair")
