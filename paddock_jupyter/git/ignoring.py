"""What git would ignore in a folder, whether or not the folder is in a repository."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.git import program

_CHECK = ("check-ignore", "--no-index", "--stdin", "-z")


class IgnoreRules:
    """Asks git which paths of one folder it ignores.

    Git needs a repository for that, so for a folder without one, an empty repository is made at
    `empty_repository`.
    """

    def __init__(self, folder: Path, empty_repository: Path) -> None:
        self._folder = folder
        self._git_options: tuple[str, ...] = ()
        if not is_in_repository(folder):
            if not (empty_repository / "HEAD").exists():
                program.output(folder, "init", "-q", "--bare", "--template=", str(empty_repository))
            self._git_options = (f"--git-dir={empty_repository}", "--work-tree=.")

    def ignored_among(self, paths: Collection[str]) -> set[str]:
        """Return the paths that git ignores, except tracked files and folders that hold one."""
        if not paths:
            return set()
        stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        done = program.run(self._folder, *self._git_options, *_CHECK, stdin=stdin)
        if done.returncode > 1:
            raise program.GitError(f"git says: {done.stderr.decode(errors='replace').strip()}")
        ignored = {name.removeprefix("./") for name in program.names(done.stdout)}
        if ignored and not self._git_options:
            listing = program.output(self._folder, "ls-files", "-zci", "--exclude-standard")
            for tracked in map(Path, program.names(listing)):
                ignored -= {path.as_posix() for path in (tracked, *tracked.parents)}
        return ignored


def is_in_repository(folder: Path) -> bool:
    """Whether the folder is in a repository that does not ignore it as a whole.

    The rule `*` also matches the top folder of a repository, which counts all the same.
    """
    code = program.run(folder, *_CHECK, stdin=b".\0").returncode
    return code == 1 or (code == 0 and (folder / ".git").exists())


def outer_rules_state(folder: Path) -> list[tuple[str, int]]:
    """Return a value that changes whenever ignore rules from outside the folder may have."""
    state = []
    for directory in (folder, *folder.parents):
        for name in (".gitignore", ".git/info/exclude", ".git/description"):
            with suppress(OSError):
                found = os.stat(f"{directory}/{name}")  # noqa: PTH116 - faster than Path.stat
                state.append((name, found.st_mtime_ns))
    return state
