"""Processes that a command left running on its own, as `nohup … &` does."""

import asyncio
import shlex
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

import psutil

from paddock_jupyter.engines import processes
from paddock_jupyter.protocol.events import Event, ToolBackgrounded, ToolCall, ToolResult

_POLL_SECONDS = 0.5


class DetachedJobs:
    """Shows each as a background call, which also keeps the engine from being ended as idle."""

    def __init__(self, tag: str, emit: Callable[[Event], None]) -> None:
        self._tag = tag
        self._emit = emit
        self._calls: dict[psutil.Process, str] = {}
        self._watcher: asyncio.Task[None] | None = None

    def adopt(self) -> None:
        """At the end of a turn: what runs now was left running on purpose."""
        self.close()
        self._watcher = asyncio.create_task(self._watch())

    async def end(self, *, adopted_too: bool) -> None:
        for job in await asyncio.to_thread(_jobs, self._tag):
            if adopted_too or job not in self._calls:
                await asyncio.to_thread(processes.end_tree, job)
                if call_id := self._calls.pop(job, None):
                    self._emit(ToolResult(call_id=call_id, status="stopped"))

    def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()

    async def _watch(self) -> None:
        while True:
            # Again after each ending, since a job's children may live on.
            self._update(await asyncio.to_thread(_jobs, self._tag))
            if not self._calls:
                return
            while all(map(processes.is_alive, self._calls)):  # noqa: ASYNC110 - no event to await
                await asyncio.sleep(_POLL_SECONDS)

    def _update(self, jobs: dict[psutil.Process, str]) -> None:
        for job in jobs.keys() - self._calls.keys():
            call_id = self._calls[job] = str(uuid4())
            self._emit(
                ToolCall(
                    call_id=call_id,
                    name="Process",
                    kind="other",
                    title="Left running",
                    subject=jobs[job],
                    input={"pid": job.pid},
                )
            )
            self._emit(ToolBackgrounded(call_id=call_id))
        for job in self._calls.keys() - jobs.keys():
            summary = "Ended, with an exit code that only its own output can tell"
            self._emit(ToolResult(call_id=self._calls.pop(job), status="stopped", summary=summary))


def _jobs(tag: str) -> dict[psutil.Process, str]:
    """The top of each detached tree, with its command line. Blocks."""
    detached, jobs = processes.detached(tag), {}
    for process in detached:
        with suppress(psutil.Error):
            if processes.is_alive(process) and process.parent() not in detached:
                jobs[process] = shlex.join(process.cmdline())
    return jobs
