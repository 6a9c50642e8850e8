"""Runs one chat's turns: delivers prompts, records what the engine reports, and stops it."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from paddock_jupyter.access.approvals import Approvals
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines import interface
from paddock_jupyter.projects.catalog import Workplace
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.errors import LimitError, PaddockError
from paddock_jupyter.turns import turn_events
from paddock_jupyter.turns.cell_mentions import CellMentions
from paddock_jupyter.turns.checkpoints import TurnCheckpoints
from paddock_jupyter.turns.dependencies import Dependencies
from paddock_jupyter.turns.engine_link import EngineLink
from paddock_jupyter.turns.limiter import TurnLimiter
from paddock_jupyter.turns.locked_chat import ChatLock, LockedChat
from paddock_jupyter.turns.prompts import PendingTurn, PromptBuilder
from paddock_jupyter.turns.session_config import SessionConfig, SessionConfigBuilder
from paddock_jupyter.turns.stopping import Stop
from paddock_jupyter.turns.tool_calls import ToolCalls

# An engine that takes longer than this to stop a turn is ended instead.
_STOP_SECONDS = 4

_log = logging.getLogger(__name__)


class Runner:
    """Every process that the chat leads to carries `process_tag` in its environment."""

    def __init__(self, writer: ChatWriter, process_tag: str, dependencies: Dependencies) -> None:
        self._writer = writer
        self._dependencies = dependencies
        self._tasks = BackgroundTasks()
        self._stop = Stop()
        self._approvals = Approvals(writer, dependencies.budgets, self._stop.is_in_progress)
        self._checkpoints = TurnCheckpoints(
            writer, dependencies.checkpoints, dependencies.notebooks, dependencies.snapshots.turns
        )
        self._limiter = TurnLimiter(writer, self._approvals, dependencies)
        self._configs = SessionConfigBuilder(dependencies, process_tag)
        self._prompts = PromptBuilder(dependencies)
        self._mentions = CellMentions(writer.state.id, dependencies)
        self._lock = ChatLock(
            LockedChat(
                writer,
                approvals=self._approvals,
                checkpoints=self._checkpoints,
                stop=self._stop,
                prompts=self._prompts,
                deliver=self._start_delivery,
                start_engine=self._start_engine,
            )
        )
        self._latest_link: EngineLink | None = None
        self._fatal_failure: Failure | None = None

    @property
    def state(self) -> ChatState:
        return self._writer.state

    @property
    def fatal_failure(self) -> Failure | None:
        """Why the chat cannot go on, such as a full disk. The pool then unloads it."""
        return self._fatal_failure

    @property
    def has_engine(self) -> bool:
        link = self._latest_link
        return link is not None and not (link.is_closed or link.failed)

    @property
    def is_working(self) -> bool:
        """A chat that is queued, or waiting for its children, does not count as activity."""
        is_waiting = self.state.waits or self._limiter.is_waiting_for_slot
        return self.state.status == "running" and not is_waiting

    @property
    def is_busy(self) -> bool:
        return self.state.status != "idle" or bool(self.state.background) or self._tasks.is_running

    def locked(self) -> AbstractAsyncContextManager[LockedChat]:
        return self._lock.hold()

    async def recover(self, failure: Failure | None) -> None:
        """End whatever the server that last had this chat left open."""
        outcome: Outcome = "failed" if failure else "interrupted"
        changed = await self._checkpoints.recover()
        if endings := [*changed, *turn_events.close_everything(self.state, outcome, failure)]:
            self._writer.skip_lost_numbers()
            await self._writer.append(*endings)

    async def warm(self, planned: ChatState, workplace: Workplace) -> EngineLink | None:
        """Start the engine ahead of a message. `planned` stands in for a chat that is still new."""
        async with self.locked() as chat:
            if self.is_busy or chat.state.deleted:
                return chat.link
            state = chat.state if chat.state.exists else planned
            return await chat.link_for(await self._configs.build(state, workplace))

    async def stop(self) -> None:
        """Returns once the turn and its commands have ended."""
        self._begin_stop()
        await self.wait_for_stop()

    async def wait_for_stop(self) -> None:
        await self._stop.wait()

    async def wait_for_jobs_report(self) -> None:
        """Just after a turn, `is_busy` does not yet count the processes that it left running."""
        if self._latest_link:
            await self._latest_link.wait_for_jobs_report()

    async def close(self) -> None:
        """End the engine. A turn that is still open reads as interrupted."""
        self._limiter.close()
        failure = self._fatal_failure
        async with self.locked() as chat:
            await chat.end_engine("failed" if failure else "interrupted", failure)
        await self._tasks.cancel()

    def _start_engine(self, config: SessionConfig) -> EngineLink:
        calls = ToolCalls(
            config.spec,
            self._writer,
            self._dependencies,
            approvals=self._approvals,
            checkpoints=self._checkpoints,
            is_stopping=self._stop.is_in_progress,
        )
        engine = self._dependencies.engines[config.engine]
        self._latest_link = EngineLink(engine, config, calls, self._receive)
        return self._latest_link

    def _start_delivery(self, turn: PendingTurn) -> None:
        self._tasks.track(self._catching_fatal_errors(self._deliver(turn)))

    async def _deliver(self, turn: PendingTurn) -> None:
        """A Stop can end the turn at any await, so each locked step checks that it still waits."""
        try:
            if not await self._limiter.admit(turn.turn_id):
                return
            workplace = await self._dependencies.projects.workplace(self.state)
            async with self.locked() as chat:
                if chat.undelivered_turn != turn.turn_id:
                    return
                link = await chat.link_for(await self._configs.build(chat.state, workplace))
            session = await link.session()
            recap = await self._prompts.recap(turn, session)
            prompt, news = await self._prompts.build(turn, recap, workplace.folder)
            async with self.locked() as chat:
                if chat.undelivered_turn != turn.turn_id or self._stop.is_in_progress():
                    return
                if markers := recap.markers():
                    await chat.commit(*markers)
                for part in news:
                    await part.mark_told()
                chat.mark_delivered()
            self._limiter.watch(self._begin_stop)
            await session.prompt(prompt)
            if turn.before.access != "plan" and not turn.compact:
                self._checkpoints.scan_in_background(workplace.folder)
            async with self.locked() as chat:
                await chat.offer_steering()
        except PaddockError as error:
            async with self.locked() as chat:
                failed = interface.TurnFinished(turn.turn_id, "failed", _as_failure(error))
                await chat.finish_turn(failed)

    async def _receive(self, link: EngineLink, signal: interface.Signal) -> None:
        self._limiter.count(signal)
        if not isinstance(signal, events.Text | events.Thinking):
            await self._catching_fatal_errors(self._record(link, signal))
        elif not link.is_closed:
            # Streamed text changes no state, so it need not wait for the lock.
            self._mentions.hear(signal)
            self._writer.stream(signal)

    async def _record(self, link: EngineLink, signal: interface.Signal) -> None:
        if isinstance(signal, interface.PicturedResult):
            signal.result.images = await self._dependencies.attachments.store_plots(signal.pictures)
            signal = signal.result
        if isinstance(signal, events.ToolResult | events.ToolBackgrounded):
            # This comes first, so that a change made after the result shows is not the call's.
            await self._checkpoints.after_call(signal.call_id)
        if isinstance(signal, events.ToolResult | interface.TurnFinished):
            self._dependencies.notebooks.tabs.check_files_under(link.spec.folder)
        mentioned = await self._mentions.before(signal, link.spec.folder)
        async with self.locked() as chat:
            if link is not chat.link:
                return
            if mentioned:
                await chat.commit(*mentioned)
            match signal:
                case interface.OwnTurnBegan():
                    await chat.commit(events.TurnStarted(turn_id=signal.turn_id, origin="engine"))
                    self._limiter.watch(self._begin_stop)
                case interface.SteeringDelivered():
                    await chat.record_steering(signal.message_id)
                case interface.TurnFinished():
                    await chat.finish_turn(signal)
                case interface.Exited():
                    await chat.end_engine("failed", signal.failure)
                case _:
                    await chat.commit(signal)

    def _begin_stop(self, exceeded_limit: Failure | None = None) -> None:
        if not self._stop.is_in_progress():
            task = self._tasks.track(self._catching_fatal_errors(self._stop_engine()))
            self._stop.begin(task, exceeded_limit)

    async def _stop_engine(self) -> None:
        async with self.locked() as chat:
            link, undelivered = chat.link, chat.undelivered_turn
            if undelivered:
                await chat.cancel_requests()
                await chat.finish_turn(interface.TurnFinished(undelivered, "stopped"))
            stops_background_work = chat.state.background and not undelivered
            if link is None or (chat.state.status == "idle" and not stops_background_work):
                return
        # The lock is released here, because recording the engine's last signals needs it.
        with suppress(TimeoutError, interface.EngineError):
            async with asyncio.timeout(_STOP_SECONDS):
                await (await link.session()).stop()
                await link.wait_until_received()
        await link.cancel_tool_calls()
        async with self.locked() as chat:
            await chat.cancel_requests()
            if chat.state.open_turns or self._stop.exceeded_limit:
                await chat.end_engine()

    async def _catching_fatal_errors(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as error:
            _log.exception("Chat %s cannot go on, and is unloaded", self.state.id)
            self._fatal_failure = _as_failure(error)


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, interface.EngineError):
        return error.failure
    if isinstance(error, LimitError):
        return Failure(cause="limit", message=str(error), remedy="")
    return Failure(cause="other", message=str(error), remedy="Try again once that is mended.")
