"""The note that tells an agent about a notebook's kernel, once for each life of that kernel."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels import environment
from paddock_jupyter.notebooks.kernels.manager import Kernels, RunningKernel

_MAX_CHARACTERS = 390
_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class _Told:
    kernel_name: str
    # None if the kernel had not been started.
    kernel: RunningKernel | None
    # False while the versions are still to be asked of the running kernel.
    is_complete: bool


class EnvironmentNotes:
    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        # For each notebook, what was told to each reader.
        self._told: WeakKeyDictionary[Document, dict[str, _Told]] = WeakKeyDictionary()

    async def take(
        self, document: Document, reader: str, chat_folder: Path, *, may_use_kernel: bool
    ) -> str:
        """Return the note, or "" if the reader has had it or there is nothing to tell yet.

        `may_use_kernel` means that the chat was just allowed to run code in the kernel.
        """
        kernel = await self._kernels.running(document.location)
        readers = self._told.setdefault(document, {})
        told = readers.get(reader)
        if told and kernel and told.kernel is None and told.kernel_name == kernel.name:
            # The kernel that the reader was told to expect has started since.
            told = readers[reader] = _Told(kernel.name, kernel, told.is_complete)
        asks_kernel = may_use_kernel and kernel is not None
        if told and kernel in (None, told.kernel) and (told.is_complete or not asks_kernel):
            return ""
        try:
            note, now_told = await self._write(
                document, kernel, chat_folder, asks_kernel=asks_kernel
            )
        except NotebookError:
            # The notebook or its kernel is unusable, which the tools that need them report.
            readers[reader] = _Told("", kernel, is_complete=True)
            return ""
        # A parallel call may have told the same meanwhile.
        if readers.get(reader) == now_told:
            return ""
        readers[reader] = now_told
        return note

    def forget(self, document: Document) -> None:
        """The environment has changed, so every reader is told again."""
        self._told.pop(document, None)

    async def _write(
        self,
        document: Document,
        kernel: RunningKernel | None,
        chat_folder: Path,
        *,
        asks_kernel: bool,
    ) -> tuple[str, _Told]:
        notebook, specs = await document.read(), self._kernels.specs
        if kernel:
            spec = await specs.named(kernel.name)
        else:
            spec = await specs.for_notebook(notebook.kernel_name, notebook.language)
        versions = await environment.versions_on_disk(spec, chat_folder)
        is_complete = versions is not None
        if asks_kernel and not is_complete:
            channel = await self._kernels.connect_if_running(document.location)
            if channel:
                with suppress(environment.KernelBusyError):
                    versions = await environment.versions_in_kernel(channel, spec)
                    is_complete = True
        note = "Environment: "
        wanted = (notebook.kernel_name or spec.name).lower()
        if wanted not in [installed.name.lower() for installed in await specs.installed()]:
            note += f"the notebook names “{wanted[:_NAME_CHARACTERS]}”, which is not installed, so "
        note += f"the kernel is {spec.name[:_NAME_CHARACTERS]}. It runs {versions or spec.language}"
        if len(note) > _MAX_CHARACTERS:
            note = note[:_MAX_CHARACTERS].rpartition(",")[0] + " and more"
        return f"{note}.", _Told(spec.name, kernel, is_complete)
