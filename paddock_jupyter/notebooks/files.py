"""Notebook files, through Jupyter's contents manager.

They are saved as text. Saved as notebooks, their layout and repeated ids would be rewritten, and
Jupyter would sign any that has no rich output, trusted before or not.
"""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from tornado.web import HTTPError

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.places import Place
from paddock_jupyter.notebooks.stored import StoredNotebook, empty_notebook
from paddock_jupyter.protocol.notebooks import Change, Json

_MAX_MEGABYTES = 200
_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Files:
    def __init__(self, contents: Any) -> None:
        self._contents = contents

    async def read(self, place: Place) -> StoredNotebook:
        if (await _stat(place)).st_size > _MAX_MEGABYTES << 20:
            raise NotebookError(f"“{place.name}” is larger than the limit of {_MAX_MEGABYTES} MB.")
        text = (await self._get(place, type="file", format="text"))["content"]
        return await asyncio.to_thread(StoredNotebook, text, place.name)

    async def create(self, place: Place, kernelspec: Json) -> None:
        if await asyncio.to_thread(place.file.exists):
            raise NotebookError(f"“{place.name}” exists already. Work in it, or pick a new name.")
        await asyncio.to_thread(place.file.parent.mkdir, parents=True, exist_ok=True)
        await self._write(place, StoredNotebook(empty_notebook(kernelspec), place.name), sign=True)

    async def change(self, place: Place, stored: StoredNotebook, change: Change) -> None:
        if stored.notebook.metadata.get("jupytext", {}).get("formats"):
            raise NotebookError(
                f"“{place.name}” is paired with a text file by Jupytext, which only Lab keeps in "
                "step. It can be changed while it is open in Lab."
            )
        was_trusted = await self._is_signed(stored)
        await asyncio.to_thread(stored.apply, change)
        await self._write(place, stored, sign=was_trusted)

    async def check_writable(self, place: Place) -> None:
        if await asyncio.to_thread(_is_read_only, place.file):
            raise NotebookError(
                f"“{place.name}” is read-only, so neither cells nor outputs can be saved in it. "
                "Work in a new notebook, or ask the user to make this one writable."
            )

    async def changed_at(self, place: Place) -> str:
        """Spelled as Jupyter's API gives it to a browser."""
        time: str = (await self._get(place, content=False))["last_modified"].isoformat()
        return time.replace("+00:00", "Z")

    @asynccontextmanager
    async def keeping_distrust(self, place: Place) -> AsyncIterator[None]:
        """Around a save by Lab, which signs a notebook that has nothing to distrust just then."""
        was_trusted = True
        with suppress(NotebookError):
            was_trusted = await self._is_signed(await self.read(place))
        yield
        if not was_trusted:
            notary = self._contents.notary
            signature = await self._signature(await self.read(place))
            notary.store.remove_signature(signature, notary.algorithm)

    async def _write(self, place: Place, stored: StoredNotebook, *, sign: bool) -> None:
        if sign:
            notary = self._contents.notary
            notary.store.store_signature(await self._signature(stored), notary.algorithm)
        model = {"type": "file", "format": "text", "content": await asyncio.to_thread(stored.text)}
        contents, path = self._manager_of(place)
        await _explained(place, ensure_async(contents.save(model, path)))

    async def _is_signed(self, stored: StoredNotebook) -> bool:
        notary = self._contents.notary
        return bool(notary.store.check_signature(await self._signature(stored), notary.algorithm))

    async def _signature(self, stored: StoredNotebook) -> str:
        """Apart from the store, which is a database that only this thread may use."""
        compute = self._contents.notary.compute_signature
        return str(await asyncio.to_thread(compute, stored.notebook))

    async def _get(self, place: Place, **options: object) -> Json:
        contents, path = self._manager_of(place)
        return await _explained(place, ensure_async(contents.get(path, **options)))

    def _manager_of(self, place: Place) -> tuple[Any, str]:
        if place.path is not None:
            return self._contents, place.path
        return AsyncFileContentsManager(root_dir=str(place.file.parent)), place.name


async def _stat(place: Place) -> os.stat_result:
    with suppress(FileNotFoundError, NotADirectoryError):
        return await asyncio.to_thread(place.file.stat)
    raise NotebookError(
        f"There is no file {place.file}. Look for it, or make it with notebook_create."
    )


def _is_read_only(file: Path) -> bool:
    """Root may write any file, but should not write one that is marked read-only."""
    return file.exists() and not (file.stat().st_mode & _ANY_WRITER and os.access(file, os.W_OK))


async def _explained(place: Place, work: Awaitable[Json]) -> Json:
    try:
        return await work
    except HTTPError as error:
        raise NotebookError(f"Jupyter refused “{place.name}”: {error.log_message}") from None
