"""Looks at a Python kernel's variables, also while it runs a cell."""

import asyncio
import inspect
from functools import partial

from paddock_jupyter.notebooks import describe_variables
from paddock_jupyter.notebooks.channel import Channel
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.execution import Execution
from paddock_jupyter.notebooks.rendering import render

_SOURCE = inspect.getsource(describe_variables)
_CONTROL_SECONDS = 3
_PATIENCE_SECONDS = 30


class _BusyError(NotebookError):
    pass


async def describe(channel: Channel, name: str | None) -> str:
    language = channel.manager.kernel_spec.language
    if language.lower() != "python":
        raise NotebookError(
            f"Variables can be inspected only in Python, and this kernel's language is {language}. "
            "Print them with kernel_run."
        )
    # In a namespace of its own, so that it leaves no name among the user's.
    program = f"{_SOURCE}\nprint(describe(namespace, {name!r}))"
    code = f"__import__('builtins').exec({program!r}, {{'namespace': (lambda: 0).__globals__}})"
    execution = Execution(channel, code)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await _run_beside_any_cell(channel, execution)
    except TimeoutError:
        raise NotebookError(f"The kernel gave no answer in {_PATIENCE_SECONDS} s.") from None
    text = render(execution.outputs.as_list()).text
    if not execution.succeeded:
        raise NotebookError(f"The inspection failed. Try kernel_run.\n{text[-1000:]}")
    return text


async def _run_beside_any_cell(channel: Channel, execution: Execution) -> None:
    """A subshell is a second thread in the kernel, with the same variables."""
    try:
        await channel.wait_until_free(partial(_give_up_if_busy, channel))
        await execution.run(is_cell=False)
    except _BusyError:
        created = await channel.control("create_subshell_request", {}, _CONTROL_SECONDS)
        subshell = created.get("subshell_id")
        if not subshell:
            raise
        try:
            await channel.wait_until_free(lambda: None, subshell)
            await execution.run(is_cell=False, subshell=subshell)
        finally:
            ending = {"subshell_id": subshell}
            await channel.control("delete_subshell_request", ending, _CONTROL_SECONDS)


def _give_up_if_busy(channel: Channel) -> None:
    if channel.manager.execution_state == "busy":
        raise _BusyError(
            "The kernel is running a cell, and cannot be inspected meanwhile: that needs "
            "ipykernel 7. Try again when the cell has ended."
        )
