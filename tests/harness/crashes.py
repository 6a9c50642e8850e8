"""Kills a server with SIGKILL at an exact point in its work."""

import httpx
import pytest

from harness.folders import write

# Python reports each file operation to its audit hooks just before doing it.
_CONFIGURATION = """\
import os, pathlib, signal, sys

def die_if_asked(event, arguments):
    if event in ("shutil.copyfile", "shutil.rmtree", "os.rename", "os.remove", "os.mkdir"):
        request = pathlib.Path.home() / f"die-at-{event}"
        if request.exists() and request.read_text() in str(arguments):
            request.unlink()
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_if_asked)
"""


def allow_crashes(folder):
    """Call this with the server's folder, before it starts."""
    write(folder / "home", {".jupyter/jupyter_server_config.py": _CONFIGURATION})


def crash(server, action, *, before, of):
    """Kill the server just before that operation on a path that holds `of`, and restart it."""
    (server.home / f"die-at-{before}").write_text(of)
    with pytest.raises(httpx.TransportError):
        action()
    server.process.wait()
    server.start()
