"""Talking with a chat's agent. Each command is checked whole before anything is stored."""

from contextlib import suppress

from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import EngineError
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Attachment, EngineName, Publishing
from paddock_jupyter.protocol.errors import ConflictError, NotFoundError, TooLargeError
from paddock_jupyter.protocol.resources import Project, QueuedMessage, ServerOptions, SlashCommand
from paddock_jupyter.turns import boundaries, rules
from paddock_jupyter.turns.history import History
from paddock_jupyter.turns.pool import Pool

_MAX_QUEUED = 100


class Turns:
    def __init__(
        self,
        pool: Pool,
        *,
        log: ChatLog,
        projects: Projects,
        attachments: Attachments,
        history: History,
        engines: Engines,
        agents: Agents,
        options: ServerOptions,
    ) -> None:
        self._pool = pool
        self._log = log
        self._projects = projects
        self._attachments = attachments
        self._history = history
        self._engines = engines
        self._agents = agents
        self._options = options
        self._spent_before_beginning: dict[str, list[events.Usage]] = {}

    async def send(
        self, chat_id: str, message: commands.SendMessage, publishing: Publishing | None = None
    ) -> ChatState:
        rules.check_size(message.text, self._options)
        rules.check_settings(message, self._options)
        files = await self._attachments.for_message(message.attachments)
        find = self._log.get if message.replaces else self._log.find
        known = await find(chat_id)
        created = None if known.exists else await self._created(message)
        await self._check_runnable(known, message.project_id, (created or message).engine)
        async with self._pool.runner(chat_id) as runner:
            # A message that follows a Stop starts a turn. It does not join the held queue.
            await runner.after_stop()
            async with runner.lock:
                if await self._log.has_message(chat_id, message.id):
                    return runner.state
                rules.check_in_use(runner.state)
                cut = await self._history.cut(runner, message.replaces) if message.replaces else []
                if publishing:
                    rules.check_may_publish(runner.state)
                accepted = await self._accept(runner.state, message, files, publishing)
                await runner.commit(*cut, *accepted)
                return runner.state

    async def count_usage(self, chat_id: str, usage: events.Usage) -> None:
        """For a call outside any turn. A chat that has not begun gets it when it does."""
        async with self._pool.runner(chat_id) as runner, runner.lock:
            if runner.state.exists:
                await runner.commit(usage)
            else:
                self._spent_before_beginning.setdefault(chat_id, []).append(usage)

    async def stop(self, chat_id: str) -> ChatState:
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner:
            await runner.stop()
            return runner.state

    async def answer(
        self, chat_id: str, request_id: str, reply: commands.AnswerRequest
    ) -> ChatState:
        rules.check_size(reply.reason + "".join(reply.answers), self._options)
        async with self._pool.locked(chat_id) as runner:
            if runner.gate.is_waiting(request_id):
                await runner.gate.answer(request_id, reply)
                return runner.state
        for event in await self._log.events(chat_id):
            if isinstance(event, events.RequestClosed) and event.request_id == request_id:
                raise ConflictError(f"This request is already closed: {event.outcome}.")
        raise NotFoundError(f"This chat has no request {request_id}.")

    async def edit_queued(
        self, chat_id: str, message_id: str, edit: commands.EditQueued
    ) -> ChatState:
        rules.check_size(edit.text or "", self._options)
        async with self._pool.locked(chat_id) as runner:
            message = _queued(runner.state, message_id)
            edited = message.model_copy(update={"text": edit.text or message.text})
            held = message_id in runner.state.held if edit.held is None else edit.held
            await runner.commit(boundaries.queueing(edited, held=held))
            return runner.state

    async def remove_queued(self, chat_id: str, message_id: str) -> ChatState:
        async with self._pool.locked(chat_id) as runner:
            _queued(runner.state, message_id)
            await runner.commit(events.MessageUnqueued(message_id=message_id))
            return runner.state

    async def send_queue(self, chat_id: str) -> ChatState:
        await self._check_runnable(await self._log.get(chat_id), None, None)
        async with self._pool.runner(chat_id) as runner:
            await runner.after_stop()
            async with runner.lock:
                rules.check_in_use(runner.state)
                if runner.state.queue and not runner.state.open_turns:
                    await runner.commit(*boundaries.opening_from_queue(runner.state.queue))
                return runner.state

    async def open_project(self, command: commands.OpenProject) -> Project:
        """Trust that is given counts from the next turn. Trust that is withdrawn, at once."""
        project = await self._projects.open(command.path, command.trusted)
        if command.trusted is False:
            place = await self._projects.workplace_at(project.path)
            for runner in self._pool.runners():
                await runner.distrust(place.folder, project.id)
        return project

    async def warm(self, chat_id: str, plan: commands.WarmChat) -> list[SlashCommand]:
        """Start the chat's engine ahead of a message, if that is free of trouble."""
        state = await self._log.find(chat_id)
        rules.check_in_use(state)
        place = await self._projects.workplace_to_be(state, plan.path)
        if not state.exists:
            pinned = (await self._agents.pin(plan.agent_id))[0] if plan.agent_id else None
            state = state.model_copy(
                update={"engine": plan.engine or state.engine, "agent": pinned}
            )
        if (await self._engines[state.engine].status()).problem is None:
            with suppress(ConflictError, EngineError):
                async with self._pool.runner(chat_id, ask_holder=False) as runner:
                    link = await runner.warm(state, place)
                if link:
                    return await (await link.session()).commands()
        return []

    async def _check_runnable(
        self, state: ChatState, project_id: str | None, engine: EngineName | None
    ) -> None:
        rules.check_in_use(state)
        if state.exists and project_id not in (None, state.project_id):
            raise ConflictError("project_id: this chat belongs elsewhere, and stays there.")
        await self._projects.workplace(state, project_id)
        await self._engines[engine or state.engine].check()

    async def _accept(
        self,
        state: ChatState,
        message: commands.SendMessage,
        files: list[Attachment],
        publishing: Publishing | None,
    ) -> list[events.Event]:
        focus = [message.focus] if message.focus else []
        content = QueuedMessage(id=message.id, text=message.text, attachments=files, focus=focus)
        opening = boundaries.opening(content, publishing)
        if not state.exists:
            created = await self._created(message)
            if message.branch:
                place = await self._projects.workplace(state, message.project_id)
                created.worktree = await self._projects.add_worktree(place, message.branch)
            return [created, *self._spent_before_beginning.pop(state.id, []), *opening]
        if message.branch not in (None, state.worktree and state.worktree.branch):
            raise ConflictError("branch: only a new chat can get a worktree.")
        if message.agent_id not in (None, state.agent and state.agent.id):
            raise ConflictError("agent_id: a chat keeps the agent that it began with.")
        changes = rules.setting_changes(state, message)
        if not state.open_turns:
            return [*changes, *opening]
        if len(state.queue) >= _MAX_QUEUED:
            raise TooLargeError(f"The queue is full: it holds at most {_MAX_QUEUED} messages.")
        return [*changes, boundaries.queueing(content)]

    async def _created(self, message: commands.SendMessage) -> events.ChatCreated:
        """What the message does not say comes from its agent."""
        pinned, agent = None, (await self._agents.version(None)).definition
        if message.agent_id:
            pinned, agent = await self._agents.pin(message.agent_id)
        engine = message.engine or agent.engine
        return events.ChatCreated(
            project_id=message.project_id,
            agent=pinned,
            engine=engine,
            access=message.access or agent.access,
            model=message.model or (agent.model if engine == agent.engine else None),
            effort=message.effort,
            dont_ask=bool(message.dont_ask),
        )


def _queued(state: ChatState, message_id: str) -> QueuedMessage:
    for item in state.queue:
        if item.id == message_id:
            return item
    raise NotFoundError("That message is not in the queue. It may have been sent.")
