"""Describes a Python kernel's variables, even while it runs a cell."""

import asyncio
import inspect
import json
from collections.abc import Sequence
from functools import cache, partial
from types import ModuleType
from typing import Any

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel import (
    describe_variables,
    profile_tables,
    table_readers,
    value_text,
)
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.kernels.execution import Execution
from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.notebooks.tables.reports import Profile, profile_report
from paddock_jupyter.protocol.base import as_sent

_INSPECTORS = (value_text, table_readers, profile_tables, describe_variables)
# It marks the answer's line, since a library or a thread of the user's may print too.
_ANSWER = "paddock-answer:"
_CONTROL_SECONDS = 3
_TIMEOUT_SECONDS = 30

_source_of = cache(inspect.getsource)


class _BusyError(NotebookError):
    pass


async def describe(channel: Channel, name: str | None, room: int, *, may_call_repr: bool) -> str:
    """List the variables or describe one. A table's profile fits in `room` characters."""
    call = "describe(namespace, name, may_call_repr)"
    found = await call_in_kernel(channel, _INSPECTORS, call, name=name, may_call_repr=may_call_repr)
    if "profile" in found:
        return profile_report(found["text"], Profile(**found["profile"]), room)
    return str(found["text"])


async def outline(channel: Channel) -> dict[str, str]:
    """The type, shape and columns of each variable, by its name. The oldest comes first."""
    found = await call_in_kernel(channel, _INSPECTORS, "outline(namespace)")
    return {as_sent(name): as_sent(text) for name, text in found.items()}


async def displayed_table(
    channel: Channel, execution_count: int | None, shape: tuple[int, int], text: str
) -> Profile | None:
    """All the columns of the table that was displayed as `text`, if the kernel still has it."""
    call = "displayed_table(namespace, count, shape, text)"
    found = await call_in_kernel(
        channel, _INSPECTORS, call, count=execution_count, shape=shape, text=text
    )
    return Profile(**found) if found else None


async def call_in_kernel(
    channel: Channel, modules: Sequence[ModuleType], call: str, **values: object
) -> Any:
    """Evaluate `call` in the kernel, and return its result, which must be JSON.

    The modules' sources run first, all in one namespace, which is how they find each other's
    names. `call` can also use `values`, and `namespace`, which holds the user's variables.
    """
    language = channel.manager.kernel_spec.language
    if language.lower() != "python":
        raise NotebookError(
            f"Variables can be inspected only in Python, and this kernel's language is {language}. "
            "Print them with kernel_run."
        )
    encoded = await asyncio.to_thread(json.dumps, values)
    program = "\n".join(
        [
            *(f"exec({_source_of(module)!r})" for module in modules),
            "import json",
            f"globals().update(json.loads({encoded!r}))",
            f"print('\\n{_ANSWER}' + json.dumps({call}))",
        ]
    )
    # The code runs in a namespace of its own, so that it adds no name to the user's. A lambda's
    # `__globals__` gives it the user's namespace even if they have redefined `globals`.
    code = f"__import__('builtins').exec({program!r}, {{'namespace': (lambda: 0).__globals__}})"
    execution = Execution(channel, code)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            await _run_beside_any_cell(channel, execution)
    except TimeoutError:
        raise NotebookError(f"The kernel gave no answer in {_TIMEOUT_SECONDS} s.") from None
    outputs = execution.outputs.as_list()
    printed = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    try:
        answer, _ = json.JSONDecoder().raw_decode(printed.partition(f"\n{_ANSWER}")[2])
    except ValueError:
        text = render(outputs).text
        raise NotebookError(f"The inspection failed. Try kernel_run.\n{text[-1000:]}") from None
    return answer


async def _run_beside_any_cell(channel: Channel, execution: Execution) -> None:
    """Run the code now, in a subshell if the kernel is busy.

    A subshell is a second thread in the kernel, with the same variables.
    """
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
