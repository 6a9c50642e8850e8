"""Claude Code as an `Engine`."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import claude_agent_sdk

from paddock_jupyter.engines import shell
from paddock_jupyter.engines.claude import account, failures, transcript_files
from paddock_jupyter.engines.claude.memory import Transcript, delete_transcripts
from paddock_jupyter.engines.claude.model_server import ModelServer
from paddock_jupyter.engines.claude.one_shots import ask_one_shot
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.responder import ClaudeResponder
from paddock_jupyter.engines.claude.session import ClaudeSession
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

# Claude Code writes a block to its transcript shortly after reporting it, so a copy may be early.
_COPY_ATTEMPTS = 4
_WRITE_LAG_SECONDS = 0.15


class ClaudeEngine:
    def __init__(
        self,
        configured_program: str,
        memory: Path,
        jupyter_token: str,
        model_server: ModelServer | None = None,
    ) -> None:
        self._launcher = Launcher(_program(configured_program), memory, jupyter_token, model_server)
        self._ready_status: EngineStatus | None = None
        self._status_lock = asyncio.Lock()

    async def check(self) -> None:
        program = self._launcher.program
        if shutil.which(str(program)) is None:
            raise EngineError(failures.missing(program))
        server = self._launcher.model_server
        if server and not (server.models and server.url.startswith(("http://", "https://"))):
            raise EngineError(failures.bad_model_server())

    async def status(self) -> EngineStatus:
        """A ready status is cached. A problem is not, since the user may fix it at any time."""
        async with self._status_lock:
            try:
                await self.check()
                status = self._ready_status or await self._read_status()
            except EngineError as error:
                return EngineStatus(problem=error.failure)
            self._ready_status = None if status.problem else status
            return status

    async def open(self, spec: SessionSpec, listener: Listener) -> Session:
        await self.check()
        return await ClaudeSession.open(self._launcher, spec, listener)

    async def one_shot(self, instructions: str, text: str, seconds: float) -> OneShot:
        await self.check()
        return await ask_one_shot(self._launcher, instructions, text, seconds)

    async def open_responder(self, spec: ResponderSpec) -> Responder:
        await self.check()
        return await ClaudeResponder.open(self._launcher, spec)

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        original = Transcript(self._launcher.memory, source)
        copy = Transcript(self._launcher.memory, target)
        for _ in range(_COPY_ATTEMPTS):
            try:
                if await asyncio.to_thread(original.copy_to, copy, cut):
                    return
            except OSError as error:
                raise EngineError(failures.not_copied(error)) from error
            await asyncio.sleep(_WRITE_LAG_SECONDS)

    async def shrink_memories(self, memories: Sequence[Memory]) -> None:
        paths = [Transcript(self._launcher.memory, memory).path for memory in memories]
        try:
            await asyncio.to_thread(transcript_files.shrink, paths)
        except OSError as error:
            raise EngineError(failures.not_copied(error)) from error

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        transcript = Transcript(self._launcher.memory, memory)
        if not (await asyncio.to_thread(transcript.contents)).prompts:
            raise EngineError(failures.nothing_remembered())
        resume: list[str | Path] = [self._launcher.program, "--resume", transcript.path]
        if server := self._launcher.model_server:
            file = await asyncio.to_thread(server.write_settings, {}, self._launcher.memory)
            resume += ["--settings", file]
        return shell.command_line(*resume, "--fork-session", folder=folder)

    async def forget(self, chat_id: str) -> None:
        await asyncio.to_thread(delete_transcripts, self._launcher.memory, chat_id)

    async def _read_status(self) -> EngineStatus:
        tag = str(uuid4())
        process = ClaudeProcess(self._launcher.for_status(tag), tag)
        info = await process.start()
        await process.end()
        if server := self._launcher.model_server:
            return EngineStatus(billing="self_hosted", models=server.model_choices())
        billing = account.billing(info)
        return EngineStatus(
            problem=None if billing else failures.signed_out(),
            login_command=shell.command_line(self._launcher.program, "auth", "login"),
            billing=billing,
            models=account.models(info),
        )


def _program(configured: str) -> Path:
    if configured:
        return Path(shutil.which(configured) or configured).expanduser().absolute()
    name = "claude.exe" if os.name == "nt" else "claude"
    return Path(claude_agent_sdk.__file__).parent / "_bundled" / name
