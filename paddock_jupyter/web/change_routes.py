"""The routes about files: a turn's changes, rewinding them, review and pull requests."""

import asyncio
from pathlib import Path

from paddock_jupyter.git import branches, remotes, uncommitted
from paddock_jupyter.projects import reviewing
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.base import Model, Publishing
from paddock_jupyter.protocol.errors import BadInputError, ConflictError
from paddock_jupyter.turns import publishing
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
    await backend.workbench.save_open(folder)
    file = await asyncio.to_thread(reviewing.uncommitted_file, folder, path)
    await asyncio.to_thread(uncommitted.discard, folder, file)
    await backend.workbench.show_restored(folder, [file.path])
    return file


async def pull_request_plan(backend: Backend, request: Request) -> Model:
    folder = await _folder(backend, request)
    await backend.workbench.save_open(folder)
    return await asyncio.to_thread(remotes.pull_request_plan, folder)


async def publish(backend: Backend, request: Request) -> Model:
    command = commands.Publish.parse(request.body)
    chat = await backend.log.find(request.chat_id)
    folder = (await backend.projects.workplace(chat, command.project_id)).folder
    target, text = await asyncio.to_thread(_publishing, folder, command.branch)
    message = commands.SendMessage(id=command.id, text=text, project_id=command.project_id)
    return await backend.turns.send(request.chat_id, message, target)


async def worktree_state(backend: Backend, request: Request) -> Model:
    return await backend.housekeeping.worktree_state(await backend.log.get(request.chat_id))


def _publishing(folder: Path, branch: str) -> tuple[Publishing, str]:
    branches.check_name(folder, branch)
    plan = remotes.pull_request_plan(folder)
    if plan.missing:
        raise ConflictError(" ".join(plan.missing))
    is_new = branch != plan.branch
    if is_new and (branch == plan.base or branches.exists(folder, branch)):
        raise BadInputError(f"There is a branch “{branch}” already. Pick another name.")
    target = Publishing(remote=plan.remote, branch=branch)
    return target, publishing.request(target, is_new_branch=is_new)


async def _folder(backend: Backend, request: Request) -> Path:
    chat = await backend.log.find(request.chat_id)
    return (await backend.projects.workplace_to_be(chat, request.query.get("path"))).folder
