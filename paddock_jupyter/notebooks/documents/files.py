"""Notebook files, through Jupyter's contents manager.

They are saved as text. Saved as notebooks, their layout and repeated ids would be rewritten, and
Jupyter would sign any that has no rich output, trusted before or not.
"""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_async
from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from tornado.web import HTTPError

from paddock_jupyter.notebooks.documents import pairing, saving
from paddock_jupyter.notebooks.documents.locations import NotebookLocation, NotebookLocator
from paddock_jupyter.notebooks.documents.pairing import TextFile
from paddock_jupyter.notebooks.documents.stored import StoredNotebook, empty_notebook
from paddock_jupyter.notebooks.documents.trust import Trust
from paddock_jupyter.notebooks.documents.versions import RecentVersions, SavedVersion, Stamp
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol.notebooks import Json

_MAX_MEGABYTES = 200
_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Files:
    def __init__(self, contents: Any, locator: NotebookLocator) -> None:
        self._contents = contents
        self._locator = locator
        self._trust = Trust(contents)
        self._recent = RecentVersions()

    async def read(
        self, location: NotebookLocation, known: SavedVersion | None = None
    ) -> SavedVersion:
        """Returns `known` itself, or else the last version read, if the files still hold it."""
        version = await self._read_ipynb(location, known)
        text_files = await self._text_files(location, version.ipynb.metadata)
        stamps = await _stamps_of(text_files)
        if stamps != version.text_stamps:
            notebook = await self._with_newest_text(version, text_files, stamps)
            version = replace(version, notebook=notebook, text_stamps=stamps)
            self._recent.put(location.file, version)
        return version

    async def paired_files(self, location: NotebookLocation) -> list[Path]:
        """The text files that are read and saved with the notebook. This opens none of them."""
        metadata: Json = {}
        if pairing.IS_INSTALLED:
            with suppress(NotebookError):
                metadata = (await self._read_ipynb(location)).ipynb.metadata
        return [text_file.file for text_file in await self._text_files(location, metadata)]

    async def create(self, location: NotebookLocation, kernelspec: Json) -> None:
        """If Jupytext pairs the new notebook with a file that exists, it gets that file's cells."""
        if await asyncio.to_thread(location.file.exists):
            raise NotebookError(
                f"“{location.name}” exists already. Work in it, or pick a new name."
            )
        empty = StoredNotebook(empty_notebook(kernelspec), location.name)
        text_files = await self._text_files(location, {})
        stamps = await _stamps_of(text_files)
        stored = await self._with_newest_text(
            SavedVersion(empty, empty, None, 0), text_files, stamps
        )
        await asyncio.to_thread(location.file.parent.mkdir, parents=True, exist_ok=True)
        await self._trust.sign(SavedVersion(stored, stored, None, 0))
        await self._save(location, await asyncio.to_thread(stored.text), None)

    async def create_from(
        self, location: NotebookLocation, stored: StoredNotebook, *, is_trusted: bool
    ) -> None:
        """The caller makes sure that no file has this name."""
        if is_trusted:
            await self._trust.sign(SavedVersion(stored, stored, None, 0))
        await self._save(location, await asyncio.to_thread(stored.text), None)

    async def delete(self, location: NotebookLocation) -> None:
        """Delete a file as Lab does, which may move it to the trash. It need not exist."""
        if await asyncio.to_thread(location.file.exists):
            with _as_notebook_errors(location, "deleted"):
                contents, path = self._manager_of(location)
                await ensure_async(contents.delete(path))

    async def write(
        self,
        location: NotebookLocation,
        base: SavedVersion,
        stored: StoredNotebook,
        *,
        keeps_trust: bool = True,
    ) -> bool:
        """Save the notebook in place of `base`. Returns False if someone has changed that since."""
        text_files = await self._text_files(location, stored.metadata)
        texts = [await asyncio.to_thread(one.text_of, stored) for one in text_files]
        for text_file in text_files:
            await self.check_writable(NotebookLocation(text_file.file, None))
        content = await asyncio.to_thread(stored.text)
        version = SavedVersion(stored, stored, None, len(content))
        if keeps_trust and await self._trust.is_signed(base):
            await self._trust.sign(version)
        if await _stamps_of(text_files) != base.text_stamps:
            return False
        try:
            version.stamp = await self._save(location, content, base.stamp)
            # Jupytext expects the text files to be the newer ones, and the first to be the newest.
            for text_file, text in reversed(list(zip(text_files, texts, strict=True))):
                file = text_file.file
                version.text_stamps[file] = await self._save_text(
                    file, text, base.text_stamps[file]
                )
        except saving.FileChangedError:
            return False
        self._recent.put(location.file, version)
        return True

    async def is_signed(self, version: SavedVersion) -> bool:
        return await self._trust.is_signed(version)

    async def check_writable(self, location: NotebookLocation) -> None:
        if await asyncio.to_thread(_is_read_only, location.file):
            raise NotebookError(
                f"“{location.name}” is read-only, so neither cells nor outputs can be saved in it. "
                "Work in a new notebook, or ask the user to make this one writable."
            )

    async def changed_at(self, location: NotebookLocation) -> str:
        """Return the file's modification time, formatted as Jupyter's API sends it to a browser."""
        time: str = (await self._get(location, content=False))["last_modified"].isoformat()
        return time.replace("+00:00", "Z")

    @asynccontextmanager
    async def keeping_untrusted(self, location: NotebookLocation) -> AsyncIterator[None]:
        """Keep an untrusted notebook untrusted across a save by Lab.

        Lab signs any notebook that has no untrusted output at the moment of saving.
        """
        was_trusted = True
        with suppress(NotebookError):
            was_trusted = await self._trust.is_signed(await self._read_ipynb(location))
        yield
        if not was_trusted:
            await self._trust.unsign(await self._read_ipynb(location))

    async def _read_ipynb(
        self, location: NotebookLocation, known: SavedVersion | None = None
    ) -> SavedVersion:
        known = known or self._recent.get(location.file)
        try:
            version = await self._parse_if_changed(location, known)
        except NotebookError:
            if not await asyncio.to_thread(saving.restore_from_backup, location.file):
                raise
            version = await self._parse_if_changed(location, known)
        self._recent.put(location.file, version)
        return version

    async def _parse_if_changed(
        self, location: NotebookLocation, known: SavedVersion | None
    ) -> SavedVersion:
        stamp = await _checked_stamp(location)
        if known and known.stamp and known.stamp.is_reliable and known.stamp == stamp:
            return known
        text = await self._read_text(location)
        if known and text == await asyncio.to_thread(known.ipynb.text):
            known.stamp = stamp
            return known
        stored = await asyncio.to_thread(StoredNotebook, text, location.name)
        return SavedVersion(stored, stored, stamp, stamp.size)

    async def _text_files(self, location: NotebookLocation, metadata: Json) -> list[TextFile]:
        if not pairing.IS_INSTALLED:
            return []
        find = pairing.paired_text_files
        return await asyncio.to_thread(find, location.file, metadata, self._contents)

    async def _with_newest_text(
        self, version: SavedVersion, text_files: list[TextFile], stamps: dict[Path, Stamp | None]
    ) -> StoredNotebook:
        """As in `jupytext --sync`, the cells come from the file that was modified last."""
        times = {file: stamp.modified_ns for file, stamp in stamps.items() if stamp}
        existing = [text_file for text_file in text_files if text_file.file in times]
        newest = max(existing, key=lambda text_file: times[text_file.file], default=None)
        if newest is None or (version.stamp and version.stamp.modified_ns > times[newest.file]):
            return version.ipynb
        text = await self._read_text(await asyncio.to_thread(self._locator.locate, newest.file))
        return await asyncio.to_thread(newest.merged_into, version.ipynb, text)

    async def _save_text(self, file: Path, text: str, expected: Stamp | None) -> Stamp | None:
        location = await asyncio.to_thread(self._locator.locate, file)
        try:
            return await self._save(location, text, expected)
        except saving.FileChangedError:
            # It was edited while the notebook was being saved, so it must count as the newer one.
            with suppress(OSError):
                await asyncio.to_thread(os.utime, file)
            raise

    async def _save(
        self, location: NotebookLocation, text: str, expected: Stamp | None
    ) -> Stamp | None:
        with _as_notebook_errors(location, "saved"):
            if expected is None:
                await asyncio.to_thread(location.file.parent.mkdir, parents=True, exist_ok=True)
            contents, path = self._manager_of(location)
            return await saving.save(contents, path, location.file, text, expected)

    async def _read_text(self, location: NotebookLocation) -> str:
        return str((await self._get(location, type="file", format="text"))["content"])

    async def _get(self, location: NotebookLocation, **options: object) -> Json:
        with _as_notebook_errors(location, "read"):
            contents, path = self._manager_of(location)
            model: Json = await ensure_async(contents.get(path, **options))
            return model

    def _manager_of(self, location: NotebookLocation) -> tuple[Any, str]:
        """The server's own manager serves neither files outside its root nor hidden ones."""
        if location.path is not None:
            is_hidden = any(part.startswith(".") for part in location.path.split("/"))
            if not is_hidden or self._contents.allow_hidden:
                return self._contents, location.path
        folder = str(location.file.parent)
        return AsyncFileContentsManager(root_dir=folder, allow_hidden=True), location.name


async def _checked_stamp(location: NotebookLocation) -> Stamp:
    stamp = await asyncio.to_thread(Stamp.of, location.file)
    if stamp is None:
        raise NotebookError(
            f"There is no file {location.file}. Look for it, or make it with notebook_create."
        )
    if stamp.size > _MAX_MEGABYTES << 20:
        raise NotebookError(f"“{location.name}” is larger than the limit of {_MAX_MEGABYTES} MB.")
    return stamp


async def _stamps_of(text_files: list[TextFile]) -> dict[Path, Stamp | None]:
    return {one.file: await asyncio.to_thread(Stamp.of, one.file) for one in text_files}


def _is_read_only(file: Path) -> bool:
    """Root may write any file, but should not write one that is marked read-only."""
    return file.exists() and not (file.stat().st_mode & _ANY_WRITER and os.access(file, os.W_OK))


@contextmanager
def _as_notebook_errors(location: NotebookLocation, done: str) -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        raise NotebookError(f"Jupyter refused “{location.name}”: {error.log_message}") from None
    except OSError as error:
        raise NotebookError(f"“{location.name}” could not be {done}: {error}.") from None
