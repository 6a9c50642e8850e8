"""How a kernel finds the server that started it: an owner-only file, named in its environment.

A server that has only a password has no token to give, so the file holds a key of its own.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir, secure_write

KEY_HEADER = "X-Paddock-Key"
_VARIABLE = "PADDOCK_SERVER_FILE"


@dataclass(frozen=True)
class Server:
    """`socket` is empty unless it listens on a Unix socket."""

    url: str
    socket: str
    key: str


def announce() -> Path:
    """Names this process's file for the kernels that it will start."""
    path = Path(jupyter_runtime_dir(), f"paddock-{os.getpid()}.json")
    os.environ[_VARIABLE] = str(path)
    return path


def write(path: Path, server: Server) -> None:
    with secure_write(str(path)) as file:
        json.dump(asdict(server), file)


def read() -> Server:
    """Raises KeyError or OSError if there is no such server."""
    fields = json.loads(Path(os.environ[_VARIABLE]).read_bytes())
    return Server(fields["url"], fields["socket"], fields["key"])
