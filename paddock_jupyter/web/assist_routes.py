"""The routes for Edit here and inline completion."""

from contextlib import aclosing

from paddock_jupyter.assist.service import AnswerLines
from paddock_jupyter.protocol.assist import AssistReady, CellRequest, EditRequest, WarmAssist
from paddock_jupyter.storage.chat_tables import Line
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request, Stream


async def warm(backend: Backend, request: Request) -> AssistReady:
    return await backend.assist.warm(WarmAssist.parse(request.body))


async def edit(backend: Backend, request: Request) -> Stream:
    return _as_stream(await backend.assist.edit(EditRequest.parse(request.body)))


async def complete(backend: Backend, request: Request) -> Stream:
    return _as_stream(await backend.assist.complete(CellRequest.parse(request.body)))


async def _as_stream(lines: AnswerLines) -> Stream:
    async with aclosing(lines):
        async for line in lines:
            yield [Line(seq=0, json=line.to_json())]
