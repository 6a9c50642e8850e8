"""Runs one chat's turns in a Claude Code process of its own."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self
from uuid import uuid4

import claude_agent_sdk as sdk

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines import tool_events
from paddock_jupyter.engines.claude import account, failures, instructions
from paddock_jupyter.engines.claude.calls import Calls
from paddock_jupyter.engines.claude.commands import Commands
from paddock_jupyter.engines.claude.memory import Transcript, TranscriptContents
from paddock_jupyter.engines.claude.meter import Meter
from paddock_jupyter.engines.claude.model_server import ModelServer
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.own_tools import OwnTools
from paddock_jupyter.engines.claude.permissions import Permissions
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.prompts import user_message
from paddock_jupyter.engines.claude.remembered import RememberedPrompts
from paddock_jupyter.engines.claude.replies import Replies
from paddock_jupyter.engines.claude.steering import Steering, TurnSteering
from paddock_jupyter.engines.interface import (
    EngineError,
    Exited,
    Listener,
    OwnTurnBegan,
    Prompt,
    SessionSpec,
    TurnFinished,
)
from paddock_jupyter.engines.jobs import DetachedJobs
from paddock_jupyter.engines.silence import SilenceWatch
from paddock_jupyter.protocol.base import Billing, Effort, Failure, Outcome
from paddock_jupyter.protocol.events import Marker, Retrying, Text
from paddock_jupyter.protocol.resources import SlashCommand

# Claude Code would retry a 401 ten times. We allow one retry, for a token that is being refreshed.
_MAX_SIGN_IN_ATTEMPTS = 2
# On a subscription, each request for usage also fetches the plan's limits from Claude's service.
_SUBSCRIPTION_USAGE_SECONDS = 60

_log = logging.getLogger(__name__)


@dataclass
class _Turn:
    id: str
    # Claude Code's background tasks from before this turn. Stopping the turn leaves them running.
    earlier_tasks: set[str]
    is_command: bool = False
    is_compaction: bool = False
    stopping: bool = False
    failure: Failure | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    steering: TurnSteering = field(default_factory=TurnSteering)


class ClaudeSession:
    @classmethod
    async def open(cls, launcher: Launcher, spec: SessionSpec, listener: Listener) -> Self:
        transcript = Transcript(launcher.memory, spec.memory)
        try:
            memory = await asyncio.to_thread(transcript.prepare)
            current = await asyncio.to_thread(instructions.for_session, spec)
            options = await asyncio.to_thread(launcher.for_chat, spec, transcript.path, current)
        except OSError as error:
            raise EngineError(failures.not_started(f"{error}.")) from error
        session = cls(options, spec, memory, listener, launcher.model_server, transcript=transcript)
        session._new_instructions = instructions.update(current, memory.instructions)
        await session._start()
        return session

    def __init__(
        self,
        options: sdk.ClaudeAgentOptions,
        spec: SessionSpec,
        memory: TranscriptContents,
        listener: Listener,
        model_server: ModelServer | None,
        *,
        transcript: Transcript,
    ) -> None:
        self._model_server = model_server
        self._emit = listener.emit
        self._jobs = DetachedJobs(spec.tag, listener.emit)
        self._connections = {connection.name for connection in spec.connections}
        self._remembered = RememberedPrompts(transcript, memory.prompts)
        self._calls = Calls(spec.folder, OwnTools(spec.tools, listener), listener.emit)
        self._meter = Meter(memory.spent, listener.emit, is_priced=model_server is None)
        self._replies = Replies(self._calls, self._meter, listener.emit)
        self._silence = SilenceWatch(listener.emit, self._expects_model)
        self._is_compacting = False
        guarded = Permissions(spec, self._calls, listener).guard(self._calls.own.offer(options))
        self._steering = Steering(listener, self._running_steering, self._send)
        self._process = ClaudeProcess(self._steering.add_hook(guarded), spec.tag)
        self._billing: Billing | None = None
        self._model: str | None = None
        self._effort: Effort | None = None
        self._is_read_only = False
        self._new_instructions = ""
        self._commands = Commands({})
        self._tasks = BackgroundTasks()
        self._interrupts = BackgroundTasks()
        # A turn is pending from when its prompt is sent until Claude Code starts on it.
        self._pending: _Turn | None = None
        self._running: _Turn | None = None

    async def remembered_turns(self) -> frozenset[str]:
        return await self._remembered.ids()

    async def window(self) -> int | None:
        return self._model_server.context_window if self._model_server else None

    async def commands(self) -> list[SlashCommand]:
        return self._commands.listed

    async def prompt(self, prompt: Prompt) -> None:
        if self._billing is None:
            raise EngineError(failures.signed_out())
        is_command = prompt.compact or self._commands.is_command(prompt.text)
        self._pending = _Turn(prompt.turn_id, set(self._calls.tasks), is_command, prompt.compact)
        if self._new_instructions and not prompt.compact:
            prompt = replace(prompt, recap=f"{self._new_instructions}\n\n{prompt.recap}".strip())
        try:
            await self._apply_settings(prompt)
            await self._send(await _as_message(prompt, is_command=is_command))
        except Exception as error:  # the SDK raises plain Exception for a refused request
            self._pending.ended.set()
            self._pending = None
            raise EngineError(failures.from_reply(None, str(error), None)) from error
        # Claude Code answers some commands itself, and the model then hears nothing.
        if not is_command:
            self._new_instructions = ""

    async def steer(self, message_id: str, prompt: Prompt) -> None:
        # A slash command can run only as a turn of its own.
        if self._commands.is_command(prompt.text):
            return
        for turn in filter(None, (self._running, self._pending)):
            if turn.id == prompt.turn_id and message_id not in turn.steering.offered:
                turn.steering.offered.add(message_id)
                message = await _as_message(prompt, is_command=False)
                turn.steering.waiting[message_id] = message | {"uuid": message_id}

    async def stop(self) -> None:
        turns = [turn for turn in (self._running, self._pending) if turn]
        for turn in turns:
            turn.stopping = True
        # Claude Code ignores an interrupt before a turn starts, so `_begin` sends it in that case.
        if self._running:
            self._interrupt()
        for turn in turns:
            await turn.ended.wait()
        await self._interrupts.wait()
        spared_tasks = turns[0].earlier_tasks if turns else set()
        for task in self._calls.tasks - spared_tasks:
            with suppress(Exception):  # The task may have just ended.
                await self._process.client.stop_task(task)
        await self._jobs.end(include_tracked=not turns)

    async def wait_for_jobs_report(self) -> None:
        await self._jobs.wait_until_reported()

    async def close(self) -> None:
        self._jobs.close()
        self._silence.end_turn()
        self._tasks.cancel_nowait()
        await self._process.end(busy=bool(self._running or self._pending))

    async def _start(self) -> None:
        info = await self._process.start()
        self._billing = "self_hosted" if self._model_server else account.billing(info)
        self._commands = Commands(info)
        ask_usage = partial(self._process.control, "get_usage", skip_behaviors=True, detached=True)
        pause = _SUBSCRIPTION_USAGE_SECONDS if self._billing == "subscription" else 0
        self._tasks.start("Reading from Claude Code", self._read())
        self._tasks.start("Polling Claude Code's usage", self._meter.poll_totals(ask_usage, pause))

    async def _send(self, message: dict[str, Any]) -> None:
        async def as_stream() -> AsyncIterator[dict[str, Any]]:
            yield message

        await self._process.client.query(as_stream())

    def _expects_model(self) -> bool:
        """Claude Code does not pass on the model's words while it compacts."""
        return not (self._calls.is_running or self._is_compacting)

    def _running_steering(self) -> TurnSteering | None:
        turn = self._running
        return turn.steering if turn and not turn.stopping else None

    async def _apply_settings(self, prompt: Prompt) -> None:
        if prompt.model not in (None, self._model):
            await self._process.client.set_model(prompt.model)
            self._model = prompt.model
        if prompt.effort not in (None, self._effort):
            settings = {"effortLevel": prompt.effort}
            await self._process.control("apply_flag_settings", settings=settings)
            self._effort = prompt.effort
        is_read_only = prompt.access != "edit"
        if is_read_only != self._is_read_only:
            # Shell commands embedded in a skill run without a tool call that the policy could see.
            switch = {"disableSkillShellExecution": is_read_only}
            await self._process.control("apply_flag_settings", settings=switch)
            self._is_read_only = is_read_only

    async def _read(self) -> None:
        """This also runs between turns, because Claude Code starts some turns by itself."""
        cause: Exception | None = None
        try:
            async for message in self._process.messages():
                try:
                    self._on_message(message)
                except Exception:
                    _log.exception("Passed over a %s from Claude Code", type(message).__name__)
        except Exception as error:
            cause = error
        finally:
            self._silence.end_turn()
            for turn in filter(None, (self._running, self._pending)):
                turn.ended.set()
        self._emit(Exited(failures.exited(self._process.describe_exit(cause))))

    def _on_message(self, message: sdk.Message) -> None:
        self._silence.on_activity()
        match message:
            case sdk.StreamEvent():
                self._replies.on_stream_event(message)
            case sdk.AssistantMessage():
                self._replies.on_assistant_message(message)
            case sdk.UserMessage(content=list(blocks)):
                if message.parent_tool_use_id:
                    self._meter.request_totals()
                stopping = bool(self._running and self._running.stopping)
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        self._calls.finish(block, message.tool_use_result, stopping=stopping)
                        self._steering.on_result(block.tool_use_id)
            case sdk.TaskStartedMessage():
                self._calls.task_started(message)
            case sdk.TaskNotificationMessage():
                self._calls.task_ended(message)
                self._meter.request_totals()
            case sdk.RateLimitEvent():
                self._meter.on_rate_limit(message.rate_limit_info)
            case sdk.SystemMessage():
                self._on_system(message.subtype, message.data)
            case sdk.ResultMessage():
                self._on_result(message)

    def _on_system(self, subtype: str, data: dict[str, Any]) -> None:
        self._begin_pending_turn(data.get("user_message_uuids"))
        if subtype == "init":
            self._report_failed_servers(data.get("mcp_servers", []))
        if subtype == "init" and self._running is None:
            turn = _Turn(str(uuid4()), set(self._calls.tasks))
            turn.stopping = bool(self._pending and self._pending.stopping)
            self._emit(OwnTurnBegan(turn.id))
            self._begin(turn)
        elif subtype == "api_retry":
            self._on_retry(data["attempt"], data["max_retries"], data.get("error_status"))
        elif subtype == "status":
            self._on_status(data)
        elif subtype == "compact_boundary":
            self._meter.on_compacted()
            self._emit(Marker(kind="compacted"))

    def _report_failed_servers(self, servers: list[dict[str, Any]]) -> None:
        """Claude Code lists the servers at every turn, but each failure is reported only once."""
        for server in servers:
            if server["status"] == "failed" and server["name"] in self._connections:
                self._connections.remove(server["name"])
                for event in tool_events.failed_connection(server["name"]):
                    self._emit(event)

    def _on_status(self, data: dict[str, Any]) -> None:
        """A compaction's start and failure show only in its status messages, not in its result."""
        self._is_compacting = data.get("status") == "compacting"
        if self._pending and self._pending.is_compaction and self._running is None:
            self._begin_pending_turn([self._pending.id])
        cause = data.get("compact_error")
        if cause and self._running and self._running.is_compaction:
            self._running.failure = failures.not_compacted(cause)

    def _begin_pending_turn(self, prompt_ids: list[str] | None) -> None:
        """Start the pending turn if its id is among `prompt_ids`.

        Claude Code may pick up a prompt in the middle of a turn that it started by itself. That
        turn then counts as completed.
        """
        if self._pending and self._pending.id in (prompt_ids or []):
            turn, self._pending = self._pending, None
            self._finish("completed", None)
            self._remembered.on_reported([turn.id])
            self._begin(turn)

    def _on_retry(self, attempt: int, max_attempts: int, status: int | None) -> None:
        if status == 401 and attempt >= _MAX_SIGN_IN_ATTEMPTS and self._running:
            self._running.failure = failures.bad_credentials(self._billing)
            self._interrupt()
        else:
            cause = failures.retry_cause(status)
            self._emit(Retrying(attempt=attempt, max_attempts=max_attempts, cause=cause))

    def _on_result(self, result: sdk.ResultMessage) -> None:
        self._begin_pending_turn(result.user_message_uuids)
        # These include the steering messages that the turn took in.
        self._remembered.on_reported(result.user_message_uuids or [])
        try:
            self._show_command_output(result)
            self._meter.on_result(result.model_usage or {}, result.total_cost_usd or 0)
        finally:
            self._finish(*self._outcome(result))

    def _show_command_output(self, result: sdk.ResultMessage) -> None:
        """Some commands are answered by Claude Code itself, and not by a model."""
        turn = self._running
        if turn and turn.is_command and not turn.is_compaction and self._replies.model is None:
            output = "" if result.is_error else result.result
            if output:
                self._emit(Text(message_id=str(uuid4()), text=output))

    def _outcome(self, result: sdk.ResultMessage) -> tuple[Outcome, Failure | None]:
        if self._running and self._running.failure:
            return "failed", self._running.failure
        # A stop is reported as an error, and only this field tells it from a real one.
        if (result.terminal_reason or "").startswith("aborted"):
            return "stopped", None
        if not result.is_error:
            return "completed", None
        text = result.result or "; ".join(result.errors or []) or result.subtype
        reason = result.terminal_reason
        return "failed", failures.from_reply(self._replies.error, text, reason, self._billing)

    def _begin(self, turn: _Turn) -> None:
        self._running = turn
        self._replies.start_turn()
        self._silence.start_turn()
        if turn.stopping:
            self._interrupt()

    def _finish(self, outcome: Outcome, failure: Failure | None) -> None:
        turn, self._running = self._running, None
        if turn is None:
            return
        self._is_compacting = False
        self._silence.end_turn()
        self._steering.on_turn_finished()
        self._remembered.on_sent(turn.steering.handed_over)
        self._emit(TurnFinished(turn.id, outcome, failure, self._replies.model, self._billing))
        turn.ended.set()
        if not turn.stopping:
            self._jobs.track_running()

    def _interrupt(self) -> None:
        turn = self._running

        async def send() -> None:
            with suppress(Exception):  # If the process is gone, `_read` reports that.
                async with self._steering.handing_over:
                    if turn and turn.steering.handed_over:
                        # Otherwise a message that is still unanswered would start another turn.
                        await self._process.control("interrupt", cancel_queued=True)
                    else:
                        await self._process.client.interrupt()

        self._interrupts.start("Interrupting Claude Code", send())


async def _as_message(prompt: Prompt, *, is_command: bool) -> dict[str, Any]:
    build = partial(user_message, prompt, is_command=is_command)
    return await asyncio.to_thread(build) if prompt.files else build()
