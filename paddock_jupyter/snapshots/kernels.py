"""Finds the kernel of a notebook, ready for snapshots."""

from weakref import WeakKeyDictionary

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.live_kernel import KernelMemory, LiveKernel, SnapshotLimits
from paddock_jupyter.snapshots.store import SnapshotStore


class LiveKernels:
    def __init__(
        self,
        notebooks: Notebooks,
        results: Results,
        store: SnapshotStore,
        limits: SnapshotLimits | None,
    ) -> None:
        """`limits` is None if snapshots are turned off."""
        self._notebooks = notebooks
        self._results = results
        self._store = store
        self._limits = limits
        self._memories: WeakKeyDictionary[KernelLife, KernelMemory] = WeakKeyDictionary()

    @property
    def is_enabled(self) -> bool:
        return self._limits is not None

    def memory_of(self, life: KernelLife) -> KernelMemory:
        return self._memories.setdefault(life, KernelMemory())

    async def is_busy(self, document: Document) -> bool:
        manager = await self._notebooks.kernels.manager_if_up(document.location)
        return manager is not None and manager.execution_state == "busy"

    async def running(self, document: Document) -> LiveKernel | None:
        self.check_enabled()
        channel = await self._notebooks.kernels.connect_if_running(document.location)
        return await self.on(document, channel) if channel else None

    async def running_or_new(self, document: Document) -> LiveKernel:
        if kernel := await self.running(document):
            return kernel
        notebook = await document.read()
        channel = await self._notebooks.kernels.connect_or_start(
            document.location, notebook.kernel_name, notebook.language
        )
        return await self.on(document, channel)

    async def on(self, document: Document, channel: Channel) -> LiveKernel:
        limits, language = self.check_enabled(), channel.manager.kernel_spec.language
        if language.lower() != "python":
            raise SnapshotError(f"that works only in Python, and this kernel runs {language}")
        life = await self._results.listen(document)
        if life is None or channel.is_outdated:
            raise SnapshotError("the kernel ended or restarted")
        memory, restores = self.memory_of(life), self._results.restores
        return LiveKernel(document, channel, life, memory, self._store, restores, limits)

    def check_enabled(self) -> SnapshotLimits:
        if self._limits is None:
            raise SnapshotError("the setting PaddockApp.kernel_snapshots turns that off")
        return self._limits
