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
    notebook = await backend.workbench.kernels.notebook_of(kernel.kernel_id)
    chat = await backend.log.find(kernel.chat_id)
    project_id = chat.project_id
    if not chat.exists:
        path = kernel.project
        if path is None:
            folder = PurePosixPath(notebook).parent if notebook else await _own(backend, kernel)
            path = await _home_of(backend, folder)
        project_id = (await backend.projects.open(path, trusted=None)).id
    workplace = await backend.projects.workplace(chat, project_id)
    return resources.KernelPlace(
        project_id=project_id, folder=str(workplace.folder), notebook=notebook, seq=chat.seq
    )


async def events(backend: Backend, request: Request) -> Stream:
    """For as long as they stream, the kernel counts as waiting for the chat."""
    pages = await chat_routes.events(backend, request)

    async def while_asking() -> Stream:
        with backend.workbench.kernels.asking(request.query.get("kernel", "")):
            async with aclosing(pages):
                async for lines in pages:
                    yield lines

    return while_asking()


async def _home_of(backend: Backend, folder: PurePosixPath) -> str:
    """The innermost project that holds the folder, or else the folder itself."""
    projects = (project.path for project in await backend.projects.all())
    return max(filter(folder.is_relative_to, projects), key=len, default=str(folder))


async def _own(backend: Backend, kernel: commands.PlaceKernel) -> PurePosixPath:
    path = (await asyncio.to_thread(backend.workbench.places.of, kernel.folder)).path
    if path is None:
        raise BadInputError("This kernel works outside the Jupyter root. Give Chat a project.")
    return PurePosixPath(path)
