"""What only `Chat` in a kernel needs. None of it is part of the public contract."""

import asyncio
from contextlib import aclosing
from pathlib import PurePosixPath

from paddock_jupyter.protocol import commands, resources
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.web import chat_routes
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request, Stream


async def place(backend: Backend, request: Request) -> Model:
    kernel = commands.PlaceKernel.parse(request.body)
    notebook = await backend.notebooks.kernels.notebook_of(kernel.kernel_id)
    chat = await backend.log.find(kernel.chat_id)
    project_id = chat.project_id
    if not chat.exists:
        path = kernel.project
        if path is None:
            folder = (
                PurePosixPath(notebook).parent
                if notebook
                else await _kernel_folder(backend, kernel)
            )
            path = await _project_path_for(backend, folder)
        project_id = (await backend.projects.open(path, trusted=None)).id
    workplace = await backend.projects.workplace(chat, project_id)
    return resources.KernelPlace(
        project_id=project_id, folder=str(workplace.folder), notebook=notebook, seq=chat.seq
    )


async def events(backend: Backend, request: Request) -> Stream:
    """Stream a chat's events. Meanwhile the kernel counts as waiting for the chat."""
    pages = await chat_routes.events(backend, request)

    async def while_waiting() -> Stream:
        with backend.notebooks.kernels.waiting_for_chat(request.query.get("kernel", "")):
            async with aclosing(pages):
                async for lines in pages:
                    yield lines

    return while_waiting()


async def _project_path_for(backend: Backend, folder: PurePosixPath) -> str:
    """The innermost project that holds the folder, or else the folder itself."""
    projects = (project.path for project in await backend.projects.all())
    return max(filter(folder.is_relative_to, projects), key=len, default=str(folder))


async def _kernel_folder(backend: Backend, kernel: commands.PlaceKernel) -> PurePosixPath:
    path = (await asyncio.to_thread(backend.notebooks.locator.locate, kernel.folder)).path
    if path is None:
        raise BadInputError("This kernel works outside the Jupyter root. Give Chat a project.")
    return PurePosixPath(path)
