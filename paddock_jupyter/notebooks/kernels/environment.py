"""Finds out which versions a kernel has, and installs packages for it."""

import asyncio
import inspect
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from string import Template

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import packages
from paddock_jupyter.notebooks.kernels import silent
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.runs import Runs
from paddock_jupyter.notebooks.kernels.specs import KernelSpec

_SOURCE = inspect.getsource(packages)
_ANSWER_SECONDS = 5
_REPORT_MARK = "paddock-report:"


class KernelBusyError(Exception):
    pass


async def versions_on_disk(spec: KernelSpec, chat_folder: Path) -> str | None:
    """Ask the kernel's Python in a process of its own, so that the kernel need not run or be free.

    Returns None if the kernel has no known Python, if that is unsafe to start, or if it fails.
    """
    if spec.python is None:
        return None
    if spec.python == sys.executable and not spec.env:
        return await asyncio.to_thread(packages.describe_versions)
    own = {name: Template(value).safe_substitute(os.environ) for name, value in spec.env.items()}
    python, env = Path(spec.python), os.environ | own
    if await asyncio.to_thread(_loads_code_from, chat_folder, python, env):
        return None
    try:
        printed = await asyncio.to_thread(_print_versions, python, env)
    except (OSError, subprocess.SubprocessError):
        return None
    # A start-up file may have printed lines of its own.
    return printed.decode(errors="replace").strip().rpartition("\n")[2] or None


def _print_versions(python: Path, env: dict[str, str]) -> bytes:
    return subprocess.check_output(
        [python, "-"],
        input=f"{_SOURCE}\nprint(describe_versions())".encode(),
        # Python imports from its working folder, so that must not be the chat's.
        cwd=python.parent,
        env=env,
        stderr=subprocess.DEVNULL,
        timeout=_ANSWER_SECONDS,
    )


def _loads_code_from(folder: Path, python: Path, env: dict[str, str]) -> bool:
    """An agent edits its folder unasked, so starting such a Python would run unapproved code."""
    import_paths = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    places = [python, python.parent, *map(Path, import_paths)]
    return any(place.resolve().is_relative_to(folder.resolve()) for place in places)


async def versions_in_kernel(channel: Channel, spec: KernelSpec) -> str | None:
    """Ask the running kernel. Returns None if it gives no answer, and raises if it is busy."""

    def give_up_if_busy() -> None:
        if channel.manager.execution_state == "busy":
            raise KernelBusyError

    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            await channel.wait_until_free(give_up_if_busy)
        if spec.is_python:
            describe = "describe_versions()"
            if versions := await silent.evaluate(channel, _SOURCE, describe, _ANSWER_SECONDS):
                return versions
        async with asyncio.timeout(_ANSWER_SECONDS):
            info = await channel.kernel_info(give_up_if_busy)
    except TimeoutError:
        return None
    language = info.get("language_info") or {}
    return f"{language.get('name', spec.language)} {language.get('version', '')}".strip()


async def install(runs: Runs, channel: Channel, requirements: list[str]) -> str:
    """Install the packages and return a report.

    The kernel itself starts the installer, so it is the right one wherever the kernel runs.
    """
    uv = await asyncio.to_thread(shutil.which, "uv", path=sysconfig.get_path("scripts"))
    report = f"__import__('json').dumps(install({requirements!r}, {uv!r}))"
    program = f"{_SOURCE}\nprint({_REPORT_MARK!r} + {report})"
    execution = await runs.code(channel, f"__import__('builtins').exec({program!r}, {{}})")
    outputs = execution.visible_outputs()
    printed = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    if _REPORT_MARK not in printed:
        errors = [f"failed with {o['ename']}: {o['evalue']}" for o in outputs if "ename" in o]
        raise NotebookError(f"The installation {execution.trouble or ''.join(errors) or 'failed'}.")
    succeeded, text = json.loads(printed.partition(_REPORT_MARK)[2].partition("\n")[0])
    if not succeeded:
        raise NotebookError(text)
    return str(text)
