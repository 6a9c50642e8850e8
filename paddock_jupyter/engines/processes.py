"""Finds and ends the processes that an engine started. Every function blocks.

Once a process is killed, its descendants can no longer be found through it. So processes are
found by a tag in their environment, which they inherit and keep even if the server dies.

macOS hides the environment of its own programs, such as `sleep`, but not their open files. There, a
command's shell also opens a file that is named after the tag, and all that it starts inherits that.
"""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

TAG_VARIABLE = "PADDOCK_PROCESS_TAG"
HIDES_ENVIRONMENTS = sys.platform == "darwin"

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01
# On macOS, reading a process's environment or command line can raise each of these.
_HIDDEN_ERRORS = (psutil.AccessDenied, OSError, SystemError)


def write_tag_script(tag: str, users_script: str) -> Path:
    """Write a script that tags the shell that sources it, and then sources the user's own."""
    file = _tag_script(tag)
    quoted = shlex.quote(str(file))
    # A failed `exec` would end the shell. The usual guard, `command exec`, does not work in zsh.
    lines = [f"if [ -r {quoted} ]; then exec 9<{quoted}; fi"]
    if users_script:
        lines.append(f". {shlex.quote(users_script)}")
    file.write_text("\n".join(lines), encoding="utf-8")
    return file


def tagged(tag: str) -> set[psutil.Process]:
    """The processes that carry the tag, and their descendants, which may have removed it."""
    found: set[psutil.Process] = set()
    script = _tag_script(tag)
    has_script = script.exists()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            has_tag = _tag_of(process) == tag or (has_script and _has_open(process, script))
            if has_tag and pid != os.getpid():
                found |= {process, *process.children(recursive=True)}
    return found


def detached(tag: str) -> set[psutil.Process]:
    """The tagged processes that have left this server's tree, as `nohup … &` does."""
    return tagged(tag) - set(psutil.Process().children(recursive=True))


def end(processes: Collection[psutil.Process]) -> None:
    """Terminate the processes, and kill those that are still alive after a grace period."""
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
    # A process may start another while it is being ended. The second pass catches those.
    for _ in range(2):
        end(tagged(tag))
    _tag_script(tag).unlink(missing_ok=True)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def command_line(process: psutil.Process) -> str:
    """Or just its name, if the system hides the rest."""
    try:
        return shlex.join(process.cmdline())
    except _HIDDEN_ERRORS:
        return process.name()


def _tag_script(tag: str) -> Path:
    return Path(tempfile.gettempdir()) / f"paddock-{tag}.sh"


def _tag_of(process: psutil.Process) -> str | None:
    try:
        return process.environ().get(TAG_VARIABLE)
    except _HIDDEN_ERRORS:
        return None


def _has_open(process: psutil.Process, file: Path) -> bool:
    return any(Path(opened.path).name == file.name for opened in process.open_files())
