"""Runs git so that nothing in a repository's settings makes it run another program."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from paddock_jupyter.protocol.errors import ConflictError

_SECONDS = 120
_SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
}
# These variables would point git away from the folder that it is run in.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG_PARAMETERS")


class GitError(ConflictError):
    pass


def is_installed() -> bool:
    program = shutil.which("git")
    return program is not None and _works(program)


@cache
def _works(program: str) -> bool:
    """Without its developer tools, macOS has a `git` that only offers to install them, and fails.

    The answer is cached, so that the offer does not appear again at every turn.
    """
    try:
        done = subprocess.run([program, "--version"], capture_output=True, check=False)
    except OSError:
        return False
    return done.returncode == 0


def run(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    settings: Mapping[str, str] | None = None,
    seconds: float = _SECONDS,
) -> subprocess.CompletedProcess[bytes]:
    """Run git. A timeout raises `subprocess.TimeoutExpired`, but an exit code never raises."""
    pairs = list({**_SAFE_SETTINGS, **(settings or {})}.items())
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    env["GIT_CONFIG_COUNT"] = str(len(pairs))
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=folder, env=env, input=stdin, capture_output=True, timeout=seconds, check=False
    )


def output(folder: Path, *arguments: str, reads_files: bool = False) -> bytes:
    """Return git's output, or raise GitError with git's own message.

    Pass `reads_files` for a command that reads or writes working files. It turns off the
    repository's filters, which could run any program.
    """
    try:
        done = run(folder, *arguments, settings=_without_filters(folder) if reads_files else None)
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {_SECONDS} s in {folder}.") from None
    except OSError as error:
        raise GitError(f"git cannot be run in {folder}: {error}.") from None
    if done.returncode:
        raise GitError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def try_output(folder: Path, *arguments: str) -> str | None:
    """Return git's output as text, or None if git fails, which is how many commands say no."""
    try:
        return os.fsdecode(output(folder, *arguments)).removesuffix("\n")
    except GitError:
        return None


def names(listing: bytes) -> list[str]:
    """Split the output of a git command that was run with `-z`."""
    return os.fsdecode(listing).split("\0")[:-1]


def _without_filters(folder: Path) -> dict[str, str]:
    keys = names(run(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout)
    return {key: "false" if key.endswith(".required") else "" for key in keys}
