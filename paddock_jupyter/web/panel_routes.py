"""What only the panel needs. None of it is part of the public contract."""

import asyncio
from typing import cast, get_args

from paddock_jupyter.automation.enhance import enhance as enhanced
from paddock_jupyter.projects.files import list_files
from paddock_jupyter.protocol import commands, resources
from paddock_jupyter.protocol.base import EngineName, Model
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request


async def engine_status(backend: Backend, request: Request) -> Model:
    name = cast(EngineName, request.choice("name", *get_args(EngineName)))
    return await backend.engines[name].status()


async def prepare_speech(backend: Backend, _request: Request) -> Model:
    return backend.dictation.prepare()


async def transcribe(backend: Backend, request: Request) -> Model:
    return resources.PlainText(text=await backend.dictation.transcribe(request.body))


async def move_project(backend: Backend, request: Request) -> Model:
    path = commands.MoveProject.parse(request.body).path
    return await backend.project_moves.point_to(request.ids["project"], path)


async def describe_folder(backend: Backend, request: Request) -> Model:
    return await backend.projects.describe(request.query.get("path", ""))


async def warm(backend: Backend, request: Request) -> Model:
    plan = commands.WarmChat.parse(request.body)
    return resources.SlashCommands(commands=await backend.turns.warm(request.chat_id, plan))


async def files(backend: Backend, request: Request) -> str:
    state = await backend.log.find(request.chat_id)
    workplace = await backend.projects.planned_workplace(state, request.query.get("path"))
    return await asyncio.to_thread(lambda: list_files(workplace.folder).to_json())


async def locate(backend: Backend, request: Request) -> Model:
    names = commands.LocateFiles.parse(request.body).names
    state = await backend.log.get(request.chat_id)
    workplace = await backend.projects.workplace(state)
    paths = await asyncio.to_thread(backend.projects.locate, workplace, names)
    documents = backend.notebooks.documents
    # A link to a cell outlasts the renaming of its notebook.
    for name in names if documents.last_rename_ms else []:
        if name not in paths and name.endswith(".ipynb") and "\0" not in name:
            renamed = str((await documents.follow_renames(workplace.folder / name, 0)).file)
            if found := await asyncio.to_thread(backend.projects.locate, workplace, [renamed]):
                paths[name] = found[renamed]
    return resources.LocatedFiles(paths=paths)


async def enhance(backend: Backend, request: Request) -> Model:
    draft = commands.Enhance.parse(request.body)
    engine = draft.engine or (await backend.log.find(request.chat_id)).engine
    brief = await enhanced(backend.one_shots, request.chat_id, engine, draft.text)
    return resources.PlainText(text=brief)


async def page_before(backend: Backend, request: Request) -> str:
    after, through = request.number("after"), request.number("through")
    return await backend.pages.ending(request.chat_id, after, through)


async def page_at(backend: Backend, request: Request) -> str:
    seq, through = request.number("seq"), request.number("through")
    return await backend.pages.starting_near(request.chat_id, seq, through)


async def tail(backend: Backend, request: Request) -> Model:
    return await backend.history.tail(request.chat_id, request.ids["message"])


async def restore_tail(backend: Backend, request: Request) -> Model:
    seq = commands.RestoreTail.parse(request.body).seq
    return await backend.forks.restore_tail(request.chat_id, seq)


async def mark_read(backend: Backend, request: Request) -> Model:
    seq = commands.MarkRead.parse(request.body).seq
    await backend.log.get(request.chat_id)
    await backend.reads.mark(request.reader, request.chat_id, seq)
    return Model()


async def terminal_command(backend: Backend, request: Request) -> Model:
    state = await backend.log.get(request.chat_id)
    workplace = await backend.projects.workplace(state)
    return resources.PlainText(
        text=await backend.engines[state.engine].terminal_command(state.memory, workplace.folder)
    )
