"""Claude Code as an `Engine`."""

import asyncio
import os
import shutil
from pathlib import Path
from uuid import uuid4

import claude_agent_sdk

from paddock_jupyter.engines import shell
from paddock_jupyter.engines.claude import account, failures
from paddock_jupyter.engines.claude.asides import ask_aside
from paddock_jupyter.engines.claude.memory import Transcript, delete_transcripts
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.session import ClaudeSession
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

# A working process writes its transcript a moment after it has reported a block.
_COPY_ATTEMPTS = 4
_WRITE_LAG_SECONDS = 0.15


class ClaudeEngine:
    def __init__(self, configured_program: str, memory: Path, jupyter_token: str) -> None:
        self._launcher = Launcher(_program(configured_program), memory, jupyter_token)
        self._ready: EngineStatus | None = None
        self._asking = asyncio.Lock()

    async def check(self) -> None:
        program = self._launcher.program
        if shutil.which(program) is None:
            raise EngineError(failures.missing(program))

    async def status(self) -> EngineStatus:
        """Costs a short-lived process. A good answer is kept; a bad one may be mended any time."""
        async with self._asking:
            try:
                await self.check()
                status = self._ready or await self._ask_status()
            except EngineError as error:
                return EngineStatus(problem=error.failure)
            self._ready = None if status.problem else status
            return status

    async def open(self, spec: SessionSpec, listener: Listener) -> Session:
        await self.check()
        return await ClaudeSession.open(self._launcher, spec, listener)

    async def aside(self, instructions: str, text: str, seconds: float) -> Aside:
        await self.check()
        return await ask_aside(self._launcher, instructions, text, seconds)

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        original, copy = (Transcript(self._launcher.memory, memory) for memory in (source, target))
        for _ in range(_COPY_ATTEMPTS):
            try:
                if await asyncio.to_thread(original.copy_to, copy, cut):
                    return
            except OSError as error:
                raise EngineError(failures.not_copied(error)) from error
            await asyncio.sleep(_WRITE_LAG_SECONDS)

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        transcript = Transcript(self._launcher.memory, memory)
        if not (await asyncio.to_thread(transcript.contents)).prompts:
            raise EngineError(failures.nothing_remembered())
        resume = (self._launcher.program, "--resume", transcript.path, "--fork-session")
        return shell.line(*resume, folder=folder)

    async def forget(self, chat_id: str) -> None:
        await asyncio.to_thread(delete_transcripts, self._launcher.memory, chat_id)

    async def _ask_status(self) -> EngineStatus:
        tag = str(uuid4())
        process = ClaudeProcess(self._launcher.for_status(tag), tag)
        info = await process.start()
        await process.end()
        billing = account.billing(info)
        return EngineStatus(
            problem=None if billing else failures.signed_out(),
            login_command=shell.line(self._launcher.program, "auth", "login"),
            billing=billing,
            models=account.models(info),
        )


def _program(configured: str) -> Path:
    if configured:
        return Path(shutil.which(configured) or configured).expanduser().absolute()
    name = "claude.exe" if os.name == "nt" else "claude"
    return Path(claude_agent_sdk.__file__).parent / "_bundled" / name
