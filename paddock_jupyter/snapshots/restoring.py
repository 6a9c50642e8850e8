"""Loads a whole snapshot into a notebook's kernel, and offers that once its kernel has ended."""

import asyncio
from dataclasses import dataclass
from typing import Any

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.checkpoints.snapshot_records import KeptSnapshot
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.in_kernel.snapshots.loading import LoadRequest
from paddock_jupyter.protocol.changes import RestoredVariables, RestoreOffer
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.results.restores import Restore
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.kernels import LiveKernels
from paddock_jupyter.snapshots.live_kernel import LiveKernel, Load
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.moving import left_out_list, record_restore, setting_json
from paddock_jupyter.snapshots.store import SnapshotStore, make_latest

# Long enough for a kernel to start.
_PATIENCE_SECONDS = 60
_BUSY_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Restorer:
    kernels: LiveKernels
    store: SnapshotStore
    results: Results
    tasks: BackgroundTasks

    async def offer(self, document: Document) -> RestoreOffer | None:
        """There is one while cells that made saved variables have not run in the present kernel."""
        kept = await self._from_earlier_life(document)
        if kept is None:
            return None
        saved = await self.store.get(kept.snapshot)
        found = await self.results.assess(document, await document.read(as_shown=True))
        names = saved.variables.keys() - saved.left_out.keys()
        missing, made = set[str](), set[str]()
        for state in found.states.values():
            (missing if state.state == "not_run" else made).update(state.defines)
        has_run_nothing = found.life is None or not found.life.record.entries
        if not (names & (missing - made) or (names and has_run_nothing)):
            return None
        return RestoreOffer(
            snapshot=saved.name,
            at=int(saved.at * 1000),
            variables=sorted(names),
            variables_left_out=left_out_list(_path_of(document), saved.left_out),
            replaces=sorted(names & made),
        )

    async def find(
        self, document: Document, name: str | None = None, *, prefers_earlier_life: bool = False
    ) -> SavedKernel:
        """The notebook's last snapshot, or its recent one of that name."""
        self.kernels.check_enabled()
        kept = await self._from_earlier_life(document) if prefers_earlier_life else None
        if kept is None:
            latest = await self._latest(document)
            kept = next((one for one in latest if name in (None, one.snapshot)), None)
        if kept is None:
            raise NotFoundError(
                f"No variables are saved for {document.location.name}. Paddock saves them when an "
                "agent runs code in a notebook's kernel."
            )
        return await self.store.get(kept.snapshot)

    async def restore(self, document: Document, saved: SavedKernel) -> RestoredVariables:
        """Starts a kernel if needed. Variables that the snapshot does not have are left alone."""
        kernel = await self.kernels.running_or_new(document)
        done: asyncio.Future[RestoredVariables] = asyncio.get_running_loop().create_future()
        # It must finish even if the caller goes, or the cells' states would not follow the kernel.
        task = self.tasks.start("Restoring variables", self._restore(kernel, saved, done))
        either: list[asyncio.Future[Any]] = [done, task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            task.result()
        return done.result()

    async def _restore(
        self, kernel: LiveKernel, saved: SavedKernel, done: asyncio.Future[RestoredVariables]
    ) -> None:
        is_busy = kernel.channel.manager.execution_state == "busy"
        patience = _BUSY_PATIENCE_SECONDS if is_busy else _PATIENCE_SECONDS
        async with self.store.working() as folder:
            history, load = await self.store.history(saved), self._load(saved)
            saving = await kernel.begin(folder, patience=patience, load=load)
            lost = saved.left_out | saving.answer["loaded"]["failed"]
            restored = saved.variables.keys() - lost.keys()
            restore = Restore(
                source=history,
                next_count=saving.next_count,
                restored=restored,
                lost={*lost, *saved.lost},
                is_whole=True,
                settings=load.request.settings.keys(),
            )
            record_restore(kernel, saving, restore)
            kernel.memory.has_restored = True
            kernel.memory.lost.update(restore.lost)
            history = await kernel.history(saving)
            left_out = left_out_list(_path_of(kernel.document), lost)
            done.set_result(
                RestoredVariables(variables=sorted(restored), variables_left_out=left_out)
            )
            now = await kernel.finish(folder, saving, history)
            file = kernel.document.location.file
            await self.store.with_records(lambda records: make_latest(records, now, file))

    def _load(self, saved: SavedKernel) -> Load:
        names = list(saved.part_of)
        settings = [name for name, setting in saved.settings.items() if setting]
        request = LoadRequest(
            objects_folder=str(self.store.objects_folder),
            parts=[part.model_dump() for part in saved.parts],
            bind=names,
            remove=[],
            settings={name: setting_json(saved, name) for name in settings},
            imports=saved.imports,
            module_contents={name: saved.variables[name].module_content for name in names},
            all_or_nothing=False,
        )
        return Load(request, dict.fromkeys(names, saved), dict.fromkeys(settings, saved))

    async def _latest(self, document: Document) -> list[KeptSnapshot]:
        return await self.store.with_records(lambda records: records.latest(document.location.file))

    async def _from_earlier_life(self, document: Document) -> KeptSnapshot | None:
        latest = await self._latest(document) if self.kernels.is_enabled else []
        life = await self.results.listen(document) if latest else None
        if life and (self.kernels.memory_of(life).has_restored or life.language != "python"):
            return None
        return next((kept for kept in latest if life is None or kept.life_id != life.id), None)


def _path_of(document: Document) -> str:
    return document.location.path or document.location.name
