"""Runs git so that nothing in a repository's settings makes it run another program."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from paddock_jupyter.protocol.errors import ConflictError

_SECONDS = 120
_INERT = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "log.showSignature": "false"}
# They would point git away from the folder that it is run in.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG_PARAMETERS")


class GitError(ConflictError):
    pass


def is_installed() -> bool:
    return shutil.which("git") is not None


def run(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    settings: Mapping[str, str] | None = None,
    seconds: float = _SECONDS,
) -> subprocess.CompletedProcess[bytes]:
    """Raises `subprocess.TimeoutExpired`, and for nothing else that git does."""
    pairs = list({**_INERT, **(settings or {})}.items())
    env = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    env["GIT_CONFIG_COUNT"] = str(len(pairs))
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    command = ["git", *arguments]
    return subprocess.run(
        command, cwd=folder, env=env, input=given, capture_output=True, timeout=seconds, check=False
    )


def output(folder: Path, *arguments: str, reads_files: bool = False) -> bytes:
    """Raises GitError with git's own words. `reads_files` is for what would run a filter."""
    try:
        done = run(folder, *arguments, settings=_without_filters(folder) if reads_files else None)
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {_SECONDS} s in {folder}.") from None
    except OSError as error:
        raise GitError(f"git cannot be run in {folder}: {error}.") from None
    if done.returncode:
        raise GitError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def answer(folder: Path, *arguments: str) -> str | None:
    """None where git fails, which for many questions is its "no"."""
    try:
        return os.fsdecode(output(folder, *arguments)).removesuffix("\n")
    except GitError:
        return None


def names(listing: bytes) -> list[str]:
    """Of git's output with `-z`."""
    return os.fsdecode(listing).split("\0")[:-1]


def _without_filters(folder: Path) -> dict[str, str]:
    keys = names(run(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout)
    return {key: "false" if key.endswith(".required") else "" for key in keys}
