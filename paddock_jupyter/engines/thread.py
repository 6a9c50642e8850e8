"""Runs an engine on a thread with its own event loop.

Jupyter's loop cannot start subprocesses on Windows, and should not wait while a vendor's SDK is
imported or a large message is parsed. Callers and listeners stay on the loop that they were on.
"""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.interface import (
    Answer,
    Engine,
    Listener,
    Memory,
    MemoryCut,
    OneShot,
    OwnCall,
    Prompt,
    Responder,
    ResponderSpec,
    Session,
    SessionSpec,
    Signal,
    ToolReply,
    ToolRequest,
)
from paddock_jupyter.protocol.resources import EngineStatus, SlashCommand

T = TypeVar("T")

_SHUTDOWN_SECONDS = 3


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


def new_loop() -> asyncio.AbstractEventLoop:
    """A loop that can start subprocesses, which the one from Jupyter's policy may not."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


class ThreadedEngine:
    def __init__(self, make: Callable[[], Engine]) -> None:
        """`make` is called on the thread, at first use."""
        self._engine = cache(make)
        self._loop = new_loop()
        self._closing = asyncio.Event()
        self._calls = BackgroundTasks()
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

    async def one_shot(self, instructions: str, text: str, seconds: float) -> OneShot:
        return await self._call(lambda engine: engine.one_shot(instructions, text, seconds))

    async def open_responder(self, spec: ResponderSpec) -> Responder:
        responder = await self._call(lambda engine: engine.open_responder(spec))
        return _ThreadedResponder(responder, self._loop)

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        await self._call(lambda engine: engine.copy_memory(source, target, cut))

    async def shrink_memories(self, memories: Sequence[Memory]) -> None:
        await self._call(lambda engine: engine.shrink_memories(memories))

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
            return await self._calls.track(method(self._engine()))

        return await _run_on(self._loop, work())

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        # These are cancelled before the runner cancels asyncio's own tasks. If both were cancelled
        # together, a call that is starting a subprocess would never end.
        await self._calls.cancel()
        while self._calls.is_running:
            await self._calls.cancel()


class _ThreadedSession:
    def __init__(self, session: Session, loop: asyncio.AbstractEventLoop) -> None:
        self._session = session
        self._loop = loop

    async def remembered_turns(self) -> frozenset[str]:
        return await _run_on(self._loop, self._session.remembered_turns())

    async def window(self) -> int | None:
        return await _run_on(self._loop, self._session.window())

    async def commands(self) -> list[SlashCommand]:
        return await _run_on(self._loop, self._session.commands())

    async def prompt(self, prompt: Prompt) -> None:
        await _run_on(self._loop, self._session.prompt(prompt))

    async def steer(self, message_id: str, prompt: Prompt) -> None:
        await _run_on(self._loop, self._session.steer(message_id, prompt))

    async def stop(self) -> None:
        await _run_on(self._loop, self._session.stop())

    async def wait_for_jobs_report(self) -> None:
        await _run_on(self._loop, self._session.wait_for_jobs_report())

    async def close(self) -> None:
        await _run_on(self._loop, self._session.close())


class _ThreadedResponder:
    def __init__(self, responder: Responder, loop: asyncio.AbstractEventLoop) -> None:
        self._responder = responder
        self._loop = loop

    async def ask(self, text: str, on_text: Callable[[str], None]) -> OneShot:
        callers_loop = asyncio.get_running_loop()

        def pass_on(so_far: str) -> None:
            callers_loop.call_soon_threadsafe(on_text, so_far)

        return await _run_on(self._loop, self._responder.ask(text, pass_on))

    async def interrupt(self) -> None:
        await _run_on(self._loop, self._responder.interrupt())

    async def close(self) -> None:
        await _run_on(self._loop, self._responder.close())


class _CallersListener:
    def __init__(self, listener: Listener, loop: asyncio.AbstractEventLoop) -> None:
        self._listener = listener
        self._loop = loop

    def emit(self, signal: Signal) -> None:
        self._loop.call_soon_threadsafe(self._listener.emit, signal)

    async def wait_until_recorded(self) -> bool:
        return await _run_on(self._loop, self._listener.wait_until_recorded())

    async def judge(self, request: ToolRequest) -> Answer | None:
        return await _run_on(self._loop, self._listener.judge(request))

    async def ask(self, request: ToolRequest) -> Answer:
        return await _run_on(self._loop, self._listener.ask(request))

    async def call_tool(self, request: OwnCall) -> ToolReply:
        return await _run_on(self._loop, self._listener.call_tool(request))
