"""What a client can do to a chat. Each command is checked whole before anything is stored."""

from contextlib import suppress

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import Engine, EngineError
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
)
from paddock_jupyter.protocol.resources import Project, ServerOptions
from paddock_jupyter.turns import boundaries
from paddock_jupyter.turns.pool import Pool

_MAX_QUEUED = 100


class Turns:
    def __init__(
        self, pool: Pool, log: ChatLog, projects: Projects, engine: Engine, options: ServerOptions
    ) -> None:
        self._pool = pool
        self._log = log
        self._projects = projects
        self._engine = engine
        self._options = options

    async def send(self, chat_id: str, message: commands.SendMessage) -> ChatState:
        self._check_size(message.text)
        self._check_dont_ask(message.dont_ask)
        await self._check_runnable(await self._log.find(chat_id), message.project_id)
        async with self._pool.runner(chat_id) as runner:
            # A message that follows a Stop starts a turn. It does not join the held queue.
            await runner.after_stop()
            async with runner.lock:
                if not await self._log.has_message(chat_id, message.id):
                    await runner.commit(*_accept(runner.state, message))
                return runner.state

    async def change(self, chat_id: str, change: commands.ChangeChat) -> ChatState:
        self._check_dont_ask(change.dont_ask)
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner, runner.lock:
            await runner.commit(*_changes(runner.state, change.model, change.dont_ask))
            return runner.state

    async def stop(self, chat_id: str) -> ChatState:
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner:
            await runner.stop()
            return runner.state

    async def answer(
        self, chat_id: str, request_id: str, reply: commands.AnswerRequest
    ) -> ChatState:
        self._check_size(reply.reason + "".join(reply.answers))
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner, runner.lock:
            if runner.gate.is_waiting(request_id):
                await runner.gate.answer(request_id, reply)
                return runner.state
        for event in await self._log.events(chat_id):
            if isinstance(event, events.RequestClosed) and event.request_id == request_id:
                raise ConflictError(f"This request is already closed: {event.outcome}.")
        raise NotFoundError(f"This chat has no request {request_id}.")

    async def edit_queued(self, chat_id: str, message_id: str, text: str) -> ChatState:
        self._check_size(text)
        return await self._alter_queue(
            chat_id, events.MessageQueued(message_id=message_id, text=text)
        )

    async def remove_queued(self, chat_id: str, message_id: str) -> ChatState:
        return await self._alter_queue(chat_id, events.MessageUnqueued(message_id=message_id))

    async def send_queue(self, chat_id: str) -> ChatState:
        await self._check_runnable(await self._log.get(chat_id), None)
        async with self._pool.runner(chat_id) as runner:
            await runner.after_stop()
            async with runner.lock:
                if runner.state.queue and not runner.state.open_turns:
                    await runner.commit(*boundaries.opening_from_queue(runner.state.queue))
                return runner.state

    async def open_project(self, command: commands.OpenProject) -> Project:
        """Trust that is given counts from the next turn. Trust that is withdrawn, at once."""
        project = await self._projects.open(command.path, command.trusted)
        if command.trusted is False:
            place = await self._projects.workplace_at(project.path)
            for runner in self._pool.runners():
                await runner.distrust(place.folder)
        return project

    async def warm(self, chat_id: str, path: str | None) -> None:
        """Start the chat's engine ahead of a message, if that is free of trouble."""
        state = await self._log.find(chat_id)
        if state.exists or path is None:
            place = await self._projects.workplace(chat_id, state.project_id)
        else:
            place = await self._projects.workplace_at(path)
        if (await self._engine.status()).problem is None:
            with suppress(ConflictError):
                async with self._pool.runner(chat_id, ask_holder=False) as runner:
                    await runner.warm(place)

    async def _alter_queue(
        self, chat_id: str, event: events.MessageQueued | events.MessageUnqueued
    ) -> ChatState:
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner, runner.lock:
            if all(item.id != event.message_id for item in runner.state.queue):
                raise NotFoundError("That message is not in the queue. It may have been sent.")
            await runner.commit(event)
            return runner.state

    async def _check_runnable(self, state: ChatState, project_id: str | None) -> None:
        if state.exists:
            if project_id not in (None, state.project_id):
                raise ConflictError("project_id: this chat began elsewhere, and stays there.")
            project_id = state.project_id
        await self._projects.workplace(state.id, project_id)
        try:
            await self._engine.check()
        except EngineError as error:
            raise UnavailableError(str(error)) from error

    def _check_size(self, text: str) -> None:
        size, limit = len(text.encode()), self._options.max_message_bytes
        if size > limit:
            raise TooLargeError(
                f"The message is {size:,} bytes, and the limit is {limit:,}. "
                "Put long text in a file, and name the file."
            )

    def _check_dont_ask(self, wanted: bool | None) -> None:
        if wanted and not self._options.allow_dont_ask:
            raise ForbiddenError("“Don't ask” is turned off on this server (allow_dont_ask).")


def _accept(state: ChatState, message: commands.SendMessage) -> list[events.Event]:
    if not state.exists:
        created = events.ChatCreated(
            project_id=message.project_id,
            engine=message.engine or "claude",
            access=message.access or "edit",
            model=message.model,
            dont_ask=bool(message.dont_ask),
        )
        return [created, *boundaries.opening(message.id, message.text)]
    changes = _changes(state, message.model, message.dont_ask)
    if not state.open_turns:
        return [*changes, *boundaries.opening(message.id, message.text)]
    if len(state.queue) >= _MAX_QUEUED:
        raise TooLargeError(f"The queue is full: it holds at most {_MAX_QUEUED} messages.")
    return [*changes, events.MessageQueued(message_id=message.id, text=message.text)]


def _changes(state: ChatState, model: str | None, dont_ask: bool | None) -> list[events.Event]:
    changes: list[events.Event] = []
    if model is not None and model != state.model:
        if state.open_turns:
            raise ConflictError("The model can change only between turns.")
        changes.append(events.ModelChanged(model=model))
    if dont_ask is not None and dont_ask != state.dont_ask:
        changes.append(events.DontAskChanged(dont_ask=dont_ask))
    return changes
