"""The commands that send messages, answer requests and stop turns.

Each command is checked completely before anything is stored.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.interface import EngineError
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Publishing
from paddock_jupyter.protocol.errors import (
    ConflictError,
    NotFoundError,
    PaddockError,
    TooLargeError,
)
from paddock_jupyter.protocol.resources import Project, QueuedMessage, SlashCommand
from paddock_jupyter.turns import new_chats, preconditions, turn_events
from paddock_jupyter.turns.dependencies import Dependencies
from paddock_jupyter.turns.locked_chat import LockedChat
from paddock_jupyter.turns.new_chats import AutomatedSender
from paddock_jupyter.turns.pool import Pool

_MAX_QUEUED = 100


# Returns the events that cut a chat back, to be stored together with the message that follows them.
Revert = Callable[[LockedChat], Awaitable[list[events.Event]]]


class Turns:
    def __init__(self, pool: Pool, dependencies: Dependencies) -> None:
        self._pool = pool
        self._log = dependencies.log
        self._projects = dependencies.projects
        self._attachments = dependencies.attachments
        self._engines = dependencies.engines
        self._agents = dependencies.agents
        self._budgets = dependencies.budgets
        self._options = dependencies.options
        # What Enhance has spent for chats that have no first message yet, by chat id.
        self._early_usage: dict[str, list[events.Usage]] = {}

    async def send(
        self,
        chat_id: str,
        message: commands.SendMessage,
        publishing: Publishing | None = None,
        by: AutomatedSender | None = None,
        revert: Revert | None = None,
    ) -> ChatState:
        """Start a turn with the message, or queue it. Sending the same id again does nothing."""
        preconditions.check_size(message.text, self._options)
        files = await self._attachments.for_message(message.attachments)
        known = await self._log.get(chat_id) if revert else await self._log.find(chat_id)
        preconditions.check_in_use(known)
        created = None
        if not known.exists:
            created = await new_chats.chat_created(message, by, self._agents, self._options)
        elif message.project_id not in (None, known.project_id):
            raise ConflictError("project_id: this chat belongs elsewhere, and stays there.")
        settings = [created] if created else preconditions.setting_changes(known, message)
        planned = fold(known, *settings)
        try:
            allowed_settings.check(message, self._options, planned.engine)
            await self._check_runnable(planned)
        except PaddockError:
            # A client's retry of a message that was accepted earlier must not fail now.
            if await self._log.has_message(chat_id, message.id):
                return known
            raise
        content = QueuedMessage(
            id=message.id,
            text=message.text,
            attachments=files,
            focus=[message.focus] if message.focus else [],
        )
        async with self._pool.locked_for_sending(chat_id) as chat:
            if await self._log.has_message(chat_id, message.id):
                return chat.state
            preconditions.check_in_use(chat.state)
            reverted = await revert(chat) if revert else []
            if publishing:
                preconditions.check_may_publish(chat.state)
            if by:
                preconditions.check_between_turns(chat.state)
            start = turn_events.start(content, publishing, by.sender if by else "")
            if created and not chat.state.exists:
                new_events = [*await self._first_events(planned, created, message, by), *start]
            else:
                new_events = _start_or_enqueue(chat.state, message, content, start)
            await chat.commit(*reverted, *new_events)
            if message.steer:
                await chat.offer_steering()
            return chat.state

    async def count_usage(self, chat_id: str, usage: events.Usage) -> None:
        """Record the cost of a model call made outside any turn, such as a title."""
        async with self._pool.runner(chat_id) as runner, runner.locked() as chat:
            if chat.state.exists:
                await chat.commit(usage)
            else:
                self._early_usage.setdefault(chat_id, []).append(usage)

    async def stop(self, chat_id: str) -> ChatState:
        await self._log.get(chat_id)
        async with self._pool.runner(chat_id) as runner:
            await runner.stop()
            return runner.state

    async def answer(
        self, chat_id: str, request_id: str, reply: commands.AnswerRequest
    ) -> ChatState:
        preconditions.check_size(reply.reason + "".join(reply.answers), self._options)
        async with self._pool.locked(chat_id) as chat:
            if await chat.answer(request_id, reply):
                return chat.state
        for event in await self._log.events(chat_id):
            if isinstance(event, events.RequestClosed) and event.request_id == request_id:
                raise ConflictError(f"This request is already closed: {event.outcome}.")
        raise NotFoundError(f"This chat has no request {request_id}.")

    async def edit_queued(
        self, chat_id: str, message_id: str, edit: commands.EditQueued
    ) -> ChatState:
        preconditions.check_size(edit.text or "", self._options)
        async with self._pool.locked(chat_id) as chat:
            message = _changeable(chat.state, message_id)
            edited = message.model_copy(update={"text": edit.text or message.text})
            held = message_id in chat.state.held if edit.held is None else edit.held
            await chat.commit(turn_events.enqueue(edited, held=held))
            return chat.state

    async def remove_queued(self, chat_id: str, message_id: str) -> ChatState:
        async with self._pool.locked(chat_id) as chat:
            _changeable(chat.state, message_id)
            await chat.commit(events.MessageUnqueued(message_id=message_id))
            return chat.state

    async def send_now(self, chat_id: str, message_id: str) -> ChatState:
        """Give a queued message to the running turn or, if there is none, start a turn with it."""
        await self._check_runnable(await self._log.get(chat_id))
        async with self._pool.locked_for_sending(chat_id) as chat:
            preconditions.check_in_use(chat.state)
            message = _queued(chat.state, message_id)
            if not chat.state.open_turns:
                await chat.commit(*turn_events.start_from_queue([message]))
            elif message_id not in chat.state.steering:
                await chat.commit(turn_events.enqueue(message, steer=True))
                await chat.offer_steering()
            return chat.state

    async def send_queue(self, chat_id: str) -> ChatState:
        await self._check_runnable(await self._log.get(chat_id))
        async with self._pool.locked_for_sending(chat_id) as chat:
            preconditions.check_in_use(chat.state)
            if chat.state.queue and not chat.state.open_turns:
                await chat.commit(*turn_events.release_queue(chat.state.queue))
            return chat.state

    async def open_project(self, command: commands.OpenProject) -> Project:
        """Giving trust takes effect at the next turn. Withdrawing it takes effect at once."""
        project = await self._projects.open(command.path, command.trusted)
        if command.trusted is False:
            workplace = await self._projects.workplace_at(project.path)
            for runner in self._pool.runners():
                async with runner.locked() as chat:
                    await chat.end_engine_if_trusting(workplace.folder, project.id)
        return project

    async def warm(self, chat_id: str, plan: commands.WarmChat) -> list[SlashCommand]:
        """Start the chat's engine ahead of a message, and return its slash commands.

        If the engine cannot start, the list is empty. Sending a message will report the cause.
        """
        state = await self._log.find(chat_id)
        preconditions.check_in_use(state)
        workplace = await self._projects.planned_workplace(state, plan.path)
        if not state.exists:
            pinned = await self._agents.pin(plan.agent_id) if plan.agent_id else None
            state = state.model_copy(
                update={"engine": plan.engine or self._options.engines[0], "agent": pinned}
            )
        is_allowed = state.engine in self._options.engines
        if is_allowed and (await self._engines[state.engine].status()).problem is None:
            with suppress(ConflictError, EngineError):
                async with self._pool.runner(chat_id, ask_holder=False) as runner:
                    link = await runner.warm(state, workplace)
                if link:
                    return await (await link.session()).commands()
        return []

    async def _check_runnable(self, state: ChatState) -> None:
        preconditions.check_in_use(state)
        allowed_settings.check(state, self._options, None)
        await self._budgets.check_today()
        await self._projects.workplace(state, state.project_id)
        await self._engines[state.engine].check()

    async def _first_events(
        self,
        chat: ChatState,
        created: events.ChatCreated,
        message: commands.SendMessage,
        by: AutomatedSender | None,
    ) -> list[events.Event]:
        if message.branch:
            workplace = await self._projects.workplace(chat, message.project_id)
            created.worktree = await self._projects.add_worktree(workplace, message.branch, chat.id)
        named = [events.Titled(title=by.title)] if by and by.title else []
        return [created, *named, *self._early_usage.pop(chat.id, [])]


def _start_or_enqueue(
    state: ChatState,
    message: commands.SendMessage,
    content: QueuedMessage,
    start: list[events.Event],
) -> list[events.Event]:
    if message.branch not in (None, state.worktree and state.worktree.branch):
        raise ConflictError("branch: only a new chat can get a worktree.")
    if message.agent_id not in (None, state.agent and state.agent.id):
        raise ConflictError("agent_id: a chat keeps the agent that it began with.")
    changes = preconditions.setting_changes(state, message)
    preconditions.check_may_change(state, changes)
    if not state.open_turns:
        return [*changes, *start]
    if len(state.queue) >= _MAX_QUEUED:
        raise TooLargeError(f"The queue is full: it holds at most {_MAX_QUEUED} messages.")
    return [*changes, turn_events.enqueue(content, steer=message.steer)]


def _changeable(state: ChatState, message_id: str) -> QueuedMessage:
    """An engine may already hold a steering message, and cannot be made to give it back."""
    if message_id in state.steering:
        raise ConflictError(
            "That message is on its way to the agent. To take it back, stop the turn."
        )
    return _queued(state, message_id)


def _queued(state: ChatState, message_id: str) -> QueuedMessage:
    for item in state.queue:
        if item.id == message_id:
            return item
    raise NotFoundError("That message is not in the queue. It may have been sent.")
