"""Codex as an `Engine`. All chats share one process, which ends soon after the last closes."""

import asyncio
import json
import os
import shutil
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines import shell
from paddock_jupyter.engines.codex import catalog, failures, home, models
from paddock_jupyter.engines.codex.account import Account, read_account
from paddock_jupyter.engines.codex.app_server import AppServer
from paddock_jupyter.engines.codex.memory import StoredThread, ThreadStore
from paddock_jupyter.engines.codex.one_shots import ask_one_shot
from paddock_jupyter.engines.codex.responder import CodexResponder
from paddock_jupyter.engines.codex.session import CodexSession
from paddock_jupyter.engines.environment import blanked_secrets, is_on_users_desktop
from paddock_jupyter.engines.interface import (
    EngineError,
    Listener,
    Memory,
    MemoryCut,
    OneShot,
    Responder,
    ResponderSpec,
    Session,
    SessionSpec,
)
from paddock_jupyter.protocol.resources import EngineStatus

_IDLE_SECONDS = 20


class CodexEngine:
    def __init__(self, program: str, memory: Path, jupyter_token: str, *, sandbox: bool) -> None:
        self._program = _find_program(program)
        self._home = memory / "home"
        self._store = ThreadStore(memory)
        self._jupyter_token = jupyter_token
        self._wants_sandbox = sandbox
        self._lock = asyncio.Lock()
        self._running: tuple[AppServer, Account] | None = None
        self._ready_status: EngineStatus | None = None
        self._user_count = 0
        self._idle_timer = BackgroundTasks()

    async def check(self) -> None:
        if self._program is None:
            raise EngineError(failures.not_installed())

    async def status(self) -> EngineStatus:
        """A ready status is cached. A problem is not, since the user may fix it at any time."""
        login = None
        if self._program:
            # The ordinary sign-in ends at a page on localhost. Device codes work from anywhere,
            # but an account has to enable them first.
            options = [] if is_on_users_desktop(os.environ) else ["--device-auth"]
            login = shell.command_line(self._program, "login", *options, CODEX_HOME=self._home)
        try:
            if self._ready_status is None:
                async with self._use_server() as (_, account):
                    self._ready_status = EngineStatus(
                        login_command=login, billing=account.billing, models=account.model_choices()
                    )
        except EngineError as error:
            is_sign_in = error.failure.cause == "sign_in"
            return EngineStatus(problem=error.failure, login_command=login if is_sign_in else None)
        return self._ready_status

    async def open(self, spec: SessionSpec, listener: Listener) -> Session:
        async with self._use_server() as (server, account):
            session = CodexSession(
                server, account, self._store, spec, listener=listener, release=self._release
            )
            await session.open()
            # The session counts as a user of the process until it calls `release`.
            self._user_count += 1
            return session

    async def one_shot(self, instructions: str, text: str, seconds: float) -> OneShot:
        async with self._use_server() as (server, account):
            return await ask_one_shot(server, account.cheapest_model, instructions, text, seconds)

    async def open_responder(self, spec: ResponderSpec) -> Responder:
        """A responder has a process of its own, because only that can be without tools."""
        server, account = await self._start(has_tools=False)
        model = spec.model or account.cheapest_model_among(spec.allowed_models)
        return CodexResponder(server, account.resolve_model(model), spec.instructions)

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        """Codex can fork only between turns. A turn that is left out is recapped from the log."""
        thread = await asyncio.to_thread(self._store.find, source)
        if thread is None:
            return
        kept_turns = _turns_before(thread, cut)
        if not kept_turns:
            return
        fork = models.ThreadForkParams(
            thread_id=thread.thread_id,
            last_turn_id=list(kept_turns.values())[-1],
            cwd=str(self._home),
            sandbox="read-only",
            exclude_turns=True,
        )
        with suppress(EngineError):
            async with self._use_server() as (server, _):
                forked = await server.fetch(fork, models.ThreadForkResponse)
                copy = StoredThread(forked.thread.id, thread.tools, kept_turns)
                await asyncio.to_thread(self._store.save, target, copy)
                await server.call(models.ThreadUnsubscribeParams(thread_id=copy.thread_id))

    async def shrink_memories(self, memories: Sequence[Memory]) -> None:
        """There is nothing to do, because a forked thread refers to its source's history."""

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        thread = await asyncio.to_thread(self._store.find, memory)
        if not (thread and self._program):
            raise EngineError(
                failures.other("Codex has no memory of this chat.", "Send it a message.")
            )
        return shell.command_line(
            self._program, "fork", thread.thread_id, folder=folder, CODEX_HOME=self._home
        )

    async def forget(self, chat_id: str) -> None:
        if not await asyncio.to_thread(self._store.remove_chat, chat_id):
            return
        # Codex refuses to delete a thread while a fork depends on it. Such a thread stays in the
        # queue, and is tried again whenever another chat is deleted.
        for thread_id in await asyncio.to_thread(self._store.queued_deletions):
            with suppress(EngineError):
                async with self._use_server() as (server, _):
                    await server.call(models.ThreadDeleteParams(thread_id=thread_id))
                    await asyncio.to_thread(self._store.confirm_deletion, thread_id)

    @asynccontextmanager
    async def _use_server(self) -> AsyncIterator[tuple[AppServer, Account]]:
        """Start the process if necessary, and keep it alive until the block ends."""
        self._user_count += 1
        try:
            async with self._lock:
                if self._running is None or self._running[0].failure:
                    self._running = await self._start()
                running = self._running
            yield running
        finally:
            self._release()

    async def _start(self, *, has_tools: bool = True) -> tuple[AppServer, Account]:
        await self.check()
        assert self._program is not None
        env = {**os.environ, **blanked_secrets(os.environ, self._jupyter_token)}
        env["CODEX_HOME"] = str(self._home)
        arguments: list[str] = []
        try:
            await asyncio.to_thread(home.prepare, self._home)
            if not has_tools:
                file = await asyncio.to_thread(
                    catalog.write_without_tools, self._program, env, self._home
                )
                quoted = json.dumps(str(file), ensure_ascii=False)
                arguments = ["-c", f"model_catalog_json={quoted}"]
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            raise EngineError(failures.other(f"Codex did not start: {error}.")) from None
        server = await AppServer.start(self._program, env, self._home, *arguments)
        try:
            wants_sandbox = has_tools and self._wants_sandbox
            return server, await read_account(server, wants_sandbox=wants_sandbox)
        except BaseException:
            await server.end()
            raise

    def _release(self) -> None:
        self._user_count -= 1
        if self._user_count == 0:
            self._idle_timer.cancel_nowait()
            self._idle_timer.start("Ending the idle Codex process", self._end_if_unused())

    async def _end_if_unused(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        if self._user_count == 0 and self._running:
            server, _ = self._running
            self._running = None
            await server.end()


def _turns_before(thread: StoredThread, cut: MemoryCut) -> dict[str, str]:
    kept = {}
    for turn_id, codex_id in thread.certain_turns().items():
        if turn_id == cut.last_turn or turn_id in cut.later_turns:
            break
        kept[turn_id] = codex_id
    return kept


def _find_program(configured: str) -> Path | None:
    if configured:
        found = shutil.which(str(Path(configured).expanduser()))
        return Path(found).absolute() if found else None
    try:
        from codex_cli_bin import bundled_codex_path
    except ImportError:
        return None
    return Path(bundled_codex_path())
