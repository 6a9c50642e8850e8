"""Puts the server's parts together. Imported off the loop, when Paddock is first needed."""

import asyncio
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import get_args

from jupyter_server.serverapp import ServerApp

# Loaded here, so that the handlers find them imported.
import paddock_jupyter.web.routes
import paddock_jupyter.web.tab_link  # noqa: F401
from paddock_jupyter import configuration
from paddock_jupyter.automation.asides import Asides
from paddock_jupyter.automation.background import Background
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.sweep import Sweep
from paddock_jupyter.automation.titles import Titles
from paddock_jupyter.automation.triggers import Triggers
from paddock_jupyter.automation.webhooks import Webhooks
from paddock_jupyter.chats.agents import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.pages import Pages
from paddock_jupyter.chats.reads import Reads
from paddock_jupyter.chats.search import Search
from paddock_jupyter.chats.writer import ChatWriter, now_ms
from paddock_jupyter.engines.folder_settings import find_agent_settings
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.thread import ThreadedEngine
from paddock_jupyter.notebooks.places import Places
from paddock_jupyter.notebooks.tabs import Tabs
from paddock_jupyter.notebooks.workbench import Workbench
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.checkpoints.scanner import Limits
from paddock_jupyter.projects.checkpoints.service import Checkpoints
from paddock_jupyter.projects.checkpoints.store import Store
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.settings import PaddockSettings, data_folder
from paddock_jupyter.speech.dictation import Dictation
from paddock_jupyter.storage.agent_tables import AgentTables
from paddock_jupyter.storage.attachment_table import AttachmentTable
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.message_table import MessageTable
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.storage.notes_table import NotesTable
from paddock_jupyter.storage.project_table import ProjectTable
from paddock_jupyter.storage.read_table import ReadTable
from paddock_jupyter.storage.routine_tables import RoutineTables
from paddock_jupyter.storage.spending_table import SpendingTable
from paddock_jupyter.tools.chat_tools import ChatTools
from paddock_jupyter.tools.management import Management
from paddock_jupyter.tools.marks import Marks
from paddock_jupyter.tools.notebook_tools import NotebookTools
from paddock_jupyter.tools.routine_tools import RoutineTools
from paddock_jupyter.tools.toolbox import ChatToolbox
from paddock_jupyter.turns.budgets import Budgets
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
from paddock_jupyter.turns.slots import Slots
from paddock_jupyter.turns.supervisor import Supervisor
from paddock_jupyter.web.backend import Backend


class Paddock:
    @classmethod
    async def open(cls, settings: PaddockSettings, server: ServerApp) -> "Paddock":
        data = await asyncio.to_thread(data_folder, settings)
        await asyncio.to_thread(data.create)
        options = await asyncio.to_thread(configuration.server_options, settings, server.root_dir)
        private = await asyncio.to_thread(configuration.private_places, settings)
        paddock = cls(settings, server, data, options, private)
        try:
            await paddock._database.open()
            await paddock.pool.open()
        except BaseException:
            await paddock.close()
            raise
        paddock._background.start("The clock of the routines", paddock._triggers.keep_time())
        return paddock

    def __init__(
        self,
        settings: PaddockSettings,
        server: ServerApp,
        data: DataFolder,
        options: ServerOptions,
        private: list[Path],
    ) -> None:
        self._settings, self._data, self._options, self._private = settings, data, options, private
        self._database = Database(data.database)
        self._background = Background()
        self._make_resources(server)
        self._make_turns(server)
        self._make_automation()
        messages = MessageTable(self._database)
        self.backend = Backend(
            log=self._log,
            pages=Pages(ChatTables(self._database), messages),
            search=Search(messages),
            reads=Reads(ReadTable(self._database)),
            attachments=self._attachments,
            projects=self._projects,
            turns=self._turns,
            history=self._history,
            checkpoints=self._checkpoints,
            rewinds=self._rewinds,
            forks=self._forks,
            housekeeping=self._housekeeping,
            asides=self._asides,
            engines=self._engines,
            agents=self._agents,
            notes=self._notes,
            routines=self._routines,
            webhooks=Webhooks(self._routines),
            outside=self._management if settings.serve_mcp else None,
            dictation=Dictation(settings.speech_model),
            workbench=self._workbench,
            marks=self._marks,
            options=options,
        )

    async def close(self) -> None:
        # First, so that the turns' endings start nothing new.
        self._log.observers.clear()
        await self._background.close()
        await self.pool.close()
        await self._checkpoints.close()
        await self._workbench.close()
        self._log.stop_watching()
        await self._agents.close()
        await asyncio.gather(*(thread.shut_down() for thread in self._threads.values()))
        await self._database.close()

    def _make_resources(self, server: ServerApp) -> None:
        settings, data, database = self._settings, self._data, self._database
        root, token = Path(self._options.root), server.identity_provider.token
        self._threads: dict[EngineName, ThreadedEngine] = {
            name: ThreadedEngine(partial(configuration.make_engine, name, settings, token))
            for name in get_args(EngineName)
        }
        self._engines = Engines(self._threads)
        self._log = ChatLog(ChatTables(database))
        self._agents = Agents(AgentTables(database), settings.connection_seconds, self._options)
        self._attachments = Attachments(AttachmentTable(database), data.attachments, self._options)
        self._projects = Projects(ProjectTable(database), root, data.scratch, find_agent_settings)
        spending, tabs = SpendingTable(database), Tabs()
        self._notes = Notes(NotesTable(database), spending, self._projects, data.notes)
        self._budgets = Budgets(spending, configuration.budgets(settings))
        self._marks = Marks(NotebookTables(database), tabs)
        self._workbench = Workbench(server, Places(root, data.scratch), tabs, self._marks)
        limits = Limits(settings.max_checkpoint_files, settings.max_checkpoint_bytes)
        store = Store(data.checkpoints, self._private, limits)
        self._checkpoints = Checkpoints(store, self._workbench, settings.checkpoint_days)

    def _make_turns(self, server: ServerApp) -> None:
        def report_activity() -> None:
            # Jupyter, and through it a Hub's idle culler, reads every "…_last_activity".
            server.web_app.settings["paddock_last_activity"] = datetime.now(UTC)

        settings, log, engines = self._settings, self._log, self._engines
        scratch = ScratchFolders(self._data.scratch)
        pooling = PoolSettings(
            server_url=server.connection_url,
            max_idle_engines=settings.max_idle_engines,
            idle_engine_seconds=settings.idle_engine_seconds,
            report_activity=report_activity,
        )
        self.pool = pool = Pool(self._data, log, engines, pooling, self._make_runner)
        self._slots = Slots(settings.max_unattended_engines)
        log.observers.append(lambda *_: self._slots.update())
        self._rewinds = Rewinds(self._checkpoints, self._projects, self._workbench)
        self._forks = Forks(log, scratch, self._checkpoints, engines)
        self._history = History(pool, log, self._projects, scratch, self._rewinds, engines)
        self._housekeeping = Housekeeping(
            pool,
            log=log,
            checkpoints=self._checkpoints,
            attachments=self._attachments,
            scratch=scratch,
            engines=engines,
            options=self._options,
        )
        self._turns = Turns(
            pool,
            log=log,
            projects=self._projects,
            attachments=self._attachments,
            history=self._history,
            agents=self._agents,
            budgets=self._budgets,
            engines=engines,
            options=self._options,
        )

    def _make_automation(self) -> None:
        settings, log, background = self._settings, self._log, self._background
        self._asides = asides = Asides(self._engines, self._turns, self._budgets, self._options)
        self._routines = Routines(
            RoutineTables(self._database),
            projects=self._projects,
            agents=self._agents,
            send=lambda chat_id, message, by: self._turns.send(chat_id, message, by=by),
            clock=now_ms,
            flag=self._data.routines_flag,
            options=self._options,
        )
        self._triggers = Triggers(self._routines, background)
        log.observers.append(self._triggers.observe)
        if settings.generate_titles:
            log.observers.append(Titles(asides, self._housekeeping, background).observe)
        if settings.sweep:
            tables = ChatTables(self._database)
            sweep = Sweep(self._notes, log, tables, asides, background, settings.sweep_seconds)
            log.observers.append(sweep.observe)
        chats = ChatTools(
            log=log,
            projects=self._projects,
            turns=self._turns,
            forks=self._forks,
            housekeeping=self._housekeeping,
            allow_dont_ask=settings.allow_dont_ask,
            max_depth=settings.max_spawn_depth,
            max_children=settings.max_children,
        )
        self._management = Management(chats, RoutineTools(self._routines))

    def _make_runner(self, writer: ChatWriter, tag: str) -> Runner:
        options, attachments, budgets = self._options, self._attachments, self._budgets
        tables = NotebookTables(self._database)
        notebooks = NotebookTools(lambda: writer.state, self._workbench, tables, self._marks)
        management = self._management if options.self_management else None
        toolbox = ChatToolbox(lambda: writer.state, notebooks, management)
        protection = Protection(writer, self._checkpoints)
        gate = Gate(
            writer, attachments, toolbox, protection, budgets, self._private, options.allow_dont_ask
        )
        return Runner(
            writer,
            gate,
            Outfitter(self._agents, toolbox, tag, options),
            supervisor=Supervisor(writer, gate, budgets, self._slots, options),
            protection=protection,
            toolbox=toolbox,
            attachments=attachments,
            prompter=Prompter(self._log, attachments, self._notes, options),
            projects=self._projects,
            engines=self._engines,
        )
