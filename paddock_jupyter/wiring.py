"""Puts the server's parts together. Imported off the loop, when Paddock is first needed."""

import asyncio
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_runtime_dir
from jupyter_server.serverapp import ServerApp

# Loaded here, so that the handlers find them imported.
import paddock_jupyter.web.routes
import paddock_jupyter.web.tab_link  # noqa: F401
from paddock_jupyter.automation.asides import Asides
from paddock_jupyter.automation.titles import Titles
from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.pages import Pages
from paddock_jupyter.chats.reads import Reads
from paddock_jupyter.chats.search import Search
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.codex.engine import CodexEngine
from paddock_jupyter.engines.folder_settings import find_agent_settings
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import Engine
from paddock_jupyter.engines.thread import ThreadedEngine
from paddock_jupyter.notebooks.places import Places
from paddock_jupyter.notebooks.tabs import Tabs
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.checkpoints.scanner import Limits
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.checkpoints.store import Store
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.speech.dictation import Dictation
from paddock_jupyter.storage.agent_tables import AgentTables
from paddock_jupyter.storage.attachment_table import AttachmentTable
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.message_table import MessageTable
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.storage.project_table import ProjectTable
from paddock_jupyter.storage.read_table import ReadTable
from paddock_jupyter.tools.marks import Marks
from paddock_jupyter.tools.toolbox import NotebookToolbox
from paddock_jupyter.turns.forks import Forks
from paddock_jupyter.turns.gate import Gate
from paddock_jupyter.turns.history import History
from paddock_jupyter.turns.housekeeping import Housekeeping
from paddock_jupyter.turns.outfit import Outfitter
from paddock_jupyter.turns.pool import Pool, PoolSettings
from paddock_jupyter.turns.prompts import Prompter
from paddock_jupyter.turns.protection import Protection
from paddock_jupyter.turns.rewinds import Rewinds
from paddock_jupyter.turns.runner import Runner
from paddock_jupyter.turns.service import Turns
from paddock_jupyter.web.backend import Backend


@dataclass(frozen=True)
class Settings:
    server: ServerApp
    root: Path
    data: DataFolder
    claude_path: str
    codex_path: str
    codex_sandbox: bool
    connection_seconds: float
    speech_model: str
    generate_titles: bool
    jupyter_token: str
    pool: PoolSettings
    checkpoint_limits: Limits
    checkpoint_days: float
    options: ServerOptions


class Paddock:
    def __init__(self, settings: Settings, private: list[Path]) -> None:
        data, options = settings.data, settings.options
        self._database = database = Database(data.database)
        self._threads: dict[EngineName, ThreadedEngine] = {
            "claude": ThreadedEngine(partial(_make_claude, settings)),
            "codex": ThreadedEngine(partial(_make_codex, settings)),
        }
        engines = Engines(self._threads)
        agents = Agents(AgentTables(database), settings.connection_seconds)
        tables, messages = ChatTables(database), MessageTable(database)
        log = ChatLog(tables)
        attachments = Attachments(AttachmentTable(database), data.attachments, options)
        projects = Projects(
            ProjectTable(database), settings.root, data.scratch, find_agent_settings
        )
        scratch = ScratchFolders(data.scratch)
        notebook_tables, tabs = NotebookTables(database), Tabs()
        marks = Marks(notebook_tables, tabs)
        workbench = Workbench(settings.server, Places(settings.root, data.scratch), tabs, marks)
        store = Store(data.checkpoints, private, settings.checkpoint_limits)
        checkpoints = Checkpoints(store, workbench, settings.checkpoint_days)
        rewinds = Rewinds(checkpoints, projects, workbench)

        def turn_completed(state: ChatState) -> None:
            if settings.generate_titles:
                self._titles.turn_completed(state)

        def make_runner(writer: ChatWriter, tag: str) -> Runner:
            toolbox = NotebookToolbox(lambda: writer.state, workbench, notebook_tables, marks)
            protection = Protection(writer, checkpoints)
            return Runner(
                writer,
                Gate(writer, attachments, toolbox, protection, private, options.allow_dont_ask),
                Outfitter(agents, toolbox, tag),
                protection=protection,
                toolbox=toolbox,
                attachments=attachments,
                prompter=Prompter(log, attachments, settings.root),
                projects=projects,
                engines=engines,
                on_completed=turn_completed,
            )

        self.pool = pool = Pool(data, log, engines, settings.pool, make_runner)
        history = History(pool, log, projects, scratch, rewinds, engines)
        housekeeping = Housekeeping(
            pool,
            log=log,
            checkpoints=checkpoints,
            attachments=attachments,
            scratch=scratch,
            engines=engines,
            options=options,
        )
        turns = Turns(
            pool,
            log=log,
            projects=projects,
            attachments=attachments,
            history=history,
            agents=agents,
            engines=engines,
            options=options,
        )
        asides = Asides(engines, turns)
        self._titles: Titles = Titles(asides, housekeeping)
        self.backend = Backend(
            log=log,
            pages=Pages(tables, messages),
            search=Search(messages),
            reads=Reads(ReadTable(database)),
            attachments=attachments,
            projects=projects,
            turns=turns,
            history=history,
            checkpoints=checkpoints,
            rewinds=rewinds,
            forks=Forks(log, scratch, checkpoints, engines),
            housekeeping=housekeeping,
            asides=asides,
            engines=engines,
            agents=agents,
            dictation=Dictation(settings.speech_model),
            workbench=workbench,
            marks=marks,
            options=options,
        )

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
        await self.backend.checkpoints.close()
        await self.backend.workbench.close()
        await self._titles.close()
        self.backend.log.stop_watching()
        await self.backend.agents.close()
        await asyncio.gather(*(thread.shut_down() for thread in self._threads.values()))
        await self._database.close()


def _make_claude(settings: Settings) -> Engine:
    # The SDK takes most of a second to import, which browsing chats should not pay.
    from paddock_jupyter.engines.claude.engine import ClaudeEngine

    memory = settings.data.memory / "claude"
    return ClaudeEngine(settings.claude_path, memory, settings.jupyter_token)


def _make_codex(settings: Settings) -> Engine:
    memory, token = settings.data.memory / "codex", settings.jupyter_token
    return CodexEngine(settings.codex_path, memory, token, sandbox=settings.codex_sandbox)


def _private_places(data: DataFolder) -> list[Path]:
    """Jupyter's runtime and config folders hold its token and the kernels' keys."""
    places = [data.root, Path(jupyter_runtime_dir()), Path(jupyter_config_dir())]
    places += [
        Path.home() / name for name in (".ssh", ".aws", ".codex", ".config/gcloud", ".config/gh")
    ]
    return [Path(os.path.realpath(place)) for place in places]
