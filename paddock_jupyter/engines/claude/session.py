"""One Claude Code process with one chat loaded: which turn runs, and how it ends."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from uuid import uuid4

import claude_agent_sdk as sdk

from paddock_jupyter.engines import wording
from paddock_jupyter.engines.claude import account, failures
from paddock_jupyter.engines.claude.calls import Calls
from paddock_jupyter.engines.claude.commands import Commands
from paddock_jupyter.engines.claude.memory import Contents, Transcript
from paddock_jupyter.engines.claude.meter import Meter
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.own_tools import OwnTools
from paddock_jupyter.engines.claude.permissions import Permissions
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.prompts import user_message
from paddock_jupyter.engines.claude.replies import Replies
from paddock_jupyter.engines.jobs import DetachedJobs
from paddock_jupyter.engines.seam import (
    EngineError,
    Exited,
    Listener,
    OwnTurnBegan,
    Prompt,
    SessionSpec,
    TurnFinished,
)
from paddock_jupyter.protocol.base import Billing, Effort, Failure, Outcome
from paddock_jupyter.protocol.events import Marker, Retrying, Text
from paddock_jupyter.protocol.resources import SlashCommand

# The first refusal may be a token that is about to be refreshed. Claude Code would try ten times.
_REFUSED_SIGN_INS = 2
# On a subscription, each question about usage also reads the plan's limits from Claude's service.
_SUBSCRIPTION_USAGE_SECONDS = 60

_log = logging.getLogger(__name__)


@dataclass
class _Turn:
    id: str
    earlier_tasks: set[str]
    is_command: bool = False
    is_compaction: bool = False
    stopping: bool = False
    failure: Failure | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class ClaudeSession:
    @classmethod
    async def open(cls, launcher: Launcher, spec: SessionSpec, listener: Listener) -> Self:
        transcript = Transcript(launcher.memory, spec.memory)
        try:
            memory = await asyncio.to_thread(transcript.prepare)
            options = await asyncio.to_thread(launcher.for_chat, spec, transcript.path)
        except OSError as error:
            raise EngineError(failures.not_started(f"{error}.")) from error
        session = cls(options, spec, memory, listener)
        await session._start()
        return session

    def __init__(
        self, options: sdk.ClaudeAgentOptions, spec: SessionSpec, memory: Contents, to: Listener
    ) -> None:
        self._emit = to.emit
        self._jobs = DetachedJobs(spec.tag, to.emit)
        self._connections = {connection.name for connection in spec.connections}
        self._remembered = memory.prompts
        self._calls = Calls(spec.folder, OwnTools(spec.tools, to), to.emit)
        self._meter = Meter(memory.spent, to.emit)
        self._replies = Replies(self._calls, self._meter, to.emit)
        guarded = Permissions(spec, self._calls, to).guard(self._calls.own.offer(options))
        self._process = ClaudeProcess(guarded, spec.tag)
        self._billing: Billing | None = None
        self._model: str | None = None
        self._effort: Effort | None = None
        self._is_read_only = False
        self._commands = Commands({})
        self._tasks: list[asyncio.Task[None]] = []
        self._interruption: asyncio.Task[None] | None = None
        self._sent: _Turn | None = None
        self._running: _Turn | None = None

    async def remembered_turns(self) -> frozenset[str]:
        return frozenset(self._remembered)

    async def window(self) -> int | None:
        return None

    async def commands(self) -> list[SlashCommand]:
        return self._commands.listed

    async def prompt(self, prompt: Prompt) -> None:
        if self._billing is None:
            raise EngineError(failures.signed_out())
        is_command = prompt.compact or self._commands.is_command(prompt.text)
        self._sent = _Turn(prompt.turn_id, set(self._calls.tasks), is_command, prompt.compact)
        try:
            await self._apply_settings(prompt)
            await self._process.client.query(_as_stream(prompt, is_command))
        except Exception as error:  # the SDK raises plain Exception for a refused request
            self._sent.ended.set()
            self._sent = None
            raise EngineError(failures.from_reply(None, str(error), None)) from error

    async def stop(self) -> None:
        turns = [turn for turn in (self._running, self._sent) if turn]
        for turn in turns:
            turn.stopping = True
        # An interrupt is lost if it comes before the turn's start, so `_begin` sends that one.
        if self._running:
            self._interrupt()
        for turn in turns:
            await turn.ended.wait()
        if self._interruption:
            await self._interruption
        for task in self._calls.tasks - (turns[0].earlier_tasks if turns else set()):
            with suppress(Exception):  # it has ended meanwhile
                await self._process.client.stop_task(task)
        await self._jobs.end(adopted_too=not turns)

    async def close(self) -> None:
        self._jobs.close()
        for task in self._tasks:
            task.cancel()
        await self._process.end(busy=bool(self._running or self._sent))

    async def _start(self) -> None:
        info = await self._process.start()
        self._billing, self._commands = account.billing(info), Commands(info)
        ask_usage = partial(self._process.control, "get_usage", skip_behaviors=True, detached=True)
        pause = _SUBSCRIPTION_USAGE_SECONDS if self._billing == "subscription" else 0
        work = (self._read(), self._meter.keep_up(ask_usage, pause))
        self._tasks = list(map(asyncio.create_task, work))

    async def _apply_settings(self, prompt: Prompt) -> None:
        if prompt.model not in (None, self._model):
            await self._process.client.set_model(prompt.model)
            self._model = prompt.model
        if prompt.effort not in (None, self._effort):
            settings = {"effortLevel": prompt.effort}
            await self._process.control("apply_flag_settings", settings=settings)
            self._effort = prompt.effort
        if (is_read_only := prompt.access != "edit") != self._is_read_only:
            # The commands that a skill's text embeds run without a tool call to judge.
            switch = {"disableSkillShellExecution": is_read_only}
            await self._process.control("apply_flag_settings", settings=switch)
            self._is_read_only = is_read_only

    async def _read(self) -> None:
        """The one reader, also between turns, since Claude Code starts some by itself."""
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
            for turn in filter(None, (self._running, self._sent)):
                turn.ended.set()
        self._emit(Exited(failures.exited(self._process.explain(cause))))

    def _on_message(self, message: sdk.Message) -> None:
        match message:
            case sdk.StreamEvent():
                self._replies.piece(message)
            case sdk.AssistantMessage():
                self._replies.whole(message)
            case sdk.UserMessage(content=list(blocks)):
                if message.parent_tool_use_id:
                    self._meter.turn_goes_on()
                stopping = bool(self._running and self._running.stopping)
                for block in blocks:
                    if isinstance(block, sdk.ToolResultBlock):
                        self._calls.finish(block, message.tool_use_result, stopping=stopping)
            case sdk.TaskStartedMessage():
                self._calls.task_started(message)
            case sdk.TaskNotificationMessage():
                self._calls.task_ended(message)
                self._meter.turn_goes_on()
            case sdk.SystemMessage():
                self._on_system(message.subtype, message.data)
            case sdk.ResultMessage():
                self._on_result(message)

    def _on_system(self, subtype: str, data: dict[str, Any]) -> None:
        self._notice_prompt(data.get("user_message_uuids"))
        for server in data.get("mcp_servers", []) if subtype == "init" else []:
            if server["status"] == "failed" and server["name"] in self._connections:
                self._connections.remove(server["name"])
                for event in wording.failed_connection(server["name"]):
                    self._emit(event)
        if subtype == "init" and self._running is None:
            turn = _Turn(str(uuid4()), set(self._calls.tasks))
            turn.stopping = bool(self._sent and self._sent.stopping)
            self._emit(OwnTurnBegan(turn.id))
            self._begin(turn)
        elif subtype == "api_retry":
            self._on_retry(data["attempt"], data["max_retries"], data.get("error_status"))
        elif subtype == "status":
            self._on_status(data)
        elif subtype == "compact_boundary":
            self._meter.compacted()
            self._emit(Marker(kind="compacted"))

    def _on_status(self, data: dict[str, Any]) -> None:
        """A compaction names its prompt only when it is over, and never reports an error."""
        if self._sent and self._sent.is_compaction and self._running is None:
            self._notice_prompt([self._sent.id])
        cause = data.get("compact_error")
        if cause and self._running and self._running.is_compaction:
            self._running.failure = failures.not_compacted(cause)

    def _notice_prompt(self, prompt_ids: list[str] | None) -> None:
        """Claude Code takes up a prompt as a turn, or in the middle of a turn of its own."""
        if self._sent and self._sent.id in (prompt_ids or []):
            turn, self._sent = self._sent, None
            self._finish("completed", None)
            self._remembered.add(turn.id)
            self._begin(turn)

    def _on_retry(self, attempt: int, max_attempts: int, status: int | None) -> None:
        if status == 401 and attempt >= _REFUSED_SIGN_INS and self._running:
            self._running.failure = failures.bad_credentials()
            self._interrupt()
        else:
            cause = failures.retry_cause(status)
            self._emit(Retrying(attempt=attempt, max_attempts=max_attempts, cause=cause))

    def _on_result(self, result: sdk.ResultMessage) -> None:
        self._notice_prompt(result.user_message_uuids)
        try:
            self._show_command_output(result)
            self._meter.result(result.model_usage or {}, result.total_cost_usd or 0)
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
        return "failed", failures.from_reply(self._replies.error, text, result.terminal_reason)

    def _begin(self, turn: _Turn) -> None:
        self._running = turn
        self._replies.start_turn()
        if turn.stopping:
            self._interrupt()

    def _finish(self, outcome: Outcome, failure: Failure | None) -> None:
        turn, self._running = self._running, None
        if turn is None:
            return
        self._emit(TurnFinished(turn.id, outcome, failure, self._replies.model, self._billing))
        turn.ended.set()
        if not turn.stopping:
            self._jobs.adopt()

    def _interrupt(self) -> None:
        async def send() -> None:
            with suppress(Exception):  # the process is gone, which the reader reports
                await self._process.client.interrupt()

        self._interruption = asyncio.create_task(send())


async def _as_stream(prompt: Prompt, is_command: bool) -> AsyncIterator[dict[str, Any]]:
    build = partial(user_message, prompt, is_command=is_command)
    yield await asyncio.to_thread(build) if prompt.files else build()
