"""Puts the server's parts together. Imported off the loop, when Paddock is first needed."""

import asyncio
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_runtime_dir

# Loaded here, so that the handlers find them imported.
import paddock_jupyter.web.routes
import paddock_jupyter.web.subscriber  # noqa: F401
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.claude.folder_settings import find_agent_settings
from paddock_jupyter.engines.seam import Engine
from paddock_jupyter.engines.thread import ThreadedEngine
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.project_table import ProjectTable
from paddock_jupyter.turns.gate import Gate
from paddock_jupyter.turns.pool import Pool, PoolSettings
from paddock_jupyter.turns.runner import Runner
from paddock_jupyter.turns.service import Turns
from paddock_jupyter.web.backend import Backend


@dataclass(frozen=True)
class Settings:
    root: Path
    data: DataFolder
    claude_path: str
    jupyter_token: str
    pool: PoolSettings
    options: ServerOptions


class Paddock:
    def __init__(self, settings: Settings, private: list[Path]) -> None:
        data, options = settings.data, settings.options
        self._database = Database(data.database)
        self._engine = engine = ThreadedEngine(partial(_make_claude, settings))
        log = ChatLog(ChatTables(self._database))
        table = ProjectTable(self._database)
        projects = Projects(table, settings.root, data.scratch, find_agent_settings)

        def make_runner(writer: ChatWriter, tag: str) -> Runner:
            gate = Gate(writer, private, options.allow_dont_ask)
            return Runner(writer, gate, tag, log=log, projects=projects, engine=engine)

        self.pool = Pool(data, log, engine, settings.pool, make_runner)
        turns = Turns(self.pool, log, projects, engine, options)
        self.backend = Backend(log, projects, turns, engine.status, options)

    @classmethod
    async def open(cls, settings: Settings) -> "Paddock":
        try:
            await asyncio.to_thread(settings.data.create)
        except OSError as error:
            raise UnavailableError(f"Paddock cannot use its data folder: {error}.") from error
        paddock = cls(settings, await asyncio.to_thread(_private_places, settings.data))
        try:
            await paddock._database.open()
            await paddock.pool.open()
        except BaseException:
            await paddock.close()
            raise
        return paddock

    async def close(self) -> None:
        await self.pool.close()
        self.backend.log.stop_watching()
        await self._engine.shut_down()
        await self._database.close()


def _make_claude(settings: Settings) -> Engine:
    # The SDK takes most of a second to import, which browsing chats should not pay.
    from paddock_jupyter.engines.claude.engine import ClaudeEngine

    memory = settings.data.memory / "claude"
    return ClaudeEngine(settings.claude_path, memory, settings.jupyter_token)


def _private_places(data: DataFolder) -> list[Path]:
    """Jupyter's runtime and config folders hold its token and the kernels' keys."""
    places = [data.root, Path(jupyter_runtime_dir()), Path(jupyter_config_dir())]
    places += [Path.home() / name for name in (".ssh", ".aws", ".config/gcloud", ".config/gh")]
    return [Path(os.path.realpath(place)) for place in places]
