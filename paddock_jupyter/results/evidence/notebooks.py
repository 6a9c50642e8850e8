"""Reads the notebooks that a chat's figures came from, and judges figures against them."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.registry import Documents
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.results.evidence.present import ParsedParts, PresentNotebook
from paddock_jupyter.results.service import Results

T = TypeVar("T")


class PresentNotebooks:
    def __init__(self, documents: Documents, results: Results) -> None:
        self._documents = documents
        self._results = results
        self._parts: WeakKeyDictionary[Document, ParsedParts] = WeakKeyDictionary()
        self._lock = threading.Lock()

    async def document_of(self, file: Path) -> Document:
        """It follows a rename of the notebook."""
        now_ms = int(time.time() * 1000)
        return self._documents.at(await self._documents.follow_renames(file, now_ms))

    async def read(self, files: Iterable[Path]) -> dict[Path, PresentNotebook]:
        """By the file as given and as it is named now. One that cannot be read is left out."""
        notebooks: dict[Path, PresentNotebook] = {}
        for file in dict.fromkeys(files):
            with suppress(PaddockError):
                document = await self.document_of(file)
                if document.location.file not in notebooks:
                    notebooks[document.location.file] = await self._read(document)
                notebooks[file] = notebooks[document.location.file]
        return notebooks

    async def use(self, work: Callable[[], T]) -> T:
        """Do blocking work with notebooks from `read`, which share their parsed parts."""

        def locked() -> T:
            with self._lock:
                return work()

        return await asyncio.to_thread(locked)

    async def _read(self, document: Document) -> PresentNotebook:
        notebook = await document.read(whole=True, as_shown=True)
        found = await self._results.assess(document, notebook)
        runs = [entry.run for entry in found.life.record.entries] if found.life else []
        parts = self._parts.setdefault(document, ParsedParts())
        return PresentNotebook(document.location, found, runs, parts)
