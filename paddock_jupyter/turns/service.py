"""Talking with a chat's agent. Each command is checked whole before anything is stored."""

from contextlib import suppress

from paddock_jupyter.chats import locks
from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import EngineError
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Publishing
from paddock_jupyter.protocol.errors import (
    ConflictError,
    NotFoundError,
    PaddockError,
    TooLargeError,
)
from paddock_jupyter.protocol.resources import Project, QueuedMessage, ServerOptions, SlashCommand
from paddock_jupyter.turns import beginnings, boundaries, rules
from paddock_jupyter.turns.beginnings import Commission
from paddock_jupyter.turns.budgets import Budgets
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
        budgets: Budgets,
        options: ServerOptions,
    ) -> None:
        self._pool = pool
        self._log = log
        self._projects = projects
        self._attachments = attachments
        self._history = history
        self._engines = engines
        self._agents = agents
        self._budgets = budgets
        self._options = options
        self._spent_before_beginning: dict[str, list[events.Usage]] = {}

    async def send(
        self,
        chat_id: str,
        message: commands.SendMessage,
        publishing: Publishing | None = None,
        by: Commission | None = None,
    ) -> ChatState:
        rules.check_size(message.text, self._options)
        files = await self._attachments.for_message(message.attachments)
        known = await (self._log.get if message.replaces else self._log.find)(chat_id)
        rules.check_in_use(known)
        created = None
        if not known.exists:
            created = await beginnings.created(message, by, self._agents, self._options)
        elif message.project_id not in (None, known.project_id):
            raise ConflictError("project_id: this chat belongs elsewhere, and stays there.")
        planned = fold(known, *([created] if created else rules.setting_changes(known, message)))
        try:
            locks.check(message, self._options, planned.engine)
            await self._check_runnable(planned)
        except PaddockError:
            # A retry of what was accepted is no new message.
            if await self._log.has_message(chat_id, message.id):
                return known
            raise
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
                if by:
                    rules.check_between_turns(runner.state)
                content = QueuedMessage(
                    id=message.id,
                    text=message.text,
                    attachments=files,
                    focus=[message.focus] if message.focus else [],
                )
                opening = boundaries.opening(content, publishing, by.sender if by else "")
                if created and not runner.state.exists:
                    news = [*await self._beginning(planned, created, message, by), *opening]
                else:
                    news = _going_on(runner.state, message, content, opening)
                await runner.commit(*cut, *news)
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
        await self._check_runnable(await self._log.get(chat_id))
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
            pinned = await self._agents.pin(plan.agent_id) if plan.agent_id else None
            state = state.model_copy(
                update={"engine": plan.engine or self._options.engines[0], "agent": pinned}
            )
        is_allowed = state.engine in self._options.engines
        if is_allowed and (await self._engines[state.engine].status()).problem is None:
            with suppress(ConflictError, EngineError):
                async with self._pool.runner(chat_id, ask_holder=False) as runner:
                    link = await runner.warm(state, place)
                if link:
                    return await (await link.session()).commands()
        return []

    async def _check_runnable(self, state: ChatState) -> None:
        rules.check_in_use(state)
        locks.check(state, self._options, None)
        await self._budgets.check_today()
        await self._projects.workplace(state, state.project_id)
        await self._engines[state.engine].check()

    async def _beginning(
        self,
        chat: ChatState,
        created: events.ChatCreated,
        message: commands.SendMessage,
        by: Commission | None,
    ) -> list[events.Event]:
        if message.branch:
            place = await self._projects.workplace(chat, message.project_id)
            created.worktree = await self._projects.add_worktree(place, message.branch)
        named = [events.Titled(title=by.title)] if by and by.title else []
        return [created, *named, *self._spent_before_beginning.pop(chat.id, [])]


def _going_on(
    state: ChatState,
    message: commands.SendMessage,
    content: QueuedMessage,
    opening: list[events.Event],
) -> list[events.Event]:
    if message.branch not in (None, state.worktree and state.worktree.branch):
        raise ConflictError("branch: only a new chat can get a worktree.")
    if message.agent_id not in (None, state.agent and state.agent.id):
        raise ConflictError("agent_id: a chat keeps the agent that it began with.")
    changes = rules.setting_changes(state, message)
    rules.check_may_change(state, changes)
    if not state.open_turns:
        return [*changes, *opening]
    if len(state.queue) >= _MAX_QUEUED:
        raise TooLargeError(f"The queue is full: it holds at most {_MAX_QUEUED} messages.")
    return [*changes, boundaries.queueing(content)]


def _queued(state: ChatState, message_id: str) -> QueuedMessage:
    for item in state.queue:
        if item.id == message_id:
            return item
    raise NotFoundError("That message is not in the queue. It may have been sent.")
