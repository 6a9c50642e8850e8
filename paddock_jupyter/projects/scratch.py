"""The folders of scratch chats, each named for its chat."""

import asyncio
import os
import shutil
from pathlib import Path

from paddock_jupyter.protocol.errors import ConflictError, UnavailableError

_NAMES_IN_A_MESSAGE = 5


class ScratchFolders:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def check_room(self, chat_id: str, target: Path) -> None:
        """Refuses a target in which a file of the chat's would replace another."""

        def taken() -> list[str]:
            names = sorted(entry.name for entry in (self._root / chat_id).glob("*"))
            return [name for name in names if os.path.lexists(target / name)]

        if names := await asyncio.to_thread(taken):
            raise ConflictError(
                f"That folder already has {', '.join(names[:_NAMES_IN_A_MESSAGE])}. "
                "Choose another folder, or rename what is there. Nothing was moved."
            )

    async def copy_out(self, chat_id: str, target: Path) -> None:
        """All of the files or none, into a folder that is made if need be and has room for them."""
        await asyncio.to_thread(_copy_contents, self._root / chat_id, target)

    async def duplicate(self, chat_id: str, other_chat_id: str) -> None:
        await self.copy_out(chat_id, self._root / other_chat_id)

    async def delete(self, chat_id: str) -> None:
        await asyncio.to_thread(shutil.rmtree, self._root / chat_id, ignore_errors=True)


def _copy_contents(source: Path, target: Path) -> None:
    """Entry by entry, since copying the folder itself would make the target owner-only."""
    copies = []
    try:
        target.mkdir(parents=True, exist_ok=True)
        for entry in source.glob("*"):
            copies.append(target / entry.name)
            if entry.is_dir() and not entry.is_symlink():
                shutil.copytree(entry, copies[-1], symlinks=True, copy_function=_copy_file)
            else:
                _copy_file(entry, copies[-1])
    except OSError as error:
        for copy in copies:
            shutil.rmtree(copy, ignore_errors=True)
            if os.path.lexists(copy) and not copy.is_dir():
                copy.unlink()
        raise UnavailableError(f"The chat's files could not be copied: {error}.") from error


def _copy_file(source: str | Path, target: str | Path) -> None:
    """A socket or a pipe that a command left holds nothing, and cannot be copied."""
    if Path(source).is_symlink() or Path(source).is_file():
        shutil.copy2(source, target, follow_symlinks=False)
