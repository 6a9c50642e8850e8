"""Runs a check from the top, and remembers how the last check of each notebook ended."""

import asyncio
import os
import time
from pathlib import Path

from paddock_jupyter.kernel import server_file
from paddock_jupyter.notebooks.checks.findings import cells_to_run, findings_of
from paddock_jupyter.notebooks.checks.fingerprint import fingerprint
from paddock_jupyter.notebooks.checks.summary import summarise
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.kernels.live_runs import LiveRun
from paddock_jupyter.notebooks.kernels.manager import Kernels
from paddock_jupyter.notebooks.kernels.runs import Runs
from paddock_jupyter.storage.check_files import CheckFiles, StoredCheck


class Checks:
    def __init__(self, kernels: Kernels, runs: Runs, files: CheckFiles) -> None:
        self._kernels = kernels
        self._runs = runs
        self._files = files

    async def run(
        self, document: Document, notebook: Snapshot, live: LiveRun | None = None
    ) -> StoredCheck:
        """`notebook` must have been read with `whole=True`. Nothing in it is changed."""
        executions = await self._execute(document, notebook, live)
        findings = await asyncio.to_thread(findings_of, notebook, executions)
        check = StoredCheck(
            at=time.time(),
            fingerprint=await asyncio.to_thread(fingerprint, notebook),
            summary=summarise(findings, len(executions)),
            findings=findings,
        )
        await asyncio.to_thread(self._files.write, document.location.file, check)
        return check

    async def last(self, document: Document) -> StoredCheck | None:
        """It is about today's notebook only if their fingerprints are equal."""
        return await asyncio.to_thread(self._files.read, document.location.file)

    async def renamed(self, old: Path, new: Path) -> None:
        await asyncio.to_thread(self._files.rename, old, new)

    async def _execute(
        self, document: Document, notebook: Snapshot, live: LiveRun | None
    ) -> dict[str, Execution]:
        """The runs by cell id. It goes on after a failure, unless the kernel is gone."""
        executions: dict[str, Execution] = {}
        with_displays: list[Execution] = []
        environment = server_file.environment_for_check(os.environ)
        async with self._kernels.temporary(
            document.location, notebook.kernel_name, notebook.language, environment
        ) as channel:
            for position, cell in enumerate(cells_to_run(notebook), start=1):
                if live:
                    live.wait_for_kernel(cell, position)
                execution = await self._runs.code(
                    channel, cell.source, is_cell=True, starting=live.start if live else None
                )
                executions[cell.id] = execution
                if updates := execution.outputs.display_updates:
                    for earlier in with_displays:
                        earlier.outputs.update_displays(updates)
                    with_displays.append(execution)
                if not execution.succeeded and await channel.why_lost():
                    break
        return executions
