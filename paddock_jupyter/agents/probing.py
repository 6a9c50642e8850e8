"""Asks an MCP server for its tools, as an engine will."""

import asyncio
import tempfile
from contextlib import AsyncExitStack
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from paddock_jupyter.engines.thread import new_loop
from paddock_jupyter.protocol.agents import Connection
from paddock_jupyter.protocol.errors import UnavailableError

_DETAIL_CHARACTERS = 300


def probe(connection: Connection, seconds: float) -> dict[str, str]:
    """Return the description of each of the server's tools, by the tool's name.

    This blocks, and must run on a thread that has no event loop.
    """
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
        asyncio.Runner(loop_factory=new_loop) as runner,
    ):
        try:
            # On Windows the file comes in a wrapper, which type checkers do not take for one.
            stream: Any = errors
            return runner.run(asyncio.wait_for(_tools(connection, stream), seconds))
        except TimeoutError:
            cause = f"it gave no answer in {seconds:g} s."
        except Exception as error:
            errors.seek(0)
            cause = f"{_innermost(error)}. {errors.read()}"
    for secret in connection.secrets.values():
        # A header's value may be "Bearer KEY", and the server may name only the key.
        for part in (secret, *secret.split()[-1:]):
            cause = cause.replace(part, "…")
    first, _, detail = cause.strip().partition(". ")
    cause = f"{first}. {detail[-_DETAIL_CHARACTERS:]}" if detail else first
    raise UnavailableError(f"The connection “{connection.name}” failed: {cause}")


async def _tools(connection: Connection, errors: TextIO) -> dict[str, str]:
    async def note_refusal(response: httpx2.Response) -> None:
        if response.is_error and response.request.method == "POST":
            errors.write(f"HTTP {response.status_code} {response.reason_phrase}")

    async with AsyncExitStack() as stack:
        if connection.url:
            http = await stack.enter_async_context(
                httpx2.AsyncClient(
                    headers=connection.secrets, event_hooks={"response": [note_refusal]}
                )
            )
            transport = streamable_http_client(connection.url, http_client=http)
        else:
            command = StdioServerParameters(
                command=connection.command,
                args=connection.args,
                env=connection.secrets,
                # Each chat starts the server in the chat's own folder, so the server must work from
                # any folder.
                cwd=stack.enter_context(tempfile.TemporaryDirectory()),
            )
            transport = stdio_client(command, errors)
        client = await stack.enter_async_context(Client(transport, mode="legacy"))
        tools, cursor = dict[str, str](), None
        while True:
            page = await client.list_tools(cursor=cursor)
            tools |= {tool.name: tool.description or "" for tool in page.tools}
            if not (cursor := page.next_cursor):
                return tools


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).rstrip(".") or type(error).__name__
