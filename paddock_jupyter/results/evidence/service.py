"""Evidence for the figures that agents write: for the panel, for notebooks and for the agent."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol.errors import BadInputError, NotFoundError
from paddock_jupyter.protocol.events import Event, TurnEnded
from paddock_jupyter.protocol.evidence import Claim, KeptCell
from paddock_jupyter.results.evidence.chat_traces import ChatTraces
from paddock_jupyter.results.evidence.chats import CHATS_KEPT, TracedChats
from paddock_jupyter.results.evidence.claims import address_of, claim_of, for_the_agent, key_of
from paddock_jupyter.results.evidence.figures import find_figures
from paddock_jupyter.results.evidence.keeping import keep_as_cell
from paddock_jupyter.results.evidence.notebooks import PresentNotebooks
from paddock_jupyter.results.evidence.pool import Output
from paddock_jupyter.results.evidence.present import PresentNotebook
from paddock_jupyter.results.evidence.turns import Turn, outputs_of_runs
from paddock_jupyter.results.evidence.verdicts import Judge
from paddock_jupyter.results.service import Results
from paddock_jupyter.results.untold import Untold
from paddock_jupyter.storage.evidence_tables import EvidenceTables

# Besides the notebooks that gave a figure, so many of the chat's latest are searched.
_MAX_NOTEBOOKS_SEARCHED = 5

_log = logging.getLogger(__name__)


class Evidence:
    def __init__(
        self,
        log: ChatLog,
        projects: Projects,
        notebooks: Notebooks,
        results: Results,
        tables: EvidenceTables,
    ) -> None:
        self._results = results
        self._tables = tables
        self._chats = TracedChats(log, projects, notebooks, results)
        self._notebooks = PresentNotebooks(notebooks.documents, results)
        self._background = BackgroundTasks()
        # By chat, the task that stores the fingerprints of its last turn.
        self._storing: WeakValueDictionary[str, asyncio.Task[None]] = WeakValueDictionary()

    async def of_chat(self, chat_id: str) -> list[Claim]:
        """The claims of the turns that have ended. Those in replies come first, oldest first."""
        if storing := self._storing.get(chat_id):
            await asyncio.wait([storing])
        return await self._chats.use(chat_id, lambda traces, _: self._judge_all(traces))

    async def uses_notebooks(self, chat_id: str) -> bool:
        """A chat that has had nothing to do with a notebook gets no marks, and costs nothing."""
        has_used_one = bool(await self._results.views.files(chat_id, 1))
        # A fork has its parent's outputs before it has used a notebook itself.
        return has_used_one or await self._tables.has_outputs(chat_id)

    async def in_markdown_of(self, document: Document) -> list[Claim]:
        """The claims in a notebook's Markdown cells, whichever chat wrote them."""
        notebook = await document.read(as_shown=True)
        cells = [cell for cell in notebook.cells if cell.type == "markdown"]
        ids = await self._notebooks.use(
            lambda: [cell.id for cell in cells if any(find_figures(cell.source))]
        )
        file, claims = document.location.file, dict[tuple[str, int], Claim]()
        for chat_id in await self._tables.chats_that_saw(file, ids, CHATS_KEPT - 1):
            for claim in await self.of_chat(chat_id):
                if claim.markdown_cell and claim.markdown_cell.path == document.location.path:
                    claims.setdefault((claim.markdown_cell.id, claim.start), claim)
        return list(claims.values())

    async def new_doubts(self, chat: ChatState) -> Untold:
        """A paragraph on the doubtful figures that the agent has not been told of."""

        async def judge_remembered(traces: ChatTraces, turn: Turn) -> list[Claim]:
            remembered = set() if turn.follows_clear else traces.replies_since_clear
            claims = await self._judge_all(traces)
            return [one for one in claims if one.markdown_cell or one.message_id in remembered]

        if not await self.uses_notebooks(chat.id):
            return Untold()
        return await self._untold(chat, judge_remembered, is_complete=True)

    async def doubts_in_markdown(
        self, chat: ChatState, document: Document, written: Mapping[str, str]
    ) -> str:
        """The same for the text that a tool call has just put into these cells, by their ids."""

        async def judge_cells(traces: ChatTraces, turn: Turn) -> list[Claim]:
            # The log does not yet have the result of this call, which may have run cells too.
            known = {step.id for step in turn.steps if isinstance(step, Output)}
            runs = await self._results.agent_runs([turn.turn_id])
            unlogged = outputs_of_runs([run for run in runs if run.id not in known])
            turn.steps += await self._notebooks.use(lambda: list(unlogged))
            sources = [step for step in turn.steps if isinstance(step, Output)]
            notebooks = await self._read_notebooks(traces, sources, document)
            judge = Judge(notebooks, await self._tables.fingerprints(traces.turn_ids))
            notebook = notebooks.get(document.location.file)
            found = _claims_just_written(traces, turn, written, notebook, judge)
            return await self._notebooks.use(lambda: list(found))

        doubts = await self._untold(chat, judge_cells, is_complete=False)
        await doubts.mark_told()
        return doubts.text

    async def output(self, chat_id: str, output_id: str) -> Output:
        async def find(traces: ChatTraces, _: Turn) -> Output | None:
            return traces.outputs.get(output_id)

        if output := await self._chats.use(chat_id, find):
            return output
        raise NotFoundError("This chat no longer has that run.")

    async def keep(self, chat_id: str, output_id: str) -> KeptCell:
        output = await self.output(chat_id, output_id)
        if output.file is None or output.cell_id is not None or output.tool_result:
            raise BadInputError("Only throw-away code that ran in a kernel can be kept as a cell.")
        return await keep_as_cell(await self._notebooks.document_of(output.file), output.code)

    def observe(self, chat: ChatState, new_events: Sequence[Event]) -> None:
        for event in new_events:
            if isinstance(event, TurnEnded) and not chat.is_reviewer:
                work = self._store_fingerprints(chat.id, event.turn_id)
                self._storing[chat.id] = self._background.start(
                    "Noting what a turn's outputs follow from", work
                )

    async def close(self) -> None:
        await self._background.cancel()
        await self._chats.close()

    async def _store_fingerprints(self, chat_id: str, turn_id: str) -> None:
        async def store(traces: ChatTraces, _: Turn) -> None:
            outputs = [
                (one, one.file) for one in traces.outputs_of_turn.get(turn_id, []) if one.file
            ]
            notebooks = await self._notebooks.read(file for _, file in outputs)
            pairs = [(one, notebooks[file]) for one, file in outputs if file in notebooks]
            fingerprints = await self._notebooks.use(
                lambda: {one.id: notebook.lineage_of(one)[0] for one, notebook in pairs}
            )
            if fingerprints:
                await self._tables.put_fingerprints(turn_id, fingerprints)

        if await self._results.views.files(chat_id, 1):
            await self._chats.use(chat_id, store)

    async def _judge_all(self, traces: ChatTraces) -> list[Claim]:
        if not (traces.in_replies or traces.authorship):
            return []
        sources = [one.match.output for _, one in traces.in_replies if one.match]
        notebooks = await self._read_notebooks(traces, sources)
        judge = Judge(notebooks, await self._tables.fingerprints(traces.turn_ids))
        return await self._notebooks.use(lambda: list(_claims(traces, judge)))

    async def _read_notebooks(
        self, traces: ChatTraces, sources: Collection[Output], *also: Document
    ) -> dict[Path, PresentNotebook]:
        used = await self._results.views.files(traces.chat_id, _MAX_NOTEBOOKS_SEARCHED)
        latest = list(traces.files)[-_MAX_NOTEBOOKS_SEARCHED:]
        given = [document.location.file for document in also]
        of_sources = [output.file for output in sources if output.file]
        written_in = [author.file for author in traces.authorship.values()]
        return await self._notebooks.read([*given, *used, *latest, *of_sources, *written_in])

    async def _untold(
        self,
        chat: ChatState,
        find_claims: Callable[[ChatTraces, Turn], Awaitable[list[Claim]]],
        *,
        is_complete: bool,
    ) -> Untold:
        """If the claims are complete, a doubt that has gone is forgotten, since it may return."""
        try:
            claims = await self._chats.use(chat.id, find_claims)
        except Exception:
            # Text and code can be anything, and a fault in reading them must not fail a turn.
            _log.exception("Could not check the figures that an agent wrote")
            return Untold()
        doubtful = {key_of(one, chat.memory.id): one for one in claims if one.state != "in_cell"}
        told = await self._tables.told(chat.id)
        return Untold(
            for_the_agent([claim for key, claim in doubtful.items() if key not in told]),
            partial(self._tables.add_told, chat.id, list(doubtful), forget_others=is_complete),
        )


def _claims(traces: ChatTraces, judge: Judge) -> Iterator[Claim]:
    for message_id, found in traces.in_replies:
        yield claim_of(judge.verdict(found), message_id)
    for cell_id, author in traces.authorship.items():
        notebook = judge.notebook_with(author.file, cell_id)
        cell = notebook.cells.get(cell_id) if notebook else None
        if notebook and cell and cell.type == "markdown":
            address = address_of(cell, notebook, traces.chat_id)
            for found in traces.in_markdown(cell_id, cell.source):
                yield claim_of(judge.verdict(found), author.turn.message_id, address)


def _claims_just_written(
    traces: ChatTraces,
    turn: Turn,
    written: Mapping[str, str],
    notebook: PresentNotebook | None,
    judge: Judge,
) -> Iterator[Claim]:
    for cell_id, text in written.items():
        if notebook and (cell := notebook.cells.get(cell_id)):
            address = address_of(cell, notebook, traces.chat_id)
            for found in traces.in_open_turn(turn, cell.source, text):
                yield claim_of(judge.verdict(found), turn.message_id, address)
