"""The routes behind links to cells, and behind `@` for a notebook's cells and variables."""

import asyncio
from pathlib import Path

from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.notebooks.choices import choices_in
from paddock_jupyter.protocol.cells import CellPlace, NotebookChoices
from paddock_jupyter.protocol.errors import BadInputError, NotFoundError
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request
from paddock_jupyter.web.result_routes import document_at


async def find_cell(backend: Backend, request: Request) -> CellPlace:
    """`at` is when the link was written. The notebook is followed through later renames."""
    path, cell_id = request.query.get("path", ""), request.query.get("id", "")
    if "\0" in path:
        raise BadInputError("path: must be a notebook's path from the Jupyter root")
    written_at = request.number("at", now_ms())
    location = await backend.notebooks.documents.follow_renames(Path(path), written_at)
    path = location.path or path
    notebook = await (await document_at(backend, path)).read(as_shown=True)
    cell = notebook.find(cell_id)
    if cell is None:
        raise NotFoundError(f"That cell is no longer in {location.name}.")
    return CellPlace(path=path, id=cell.id, number=cell.index + 1)


async def choices(backend: Backend, request: Request) -> NotebookChoices:
    document = await document_at(backend, request.query.get("notebook", ""))
    chat, file = await backend.log.find(request.chat_id), document.location.file
    workplace = await backend.projects.planned_workplace(chat, request.query.get("path"))
    path = file.relative_to(workplace.folder) if file.is_relative_to(workplace.folder) else file
    if chat.worktree and chat.project_id and path.is_absolute():
        # The user sees the main checkout's notebook, and the agent works on its worktree's copy.
        checkout = await backend.projects.folder_of(chat.project_id)
        if file.is_relative_to(checkout):
            copy = file.relative_to(checkout)
            path = copy if await asyncio.to_thread((workplace.folder / copy).is_file) else path
    return await choices_in(document, backend.notebooks.kernels, path.as_posix())
