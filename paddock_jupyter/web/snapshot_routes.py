"""The routes that bring a notebook's variables back after its kernel has ended."""

from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.changes import RestoredVariables, RestoreStatus
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request
from paddock_jupyter.web.result_routes import document_at


async def restore_status(backend: Backend, request: Request) -> RestoreStatus:
    document = await document_at(backend, request.query.get("path", ""))
    return RestoreStatus(offer=await backend.snapshots.restorer.offer(document))


async def restore(backend: Backend, request: Request) -> RestoredVariables:
    command = commands.RestoreVariables.parse(request.body)
    document, restorer = await document_at(backend, command.path), backend.snapshots.restorer
    return await restorer.restore(document, await restorer.find(document, command.snapshot))
