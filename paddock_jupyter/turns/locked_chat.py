"""Everything that changes a loaded chat's state. It is reachable only while the lock is held."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.access.approvals import Approvals
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.interface import EngineError, TurnFinished
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.commands import AnswerRequest
from paddock_jupyter.protocol.resources import QueuedMessage
from paddock_jupyter.turns import turn_events
from paddock_jupyter.turns.checkpoints import TurnCheckpoints
from paddock_jupyter.turns.engine_link import EngineLink
from paddock_jupyter.turns.prompts import PendingTurn, PromptBuilder
from paddock_jupyter.turns.session_config import SessionConfig
from paddock_jupyter.turns.stopping import Stop


class LockedChat:
    """While a caller holds this, no other caller can start or end a turn.

    So it is safe to look at `state` and then commit what follows from it. Every turn ends in
    `finish_turn` or `end_engine`, and both do nothing to a turn that has already ended.
    """

    def __init__(
        self,
        writer: ChatWriter,
        *,
        approvals: Approvals,
        checkpoints: TurnCheckpoints,
        stop: Stop,
        prompts: PromptBuilder,
        deliver: Callable[[PendingTurn], None],
        start_engine: Callable[[SessionConfig], EngineLink],
    ) -> None:
        self._writer = writer
        self._approvals = approvals
        self._checkpoints = checkpoints
        self._stop = stop
        self._prompts = prompts
        self._deliver = deliver
        self._start_engine = start_engine
        self._link: EngineLink | None = None
        self._undelivered_turn: str | None = None

    @property
    def state(self) -> ChatState:
        return self._writer.state

    @property
    def link(self) -> EngineLink | None:
        return self._link

    @property
    def undelivered_turn(self) -> str | None:
        """The id of the turn that is in the log, but whose prompt the engine has not yet got."""
        return self._undelivered_turn

    async def commit(self, *new_events: events.Event) -> None:
        """Store the events. If they include a user's message, start its turn."""
        earlier = self.state
        await self._writer.append(*new_events)
        for index, event in enumerate(new_events):
            if isinstance(event, events.UserMessage):
                turn = PendingTurn(
                    turn_id=self.state.open_turns[-1],
                    before=fold(earlier, *new_events[:index]),
                    text=event.text,
                    attachments=tuple(event.attachments),
                    focus=tuple(event.focus),
                )
                self._start_turn(turn)

    async def offer_steering(self) -> None:
        """Hand the engine the messages that are to go into its turn. This may be repeated."""
        if self._link is None or self._undelivered_turn:
            return
        for message in self._steering_messages():
            prompt = await self._prompts.steering(message, self.state, self._link.spec.folder)
            # If the engine has failed, the message stays in the queue.
            with suppress(EngineError):
                await (await self._link.session()).steer(message.id, prompt)

    async def record_steering(self, message_id: str) -> None:
        for message in self._steering_messages():
            if message.id == message_id:
                await self.commit(*turn_events.steered(message, self.state.open_turns[0]))

    async def compact(self, instructions: str) -> None:
        turn = PendingTurn(str(uuid4()), self.state, instructions, compact=True)
        await self._writer.append(events.TurnStarted(turn_id=turn.turn_id, origin="compaction"))
        self._start_turn(turn)

    async def answer(self, request_id: str, reply: AnswerRequest) -> bool:
        """Returns False if no such request is waiting."""
        if not self._approvals.is_waiting(request_id):
            return False
        await self._approvals.answer(request_id, reply)
        return True

    async def cancel_requests(self) -> None:
        await self._approvals.close_all("cancelled")

    async def abandon_checkpoint(self) -> None:
        """Drop the checkpoint that is held open for background work between turns."""
        await self._checkpoints.abandon()

    async def erase(self) -> None:
        await self._writer.erase()

    def mark_delivered(self) -> None:
        self._undelivered_turn = None

    async def link_for(self, config: SessionConfig) -> EngineLink:
        """The running engine, which is first replaced if it was started with other settings."""
        if self._link and (self._link.config != config or self._link.failed):
            await self._close_link()
            await self._writer.append(*turn_events.lost_background(self.state))
        if self._link is None:
            self._link = self._start_engine(config)
        return self._link

    async def finish_turn(self, turn: TurnFinished) -> None:
        if turn.turn_id not in self.state.open_turns:
            return
        if self._undelivered_turn == turn.turn_id:
            self._undelivered_turn = None
        outcome, failure = self._ending(turn.outcome, turn.failure)
        ended = events.TurnEnded(
            turn_id=turn.turn_id,
            outcome=outcome,
            failure=failure,
            model=turn.model,
            billing=turn.billing,
        )
        changed = await self._checkpoints.end_turn(
            turn.turn_id, outcome, has_background_work=bool(self.state.background)
        )
        # One write, so that the chat is never idle between a turn and the queue that follows it.
        await self.commit(*changed, ended, *_next_from_queue(fold(self.state, ended)))
        if turn.failure and turn.failure.cause == "sign_in":
            # A process keeps the credentials that it started with, so a new one is needed.
            await self.end_engine("failed", turn.failure)

    async def end_engine(
        self, outcome: Outcome = "stopped", failure: Failure | None = None
    ) -> None:
        """End the engine's process and its background tasks. An open turn gets this outcome."""
        self._undelivered_turn = None
        await self._close_link()
        outcome, failure = self._ending(outcome, failure)
        open_turn = self.state.open_turn
        changed = await self._checkpoints.end_turn(open_turn, outcome) if open_turn else []
        await self._checkpoints.abandon()
        await self._writer.append(
            *changed, *turn_events.close_everything(self.state, outcome, failure)
        )

    async def end_engine_if_trusting(self, folder: Path, project_id: str) -> None:
        """End an engine that has loaded this folder's own hooks and MCP servers."""
        if self._link is None or not self._link.spec.trusted:
            return
        if self._link.spec.folder == folder or self.state.project_id == project_id:
            await self.end_engine()

    def _steering_messages(self) -> list[QueuedMessage]:
        queued = {message.id: message for message in self.state.queue}
        return [queued[message_id] for message_id in self.state.steering]

    def _start_turn(self, turn: PendingTurn) -> None:
        self._undelivered_turn = turn.turn_id
        self._deliver(turn)

    def _ending(self, outcome: Outcome, failure: Failure | None) -> tuple[Outcome, Failure | None]:
        """A turn that ends during a Stop reads as stopped, whatever the engine reports."""
        if self._stop.is_in_progress():
            return "stopped", self._stop.exceeded_limit
        return outcome, failure

    async def _close_link(self) -> None:
        link, self._link = self._link, None
        # The requests close first, so that they read as expired and not as withdrawn by the engine.
        closing_requests = self._approvals.close_all("expired")
        if link:
            await asyncio.gather(closing_requests, link.close())
        else:
            await closing_requests


class ChatLock:
    """Holds the only reference to a LockedChat, and lends it to one caller at a time."""

    def __init__(self, chat: LockedChat) -> None:
        self._chat = chat
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[LockedChat]:
        async with self._lock:
            yield self._chat


def _next_from_queue(chat: ChatState) -> list[events.Event]:
    due = [item for item in chat.queue if item.id not in chat.held]
    if not due or chat.open_turns:
        return []
    return turn_events.start_from_queue(due)
