"""The routes that say where an agent's figures came from."""

from paddock_jupyter.notebooks.outputs.rendering import cut
from paddock_jupyter.protocol.evidence import (
    ClaimList,
    KeptCell,
    SourceOutput,
)
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request
from paddock_jupyter.web.result_routes import document_at

_SHOWN_CHARACTERS = 20_000


async def of_chat(backend: Backend, request: Request) -> ClaimList:
    return ClaimList(claims=await backend.evidence.of_chat(request.chat_id))


async def to_mark(backend: Backend, request: Request) -> ClaimList:
    if await backend.evidence.uses_notebooks(request.chat_id):
        return await of_chat(backend, request)
    return ClaimList(claims=[])


async def of_notebook(backend: Backend, request: Request) -> ClaimList:
    document = await document_at(backend, request.query.get("path", ""))
    return ClaimList(claims=await backend.evidence.in_markdown_of(document))


async def output(backend: Backend, request: Request) -> SourceOutput:
    found = await backend.evidence.output(request.chat_id, request.query.get("id", ""))
    code, text = (cut(part, _SHOWN_CHARACTERS) for part in (found.code, found.text))
    return SourceOutput(code=code, text=text)


async def keep(backend: Backend, request: Request) -> KeptCell:
    return await backend.evidence.keep(request.chat_id, request.query.get("id", ""))
