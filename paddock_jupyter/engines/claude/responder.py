"""Answers unrelated questions from one lasting Claude Code process, cleared after each."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any, Self
from uuid import uuid4

from claude_agent_sdk import (
    AssistantMessage,
    ConversationResetMessage,
    ResultMessage,
    StreamEvent,
    SystemMessage,
)

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.claude import failures
from paddock_jupyter.engines.claude.meter import input_tokens, total_tokens
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.prompts import user_message
from paddock_jupyter.engines.interface import EngineError, OneShot, Prompt, ResponderSpec
from paddock_jupyter.protocol.base import Failure


class ClaudeResponder:
    @classmethod
    async def open(cls, launcher: Launcher, spec: ResponderSpec) -> Self:
        tag = str(uuid4())
        process = ClaudeProcess(launcher.for_responder(tag, spec), tag)
        try:
            await process.start()
        except asyncio.CancelledError:
            await process.end(busy=True)
            raise
        return cls(process, launcher.is_priced)

    def __init__(self, process: ClaudeProcess, is_priced: bool) -> None:
        self._process = process
        self._is_priced = is_priced
        self._tasks = BackgroundTasks()
        self._clearing: asyncio.Task[bool] | None = None
        self._stop_wanted = asyncio.Event()
        self._is_busy = False

    async def ask(self, text: str, on_text: Callable[[str], None]) -> OneShot:
        self._stop_wanted = asyncio.Event()
        if self._clearing and not await self._clearing:
            raise EngineError(failures.exited(self._process.describe_exit(None)))
        if self._stop_wanted.is_set():
            return OneShot("", 0, 0)
        self._is_busy = True
        try:
            await self._send(text, is_command=False)
            answer = await self._read_answer(on_text)
        except EngineError:
            raise
        except Exception as error:  # the SDK raises plain Exception for some failures
            raise EngineError(failures.exited(self._process.describe_exit(error))) from error
        self._is_busy = False
        self._clearing = self._tasks.track(self._clear())
        return answer if self._is_priced else replace(answer, cost_usd=0)

    async def interrupt(self) -> None:
        self._stop_wanted.set()

    async def close(self) -> None:
        await self._tasks.cancel()
        await self._process.end(busy=self._is_busy)

    async def _send(self, text: str, *, is_command: bool) -> None:
        async def one_message() -> AsyncIterator[dict[str, Any]]:
            yield user_message(Prompt(str(uuid4()), text), is_command=is_command)

        await self._process.client.query(one_message())

    async def _read_answer(self, on_text: Callable[[str], None]) -> OneShot:
        reply = _Reply(on_text, give_up=self._stop_wanted.set)
        interrupting = BackgroundTasks()
        try:
            async for message in self._process.messages():
                match message:
                    # An interrupt that is sent before this message is lost.
                    case SystemMessage(subtype="init"):
                        interrupting.start("Stopping an answer", self._interrupt_when_wanted())
                    case StreamEvent():
                        reply.on_stream_event(message.event)
                    case AssistantMessage():
                        reply.error = message.error
                    case ResultMessage():
                        return reply.finish(message)
        finally:
            await interrupting.cancel()
        raise EngineError(failures.exited(self._process.describe_exit(None)))

    async def _interrupt_when_wanted(self) -> None:
        await self._stop_wanted.wait()
        await self._process.client.interrupt()

    async def _clear(self) -> bool:
        """Returns whether Claude Code confirmed that it has forgotten the last question."""
        was_reset = False
        try:
            await self._send("/clear", is_command=True)
            async for message in self._process.messages():
                if isinstance(message, ConversationResetMessage):
                    was_reset = True
                elif isinstance(message, ResultMessage):
                    return was_reset
        except Exception:  # the SDK raises plain Exception for some failures
            return False
        return False


class _Reply:
    def __init__(self, on_text: Callable[[str], None], give_up: Callable[[], None]) -> None:
        self.error: str | None = None
        self._on_text = on_text
        self._give_up = give_up
        self._text = ""
        self._failure: Failure | None = None

    def on_stream_event(self, event: dict[str, Any]) -> None:
        if self._failure:
            return
        match event:
            case {"type": "message_start"} if self._text:
                # Claude Code may ask the model either to start again or to go on. It does not say
                # which, so the pieces cannot be put together.
                self._fail(failures.cut_off())
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self._text += text
                self._on_text(self._text)
            case {"delta": {"stop_reason": "refusal"}}:
                self._fail(failures.refused())
            case {"delta": {"stop_reason": "max_tokens" | "model_context_window_exceeded"}}:
                self._fail(failures.cut_off())

    def finish(self, result: ResultMessage) -> OneShot:
        """The totals are those of this question alone, because /clear resets them."""
        text, failure = result.result or "", self._failure
        if failure is None and result.is_error:
            failure = failures.from_reply(self.error, text, result.terminal_reason)
        usage = result.model_usage or {}
        return OneShot(
            text="" if failure else text,
            tokens=total_tokens(usage),
            cost_usd=result.total_cost_usd or 0,
            failure=failure,
            input_tokens=input_tokens(usage),
        )

    def _fail(self, failure: Failure) -> None:
        self._failure = failure
        self._give_up()
