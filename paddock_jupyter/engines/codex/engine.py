"""Codex as an `Engine`. One process serves all its chats, for as long as any is loaded."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import takewhile
from pathlib import Path

from paddock_jupyter.engines import shell
from paddock_jupyter.engines.codex import account, failures, home
from paddock_jupyter.engines.codex.account import Account
from paddock_jupyter.engines.codex.app_server import AppServer
from paddock_jupyter.engines.codex.asides import ask_aside
from paddock_jupyter.engines.codex.memory import Record, Records
from paddock_jupyter.engines.codex.session import CodexSession
from paddock_jupyter.engines.environment import blanked_secrets
from paddock_jupyter.engines.seam import (
    Aside,
    EngineError,
    Listener,
    Memory,
    MemoryCut,
    Session,
    SessionSpec,
)
from paddock_jupyter.protocol.resources import EngineStatus

_LINGER_SECONDS = 20


class CodexEngine:
    def __init__(self, program: str, memory: Path, jupyter_token: str, *, sandbox: bool) -> None:
        self._program = _find(program)
        self._home = memory / "home"
        self._records = Records(memory)
        self._jupyter_token = jupyter_token
        self._wants_sandbox = sandbox
        self._lock = asyncio.Lock()
        self._running: tuple[AppServer, Account] | None = None
        self._ready: EngineStatus | None = None
        self._users = 0
        self._ending: asyncio.Task[None] | None = None

    async def check(self) -> None:
        if self._program is None:
            raise EngineError(failures.not_installed())

    async def status(self) -> EngineStatus:
        """A good answer is kept; a bad one may be mended any time."""
        login = self._program and shell.line(
            self._program, "login", "--device-auth", CODEX_HOME=self._home
        )
        try:
            if self._ready is None:
                async with self._using() as (_, found):
                    self._ready = EngineStatus(
                        login_command=login, billing=found.billing, models=found.choices()
                    )
        except EngineError as error:
            is_sign_in = error.failure.cause == "sign_in"
            return EngineStatus(problem=error.failure, login_command=login if is_sign_in else None)
        return self._ready

    async def open(self, spec: SessionSpec, listener: Listener) -> Session:
        async with self._using() as (server, found):
            session = CodexSession(
                server, found, self._records, spec, listener=listener, release=self._release
            )
            await session.open()
            self._users += 1
            return session

    async def aside(self, instructions: str, text: str, seconds: float) -> Aside:
        async with self._using() as (server, found):
            return await ask_aside(server, found.cheapest, instructions, text, seconds)

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        """Codex cuts only between turns. What it cannot copy, it is told of from the log."""
        record = await asyncio.to_thread(self._records.find, source)
        gone = cut.later_turns | {cut.last_turn}
        kept = (
            list(takewhile(lambda pair: pair[0] not in gone, record.turns.items()))
            if record
            else []
        )
        if not (record and kept):
            return
        with suppress(EngineError):
            async with self._using() as (server, _):
                forked = await server.call(
                    "thread/fork",
                    threadId=record.thread_id,
                    lastTurnId=kept[-1][1],
                    cwd=str(self._home),
                    sandbox="read-only",
                    excludeTurns=True,
                )
                copy = Record(forked["thread"]["id"], record.tools, dict(kept))
                await asyncio.to_thread(self._records.save, target, copy)
                await server.call("thread/unsubscribe", threadId=copy.thread_id)

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        record = await asyncio.to_thread(self._records.find, memory)
        if not (record and self._program):
            raise EngineError(
                failures.other("Codex has no memory of this chat.", "Send it a message.")
            )
        return shell.line(
            self._program, "fork", record.thread_id, folder=folder, CODEX_HOME=self._home
        )

    async def forget(self, chat_id: str) -> None:
        for thread_id in await asyncio.to_thread(self._records.doom, chat_id):
            with suppress(EngineError):
                async with self._using() as (server, _):
                    await server.call("thread/delete", threadId=thread_id)
                    await asyncio.to_thread(self._records.deleted, thread_id)

    @asynccontextmanager
    async def _using(self) -> AsyncIterator[tuple[AppServer, Account]]:
        self._users += 1
        try:
            async with self._lock:
                if self._running is None or self._running[0].failure:
                    self._running = await self._start()
                running = self._running
            yield running
        finally:
            self._release()

    async def _start(self) -> tuple[AppServer, Account]:
        await self.check()
        assert self._program is not None
        try:
            await asyncio.to_thread(home.prepare, self._home)
        except (OSError, ValueError) as error:
            raise EngineError(failures.other(f"Codex did not start: {error}.")) from None
        env = {**os.environ, **blanked_secrets(os.environ, self._jupyter_token)}
        server = await AppServer.start(
            self._program, env | {"CODEX_HOME": str(self._home)}, self._home
        )
        try:
            return server, await account.read(server, wants_sandbox=self._wants_sandbox)
        except BaseException:
            await server.end()
            raise

    def _release(self) -> None:
        self._users -= 1
        if self._users == 0:
            if self._ending:
                self._ending.cancel()
            self._ending = asyncio.create_task(self._end_if_unused())

    async def _end_if_unused(self) -> None:
        await asyncio.sleep(_LINGER_SECONDS)
        if self._users == 0 and self._running:
            (server, _), self._running = self._running, None
            await server.end()


def _find(configured: str) -> Path | None:
    if configured:
        found = shutil.which(Path(configured).expanduser())
        return Path(found).absolute() if found else None
    try:
        from codex_cli_bin import bundled_codex_path
    except ImportError:
        return None
    return Path(bundled_codex_path())
