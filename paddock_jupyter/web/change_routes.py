"""The routes about files: a turn's changes, rewinding them, review and pull requests."""

import asyncio
from pathlib import Path

from paddock_jupyter.access import pull_request
from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.git import branches, remotes, uncommitted
from paddock_jupyter.history import cell_reverts
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.projects import reviewing
from paddock_jupyter.projects.comparing_notebooks import CellPair
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.base import Model, Publishing
from paddock_jupyter.protocol.changes import RewindableSteps
from paddock_jupyter.protocol.errors import BadInputError, ConflictError
from paddock_jupyter.results.news import NotebookNews
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request


async def rewind(backend: Backend, request: Request) -> Model:
    choice = commands.Rewind.parse(request.body)
    return await backend.history.rewind(request.chat_id, request.ids["turn"], choice)


async def rewind_plan(backend: Backend, request: Request) -> Model:
    return await backend.rewinds.plan(await backend.log.get(request.chat_id), [request.ids["turn"]])


async def revert_plan(backend: Backend, request: Request) -> Model:
    steps = await backend.history.steps_after(request.chat_id, request.ids["message"])
    return await backend.rewinds.plan(await backend.log.get(request.chat_id), steps)


async def rewindable_steps(backend: Backend, request: Request) -> Model:
    return RewindableSteps(ids=await backend.checkpoints.step_ids(request.chat_id))


async def turn_changes(backend: Backend, request: Request) -> Model:
    step = await backend.checkpoints.step(request.chat_id, request.ids["turn"])
    return await asyncio.to_thread(reviewing.step_files, step, backend.checkpoints.store.objects)


async def turn_diff(backend: Backend, request: Request) -> str:
    step = await backend.checkpoints.step(request.chat_id, request.ids["turn"])
    objects, file = backend.checkpoints.store.objects, request.query.get("file", "")
    return await asyncio.to_thread(lambda: reviewing.step_diff(step, objects, file).to_json())


async def review(backend: Backend, request: Request) -> Model:
    return await asyncio.to_thread(reviewing.review, await _folder(backend, request))


async def review_diff(backend: Backend, request: Request) -> str:
    folder, file = await _folder(backend, request), request.query.get("file", "")
    return await asyncio.to_thread(lambda: reviewing.uncommitted_diff(folder, file).to_json())


async def discard(backend: Backend, request: Request) -> Model:
    path, folder = commands.Discard.parse(request.body).file, await _folder(backend, request)
    await backend.notebooks.save_open(folder)
    file = await asyncio.to_thread(reviewing.uncommitted_file, folder, path)
    await asyncio.to_thread(uncommitted.discard, folder, file)
    await backend.notebooks.show_restored(folder, [file.path, file.old_path or file.path])
    return file


async def cell_revert_plan(backend: Backend, request: Request) -> Model:
    file, key = request.query.get("file", ""), request.query.get("key", "")
    return await cell_reverts.plan_revert(*await _changed_cell(backend, request, file, key))


async def revert_cell(backend: Backend, request: Request) -> Model:
    command = commands.RevertCell.parse(request.body)
    document, pair = await _changed_cell(backend, request, command.file, command.key)
    chat = await backend.log.find(request.chat_id)
    news = NotebookNews(backend.results, chat, document) if chat.exists else None
    if news:
        await news.follow()
    cell_id = await cell_reverts.revert(document, pair, command.seen)
    if news and cell_id:
        await news.reverted_by_user(cell_id)
    file = document.location.file
    await backend.notebooks.show_restored(file.parent, [file.name])
    return Model()


async def pull_request_plan(backend: Backend, request: Request) -> Model:
    folder = await _folder(backend, request)
    await backend.notebooks.save_open(folder)
    return await asyncio.to_thread(remotes.pull_request_plan, folder)


async def publish(backend: Backend, request: Request) -> Model:
    command = commands.Publish.parse(request.body)
    chat = await backend.log.find(request.chat_id)
    folder = (await backend.projects.workplace(chat, command.project_id)).folder
    target, text = await asyncio.to_thread(_publishing, folder, command.branch)
    message = commands.SendMessage(id=command.id, text=text, project_id=command.project_id)
    return await backend.turns.send(request.chat_id, message, target)


async def worktree_state(backend: Backend, request: Request) -> Model:
    return await backend.chat_manager.worktree_state(await backend.log.get(request.chat_id))


def _publishing(folder: Path, branch: str) -> tuple[Publishing, str]:
    branches.check_name(folder, branch)
    plan = remotes.pull_request_plan(folder)
    if plan.missing:
        raise ConflictError(" ".join(plan.missing))
    is_new = branch != plan.branch
    if is_new and (branch == plan.base or branches.exists(folder, branch)):
        raise BadInputError(f"There is a branch “{branch}” already. Pick another name.")
    target = Publishing(remote=plan.remote, branch=branch)
    return target, pull_request.request(target, is_new_branch=is_new)


async def _changed_cell(
    backend: Backend, request: Request, file: str, key: str
) -> tuple[Document, CellPair]:
    """From the changes of the turn that the route names, or else from the uncommitted ones."""
    folder = await _folder(backend, request)
    if "turn" in request.ids:
        step = await backend.checkpoints.step(request.chat_id, request.ids["turn"])
        objects = backend.checkpoints.store.objects
        pair = await asyncio.to_thread(reviewing.step_cell, step, objects, file, key)
        # Another notebook may have taken the name since, as often happens to Untitled.ipynb.
        named_at = int(step.ended * 1000)
    else:
        pair = await asyncio.to_thread(reviewing.uncommitted_cell, folder, file, key)
        named_at = now_ms()
    documents = backend.notebooks.documents
    return documents.at(await documents.follow_renames(folder / file, named_at)), pair


async def _folder(backend: Backend, request: Request) -> Path:
    chat = await backend.log.find(request.chat_id)
    return (await backend.projects.planned_workplace(chat, request.query.get("path"))).folder
