"""Runs one chat's turns on its engine."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines import seam
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.projects.catalog import Projects, Workplace
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.errors import LimitError, PaddockError
from paddock_jupyter.turns import boundaries
from paddock_jupyter.turns.gate import Gate
from paddock_jupyter.turns.link import EngineLink
from paddock_jupyter.turns.outfit import Outfitter
from paddock_jupyter.turns.prompts import Order, Prompter
from paddock_jupyter.turns.protection import Protection
from paddock_jupyter.turns.supervisor import Supervisor
from paddock_jupyter.turns.toolbox import Toolbox

_STOP_SECONDS = 4

_log = logging.getLogger(__name__)


class Runner:
    """`lock` is held from each look at the state to the write that follows from it.

    Every turn ends through `_finish` or `_drop_engine`, which end only a turn that is open.
    """

    def __init__(
        self,
        writer: ChatWriter,
        gate: Gate,
        outfitter: Outfitter,
        *,
        supervisor: Supervisor,
        protection: Protection,
        toolbox: Toolbox,
        attachments: Attachments,
        prompter: Prompter,
        projects: Projects,
        engines: Engines,
    ) -> None:
        self.writer = writer
        self.gate = gate
        self.protection = protection
        self.lock = asyncio.Lock()
        # Why the chat cannot go on, such as a full disk. The pool then unloads it.
        self.broken: Failure | None = None
        self._outfitter = outfitter
        self._toolbox = toolbox
        self._attachments = attachments
        self._prompter = prompter
        self._projects = projects
        self._engines = engines
        self._supervisor = supervisor
        self._link: EngineLink | None = None
        self._undelivered: str | None = None
        self._stopping: asyncio.Task[None] | None = None
        # The limit for which the turn is being stopped.
        self._overrun: Failure | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def state(self) -> ChatState:
        return self.writer.state

    @property
    def has_engine(self) -> bool:
        return self._link is not None and not self._link.failed

    @property
    def is_working(self) -> bool:
        """Waiting is no work, also where it is for chats that may be waiting for the user."""
        is_waiting = self.state.waits or self._supervisor.is_in_line
        return self.state.status == "running" and not is_waiting

    @property
    def is_busy(self) -> bool:
        return self.state.status != "idle" or bool(self.state.background or self._tasks)

    async def recover(self, failure: Failure | None) -> None:
        """Ends whatever the chat's last owner left open."""
        outcome: Outcome = "failed" if failure else "interrupted"
        changed = await self.protection.recover()
        if endings := [*changed, *boundaries.without_engine(self.state, outcome, failure)]:
            self.writer.skip_lost_numbers()
            await self.writer.append(*endings)

    async def warm(self, planned: ChatState, place: Workplace) -> EngineLink | None:
        """`planned` is what the chat would be, in case it has not begun."""
        async with self.lock:
            if self.is_busy or self.state.deleted:
                return self._link
            return await self._link_for(self.state if self.state.exists else planned, place)

    async def commit(self, *news: events.Event) -> None:
        """Store events and, if they open a turn for the user, run it. Needs `lock`."""
        earlier = self.state
        await self.writer.append(*news)
        for index, event in enumerate(news):
            if isinstance(event, events.UserMessage):
                turn_id, before = self.state.open_turns[-1], fold(earlier, *news[:index])
                files, focus = tuple(event.attachments), tuple(event.focus)
                self._start(Order(turn_id, before, event.text, files, focus))

    async def compact(self, instructions: str) -> None:
        """Open a turn that compacts the context. Needs `lock`."""
        order = Order(str(uuid4()), self.state, instructions, compact=True)
        await self.writer.append(events.TurnStarted(turn_id=order.turn_id, origin="compaction"))
        self._start(order)

    async def end_engine(self) -> None:
        """With its background tasks, so that its memory stands still. Needs `lock`."""
        await self._drop_engine("stopped")

    async def stop(self) -> None:
        """Returns once the turn and its commands have ended."""
        self._begin_stop()
        await self.after_stop()

    async def after_stop(self) -> None:
        if self._stopping:
            await asyncio.shield(self._stopping)

    async def distrust(self, folder: Path, project_id: str) -> None:
        """End an engine that has the folder's own hooks and servers loaded."""
        async with self.lock:
            spec = self._link.spec if self._link else None
            if (
                spec
                and spec.trusted
                and (spec.folder == folder or self.state.project_id == project_id)
            ):
                await self._drop_engine("stopped")

    async def close(self) -> None:
        """End the engine. A turn that is still open reads as interrupted."""
        self._supervisor.close()
        async with self.lock:
            await self._drop_engine("failed" if self.broken else "interrupted", self.broken)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _begin_stop(self, overrun: Failure | None = None) -> None:
        if self._stopping is None:
            self.gate.shut, self._overrun = True, overrun
            self._stopping = self._spawn(self._stop())

    def _start(self, order: Order) -> None:
        self._undelivered = order.turn_id
        self._spawn(self._deliver(order))

    async def _deliver(self, order: Order) -> None:
        """A Stop may take the turn back at any await here, until the prompt is on its way."""
        try:
            if not await self._supervisor.admit(order.turn_id):
                return
            place = await self._projects.workplace(self.state)
            async with self.lock:
                if self._undelivered != order.turn_id:
                    return
                link = await self._link_for(self.state, place)
            session = await link.session()
            recap = await self._prompter.recap(order, session)
            async with self.lock:
                if self._undelivered != order.turn_id or self.gate.shut:
                    return
                if markers := recap.markers():
                    await self.writer.append(*markers)
                self._undelivered = None
            self._supervisor.watch(self._begin_stop)
            await session.prompt(self._prompter.prompt(order, recap, place.folder))
            if order.before.access != "plan" and not order.compact:
                self.protection.prepare(place.folder)
        except PaddockError as error:
            async with self.lock:
                await self._finish(seam.TurnFinished(order.turn_id, "failed", _failure(error)))

    async def _link_for(self, chat: ChatState, place: Workplace) -> EngineLink:
        outfit = await self._outfitter.outfit(chat, place)
        if self._link and (self._link.outfit != outfit or self._link.failed):
            await self._close_link()
            await self.writer.append(*boundaries.lost_background(self.state))
        if self._link is None:
            engine = self._engines[outfit.engine]
            self._link = EngineLink(engine, outfit, self.gate, self._toolbox, self._receive)
        return self._link

    async def _receive(self, link: EngineLink, signal: seam.Signal) -> None:
        self._supervisor.note(signal)
        if isinstance(signal, events.Text | events.Thinking):
            if link is self._link:
                self.writer.stream(signal)
            return
        await self._guarded(self._record(link, signal))

    async def _record(self, link: EngineLink, signal: seam.Signal) -> None:
        if isinstance(signal, seam.PicturedResult):
            signal.result.images = await self._attachments.store_plots(signal.pictures)
            signal = signal.result
        if isinstance(signal, events.ToolResult | seam.TurnFinished):
            self._toolbox.files_may_have_changed(link.spec.folder)
        async with self.lock:
            if link is not self._link:
                return
            match signal:
                case seam.OwnTurnBegan():
                    started = events.TurnStarted(turn_id=signal.turn_id, origin="engine")
                    await self.writer.append(started)
                    self._supervisor.watch(self._begin_stop)
                case seam.TurnFinished():
                    await self._finish(signal)
                case seam.Exited():
                    await self._drop_engine("failed", signal.failure)
                case _:
                    await self.writer.append(signal)

    async def _finish(self, turn: seam.TurnFinished) -> None:
        if turn.turn_id not in self.state.open_turns:
            return
        if self._undelivered == turn.turn_id:
            self._undelivered = None
        ended = events.TurnEnded(
            turn_id=turn.turn_id,
            outcome="stopped" if self.gate.shut else turn.outcome,
            failure=self._overrun if self.gate.shut else turn.failure,
            model=turn.model,
            billing=turn.billing,
        )
        changed = await self.protection.close(
            turn.turn_id, work_goes_on=bool(self.state.background)
        )
        after = fold(self.state, ended)
        due = [item for item in after.queue if item.id not in after.held]
        goes_on = due and not after.open_turns
        # One write, so that the chat is never idle between a turn and the queue that follows it.
        following = boundaries.opening_from_queue(due) if goes_on else []
        await self.commit(*changed, ended, *following)
        if turn.failure and turn.failure.cause == "sign_in":
            # A process keeps the credentials that it started with.
            await self._drop_engine("failed", turn.failure)

    async def _stop(self) -> None:
        try:
            async with self.lock:
                link, undelivered = self._link, self._undelivered
                if undelivered:
                    await self.gate.close_all("cancelled")
                    await self._finish(seam.TurnFinished(undelivered, "stopped"))
                engine_works = self.state.background and not undelivered
                if link is None or not (self.state.status != "idle" or engine_works):
                    return
            with suppress(TimeoutError, seam.EngineError):
                async with asyncio.timeout(_STOP_SECONDS):
                    await (await link.session()).stop()
                    await link.caught_up()
            await link.end_tool_calls()
            async with self.lock:
                await self.gate.close_all("cancelled")
                if self.state.open_turns or self._overrun:
                    await self._drop_engine("stopped")
        finally:
            self.gate.shut, self._stopping = False, None

    async def _drop_engine(self, outcome: Outcome, failure: Failure | None = None) -> None:
        self._undelivered = None
        await self._close_link()
        if self.gate.shut:
            outcome, failure = "stopped", self._overrun
        turns = self.state.open_turns
        changed = await self.protection.close(turns[-1]) if turns else []
        await self.protection.abandon()
        await self.writer.append(*changed, *boundaries.without_engine(self.state, outcome, failure))

    async def _close_link(self) -> None:
        link, self._link = self._link, None
        # Forgotten first, so that they read as expired and not as withdrawn by the engine.
        waiting = self.gate.close_all("expired")
        await (asyncio.gather(waiting, link.close()) if link else waiting)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(self._guarded(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except Exception as error:
            _log.exception("Chat %s cannot go on, and is unloaded", self.state.id)
            self.broken = _failure(error)


def _failure(error: Exception) -> Failure:
    if isinstance(error, seam.EngineError):
        return error.failure
    if isinstance(error, LimitError):
        return Failure(cause="limit", message=str(error), remedy="")
    return Failure(cause="other", message=str(error), remedy="Try again once that is mended.")
