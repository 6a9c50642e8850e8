"""Does heavy work in a short-lived process, where it cannot stall, swell or crash the server."""

import asyncio
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from paddock_jupyter.notebooks.errors import NotebookError

_MAX_ERROR_CHARACTERS = 600
_PROGRAM = "import {module}, {here}; {here}.serve({module}.{function})"


async def run_in_worker(function: str, arguments: dict[str, Any], seconds: float) -> Any:
    """Call a function, given by its dotted name, in a new process. It takes and returns JSON.

    The process works in an empty folder, which is deleted afterwards. Any failure is raised as a
    NotebookError.
    """
    module, _, name = function.rpartition(".")
    program = _PROGRAM.format(module=module, function=name, here=__name__)
    started: list[subprocess.Popen[bytes]] = []
    try:
        return await asyncio.to_thread(_run, program, arguments, seconds, started.append)
    finally:
        # After a Stop, the thread is still waiting for the process.
        for process in started:
            process.kill()


def _run(
    program: str,
    arguments: dict[str, Any],
    seconds: float,
    on_start: Callable[[subprocess.Popen[bytes]], None],
) -> Any:
    command, pipe = [sys.executable, "-c", program], subprocess.PIPE
    with (
        tempfile.TemporaryDirectory(prefix="paddock-") as folder,
        subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe) as process,
    ):
        on_start(process)
        try:
            printed, errors = process.communicate(json.dumps(arguments).encode(), seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            raise NotebookError(f"It took more than {seconds:.0f} s.") from None
    if process.returncode != 0:
        last_words = errors.decode(errors="replace").strip()[-_MAX_ERROR_CHARACTERS:]
        raise NotebookError(f"Its process ended with status {process.returncode}. {last_words}")
    # A library may have printed something before the answer.
    answer = json.loads(printed.splitlines()[-1])
    if "error" in answer:
        raise NotebookError(answer["error"])
    return answer["result"]


def serve(function: Callable[..., object]) -> None:
    """The worker's side: read the arguments, call the function and print the answer."""
    try:
        answer = {"result": function(**json.load(sys.stdin))}
    except Exception as error:
        answer = {"error": str(error)[:_MAX_ERROR_CHARACTERS] or type(error).__name__}
    print(f"\n{json.dumps(answer)}")
