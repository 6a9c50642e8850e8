"""The connection between one chat and one engine process."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from paddock_jupyter.access.approvals import STOPPED
from paddock_jupyter.engines import processes
from paddock_jupyter.engines.interface import (
    Answer,
    Engine,
    EngineError,
    OwnCall,
    Session,
    Signal,
    ToolReply,
    ToolRequest,
)
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.events import ToolCall, ToolResult
from paddock_jupyter.turns.session_config import SessionConfig
from paddock_jupyter.turns.tool_calls import ToolCalls

# When a link closes, its process gets this long to finish starting before it is killed.
_START_GRACE_SECONDS = 0.5


class EngineLink:
    """Starts the process, and hands its signals to `receive` one at a time, in order.

    `emit` and the public methods that follow it are the engine's side: they make this its Listener.
    """

    def __init__(
        self,
        engine: Engine,
        config: SessionConfig,
        calls: ToolCalls,
        receive: Callable[["EngineLink", Signal], Awaitable[None]],
    ) -> None:
        self.config = config
        self.spec = config.spec
        self._calls = calls
        self._receive = receive
        self._inbox: asyncio.Queue[Signal | None] = asyncio.Queue()
        self._is_closed = False
        self._opening = asyncio.create_task(self._open(engine))
        self._reading = asyncio.create_task(self._read())

    @property
    def is_closed(self) -> bool:
        return self._is_closed

    @property
    def failed(self) -> bool:
        return self._opening.done() and isinstance(self._opening.result(), Failure)

    async def session(self) -> Session:
        """Waits for the process to start."""
        opened = await asyncio.shield(self._opening)
        if isinstance(opened, Failure):
            raise EngineError(opened)
        return opened

    async def wait_until_received(self) -> None:
        """Wait until `receive` has handled every signal that the engine has emitted so far."""
        await self._inbox.join()

    async def wait_for_jobs_report(self) -> None:
        """Wait until `receive` has been told of any processes that the last turn left running."""
        if self._opening.done() and not (self.failed or self._is_closed):
            await (await self.session()).wait_for_jobs_report()
            await self.wait_until_received()

    async def cancel_tool_calls(self) -> None:
        await self._calls.cancel_running()

    async def close(self) -> None:
        """`receive` may still be called with signals that were emitted before this."""
        self._is_closed = True
        self._inbox.put_nowait(None)
        await asyncio.wait([self._opening], timeout=_START_GRACE_SECONDS)
        while not self._opening.done():
            await asyncio.to_thread(processes.end_tagged, self.spec.tag)
            await asyncio.wait([self._opening], timeout=_START_GRACE_SECONDS)
        with suppress(EngineError):
            await (await self.session()).close()
        await self.cancel_tool_calls()

    def emit(self, signal: Signal) -> None:
        if isinstance(signal, ToolCall):
            signal.description = self.config.tool_descriptions.get(signal.name, signal.description)
        if isinstance(signal, ToolResult):
            self._calls.finish(signal)
        if not self._is_closed:
            self._inbox.put_nowait(signal)

    async def wait_until_recorded(self) -> bool:
        await self.wait_until_received()
        return not self._is_closed

    async def judge(self, request: ToolRequest) -> Answer | None:
        if self._is_closed:
            return Answer(allowed=False)
        return await self._calls.judge(request)

    async def ask(self, request: ToolRequest) -> Answer:
        # The call's own event must be in the log before the card that refers to it.
        await self.wait_until_received()
        if self._is_closed:
            return Answer(allowed=False)
        return await self._calls.ask(request)

    async def call_tool(self, request: OwnCall) -> ToolReply:
        if self._is_closed:
            return ToolReply(STOPPED.reason, failed=True)
        return await self._calls.run(request)

    async def _open(self, engine: Engine) -> Session | Failure:
        try:
            # A project's folder that has just been moved must not come back as an empty one.
            if self.config.is_scratch:
                await asyncio.to_thread(self.spec.folder.mkdir, mode=0o700, exist_ok=True)
            return await engine.open(self.spec, self)
        except EngineError as error:
            return error.failure
        except Exception as error:
            message = f"The engine did not start: {error}"
            return Failure(cause="other", message=message, remedy="Try again.")

    async def _read(self) -> None:
        while signal := await self._inbox.get():
            try:
                await self._receive(self, signal)
            finally:
                self._inbox.task_done()
        self._inbox.task_done()
