"""What all notebook tools share: finding the notebook, and reporting what happened to it."""

import asyncio
import os
from abc import abstractmethod
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.access.paths import possible_paths
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.charts.clock import ChartClock
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.live_runs import LiveRun
from paddock_jupyter.notebooks.marks import Marks
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.news import NotebookNews
from paddock_jupyter.results.recorder import AgentCall, Recorder
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.storage.variant_files import VariantFiles
from paddock_jupyter.tools.base import Tool
from paddock_jupyter.tools.notebook.seen import SeenCells

_SILENT_TAB = (
    "A browser tab that had this notebook open did not answer, so the saved file was used. "
    "Any unsaved edits in that tab are merged with yours when it wakes."
)
_MISSING_MODULE = "If a package is missing, kernel_install installs it for this kernel."


@dataclass(frozen=True)
class NotebookContext:
    notebooks: Notebooks
    tables: NotebookTables
    marks: Marks
    results: Results
    evidence: Evidence
    variant_files: VariantFiles
    snapshots: Snapshots
    chat: ChatState
    folder: Path

    async def seen_cells(self, document: Document) -> SeenCells:
        return await SeenCells.load(self.tables, self.chat.id, document)

    def news(self, document: Document) -> NotebookNews:
        return NotebookNews(self.results, self.chat, document)

    async def save_variables(self, channel: Channel, call: "NotebookCall") -> None:
        """Call this before running code, so that the turn can be rewound. It waits its turn."""
        turns = self.snapshots.turns
        if call.turn_id is None:
            return
        # Whatever goes wrong in the wait, the run that follows meets it again and reports it.
        with suppress(NotebookError):
            if turns.is_needed(call.turn_id, call.document, channel):
                await self.notebooks.runs.wait_until_free(channel)
            await turns.before_run(self.chat.id, call.turn_id, call.document, channel)

    async def save_variables_before_ending(self, call: "NotebookCall") -> None:
        """A kernel that is about to be ended may be stuck, so this does not wait for it."""
        channel = await self.notebooks.kernels.connect_if_running(call.document.location)
        if channel and call.turn_id:
            turns = self.snapshots.turns
            await turns.before_run(self.chat.id, call.turn_id, call.document, channel, patience=1)

    def showing_run(self, call: "NotebookCall", cells: int) -> AbstractContextManager[LiveRun]:
        """Inside this block, the chat's transcript shows what the call is running."""
        return self.notebooks.live_runs.showing(self.chat.id, call.id, call.document, cells)

    def recorder(self, channel: Channel, call: "NotebookCall", live: LiveRun) -> Recorder:
        """What a background task runs between turns is counted to the last turn."""
        turn_id = call.turn_id or self.chat.last_user_turn or ""
        agent = AgentCall(self.chat.id, turn_id, call.id, live.start)
        return self.results.recorder(channel, call.document, agent)


@dataclass(frozen=True, kw_only=True)
class NotebookCall(PreparedCall):
    # It follows the notebook if the user renames it while the call waits for approval.
    document: Document
    # The document's count of silent tabs before this call. The checkpoint may be what finds one.
    lost_tabs_before: int
    chart_clock: ChartClock = field(default_factory=ChartClock)


class NotebookTool(Tool[NotebookContext, NotebookCall]):
    path: str = Field(description="The .ipynb file.")

    @abstractmethod
    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply: ...

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        if not self.path.lower().endswith(".ipynb") or "\0" in self.path:
            raise NotebookError(f"“{self.path}” is not a notebook: `path` must end in .ipynb.")
        location = await self.locate(context)
        if call.changes_things and context.chat.is_variant:
            await asyncio.to_thread(_check_not_original, location.file, context)
        document = context.notebooks.documents.at(location)
        files = [location.file, *await document.paired_files()]
        paths = await asyncio.to_thread(possible_paths, files, context.folder)
        fields = vars(replace(call, target=str(location.file), paths=paths))
        return NotebookCall(**fields, document=document, lost_tabs_before=document.lost_tabs)

    async def locate(self, context: NotebookContext) -> NotebookLocation:
        """The notebook that the model means, even if the user has renamed it during the turn."""
        await context.notebooks.wait_until_followed()
        documents = context.notebooks.documents
        return await documents.follow_renames(context.folder / self.path, context.chat.updated_at)

    async def run(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        await _check_pairing(call, context.folder)
        restart_note = ""
        # If the notebook cannot be read, the tool itself says why.
        with suppress(NotebookError):
            restart_note = await context.news(call.document).before_call()
        reply = await self.carry_out(call, context)
        parts, file = [reply.text], call.document.location.file
        if restart_note:
            parts.append(restart_note)
        if call.document.lost_tabs > call.lost_tabs_before:
            parts.append(_SILENT_TAB)
        if file != await asyncio.to_thread((context.folder / self.path).resolve):
            new_path = await asyncio.to_thread(os.path.relpath, file, context.folder)
            parts.append(f"The user renamed this notebook. Its path is now {new_path}")
        ran_code = call.kind == "run"
        if ran_code and reply.failed and "ModuleNotFoundError" in reply.text:
            parts.append(_MISSING_MODULE)
        notebooks = context.notebooks
        # Creating a notebook replaces its document. A chat that forgets gets a new memory id.
        document, reader = notebooks.documents.at(call.document.location), context.chat.memory.id
        if call.changes_things:
            with suppress(NotebookError):
                if note := await context.news(document).after_change():
                    parts.append(note)
        if note := await notebooks.environment_notes.take(
            document, reader, context.folder, may_use_kernel=ran_code
        ):
            parts.append(note)
        return replace(reply, text="\n\n".join(parts))


def _check_not_original(file: Path, context: NotebookContext) -> None:
    """A variant's agent remembers working in the original, and may name it out of habit."""
    variant = context.variant_files.find(context.chat.id)
    if variant and variant.original_file == file:
        raise NotebookError(
            f"This chat is a variant, so it may only read “{file.name}”. Make the same call on "
            f"your copy, {os.path.relpath(variant.file, context.folder)}"
        )


async def _check_pairing(call: NotebookCall, folder: Path) -> None:
    """The policy judged only the paired files that the notebook had when the call was prepared."""
    if files := await call.document.paired_files():
        paths = await asyncio.to_thread(possible_paths, files, folder)
        if not set(paths) <= set(call.paths):
            raise NotebookError("The files that Jupytext pairs with it changed. Call this again.")
