"""The routes that start, compare, adopt and discard variants."""

from contextlib import suppress

from paddock_jupyter.protocol import variants as wire
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request
from paddock_jupyter.web.result_routes import document_at


async def start(backend: Backend, request: Request) -> Model:
    command = wire.StartVariant.parse(request.body)
    notebook = await document_at(backend, command.path)
    return await backend.variants.start(request.chat_id, notebook, command.message_id)


async def start_without_chat(backend: Backend, request: Request) -> Model:
    command = wire.StartVariantWithoutChat.parse(request.body)
    notebook = await document_at(backend, command.path)
    return await backend.variants.start_without_chat(notebook, command)


async def list_variants(backend: Backend, _request: Request) -> Model:
    return wire.VariantList(variants=await backend.variants.all())


async def notebooks(backend: Backend, request: Request) -> Model:
    chat, in_view = await backend.log.get(request.chat_id), None
    with suppress(PaddockError):
        in_view = await document_at(backend, request.query.get("path", ""))
    return wire.NotebookPaths(paths=await backend.variants.notebooks_of(chat, in_view))


async def compare(backend: Backend, request: Request) -> Model:
    return await backend.variants.compare(request.ids["group"])


async def adoption_plan(backend: Backend, request: Request) -> Model:
    return await backend.variants.adoptions.plan(request.chat_id)


async def adopt(backend: Backend, request: Request) -> Model:
    return await backend.variants.adoptions.adopt(request.chat_id, wire.Adopt.parse(request.body))


async def discard(backend: Backend, request: Request) -> Model:
    return await backend.variants.discard(request.chat_id)
