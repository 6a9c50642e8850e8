"""Which of a notebook's results are still true, and what agents have run."""

from collections.abc import Collection

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.results.agent_runs import AgentRun, AgentRuns
from paddock_jupyter.results.assessing import Assessors, NotebookStates, PlanRequest
from paddock_jupyter.results.kernel_lives import KernelLife, KernelLives
from paddock_jupyter.results.recorder import AgentCall, Recorder
from paddock_jupyter.results.restores import Restores
from paddock_jupyter.results.views import NotebookViews
from paddock_jupyter.storage.result_tables import ResultTables


class Results:
    def __init__(self, notebooks: Notebooks, tables: ResultTables) -> None:
        self._notebooks = notebooks
        self._lives = KernelLives()
        self._assessors = Assessors()
        self._agent_runs = AgentRuns(tables)
        self.views = NotebookViews(tables)
        self.restores = Restores()

    async def listen(self, document: Document) -> KernelLife | None:
        """Record what the notebook's kernel runs from now on, if it has one that is up."""
        manager = await self._notebooks.kernels.manager_if_up(document.location)
        return self._lives.of(manager) if manager else None

    async def assess(
        self, document: Document, notebook: Snapshot | None = None, *, with_plan: bool = False
    ) -> NotebookStates:
        """This never starts a kernel or waits for a busy one. Pass `notebook` if just read."""
        life = await self.listen(document)
        return await self.assess_in(life, document, notebook, PlanRequest() if with_plan else None)

    async def assess_in(
        self,
        life: KernelLife | None,
        document: Document,
        notebook: Snapshot | None = None,
        request: PlanRequest | None = None,
    ) -> NotebookStates:
        """As `assess`, with what `listen` has just returned."""
        if life:
            await life.wait_for_history()
        notebook = notebook or await document.read()
        return await self._assessors.assess(document, notebook, life, request)

    async def plan_when_free(
        self, document: Document, names: Collection[str] | None = None
    ) -> NotebookStates:
        """Save the notebook and plan Run stale cells, after the cells that run or are queued.

        With `names`, plan only the cells that make those variables.
        """
        if channel := await self._notebooks.kernels.connect_if_running(document.location):
            life = self._lives.of(channel.manager)
            await self._notebooks.runs.wait_until_free(channel)
            await life.wait_for_history(is_free=True)
        notebook = await document.save()
        return await self.assess_in(
            await self.listen(document), document, notebook, PlanRequest(names)
        )

    def recorder(self, channel: Channel, document: Document, agent: AgentCall | None) -> Recorder:
        record, runs = self._lives.of(channel.manager).record, self._notebooks.runs
        return Recorder(runs, channel, document, record, self._agent_runs, agent)

    async def agent_runs(self, turn_ids: Collection[str]) -> list[AgentRun]:
        """Oldest first. They outlive the kernel and the server, and a fork has them too."""
        return await self._agent_runs.of_turns(turn_ids)

    async def close(self) -> None:
        self._lives.close()
        await self._assessors.close()
        await self._agent_runs.close()
        await self.views.close()
