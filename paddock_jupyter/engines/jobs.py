"""Tracks the processes that a command detached and left running, as `nohup … &` does."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import uuid4

import psutil

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines import processes
from paddock_jupyter.protocol.events import Event, ToolBackgrounded, ToolCall, ToolResult

_POLL_SECONDS = 0.5


class DetachedJobs:
    """Shows each job as a background call, which also keeps an idle engine from being closed."""

    def __init__(self, tag: str, emit: Callable[[Event], None]) -> None:
        self._tag = tag
        self._emit = emit
        self._calls: dict[psutil.Process, str] = {}
        self._watcher = BackgroundTasks()
        self._first_scan = BackgroundTasks()

    def track_running(self) -> None:
        """Call this when a turn completes. Any job that still runs was left running on purpose."""
        self.close()
        scan = self._first_scan.track(self._scan())
        self._watcher.start("Watching detached processes", self._watch(scan))

    async def wait_until_reported(self) -> None:
        """Wait until the jobs that the last turn left running have been found and emitted."""
        await self._first_scan.wait()

    async def end(self, *, include_tracked: bool) -> None:
        """End the current turn's jobs. With `include_tracked`, also those of earlier turns."""
        for job in await asyncio.to_thread(_find_jobs, self._tag):
            if include_tracked or job not in self._calls:
                await asyncio.to_thread(processes.end_tree, job)
                if call_id := self._calls.pop(job, None):
                    self._emit(ToolResult(call_id=call_id, status="stopped"))

    def close(self) -> None:
        self._first_scan.cancel_nowait()
        self._watcher.cancel_nowait()

    async def _watch(self, first_scan: Awaitable[None]) -> None:
        await first_scan
        while self._calls:
            await asyncio.sleep(_POLL_SECONDS)
            # Scan again whenever a job ends, because its children may still be running.
            if not all(map(processes.is_alive, self._calls)):
                await self._scan()

    async def _scan(self) -> None:
        jobs = await asyncio.to_thread(_find_jobs, self._tag)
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


def _find_jobs(tag: str) -> dict[psutil.Process, str]:
    """The root process of each detached tree, with its command line. This blocks."""
    detached = processes.detached(tag)
    jobs = {}
    for process in detached:
        with suppress(psutil.Error):
            if processes.is_alive(process) and process.parent() not in detached:
                jobs[process] = processes.command_line(process)
    return jobs
