"""Builds the server's parts, from the lowest layer up. Each gets only parts that already exist.

This module is imported off Jupyter's event loop, when Paddock is first needed.
"""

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
from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.assist.service import Assist
from paddock_jupyter.automation.one_shots import OneShots
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.sweep import Sweep
from paddock_jupyter.automation.titles import Titles
from paddock_jupyter.automation.triggers import Triggers
from paddock_jupyter.automation.webhooks import Webhooks
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.pages import Pages
from paddock_jupyter.chats.reads import Reads
from paddock_jupyter.chats.search import Search
from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.checkpoints.coverage import Exclusions
from paddock_jupyter.checkpoints.garbage import Retention
from paddock_jupyter.checkpoints.scanner import Limits
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.checkpoints.store import DAY_SECONDS, Store
from paddock_jupyter.engines.folder_settings import find_agent_settings
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.thread import ThreadedEngine
from paddock_jupyter.history.chat_manager import ChatManager
from paddock_jupyter.history.fork_views import ForkViews
from paddock_jupyter.history.forks import Forks
from paddock_jupyter.history.leftovers import Leftovers
from paddock_jupyter.history.project_moves import ProjectMoves
from paddock_jupyter.history.rewinds import Rewinds
from paddock_jupyter.history.service import History
from paddock_jupyter.history.variants.adopting import Adoptions
from paddock_jupyter.history.variants.records import VariantRecords
from paddock_jupyter.history.variants.service import Variants
from paddock_jupyter.history.variants.starting import VariantStarter
from paddock_jupyter.notebooks.documents.locations import NotebookLocator
from paddock_jupyter.notebooks.documents.tabs import Tabs
from paddock_jupyter.notebooks.marks import Marks
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.opinions.findings import Findings
from paddock_jupyter.opinions.service import SecondOpinions
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.projects.scratch import ScratchFolders
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.service import Results
from paddock_jupyter.results.stale_runs import StaleRuns
from paddock_jupyter.settings import PaddockSettings, data_folder
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.speech.dictation import Dictation
from paddock_jupyter.storage.agent_tables import AgentTables
from paddock_jupyter.storage.attachment_table import AttachmentTable
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.check_files import CheckFiles
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.evidence_tables import EvidenceTables
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.storage.message_table import MessageTable
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.storage.notes_table import NotesTable
from paddock_jupyter.storage.project_table import ProjectTable
from paddock_jupyter.storage.read_table import ReadTable
from paddock_jupyter.storage.result_tables import ResultTables
from paddock_jupyter.storage.routine_tables import RoutineTables
from paddock_jupyter.storage.spending_table import SpendingTable
from paddock_jupyter.storage.variant_files import VariantFiles
from paddock_jupyter.tools import families
from paddock_jupyter.tools.callers import Caller
from paddock_jupyter.tools.children import Children
from paddock_jupyter.tools.management import ManagementContext, OutsideTools
from paddock_jupyter.tools.registry import ToolRegistry
from paddock_jupyter.turns.dependencies import Dependencies
from paddock_jupyter.turns.pool import Pool, PoolSettings
from paddock_jupyter.turns.service import Turns
from paddock_jupyter.turns.slots import Slots
from paddock_jupyter.web.backend import Backend


class Paddock:
    @classmethod
    async def open(cls, settings: PaddockSettings, server: ServerApp) -> "Paddock":
        data = await asyncio.to_thread(data_folder, settings)
        await asyncio.to_thread(data.create)
        options = await asyncio.to_thread(configuration.server_options, settings, server.root_dir)
        exclusions = await asyncio.to_thread(configuration.exclusions, settings, server)
        paddock = cls(settings, server, data, options, exclusions)
        try:
            await paddock._database.open()
            await paddock.pool.open()
        except BaseException:
            await paddock.close()
            raise
        paddock._background.start("The clock of the routines", paddock._triggers.run_scheduler())
        paddock._background.start("Removing leftovers", paddock._leftovers.remove_after_crash())
        paddock._background.start("Tidying variants", paddock._variant_records.tidy())
        paddock._background.start("Ending reviews", paddock._opinions.finish_after_restart())
        return paddock

    def __init__(
        self,
        settings: PaddockSettings,
        server: ServerApp,
        data: DataFolder,
        options: ServerOptions,
        exclusions: Exclusions,
    ) -> None:
        self._settings, self._data, self._options, self._exclusions = (
            settings,
            data,
            options,
            exclusions,
        )
        self._database = Database(data.database)
        self._background = BackgroundTasks()
        self._tools = ToolRegistry()
        self._variant_files = VariantFiles(data.variants)
        self._make_resources(server)
        self._make_turns(server)
        self._make_history()
        self._make_variants()
        self._make_automation()
        self._make_opinions()
        self._register_tools()
        self._assist = Assist(
            self._engines, self._notebooks, self._budgets, options, configuration.assist(settings)
        )
        messages = MessageTable(self._database)
        self.backend = Backend(
            log=self._log,
            pages=Pages(ChatTables(self._database), messages),
            search=Search(messages),
            reads=Reads(ReadTable(self._database)),
            attachments=self._attachments,
            project_moves=ProjectMoves(self._projects, self._notebooks),
            projects=self._projects,
            turns=self._turns,
            history=self._history,
            checkpoints=self._checkpoints,
            rewinds=self._rewinds,
            forks=self._forks,
            variants=self._variants,
            chat_manager=self._chat_manager,
            one_shots=self._one_shots,
            opinions=self._opinions,
            assist=self._assist,
            engines=self._engines,
            agents=self._agents,
            notes=self._notes,
            routines=self._routines,
            webhooks=Webhooks(self._routines),
            outside_tools=self._outside_tools if settings.serve_mcp else None,
            dictation=Dictation(settings.speech_model),
            notebooks=self._notebooks,
            marks=self._marks,
            results=self._results,
            evidence=self._evidence,
            stale_runs=self._stale_runs,
            snapshots=self._snapshots,
            options=options,
        )

    async def close(self) -> None:
        # The observers go first, so that ending the turns does not trigger routines or sweeps.
        self._log.observers.clear()
        await self._background.cancel()
        await self.pool.close()
        await self._assist.close()
        await self._snapshots.close()
        await self._checkpoints.close()
        await self._stale_runs.close()
        await self._evidence.close()
        await self._results.close()
        await self._notebooks.close()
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
        locator = NotebookLocator(root, data.scratch)
        self._notebooks = Notebooks(server, locator, tabs, self._marks, CheckFiles(data.checks))
        self._results = Results(self._notebooks, ResultTables(database))
        self._evidence = Evidence(
            self._log,
            self._projects,
            self._notebooks,
            self._results,
            EvidenceTables(database),
        )
        self._log.observers.append(self._evidence.observe)
        limits = Limits(settings.max_checkpoint_files, settings.max_checkpoint_bytes)
        retention = Retention(
            settings.checkpoint_days * DAY_SECONDS, settings.checkpoint_store_bytes
        )
        self._checkpoints = Checkpoints(
            Store(data.checkpoints, self._exclusions, limits, retention)
        )
        self._snapshots = Snapshots(
            self._notebooks,
            self._results,
            self._checkpoints,
            configuration.snapshot_limits(settings),
        )

    def _make_turns(self, server: ServerApp) -> None:
        def report_activity() -> None:
            # Jupyter, and through it a Hub's idle culler, reads every "…_last_activity".
            server.web_app.settings["paddock_last_activity"] = datetime.now(UTC)

        self._stale_runs = StaleRuns(self._results, self._notebooks, report_activity)
        settings = self._settings
        slots = Slots(settings.max_unattended_engines)
        self._log.observers.append(lambda *_: slots.update())
        dependencies = Dependencies(
            agents=self._agents,
            attachments=self._attachments,
            budgets=self._budgets,
            checkpoints=self._checkpoints,
            engines=self._engines,
            evidence=self._evidence,
            log=self._log,
            notebooks=self._notebooks,
            notes=self._notes,
            options=self._options,
            private_paths=self._exclusions.private,
            projects=self._projects,
            results=self._results,
            slots=slots,
            snapshots=self._snapshots,
            toolbox=self._tools,
            variant_files=self._variant_files,
        )
        pool_settings = PoolSettings(
            server_url=server.connection_url,
            max_idle_engines=settings.max_idle_engines,
            idle_engine_seconds=settings.idle_engine_seconds,
            report_activity=report_activity,
        )
        self.pool = Pool(self._data, pool_settings, dependencies)
        self._turns = Turns(self.pool, dependencies)

    def _make_history(self) -> None:
        log, engines, scratch = self._log, self._engines, ScratchFolders(self._data.scratch)
        self._rewinds = Rewinds(
            self._checkpoints, self._projects, self._notebooks, self._snapshots, log
        )
        self._leftovers = Leftovers(
            self._data.locks,
            log=log,
            scratch=scratch,
            checkpoints=self._checkpoints,
            attachments=self._attachments,
            engines=engines,
        )
        views = ForkViews(self._results.views, self._notebooks, self._checkpoints, self._projects)
        self._forks = Forks(log, scratch, self._checkpoints, engines, self._leftovers, views)
        self._history = History(
            self.pool,
            self._turns,
            log,
            self._projects,
            scratch,
            self._rewinds,
            engines,
            notebooks=self._notebooks,
        )
        self._variant_records = VariantRecords(
            self._variant_files, log, self._notebooks, self._snapshots, self._background
        )
        self._chat_manager = ChatManager(
            self.pool,
            log=log,
            attachments=self._attachments,
            leftovers=self._leftovers,
            notebooks=self._notebooks,
            variants=self._variant_records,
            options=self._options,
        )

    def _make_variants(self) -> None:
        starter = VariantStarter(
            records=self._variant_records,
            log=self._log,
            forks=self._forks,
            projects=self._projects,
            notebooks=self._notebooks,
            checkpoints=self._checkpoints,
            snapshots=self._snapshots,
            results=self._results,
            max_variants=self._settings.max_variants,
        )
        adoptions = Adoptions(
            records=self._variant_records,
            pool=self.pool,
            log=self._log,
            projects=self._projects,
            notebooks=self._notebooks,
            checkpoints=self._checkpoints,
            snapshots=self._snapshots,
        )
        self._variants = Variants(
            records=self._variant_records,
            starter=starter,
            adoptions=adoptions,
            log=self._log,
            turns=self._turns,
            chat_manager=self._chat_manager,
            projects=self._projects,
            results=self._results,
            agents=self._agents,
            options=self._options,
        )

    def _make_automation(self) -> None:
        settings, log, background = self._settings, self._log, self._background
        self._one_shots = one_shots = OneShots(
            self._engines, self._turns, self._budgets, self._options
        )
        self._routines = Routines(
            RoutineTables(self._database),
            projects=self._projects,
            agents=self._agents,
            send=lambda chat_id, message, by: self._turns.send(chat_id, message, by=by),
            clock=now_ms,
            flag_file=self._data.routines_flag,
            options=self._options,
        )
        self._triggers = Triggers(self._routines, background)
        log.observers.append(self._triggers.observe)
        if settings.generate_titles:
            log.observers.append(Titles(one_shots, self._chat_manager, background).observe)
        if settings.sweep:
            tables = ChatTables(self._database)
            sweep = Sweep(self._notes, log, tables, one_shots, background, settings.sweep_seconds)
            log.observers.append(sweep.observe)

    def _make_opinions(self) -> None:
        self._opinions = SecondOpinions(
            log=self._log,
            pool=self.pool,
            turns=self._turns,
            chat_manager=self._chat_manager,
            findings=Findings(self._log, self._projects, self._notebooks, self._turns),
            engines=self._engines,
            budgets=self._budgets,
            attachments=self._attachments,
            checkpoints=self._checkpoints,
            options=self._options,
            background=self._background,
        )
        self._log.observers.append(self._opinions.observe)

    def _register_tools(self) -> None:
        settings = self._settings
        self._tools.register(families.plan_family())
        self._tools.register(families.reviewer_family())
        tables = NotebookTables(self._database)
        self._tools.register(
            families.notebook_family(
                self._notebooks,
                tables,
                self._marks,
                self._results,
                self._evidence,
                self._variant_files,
                self._snapshots,
            )
        )
        children = Children(
            self._log, max_depth=settings.max_spawn_depth, max_children=settings.max_children
        )
        if settings.max_variants and self._snapshots.is_enabled:
            self._tools.register(families.variant_family(self._variants, self._notebooks, children))
        management = ManagementContext(
            log=self._log,
            projects=self._projects,
            turns=self._turns,
            forks=self._forks,
            chat_manager=self._chat_manager,
            routines=self._routines,
            children=children,
            allow_dont_ask=settings.allow_dont_ask,
            caller=Caller(None),
        )
        if settings.self_management:
            self._tools.register(families.management_family(management))
        self._outside_tools = OutsideTools(families.MANAGEMENT_TOOLS, management)
