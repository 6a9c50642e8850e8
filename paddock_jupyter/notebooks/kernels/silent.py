"""Evaluates an expression in a Python kernel, and leaves no output, name or history behind."""

import ast
import asyncio
from contextlib import suppress

from paddock_jupyter.notebooks.kernels.channel import Channel


async def evaluate(
    channel: Channel, program: str, expression: str, seconds: float | None
) -> str | None:
    """Run the program in a namespace of its own, and return the expression's value there as text.

    Returns None if that fails or takes too long. A busy kernel still runs it once it is free.
    """
    builtins = "__import__('builtins')"
    run_both = f"{builtins}.exec({program!r}, own) or {builtins}.eval({expression!r}, own)"
    content = {
        "code": "",
        "silent": True,
        "store_history": False,
        "user_expressions": {"value": f"(lambda own: {run_both})({{}})"},
        "allow_stdin": False,
        "stop_on_error": False,
    }
    async with channel.request("execute_request", content) as reply:
        await asyncio.wait([reply], timeout=seconds)
    if reply.done():
        await channel.end_own_request()
        with suppress(KeyError, SyntaxError, ValueError):
            value = reply.result()["user_expressions"]["value"]["data"]["text/plain"]
            return str(ast.literal_eval(value))
    return None
