"""A chat's tie to one engine process."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

from paddock_jupyter.engines import processes
from paddock_jupyter.engines.seam import (
    Action,
    Answer,
    Engine,
    EngineError,
    Session,
    Signal,
    ToolReply,
)
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.events import ToolCall
from paddock_jupyter.turns.gate import Gate
from paddock_jupyter.turns.outfit import Outfit
from paddock_jupyter.turns.toolbox import Toolbox

# A process that is no longer wanted may finish starting, but is not waited for if it hangs.
_START_GRACE_SECONDS = 0.5


class EngineLink:
    """Starts the process, and hands its signals to `receive` one at a time, in order."""

    def __init__(
        self,
        engine: Engine,
        outfit: Outfit,
        gate: Gate,
        toolbox: Toolbox,
        receive: Callable[["EngineLink", Signal], Awaitable[None]],
    ) -> None:
        self.outfit = outfit
        self.spec = outfit.spec
        self._gate = gate
        self._toolbox = toolbox
        self._tool_calls: set[asyncio.Task[ToolReply]] = set()
        self._receive = receive
        self._inbox: asyncio.Queue[Signal | None] = asyncio.Queue()
        self._closed = False
        self._opening = asyncio.create_task(self._open(engine))
        self._reading = asyncio.create_task(self._read())

    @property
    def failed(self) -> bool:
        return self._opening.done() and isinstance(self._opening.result(), Failure)

    async def session(self) -> Session:
        """Waits for the process to start."""
        opened = await asyncio.shield(self._opening)
        if isinstance(opened, Failure):
            raise EngineError(opened)
        return opened

    async def caught_up(self) -> None:
        await self._inbox.join()

    async def end_tool_calls(self) -> None:
        for call in self._tool_calls:
            if not call.cancelling():
                call.cancel()
        await asyncio.gather(*self._tool_calls, return_exceptions=True)

    async def close(self) -> None:
        """Signals that were already on their way may still be received."""
        self._closed = True
        self._inbox.put_nowait(None)
        await asyncio.wait([self._opening], timeout=_START_GRACE_SECONDS)
        while not self._opening.done():
            await asyncio.to_thread(processes.end_tagged, self.spec.tag)
            await asyncio.wait([self._opening], timeout=_START_GRACE_SECONDS)
        with suppress(EngineError):
            await (await self.session()).close()
        await self.end_tool_calls()

    def emit(self, signal: Signal) -> None:
        if isinstance(signal, ToolCall):
            signal.description = self.outfit.tool_descriptions.get(signal.name, signal.description)
        if not self._closed:
            self._inbox.put_nowait(signal)

    async def judge(self, action: Action) -> Answer | None:
        if action.kind in self.spec.withheld and not action.is_own:
            return Answer(allowed=False, reason="This chat's agent does not have that tool.")
        return (
            Answer(allowed=False)
            if self._closed
            else await self._gate.judge(action, self.spec.folder)
        )

    async def ask(self, action: Action) -> Answer:
        await self.caught_up()
        if self._closed:
            return Answer(allowed=False)
        return await self._gate.ask(action, self.spec.folder)

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> ToolReply:
        if self._closed or self._gate.shut:
            return ToolReply("The turn was stopped.", failed=True)
        call = asyncio.create_task(self._toolbox.call(name, arguments, self.spec.folder))
        self._tool_calls.add(call)
        call.add_done_callback(self._tool_calls.discard)
        return await call

    async def _open(self, engine: Engine) -> Session | Failure:
        try:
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
