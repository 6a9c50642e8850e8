"""Runs one chat's turns in a thread of the shared Codex process."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from paddock_jupyter.engines import processes, tool_events
from paddock_jupyter.engines.codex import extra_models, failures, models, settings
from paddock_jupyter.engines.codex.account import Account
from paddock_jupyter.engines.codex.app_server import AppServer, RefusedError
from paddock_jupyter.engines.codex.base_models import CodexModel, RequestParams
from paddock_jupyter.engines.codex.calls import Calls
from paddock_jupyter.engines.codex.memory import StoredThread, ThreadStore
from paddock_jupyter.engines.codex.recovery import drop_uncertain_turn
from paddock_jupyter.engines.codex.replies import Replies
from paddock_jupyter.engines.codex.steering import TurnSteering
from paddock_jupyter.engines.interface import (
    EngineError,
    Exited,
    Listener,
    Prompt,
    SessionSpec,
    TurnFinished,
)
from paddock_jupyter.engines.jobs import DetachedJobs
from paddock_jupyter.engines.silence import SilenceWatch
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.resources import SlashCommand

_CLOSE_SECONDS = 2
_OUTCOMES: dict[str, Outcome] = {"completed": "completed", "interrupted": "stopped"}


@dataclass
class _Turn:
    id: str
    model: str
    replies: Replies
    steering: TurnSteering
    codex_id: str = ""
    stopping: bool = False
    is_compacting: bool = False
    started: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class CodexSession:
    """`release` is called once, when the session has closed."""

    def __init__(
        self,
        server: AppServer,
        account: Account,
        store: ThreadStore,
        spec: SessionSpec,
        *,
        listener: Listener,
        release: Callable[[], None],
    ) -> None:
        self._server = server
        self._account = account
        self._store = store
        self._spec = spec
        self._listener = listener
        self._emit = listener.emit
        self._release = release
        self._calls = Calls(spec, listener, self._explain_denial)
        self._jobs = DetachedJobs(spec.tag, listener.emit)
        self._silence = SilenceWatch(listener.emit, self._expects_model)
        self._open_requests = 0
        self._thread = StoredThread("")
        self._turn: _Turn | None = None
        self._unchecked_turn: _Turn | None = None
        # Without it, a check for a turn that was stopped could take out the turn after that.
        self._checking_memory = asyncio.Lock()
        # MCP servers that failed to start. They are reported once a turn is running.
        self._failed_servers: set[str] = set()
        self._skills: list[models.SkillMetadata] = []

    async def open(self) -> None:
        """Resume the chat's thread if that is possible, and otherwise start an empty one."""
        folder = str(self._spec.folder)
        configured = await self._server.fetch(
            models.ConfigReadParams(cwd=folder), extra_models.ConfigReadResponse
        )
        params = await asyncio.to_thread(settings.new_thread_params, self._spec, configured.config)
        self._thread = await self._resume_thread(params) or await self._start_thread(params)
        self._server.listeners[self._thread_id] = self
        listed = await self._server.fetch(
            models.SkillsListParams(cwds=[folder]), models.SkillsListResponse
        )
        self._skills = [skill for entry in listed.data for skill in entry.skills if skill.enabled]

    async def remembered_turns(self) -> frozenset[str]:
        async with self._checking_memory:
            if self._unchecked_turn:
                await self._drop_if_uncertain(self._unchecked_turn)
                self._unchecked_turn = None
        return frozenset(self._thread.turns)

    async def window(self) -> int | None:
        return self._account.context_window

    async def commands(self) -> list[SlashCommand]:
        return [
            SlashCommand(name=skill.name, description=skill.description, argument_hint="")
            for skill in self._skills
        ]

    async def prompt(self, prompt: Prompt) -> None:
        if prompt.compact and not self._thread.turns:
            self._emit(TurnFinished(prompt.turn_id, "completed"))
            return
        params: RequestParams
        if prompt.compact:
            params = models.ThreadCompactStartParams(thread_id=self._thread_id)
        else:
            params = settings.turn_params(self._thread_id, prompt, self._account, self._skills)
        model = self._account.resolve_model(prompt.model)
        steering = TurnSteering(self._server, self._listener, self._thread, self._save_thread)
        turn = self._turn = _Turn(prompt.turn_id, model, Replies(model, self._emit), steering)
        try:
            await self._server.call(params)
        except EngineError:
            self._clear_turn(turn)
            raise

    async def steer(self, message_id: str, prompt: Prompt) -> None:
        if self._turn and self._turn.id == prompt.turn_id:
            self._turn.steering.offer(message_id, settings.turn_input(prompt, self._skills))
            if self._calls.is_running:
                await self._hand_over_steering()

    async def stop(self) -> None:
        turn = self._turn
        if turn:
            await self._interrupt(turn)
        self._calls.report_background_stopped()
        await self._server.call(
            extra_models.BackgroundTerminalsCleanParams(thread_id=self._thread_id)
        )
        await self._jobs.end(include_tracked=turn is None)

    async def wait_for_jobs_report(self) -> None:
        await self._jobs.wait_until_reported()

    async def close(self) -> None:
        self._jobs.close()
        self._silence.end_turn()
        try:
            with suppress(EngineError, TimeoutError):
                await asyncio.wait_for(self.stop(), _CLOSE_SECONDS)
            self._server.listeners.pop(self._thread_id, None)
            self._server.cancel_requests(self._thread_id)
            with suppress(EngineError):
                await self._server.call(models.ThreadUnsubscribeParams(thread_id=self._thread_id))
            await asyncio.to_thread(processes.end_tagged, self._spec.tag)
        finally:
            self._release()

    def on_activity(self) -> None:
        self._silence.on_activity()

    def on_notification(self, notification: models.Notification) -> None:
        turn = self._turn
        match notification:
            case models.McpServerStatusUpdatedNotification(status="failed"):
                self._failed_servers.add(notification.name)
            case models.ItemCompletedNotification():
                # A background command can complete between turns, or during a later one.
                stopping = turn is not None and turn.stopping
                self._calls.on_item_completed(notification.item, stopping=stopping)
        if turn:
            self._report_failed_servers()
            self._on_turn_notification(turn, notification)

    async def on_request(self, request: extra_models.ServerRequest) -> CodexModel:
        """A call cannot end before it is answered, so steering is in time for its result."""
        self._open_requests += 1
        try:
            response = await self._calls.on_request(request)
        finally:
            self._open_requests -= 1
            self._silence.on_activity()
        await self._hand_over_steering()
        return response

    def on_exit(self, failure: Failure) -> None:
        if self._turn:
            self._clear_turn(self._turn)
        self._emit(Exited(failure))

    @property
    def _thread_id(self) -> str:
        return self._thread.thread_id

    def _expects_model(self) -> bool:
        """Codex does not pass on the model's words while it compacts."""
        is_compacting = self._turn is not None and self._turn.is_compacting
        return not (self._calls.is_running or self._open_requests or is_compacting)

    async def _resume_thread(self, params: models.ThreadStartParams) -> StoredThread | None:
        """Returns None if the chat has no thread, Codex has lost it, or it has the wrong tools."""
        thread = await asyncio.to_thread(self._store.find, self._spec.memory)
        if thread is None:
            return None
        if not self._has_same_groups_of_tools(thread):
            await asyncio.to_thread(self._store.queue_deletion, thread.thread_id)
            return None
        try:
            await self._server.call(settings.resume_params(thread.thread_id, params))
            await drop_uncertain_turn(self._server, thread, self._save_thread)
        except RefusedError:
            return None
        return thread

    async def _drop_if_uncertain(self, ended: _Turn) -> None:
        await ended.steering.wait_until_settled()
        if ended.id not in self._thread.turns or self._thread.turn_in_doubt:
            with suppress(RefusedError):
                await drop_uncertain_turn(self._server, self._thread, self._save_thread)

    def _has_same_groups_of_tools(self, thread: StoredThread) -> bool:
        """Codex cannot add tools to a thread. If a newer Paddock has more tools in the same groups,
        the thread goes on without them, because starting a new one would cost the agent's memory.
        """
        groups = {tool.name: tool.group for tool in self._spec.tools}
        return {groups.get(name) for name in thread.tools} == set(groups.values())

    async def _start_thread(self, params: models.ThreadStartParams) -> StoredThread:
        started = await self._server.fetch(params, models.ThreadStartResponse)
        return StoredThread(started.thread.id, [tool.name for tool in self._spec.tools])

    def _save_thread(self, thread: StoredThread) -> None:
        self._store.save(self._spec.memory, thread)

    async def _hand_over_steering(self) -> None:
        if self._turn and not self._turn.stopping:
            await self._turn.steering.hand_over(self._turn.codex_id)

    async def _interrupt(self, turn: _Turn) -> None:
        turn.stopping = True
        await turn.started.wait()
        # Codex refuses the request if the turn has just ended.
        with suppress(RefusedError):
            await self._server.call(
                models.TurnInterruptParams(thread_id=self._thread_id, turn_id=turn.codex_id)
            )
        await turn.ended.wait()
        # Codex drops an interrupted message from its history, so we put the text back.
        if text := turn.replies.unfinished_text:
            content = [models.OutputTextContentItem(text=text)]
            message = models.MessageResponseItem(role="assistant", content=content)
            await self._server.call(
                models.ThreadInjectItemsParams(thread_id=self._thread_id, items=[message.to_wire()])
            )

    def _report_failed_servers(self) -> None:
        while self._failed_servers:
            for event in tool_events.failed_connection(self._failed_servers.pop()):
                self._emit(event)

    def _on_turn_notification(self, turn: _Turn, notification: models.Notification) -> None:
        match notification:
            case models.TurnStartedNotification():
                turn.codex_id = notification.turn.id
                turn.started.set()
                self._silence.start_turn()
            case models.AccountRateLimitsUpdatedNotification():
                turn.replies.on_rate_limits(notification.rate_limits)
            case models.TurnCompletedNotification():
                self._finish_turn(turn, notification.turn)
            case (
                models.McpServerStatusUpdatedNotification()
                | models.ServerRequestResolvedNotification()
            ):
                pass  # These do not belong to a turn.
            case _ if notification.turn_id == turn.codex_id:
                turn.replies.on_notification(notification)
                self._track_items(turn, notification)

    def _track_items(self, turn: _Turn, notification: models.Notification) -> None:
        match notification:
            case models.ItemStartedNotification():
                self._calls.on_item_started(notification.item)
                turn.is_compacting = isinstance(
                    notification.item, models.ContextCompactionThreadItem
                )
            case models.ItemCompletedNotification(
                item=models.UserMessageThreadItem(client_id=str(message_id))
            ):
                turn.steering.on_delivered(message_id, turn.codex_id)
            case models.ItemCompletedNotification(
                item=models.UserMessageThreadItem() | models.ContextCompactionThreadItem()
            ):
                turn.is_compacting = False
                # Only now is the turn sure to be in Codex's history.
                self._thread.turns[turn.id] = turn.codex_id
                self._save_thread(self._thread)

    async def _explain_denial(self, reason: str) -> None:
        if reason and self._turn and not self._turn.stopping:
            steer = models.TurnSteerParams(
                thread_id=self._thread_id,
                expected_turn_id=self._turn.codex_id,
                input=[models.TextUserInput(text=reason)],
            )
            with suppress(RefusedError):
                await self._server.call(steer)

    def _finish_turn(self, turn: _Turn, report: models.Turn) -> None:
        outcome = _OUTCOMES.get(report.status, "failed")
        failure = failures.from_turn_error(report.error) if outcome == "failed" else None
        self._unchecked_turn = turn
        self._server.cancel_requests(self._thread_id)
        turn.steering.on_turn_ended(turn.codex_id)
        self._calls.on_turn_ended(completed=not turn.stopping)
        self._emit(TurnFinished(turn.id, outcome, failure, turn.model, self._account.billing))
        if not turn.stopping:
            self._jobs.track_running()
        self._clear_turn(turn)

    def _clear_turn(self, turn: _Turn) -> None:
        """Also wakes a `stop` that is waiting for the turn to start or end."""
        self._turn = None
        self._silence.end_turn()
        turn.started.set()
        turn.ended.set()
