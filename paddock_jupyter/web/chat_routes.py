"""The public routes."""

import asyncio

from paddock_jupyter.chats import cuts, export
from paddock_jupyter.protocol import commands, resources
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.results.chat_notebook import chat_as_notebook
from paddock_jupyter.turns import preconditions
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Download, Request, Stream

_DEFAULT_HITS = 50
_MAX_HITS = 1000


async def list_projects(backend: Backend, _request: Request) -> Model:
    return resources.ProjectList(projects=await backend.projects.all())


async def open_project(backend: Backend, request: Request) -> Model:
    return await backend.turns.open_project(commands.OpenProject.parse(request.body))


async def list_chats(backend: Backend, _request: Request) -> str:
    return await asyncio.to_thread(resources.ChatList(chats=await backend.chats()).to_json)


async def get_chat(backend: Backend, request: Request) -> Model:
    return await backend.log.get(request.chat_id)


async def change_chat(backend: Backend, request: Request) -> Model:
    change = commands.ChangeChat.parse(request.body)
    return await backend.chat_manager.change(request.chat_id, change)


async def delete_chat(backend: Backend, request: Request) -> Model:
    discard = request.choice("worktree", "keep", "discard") == "discard"
    await backend.opinions.stop_before_deleting(request.chat_id)
    await backend.chat_manager.delete(request.chat_id, discard_worktree=discard)
    return Model()


async def send_message(backend: Backend, request: Request) -> Model:
    message = commands.SendMessage.parse(request.body)
    if message.replaces:
        return await backend.history.resend(request.chat_id, message.replaces, message)
    return await backend.turns.send(request.chat_id, message)


async def events(backend: Backend, request: Request) -> Stream:
    after, follow = request.number("after"), request.choice("follow", "0", "1")
    await backend.log.get(request.chat_id)
    if follow == "1":
        return backend.log.follow(request.chat_id, after, until_idle=True)
    return backend.log.pages(request.chat_id, after)


async def stop(backend: Backend, request: Request) -> Model:
    return await backend.turns.stop(request.chat_id)


async def answer(backend: Backend, request: Request) -> Model:
    reply = commands.AnswerRequest.parse(request.body)
    return await backend.turns.answer(request.chat_id, request.ids["request"], reply)


async def send_queue(backend: Backend, request: Request) -> Model:
    return await backend.turns.send_queue(request.chat_id)


async def send_queued(backend: Backend, request: Request) -> Model:
    return await backend.turns.send_now(request.chat_id, request.ids["message"])


async def edit_queued(backend: Backend, request: Request) -> Model:
    edit = commands.EditQueued.parse(request.body)
    return await backend.turns.edit_queued(request.chat_id, request.ids["message"], edit)


async def remove_queued(backend: Backend, request: Request) -> Model:
    return await backend.turns.remove_queued(request.chat_id, request.ids["message"])


async def fork(backend: Backend, request: Request) -> Model:
    message_id = commands.ForkChat.parse(request.body).message_id
    return await backend.forks.fork(request.chat_id, message_id)


async def revert(backend: Backend, request: Request) -> Model:
    return await backend.history.revert(request.chat_id, commands.RevertChat.parse(request.body))


async def clear(backend: Backend, request: Request) -> Model:
    return await backend.history.clear(request.chat_id)


async def compact(backend: Backend, request: Request) -> Model:
    instructions = commands.CompactChat.parse(request.body).instructions
    preconditions.check_size(instructions, backend.options)
    return await backend.history.compact(request.chat_id, instructions)


async def reset(backend: Backend, request: Request) -> Model:
    return await backend.history.reset(request.chat_id)


async def promote(backend: Backend, request: Request) -> Model:
    path = commands.PromoteChat.parse(request.body).path
    return await backend.history.promote(request.chat_id, path)


async def export_chat(backend: Backend, request: Request) -> Download:
    suffix = request.choice("format", "md", "ipynb")
    state, log = await backend.log.get(request.chat_id), await backend.log.events(request.chat_id)
    conversation = await asyncio.to_thread(cuts.conversation, log)
    if suffix == "md":
        media_type = "text/markdown; charset=utf-8"
        text = await asyncio.to_thread(export.as_markdown, state.title, conversation)
    else:
        media_type = "application/x-ipynb+json"
        text = await chat_as_notebook(state.title, conversation, backend.results, backend.notebooks)
    return Download(f"{state.title}.{suffix}", media_type, text.encode(errors="replace"))


async def search(backend: Backend, request: Request) -> Model:
    limit = request.number("limit", _DEFAULT_HITS)
    if limit > _MAX_HITS:
        raise BadInputError(f"limit: must be at most {_MAX_HITS}")
    hits = await backend.search.hits(request.query.get("q", ""), limit + 1)
    chats = [await backend.log.find(chat_id) for chat_id in {hit.chat_id for hit in hits}]
    ours = {chat.id for chat in chats if not chat.is_reviewer and await backend.is_under_root(chat)}
    shown = [hit for hit in hits[:limit] if hit.chat_id in ours]
    return resources.SearchHits(hits=shown, has_more=len(hits) > limit)


async def upload(backend: Backend, request: Request) -> Model:
    return await backend.attachments.store(request.query.get("name", ""), request.body)


async def download(backend: Backend, request: Request) -> Download:
    """Only a picture gets its real media type, because a browser would run HTML or SVG."""
    file = await backend.attachments.get(request.ids["attachment"])
    content = await asyncio.to_thread(backend.attachments.path(file).read_bytes)
    return Download(file.name, file.image_type or "application/octet-stream", content)
