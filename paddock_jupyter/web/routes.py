"""The table of HTTP routes, under `paddock/api/`."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import dataclass

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import commands, resources
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError, NotFoundError, TooLargeError
from paddock_jupyter.storage.chat_tables import Line
from paddock_jupyter.web.backend import Backend

Stream = AsyncGenerator[list[Line]]

# JSON can spell one byte of text in six.
_JSON_EXPANSION = 6
_ENVELOPE_BYTES = 65_536


@dataclass(frozen=True)
class Request:
    ids: Mapping[str, str]
    query: Mapping[str, str]
    body: bytes

    @property
    def chat_id(self) -> str:
        return self.ids["chat"]


async def _list_projects(backend: Backend, _request: Request) -> Model:
    return resources.ProjectList(projects=await backend.projects.all())


async def _open_project(backend: Backend, request: Request) -> Model:
    return await backend.turns.open_project(commands.OpenProject.parse(request.body))


async def _describe_folder(backend: Backend, request: Request) -> Model:
    return await backend.projects.describe(request.query.get("path", ""))


async def _engine_status(backend: Backend, _request: Request) -> Model:
    return await backend.engine_status()


async def _list_chats(backend: Backend, _request: Request) -> Model:
    return resources.ChatList(chats=await backend.chats())


async def _get_chat(backend: Backend, request: Request) -> Model:
    return await backend.log.get(request.chat_id)


async def _change_chat(backend: Backend, request: Request) -> Model:
    return await backend.turns.change(request.chat_id, commands.ChangeChat.parse(request.body))


async def _send_message(backend: Backend, request: Request) -> Model:
    return await backend.turns.send(request.chat_id, commands.SendMessage.parse(request.body))


async def _events(backend: Backend, request: Request) -> Stream:
    after, follow = request.query.get("after", "0"), request.query.get("follow", "0")
    if not re.fullmatch(r"[0-9]{1,15}", after):
        raise BadInputError("after: must be a whole number, 0 or more")
    if follow not in ("0", "1"):
        raise BadInputError("follow: must be 0 or 1")
    await backend.log.get(request.chat_id)
    if follow == "1":
        return backend.log.follow(request.chat_id, int(after), until_idle=True)
    return backend.log.pages(request.chat_id, int(after))


async def _stop(backend: Backend, request: Request) -> Model:
    return await backend.turns.stop(request.chat_id)


async def _answer(backend: Backend, request: Request) -> Model:
    reply = commands.AnswerRequest.parse(request.body)
    return await backend.turns.answer(request.chat_id, request.ids["request"], reply)


async def _send_queue(backend: Backend, request: Request) -> Model:
    return await backend.turns.send_queue(request.chat_id)


async def _edit_queued(backend: Backend, request: Request) -> Model:
    text = commands.EditQueued.parse(request.body).text
    return await backend.turns.edit_queued(request.chat_id, request.ids["message"], text)


async def _remove_queued(backend: Backend, request: Request) -> Model:
    return await backend.turns.remove_queued(request.chat_id, request.ids["message"])


async def _warm(backend: Backend, request: Request) -> Model:
    await backend.turns.warm(request.chat_id, commands.WarmChat.parse(request.body).path)
    return Model()


async def _locate(backend: Backend, request: Request) -> Model:
    names = commands.LocateFiles.parse(request.body).names
    state = await backend.log.get(request.chat_id)
    place = await backend.projects.workplace(state.id, state.project_id)
    paths = await asyncio.to_thread(backend.projects.locate, place, names)
    return resources.LocatedFiles(paths=paths)


ROUTES: dict[tuple[str, str], Callable[[Backend, Request], Awaitable[Model | Stream]]] = {
    ("GET", "projects"): _list_projects,
    ("POST", "projects"): _open_project,
    ("GET", "chats"): _list_chats,
    ("GET", "chats/{chat}"): _get_chat,
    ("PATCH", "chats/{chat}"): _change_chat,
    ("POST", "chats/{chat}/messages"): _send_message,
    ("GET", "chats/{chat}/events"): _events,
    ("POST", "chats/{chat}/stop"): _stop,
    ("POST", "chats/{chat}/requests/{request}"): _answer,
    ("POST", "chats/{chat}/queue/send"): _send_queue,
    ("PATCH", "chats/{chat}/queue/{message}"): _edit_queued,
    ("DELETE", "chats/{chat}/queue/{message}"): _remove_queued,
    # What only the panel needs is kept apart, and is no part of the public contract.
    ("GET", "panel/engine"): _engine_status,
    ("GET", "panel/folder"): _describe_folder,
    ("POST", "panel/chats/{chat}/warm"): _warm,
    ("POST", "panel/chats/{chat}/locate"): _locate,
}


async def dispatch(
    backend: Backend, method: str, path: str, query: Mapping[str, str], body: bytes
) -> str | Stream:
    """The reply as JSON, or as pages of events."""
    template, ids = _match(method, path)
    limit = backend.options.max_message_bytes
    if len(body) > limit * _JSON_EXPANSION + _ENVELOPE_BYTES:
        raise TooLargeError(f"The body is too large: a message's limit is {limit:,} bytes.")
    if "chat" in ids:
        await backend.check_ours(await backend.log.find(ids["chat"]))
    reply = await ROUTES[method, template](backend, Request(ids, query, body))
    if isinstance(reply, ChatState):
        reply = reply.public()
    return reply.to_json() if isinstance(reply, Model) else reply


def _match(method: str, path: str) -> tuple[str, dict[str, str]]:
    for route_method, template in ROUTES:
        pattern = template.replace("{", "(?P<").replace("}", ">[^/]+)")
        if route_method == method and (found := re.fullmatch(pattern, path)):
            return template, {name: _id(name, text) for name, text in found.groupdict().items()}
    raise NotFoundError(f"There is no route {method} {path}.")


def _id(name: str, text: str) -> str:
    try:
        return commands.canonical_id(text)
    except ValueError as error:
        raise BadInputError(f"The {name} id {error}.") from None
