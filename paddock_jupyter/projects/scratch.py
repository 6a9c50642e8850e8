"""The folders of scratch chats, each named for its chat."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.projects import copying
from paddock_jupyter.protocol.errors import UnavailableError


class ScratchFolders:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def exists(self, chat_id: str) -> bool:
        return await asyncio.to_thread((self._root / chat_id).exists)

    async def check_no_overwrite(self, chat_id: str, target: Path) -> None:
        """Raise ConflictError if one of the chat's files differs from its namesake in `target`."""
        await asyncio.to_thread(copying.check_no_overwrite, self._root / chat_id, target)

    async def copy_out(self, chat_id: str, target: Path) -> None:
        """Copy all of the chat's files into `target`, or none if any fails. Nothing is replaced.

        The folder is made if needed. After a crash, calling this again finishes the copy.
        """
        await asyncio.to_thread(self._copy_out, chat_id, target)

    async def duplicate(self, chat_id: str, other_chat_id: str) -> None:
        source, target = self._root / chat_id, self._root / other_chat_id
        try:
            await asyncio.to_thread(copying.copy_contents, source, target)
        except OSError as error:
            raise _not_copied(error) from error

    async def delete(self, chat_id: str) -> None:
        await asyncio.to_thread(self._remove_unfinished_copies, chat_id)
        await asyncio.to_thread(shutil.rmtree, self._root / chat_id, ignore_errors=True)

    def _copy_out(self, chat_id: str, target: Path) -> None:
        self._remove_unfinished_copies(chat_id)
        try:
            self._target_file(chat_id).write_bytes(bytes(target))
            copying.copy_contents(self._root / chat_id, target)
        except OSError as error:
            raise _not_copied(error) from error

    def _remove_unfinished_copies(self, chat_id: str) -> None:
        """Remove what a crash left in the last target, which need not be the next one."""
        with suppress(OSError):
            target = Path(os.fsdecode(self._target_file(chat_id).read_bytes()))
            copying.remove_unfinished(self._root / chat_id, target)
            self._target_file(chat_id).unlink()

    def _target_file(self, chat_id: str) -> Path:
        return self._root / f"{chat_id}.target"


def _not_copied(error: OSError) -> UnavailableError:
    return UnavailableError(f"The chat's files could not be copied: {error}.")
