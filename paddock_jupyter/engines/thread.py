"""Runs an engine on a thread with its own event loop.

Jupyter's loop cannot start subprocesses on Windows, and should not wait while a vendor's SDK is
imported or a large message is parsed. Callers and listeners stay on the loop that they were on.
"""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from paddock_jupyter.engines.seam import (
    Action,
    Answer,
    Aside,
    Engine,
    Listener,
    Memory,
    MemoryCut,
    Prompt,
    Session,
    SessionSpec,
    Signal,
    ToolReply,
)
from paddock_jupyter.protocol.resources import EngineStatus, SlashCommand

T = TypeVar("T")

_SHUTDOWN_SECONDS = 3


async def _on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def new_loop() -> asyncio.AbstractEventLoop:
    """By class, since the global policy is Jupyter's, and may be the one without subprocesses."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


class ThreadedEngine:
    def __init__(self, make: Callable[[], Engine]) -> None:
        """`make` is called on the thread, at first use."""
        self._engine = cache(make)
        self._loop = new_loop()
        self._closing = asyncio.Event()
        self._calls: set[asyncio.Task[Any]] = set()
        self._thread = threading.Thread(target=self._run, name="paddock-engine", daemon=True)
        self._thread.start()

    async def check(self) -> None:
        await self._call(lambda engine: engine.check())

    async def status(self) -> EngineStatus:
        return await self._call(lambda engine: engine.status())

    async def open(self, spec: SessionSpec, listener: Listener) -> Session:
        caller = _CallersListener(listener, asyncio.get_running_loop())
        session = await self._call(lambda engine: engine.open(spec, caller))
        return _ThreadedSession(session, self._loop)

    async def aside(self, instructions: str, text: str, seconds: float) -> Aside:
        return await self._call(lambda engine: engine.aside(instructions, text, seconds))

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        await self._call(lambda engine: engine.copy_memory(source, target, cut))

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        return await self._call(lambda engine: engine.terminal_command(memory, folder))

    async def forget(self, chat_id: str) -> None:
        await self._call(lambda engine: engine.forget(chat_id))

    async def shut_down(self) -> None:
        """Cancel whatever still runs on the thread, and end it."""
        self._loop.call_soon_threadsafe(self._closing.set)
        await asyncio.to_thread(self._thread.join, _SHUTDOWN_SECONDS)

    async def _call(self, method: Callable[[Engine], Coroutine[Any, Any, T]]) -> T:
        async def work() -> T:
            call = asyncio.create_task(method(self._engine()))
            self._calls.add(call)
            call.add_done_callback(self._calls.discard)
            return await call

        return await _on(self._loop, work())

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        # Ours go first. Cancelled along with asyncio's own tasks, a subprocess's start never ends.
        while self._calls:
            for call in self._calls:
                call.cancel()
            await asyncio.wait(self._calls)


class _ThreadedSession:
    def __init__(self, session: Session, loop: asyncio.AbstractEventLoop) -> None:
        self._session = session
        self._loop = loop

    async def remembered_turns(self) -> frozenset[str]:
        return await _on(self._loop, self._session.remembered_turns())

    async def window(self) -> int | None:
        return await _on(self._loop, self._session.window())

    async def commands(self) -> list[SlashCommand]:
        return await _on(self._loop, self._session.commands())

    async def prompt(self, prompt: Prompt) -> None:
        await _on(self._loop, self._session.prompt(prompt))

    async def stop(self) -> None:
        await _on(self._loop, self._session.stop())

    async def close(self) -> None:
        await _on(self._loop, self._session.close())


class _CallersListener:
    def __init__(self, listener: Listener, loop: asyncio.AbstractEventLoop) -> None:
        self._listener = listener
        self._loop = loop

    def emit(self, signal: Signal) -> None:
        self._loop.call_soon_threadsafe(self._listener.emit, signal)

    async def judge(self, action: Action) -> Answer | None:
        return await _on(self._loop, self._listener.judge(action))

    async def ask(self, action: Action) -> Answer:
        return await _on(self._loop, self._listener.ask(action))

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> ToolReply:
        return await _on(self._loop, self._listener.call_tool(name, arguments))
