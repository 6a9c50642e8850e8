"""Finding and ending all that an engine started. Every function blocks.

A process tree falls apart when its root is killed, so processes are found by a tag in their
environment, which children inherit and which outlives both their parent and the server.
"""

import os
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

TAG_VARIABLE = "PADDOCK_PROCESS_TAG"

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01


def tagged(tag: str) -> set[psutil.Process]:
    """The processes that carry the tag, with their descendants, which may have dropped it."""
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if pid != os.getpid() and process.environ().get(TAG_VARIABLE) == tag:
                found |= {process, *process.children(recursive=True)}
    return found


def detached(tag: str) -> set[psutil.Process]:
    """The tagged processes that have left this server's tree, as `nohup … &` does."""
    return tagged(tag) - set(psutil.Process().children(recursive=True))


def end(processes: Collection[psutil.Process]) -> None:
    """Ask, and after a short while insist."""
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                signal(process)
        # psutil's own wait would reap our children, and take their exit status from asyncio.
        deadline = time.monotonic() + _GRACE_SECONDS
        while processes and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            processes = [process for process in processes if is_alive(process)]


def end_tree(root: psutil.Process) -> None:
    with suppress(psutil.Error):
        end([root, *root.children(recursive=True)])


def end_tagged(tag: str) -> None:
    # The second round is for whatever the first one's processes started as they went.
    for _ in range(2):
        end(tagged(tag))


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
