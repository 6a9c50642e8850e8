"""The routes for second opinions."""

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.opinions import AskOpinion, SecondOpinionList, SendFinding
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request


async def of_chat(backend: Backend, request: Request) -> Model:
    return SecondOpinionList(opinions=await backend.opinions.findings.of_chat(request.chat_id))


async def reviewers(backend: Backend, request: Request) -> Model:
    return await backend.opinions.reviewers(request.chat_id, request.ids["turn"])


async def start(backend: Backend, request: Request) -> Model:
    wanted = AskOpinion.parse(request.body)
    return await backend.opinions.start(request.chat_id, request.ids["turn"], wanted)


async def stop(backend: Backend, request: Request) -> Model:
    return await backend.opinions.stop(request.chat_id, request.ids["opinion"])


async def send_finding(backend: Backend, request: Request) -> Model:
    index = SendFinding.parse(request.body).index
    return await backend.opinions.findings.send(request.chat_id, request.ids["opinion"], index)
