"""The files of a folder that git does not ignore, whether or not the folder is in a repository."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from paddock_jupyter.git import program

_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard", "--exclude=.ipynb_checkpoints")


def unignored_files(folder: Path, deadline: float) -> Iterator[str]:
    """Yield the files' paths, relative to the folder.

    `deadline` is a time of `time.monotonic`. Past it, the paths found so far are yielded and then
    TimeoutError is raised.
    """
    found = False
    gone = set(_names(folder, deadline, "ls-files", "-z", "--deleted"))
    for name in _names(folder, deadline, *_UNTRACKED, "--cached", "--deduplicate"):
        if name not in gone and name != "./":
            found = True
            yield from _expanded(folder, name, deadline)
    if found:
        return
    # There is no repository, or one further up that ignores this whole folder.
    with tempfile.TemporaryDirectory() as empty:
        program.run(folder, "init", "-q", "--bare", "--template=", empty)
        for name in _names(folder, deadline, f"--git-dir={empty}", "--work-tree=.", *_UNTRACKED):
            yield from _expanded(folder, name, deadline)


def _expanded(folder: Path, name: str, deadline: float) -> Iterator[str]:
    """Yield the name, or the files of a nested repository, which git lists as one `name/`."""
    if name.endswith("/"):
        yield from (name + inner for inner in unignored_files(folder / name, deadline))
    else:
        yield name


def _names(folder: Path, deadline: float, *arguments: str) -> Iterator[str]:
    """Yield the names that a git command lists, or nothing if the command fails."""
    try:
        done = program.run(folder, *arguments, seconds=max(0, deadline - time.monotonic()))
    except subprocess.TimeoutExpired as late:
        yield from program.names(late.stdout or b"")
        raise TimeoutError from None
    yield from program.names(done.stdout)
