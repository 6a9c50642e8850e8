"""Which kernel belongs to which notebook, also when a notebook is moved or deleted."""

import asyncio
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from jupyter_core.utils import ensure_async
from tornado.web import HTTPError

from paddock_jupyter.notebooks.documents.locations import NotebookLocation, NotebookLocator
from paddock_jupyter.protocol.notebooks import Json


class KernelSessions:
    def __init__(self, kernel_manager: Any, session_manager: Any, locator: NotebookLocator) -> None:
        self._manager = kernel_manager
        self._sessions = session_manager
        self._locator = locator
        # Jupyter has sessions only for the notebooks under its root.
        self._without_session: dict[Path, str] = {}

    async def kernel_of(self, location: NotebookLocation) -> str | None:
        sessions = await self._sessions_of(location)
        if sessions:
            return str(sessions[0]["kernel"]["id"])
        kernel_id = self._without_session.get(location.file)
        return kernel_id if kernel_id in self._manager else None

    async def notebook_of(self, kernel_id: str) -> str | None:
        """Return the path of the kernel's notebook, relative to the Jupyter root."""
        sessions = await self._sessions.list_sessions()
        own = (s for s in sessions if s["kernel"]["id"] == kernel_id and s["type"] == "notebook")
        return next((session["path"] for session in own), None)

    async def assign(self, location: NotebookLocation, kernel_id: str) -> None:
        """Make this the notebook's kernel. Any kernel that it had before goes on running."""
        if location.path is None:
            self._without_session[location.file] = kernel_id
        elif sessions := await self._sessions_of(location):
            for session in sessions:
                await self._sessions.update_session(session["id"], kernel_id=kernel_id)
        else:
            await self._sessions.create_session(
                path=location.path, name=location.name, type="notebook", kernel_id=kernel_id
            )

    async def end_if_unused(self, kernel_id: str) -> None:
        """Shut the kernel down, unless a notebook or a console has it."""
        used = [session["kernel"]["id"] for session in await self._sessions.list_sessions()]
        if kernel_id not in [*used, *self._without_session.values()] and kernel_id in self._manager:
            await ensure_async(self._manager.shutdown_kernel(kernel_id))

    async def renamed(self, old: str, new: str) -> None:
        """Follow a file or a folder. Both paths are relative to the Jupyter root."""
        sessions = await self._sessions.list_sessions()
        for session in _at_or_under(old, sessions):
            path = new + session["path"].removeprefix(old)
            for leftover in _at_or_under(path, sessions):
                await self._set_aside(leftover)
            await self._set_path(session, PurePosixPath(path))
            root = self._locator.root
            self._move_start_folder(session["kernel"]["id"], root / old, root / new)

    async def deleted(self, path: str) -> None:
        """As in Lab, a deleted notebook's kernel ends, and those of a deleted folder go on."""
        for session in _at_or_under(path, await self._sessions.list_sessions()):
            if session["path"] != path:
                await self._set_aside(session)
            else:
                await self._end([session])

    async def end_all_in(self, folder: str) -> None:
        await self._end(_at_or_under(folder, await self._sessions.list_sessions()))

    async def _end(self, ending: list[Json]) -> None:
        """A kernel that is shared with another notebook or a console goes on running."""
        ids = {session["id"] for session in ending}
        sessions = await self._sessions.list_sessions()
        shared = {session["kernel"]["id"] for session in sessions if session["id"] not in ids}
        for session in ending:
            if session["kernel"]["id"] in shared:
                await self._set_aside(session)
                continue
            # Lab may be ending the same session at this moment.
            with suppress(HTTPError, KeyError):
                await self._sessions.delete_session(session["id"])

    async def release(self, location: NotebookLocation) -> None:
        """Free the path of any kernel that a file which was removed outside Jupyter left there."""
        for session in await self._sessions_of(location):
            await self._set_aside(session)
        await self.end_without_session(location.file)

    async def end_without_session(self, place: Path) -> None:
        """End the kernels of a notebook, or of a folder's notebooks, that Jupyter cannot see."""
        for _, kernel_id in self._take_without_session(place):
            await self.end_if_unused(kernel_id)

    async def copied_out(self, old: Path, new: Path) -> dict[str, NotebookLocation]:
        """Give the kernels in a folder that Jupyter cannot see to the copies of their notebooks.

        Returns the new locations by kernel id. A copy that already has a kernel keeps its own.
        """
        moved = {}
        for file, kernel_id in self._take_without_session(old):
            location = await asyncio.to_thread(self._locator.locate, new / file.relative_to(old))
            if await self.kernel_of(location) or not await asyncio.to_thread(location.file.exists):
                await self.end_if_unused(kernel_id)
                continue
            await self.assign(location, kernel_id)
            self._move_start_folder(kernel_id, old, new)
            moved[kernel_id] = location
        return moved

    def _take_without_session(self, place: Path) -> list[tuple[Path, str]]:
        files = [file for file in self._without_session if file.is_relative_to(place)]
        taken = [(file, self._without_session.pop(file)) for file in files]
        return [(file, kernel_id) for file, kernel_id in taken if kernel_id in self._manager]

    async def _sessions_of(self, location: NotebookLocation) -> list[Json]:
        sessions = await self._sessions.list_sessions()

        def is_own(session: Json) -> bool:
            return self._locator.locate(session["path"] or "").file == location.file

        return await asyncio.to_thread(lambda: list(filter(is_own, sessions)))

    async def _set_aside(self, session: Json) -> None:
        """Free the session's path. The kernel may hold the user's work, so it goes on running."""
        path = PurePosixPath(session["path"])
        await self._set_path(session, path.with_stem(f"{path.stem} (deleted {session['id'][:4]})"))

    async def _set_path(self, session: Json, path: PurePosixPath) -> None:
        with suppress(HTTPError):  # The session has just ended.
            await self._sessions.update_session(session["id"], path=str(path), name=path.name)

    def _move_start_folder(self, kernel_id: str, old: Path, new: Path) -> None:
        """A kernel restarts in the folder where it first started, and fails if that is gone.

        Jupyter has no public way to change that folder.
        """
        if kernel_id not in self._manager:
            return
        arguments = getattr(self._manager.get_kernel(kernel_id), "_launch_args", None) or {}
        folder = Path(arguments.get("cwd") or "")
        if folder.is_relative_to(old):
            arguments["cwd"] = str(new / folder.relative_to(old))


def _at_or_under(path: str, sessions: list[Json]) -> list[Json]:
    notebooks = (session for session in sessions if session["type"] == "notebook")
    return [session for session in notebooks if f"{session['path']}/".startswith(f"{path}/")]
