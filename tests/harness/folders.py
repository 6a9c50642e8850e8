"""Folders and repositories, as a user has them."""

import fnmatch
import os
import stat
import subprocess
from contextlib import suppress

IDENTITY = {"user.name": "Test", "user.email": "test@example.org"}


def git(folder, *arguments):
    env = {"PATH": os.defpath, "HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout).strip()


def repository(folder, files=None):
    """With the files committed, if any are given."""
    git(folder, "init", "-q", "-b", "main")
    for name, value in IDENTITY.items():
        git(folder, "config", name, value)
    if files is not None:
        write(folder, files)
        git(folder, "add", "-A")
        git(folder, "commit", "-q", "--allow-empty", "-m", "Begin")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def state_of(folder):
    """Each path's mode, and its bytes or its target."""
    state = {}
    for parent, folders, files in os.walk(folder):
        for name in {*folders, *files} - {".ipynb_checkpoints"}:
            path = folder / parent / name
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None  # noqa: PTH115
            state[path.relative_to(folder).as_posix()] = (
                mode,
                path.read_bytes() if stat.S_ISREG(mode) else content,
            )
    return {path: found for path, found in state.items() if ".ipynb_checkpoints" not in path}


def with_gh(folder, *, signed_in=True):
    """A folder for PATH. GitHub cannot be reached, so its `gh` only notes what it is asked."""
    script = f'printf "%s\\n" "$@" >> "{folder}/asked"\nexit {int(not signed_in)}'
    write(folder, {"gh": f"#!/bin/sh\n{script}\n"})
    (folder / "gh").chmod(0o755)
    return folder


def paths_under(folder, pattern="*"):
    """For a folder that is in use, where `Path.rglob` fails if a subfolder goes meanwhile."""
    return [
        folder / parent / name
        for parent, folders, files in os.walk(folder)
        for name in fnmatch.filter(folders + files, pattern)
    ]


def bytes_in(paths):
    """Their total size. One that has gone counts for nothing."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
