"""The routes that say which of a notebook's cells are stale, and run them."""

import asyncio
import os

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.errors import BadInputError, NotFoundError
from paddock_jupyter.protocol.results import CellStatus, NotebookStatus, StaleRun
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request


async def status(backend: Backend, request: Request) -> NotebookStatus:
    document = await document_at(backend, request.query.get("path", ""))
    found = await backend.results.assess(document, await document.read(as_shown=True))
    cells = [
        CellStatus(id=cell.id, state=cell.state, reason=cell.reason)
        for cell in found.states.values()
    ]
    return NotebookStatus(
        cells=cells,
        can_run_stale=found.is_python,
        is_running_stale=backend.stale_runs.is_running(document),
        note=found.note,
        checksum=await asyncio.to_thread(found.notebook.checksum),
    )


async def run_stale(backend: Backend, request: Request) -> StaleRun:
    command = commands.RunStaleCells.parse(request.body)
    return await backend.stale_runs.run(await document_at(backend, command.path), command.names)


async def document_at(backend: Backend, path: str) -> Document:
    """The notebook at a path from the Jupyter root."""
    if not path.lower().endswith(".ipynb") or "\0" in path:
        raise BadInputError("path: must be a notebook's path from the Jupyter root")
    await backend.notebooks.wait_until_followed()
    location = await asyncio.to_thread(backend.notebooks.locator.locate, path.lstrip("/"))
    if location.path is None or not await asyncio.to_thread(os.path.isfile, location.file):
        raise NotFoundError(f"There is no notebook at “{path}”.")
    return backend.notebooks.documents.at(location)
