"""Tells browsers which notebook and cell an agent is working on, so that they can follow it."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from paddock_jupyter.listeners import Listeners
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.locations import NotebookLocator
from paddock_jupyter.protocol.frames import WorkAction, Working


class WorkFeed:
    """Nothing is stored, so opening an old chat or reconnecting never moves the user's view."""

    def __init__(self, locator: NotebookLocator) -> None:
        self._locator = locator
        self.listeners = Listeners[Working]()

    def report(
        self, chat_id: str, action: WorkAction, document: Document, cell_id: str | None = None
    ) -> None:
        """A notebook that Jupyter cannot open, such as one in a scratch folder, is left out."""
        path = document.location.path
        if path is not None and self.listeners:
            number = document.last_known_number(cell_id) if cell_id else None
            self.listeners.notify(
                Working(chat_id=chat_id, action=action, path=path, cell_id=cell_id, number=number)
            )

    async def report_files(self, chat_id: str, files: Iterable[Path]) -> None:
        """One of the engine's own tools changed these notebooks. Which cells is not known."""
        for file in files:
            if path := (await asyncio.to_thread(self._locator.locate, file)).path:
                self.listeners.notify(Working(chat_id=chat_id, action="change", path=path))
