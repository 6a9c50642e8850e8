"""Sets back what a fork's agent counts as knowing about its notebooks, to the point of the fork.

A fork starts with its parent's views, which include the work of the turns that the fork lacks.
Once they are set back, the fork's first turn reports that work like anyone else's.
"""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.checkpoints.service import Checkpoints, in_thread
from paddock_jupyter.history.past_notebooks import Point, notebook_at, snapshot_of
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.results.views import NotebookViews, digests_of

_MAX_NOTEBOOKS = 5


class ForkViews:
    def __init__(
        self,
        views: NotebookViews,
        notebooks: Notebooks,
        checkpoints: Checkpoints,
        projects: Projects,
    ) -> None:
        self._views = views
        self._notebooks = notebooks
        self._store = checkpoints.store
        self._projects = projects

    async def prepare(self, parent_id: str) -> None:
        """Call this before the fork is stored, which copies its parent's stored views."""
        await self._views.flush(parent_id)

    async def set_back(self, fork: ChatState, point: Point) -> None:
        # A scratch chat's fork has its own copy of the folder.
        if not point.later_step_ids or fork.project_id is None:
            return
        for file in await self._views.files(fork.id, _MAX_NOTEBOOKS):
            # If this fails, the agent still gets the general warning that every fork gets.
            with suppress(PaddockError):
                await self._set_back_one(fork, point, file)
        await self._views.flush(fork.id)

    async def _set_back_one(self, fork: ChatState, point: Point, file: Path) -> None:
        folder = (await self._projects.workplace(fork)).folder
        location = await asyncio.to_thread(self._notebooks.locator.locate, file)
        document = self._notebooks.documents.at(location)
        view = await self._views.get(fork.id, document)
        if view is None or not file.is_relative_to(folder):
            return
        view = replace(view, at=min(view.at, point.told_at))
        self._views.put(fork.id, document, view)
        now = await document.read(as_shown=True)
        if then := await in_thread(partial(notebook_at, point, self._store, folder, file, now)):
            digests = await asyncio.to_thread(lambda: digests_of(snapshot_of(then, file.name)))
            self._views.put(fork.id, document, replace(view, digests=digests, placed=[]))
