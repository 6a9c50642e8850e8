"""The HTTP API of the server that started this kernel."""

import json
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
    """Empty outside a kernel. Jupyter names a kernel's connection file for its id."""
    shell = get_ipython()
    file = shell.config.get("IPKernelApp", {}).get("connection_file", "") if shell else ""
    return Path(file).stem.removeprefix("kernel-")


def call(method: str, path: str, body: Json | None = None) -> Json:
    with _exchange(method, path, json=body, timeout=_TIMEOUT) as response:
        return dict(json.loads(response.read()))


@contextmanager
def following(chat_id: str, after: int) -> Iterator[Iterator[Json]]:
    """The chat's events until it is idle."""
    query = {"after": after, "follow": 1, "kernel": kernel_id()}
    path = f"chats/{chat_id}/events"
    with _exchange("GET", path, params=query, timeout=_STREAM_TIMEOUT) as response:
        yield map(json.loads, _lines(response))


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """httpx's own would also split at U+2028 and its like, which JSON leaves in a string."""
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines


@contextmanager
def _exchange(method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
    try:
        server = server_file.read()
    except (KeyError, OSError):
        raise ChatError(
            "This Python was not started by a Jupyter server that runs Paddock. Install "
            "paddock-jupyter where Jupyter runs, restart Jupyter, and use one of its kernels."
        ) from None
    # A proxy must not see the key. The server is on this machine, by a name that its certificate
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
