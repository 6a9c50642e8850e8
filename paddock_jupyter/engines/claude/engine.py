"""Claude Code as an `Engine`."""

import asyncio
import os
import shlex
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import claude_agent_sdk

from paddock_jupyter.engines.claude import account, failures
from paddock_jupyter.engines.claude.memory import Transcript
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.claude.session import ClaudeSession
from paddock_jupyter.engines.seam import EngineError, Listener, Session, SessionSpec
from paddock_jupyter.protocol.resources import EngineStatus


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

    async def forget(self, chat_id: str) -> None:
        await asyncio.to_thread(Transcript(self._launcher.memory, chat_id).delete)

    async def _ask_status(self) -> EngineStatus:
        tag = str(uuid4())
        process = ClaudeProcess(self._launcher.for_status(tag), tag)
        info = await process.start()
        await process.end()
        billing = account.billing(info)
        return EngineStatus(
            problem=None if billing else failures.signed_out(),
            login_command=_login_command(self._launcher.program),
            billing=billing,
            models=account.models(info),
        )


def _program(configured: str) -> Path:
    if configured:
        return Path(shutil.which(configured) or configured).expanduser().absolute()
    name = "claude.exe" if os.name == "nt" else "claude"
    return Path(claude_agent_sdk.__file__).parent / "_bundled" / name


def _login_command(program: Path) -> str:
    if sys.platform == "win32":  # Jupyter's terminal there is PowerShell
        quoted = str(program).replace("'", "''")
        return f"& '{quoted}' auth login"
    return shlex.join([str(program), "auth", "login"])
