"""Files attached to messages, and plots. Each is stored in a folder named after its id."""

import asyncio
import base64
import re
import shutil
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.engines.interface import Picture
from paddock_jupyter.protocol.base import Attachment
from paddock_jupyter.protocol.errors import (
    BadInputError,
    NotFoundError,
    PaddockError,
    TooLargeError,
    UnavailableError,
)
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.storage.attachment_table import AttachmentTable

# How long an upload is kept if no message uses it. It may be waiting in a draft.
_UNSENT_MS = 30 * 24 * 3600 * 1000
_NAME_BYTES = 255
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]')
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


class Attachments:
    def __init__(self, table: AttachmentTable, folder: Path, options: ServerOptions) -> None:
        self._table = table
        self._folder = folder
        self._options = options

    def check_size(self, size: int) -> None:
        limit = self._options.max_attachment_bytes
        if size > limit:
            raise TooLargeError(
                f"An attachment can have at most {limit >> 20} MB. "
                "Put a larger file in the project's folder, and name it."
            )

    async def store(self, name: str, content: bytes) -> Attachment:
        self.check_size(len(content))
        attachment = Attachment(
            id=str(uuid4()),
            name=_file_name(name),
            size=len(content),
            image_type=_image_type(content),
        )
        await self.drop_unused()
        # The row is written first, so that a file left half written by a crash is deleted later
        # like any other unused upload.
        await self._table.add(attachment, now_ms())
        try:
            await asyncio.to_thread(_write, self.path(attachment), content)
        except OSError as error:
            await self.drop_unused([attachment.id])
            raise UnavailableError(f"The attachment could not be stored: {error}.") from error
        return attachment

    async def store_plots(self, plots: Sequence[Picture]) -> list[Attachment]:
        """A plot that cannot be stored is left out, and does not fail its turn."""
        stored = []
        for plot in plots:
            name = f"plot.{plot.media_type.removeprefix('image/')}"
            with suppress(PaddockError, ValueError):
                stored.append(await self.store(name, base64.b64decode(plot.base64)))
        return [file for file in stored if file.image_type]

    async def used_by(self, chat_id: str) -> list[str]:
        return await self._table.used_by(chat_id)

    async def get(self, attachment_id: str) -> Attachment:
        attachment = await self._table.by_id(attachment_id)
        if attachment is None or not await asyncio.to_thread(self.path(attachment).is_file):
            raise NotFoundError(f"The attachment {attachment_id} is gone. Attach the file again.")
        return attachment

    async def for_message(self, ids: Sequence[str]) -> list[Attachment]:
        limit = self._options.max_attachments
        if len(ids) > limit:
            raise TooLargeError(f"A message can have at most {limit} attachments.")
        return [await self.get(attachment_id) for attachment_id in dict.fromkeys(ids)]

    def folder_of(self, attachment_id: str) -> Path:
        return self._folder / attachment_id

    def path(self, attachment: Attachment) -> Path:
        return self.folder_of(attachment.id) / attachment.name

    async def drop_unused(self, ids: Collection[str] = ()) -> None:
        """Delete those of `ids` that no chat uses, and old uploads that were never sent."""
        for unused in await self._table.drop_unused(now_ms() - _UNSENT_MS, ids):
            await asyncio.to_thread(shutil.rmtree, self.folder_of(unused), ignore_errors=True)


def _file_name(given: str) -> str:
    name = _NOT_IN_A_NAME.sub("_", unicodedata.normalize("NFC", given).strip())
    if not name.strip("."):
        raise BadInputError("name: must be the file's name")
    if len(name.encode()) > _NAME_BYTES:
        raise BadInputError(f"The file's name is longer than {_NAME_BYTES} bytes.")
    return name


def _image_type(content: bytes) -> str | None:
    kinds = (kind for kind, start in _IMAGE_SIGNATURES.items() if re.match(start, content))
    return next(kinds, None)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700)
    path.write_bytes(content)
