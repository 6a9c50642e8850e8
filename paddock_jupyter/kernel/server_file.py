"""How a kernel finds the server that started it: an owner-only file, named in its environment.

A server that has only a password has no token to give, so the file holds a key of its own.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir, secure_write

KEY_HEADER = "X-Paddock-Key"
NOT_SENT_IN_CHECK = "A check from the top sends no message to an agent."
_VARIABLE = "PADDOCK_SERVER_FILE"
_CHECK_VARIABLE = "PADDOCK_IS_CHECK"


@dataclass(frozen=True)
class Server:
    """How to reach the server. `socket` is empty unless it listens on a Unix socket."""

    url: str
    socket: str
    key: str


def announce() -> Path:
    """Return this server's file, and name it in the environment that kernels will inherit."""
    path = Path(jupyter_runtime_dir(), f"paddock-{os.getpid()}.json")
    os.environ[_VARIABLE] = str(path)
    return path


def environment_for_check(environment: Mapping[str, str]) -> dict[str, str]:
    """Neither a check's kernel nor a process that it starts can find the server to start a turn."""
    kept = {name: value for name, value in environment.items() if name != _VARIABLE}
    return kept | {_CHECK_VARIABLE: "1"}


def is_in_check() -> bool:
    return _CHECK_VARIABLE in os.environ


def write(path: Path, server: Server) -> None:
    with secure_write(str(path)) as file:
        json.dump(asdict(server), file)


def read() -> Server:
    """Raises KeyError or OSError if there is no such server."""
    fields = json.loads(Path(os.environ[_VARIABLE]).read_bytes())
    return Server(fields["url"], fields["socket"], fields["key"])
