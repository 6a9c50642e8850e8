"""Sends the snapshot code to a kernel, calls it, and waits for the process that it forks."""

import asyncio
import inspect
import json
import os
import signal
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle.cloudpickle
import psutil

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import snapshots as package
from paddock_jupyter.notebooks.in_kernel.snapshots import install, main
from paddock_jupyter.notebooks.kernels import silent
from paddock_jupyter.notebooks.kernels.channel import POLL_SECONDS, Channel, finishes_within

# Stored pickles refer to these two names, so they must stay.
_PACKAGE = "_paddock_snapshots"
_CLOUDPICKLE = "_paddock_cloudpickle"
# Each comes after those that it imports.
_MODULES = (
    *("errors", "time_limit", "chunks", "output", "rebuilding", "arrays", "scope"),
    *("pandas_objects", "pickler", "sharing", "settings", "saving", "loading", "forking", "main"),
)
_FIRST_POLL_SECONDS = 0.002
_LAST_POLL_SECONDS = 0.05


class SnapshotError(NotebookError):
    """`cause` is a phrase that can follow "because"."""

    def __init__(self, cause: str, outcome: str = "The variables cannot be saved") -> None:
        super().__init__(self.sentence(cause, outcome))
        self.cause = cause

    def with_outcome(self, outcome: str) -> str:
        return self.sentence(self.cause, outcome)

    @staticmethod
    def sentence(cause: str, outcome: str) -> str:
        return f"{outcome}, because {cause}."


class KernelBusyError(SnapshotError):
    def __init__(self) -> None:
        super().__init__("the kernel is running a cell", "The variables cannot be reached")

    @staticmethod
    def sentence(cause: str, outcome: str) -> str:
        return f"{outcome}, because {cause}. Wait for it to end, or interrupt it, and try again."


async def install_code(channel: Channel) -> None:
    source, sources = await asyncio.to_thread(_sources)
    await _evaluate(channel, source, f"install({sources!r})")


async def call(channel: Channel, folder: Path, request: dict[str, Any]) -> dict[str, Any]:
    """The kernel must be free, and have the code."""

    def write() -> None:
        (folder / main.RESULT_FILE).unlink(missing_ok=True)
        (folder / main.REQUEST_FILE).write_text(json.dumps(request))

    try:
        await asyncio.to_thread(write)
    except OSError as error:
        raise SnapshotError(f"writing to the disk failed ({error.strerror})") from None
    expression = f"sys.modules['{_PACKAGE}.main'].run({str(folder)!r})"
    return dict(json.loads(await _evaluate(channel, "import sys", expression)))


async def wait_for_result(folder: Path, pid: int | None) -> dict[str, Any]:
    """Cancelling this ends the process that writes the snapshot."""
    file, pause = folder / main.RESULT_FILE, _FIRST_POLL_SECONDS
    process = None
    with suppress(psutil.Error):
        process = psutil.Process(pid) if pid else None
    try:
        while await asyncio.to_thread(lambda: _is_alive(process) and not file.exists()):
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _LAST_POLL_SECONDS)
        result = dict(json.loads(await asyncio.to_thread(file.read_bytes)))
    except FileNotFoundError:
        _end_group(process)
        raise SnapshotError("the process that saved them was killed, or could not write") from None
    except asyncio.CancelledError:
        _end_group(process)
        raise
    if "error" in result:
        raise SnapshotError(result["error"])
    return result


async def _evaluate(channel: Channel, program: str, expression: str) -> str:
    """This waits for as long as the kernel lives, since the code there has its own time limits."""
    answer = asyncio.create_task(silent.evaluate(channel, program, expression, None))
    try:
        while not await finishes_within(answer, POLL_SECONDS):
            if reason := await channel.why_lost():
                raise SnapshotError(f"the kernel {reason}")
    finally:
        answer.cancel()
    if (text := answer.result()) is None:
        raise SnapshotError(
            "the kernel did not run Paddock's code, which needs Python 3.9 or later"
        )
    return text


@cache
def _sources() -> tuple[str, dict[str, str]]:
    folder = Path(package.__file__).parent
    sources = {_CLOUDPICKLE: inspect.getsource(cloudpickle.cloudpickle), _PACKAGE: ""}
    for name in _MODULES:
        sources[f"{_PACKAGE}.{name}"] = (folder / f"{name}.py").read_text("utf-8")
    return inspect.getsource(install), sources


def _is_alive(process: psutil.Process | None) -> bool:
    with suppress(psutil.Error):
        return bool(process and process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _end_group(process: psutil.Process | None) -> None:
    """A worker outlives a supervisor that was killed. While it does, the id is not used again."""
    if (
        sys.platform != "win32"
        and process
        and (process.is_running() or not psutil.pid_exists(process.pid))
    ):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
