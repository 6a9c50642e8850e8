"""The HTTP API of the server that started this kernel."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from IPython.core.getipython import get_ipython

from paddock_jupyter.kernel import server_file

Json = dict[str, Any]

_TIMEOUT = httpx.Timeout(60)
# A turn may be silent for as long as a cell runs or an approval waits.
_STREAM_TIMEOUT = httpx.Timeout(60, read=None)


class ChatError(Exception):
    """A message was refused, or its turn failed or was stopped. The text names the cause."""


def kernel_id() -> str:
    """Return this kernel's id, taken from its connection file's name, or "" outside a kernel."""
    shell = get_ipython()
    file = shell.config.get("IPKernelApp", {}).get("connection_file", "") if shell else ""
    return Path(file).stem.removeprefix("kernel-")


def call(method: str, path: str, body: Json | None = None) -> Json:
    with _exchange(method, path, json=body, timeout=_TIMEOUT) as response:
        return dict(json.loads(response.read()))


@contextmanager
def following(chat_id: str, after: int) -> Iterator[Iterator[Json]]:
    """Stream the chat's events after `after`, until the chat is idle."""
    query = {"after": after, "follow": 1, "kernel": kernel_id()}
    path = f"chats/{chat_id}/events"
    with _exchange("GET", path, params=query, timeout=_STREAM_TIMEOUT) as response:
        yield map(json.loads, _lines(response))


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """Split the body at newlines only.

    httpx's `iter_lines` also splits at characters such as U+2028, which JSON leaves unescaped
    inside strings.
    """
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


@contextmanager
def _exchange(method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
    if server_file.is_in_check():
        # The check reads this line, so it knows even if the cell catches the error.
        print(server_file.NOT_SENT_IN_CHECK, file=sys.stderr)
        raise ChatError(server_file.NOT_SENT_IN_CHECK)
    try:
        server = server_file.read()
    except (KeyError, OSError):
        raise ChatError(
            "This Python was not started by a Jupyter server that runs Paddock. Install "
            "paddock-jupyter where Jupyter runs, restart Jupyter, and use one of its kernels."
        ) from None
    # An explicit transport bypasses any proxy, which must not see the key. The certificate is not
    # verified, since the server is on this machine and is reached by a name that its certificate
    # will not have.
    transport = httpx.HTTPTransport(uds=server.socket or None, verify=False)
    address = f"{server.url}paddock/api/kernel/{path}"
    try:
        with (
            httpx.Client(transport=transport, headers={server_file.KEY_HEADER: server.key}) as http,
            http.stream(method, address, **options) as response,
        ):
            if not response.is_success:
                raise ChatError(_refusal(response))
            yield response
    except httpx.TransportError as error:
        raise ChatError(f"The Jupyter server cannot be reached: {error!r}") from None


def _refusal(response: httpx.Response) -> str:
    try:
        return str(json.loads(response.read())["message"])
    except (ValueError, KeyError):
        return f"The Jupyter server answered with HTTP {response.status_code}."
