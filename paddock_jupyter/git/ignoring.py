"""What git would ignore in a folder, whether or not the folder is in a repository."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.git import program

_CHECK = ("check-ignore", "--no-index", "--stdin", "-z")


class IgnoreRules:
    """`stand_in` is a place for an empty repository, for a folder that has none."""

    def __init__(self, folder: Path, stand_in: Path) -> None:
        self._folder = folder
        self._where: tuple[str, ...] = ()
        if not is_in_repository(folder):
            if not (stand_in / "HEAD").exists():
                program.output(folder, "init", "-q", "--bare", "--template=", str(stand_in))
            self._where = (f"--git-dir={stand_in}", "--work-tree=.")

    def among(self, paths: Collection[str]) -> set[str]:
        """Those that are ignored, and neither are nor hold a tracked file."""
        if not paths:
            return set()
        given = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        done = program.run(self._folder, *self._where, *_CHECK, given=given)
        if done.returncode > 1:
            raise program.GitError(f"git says: {done.stderr.decode(errors='replace').strip()}")
        ignored = {name.removeprefix("./") for name in program.names(done.stdout)}
        if ignored and not self._where:
            listing = program.output(self._folder, "ls-files", "-zci", "--exclude-standard")
            for tracked in map(Path, program.names(listing)):
                ignored -= {path.as_posix() for path in (tracked, *tracked.parents)}
        return ignored


def is_in_repository(folder: Path) -> bool:
    """Not if one further up ignores the whole folder. The rule `*` matches a top too."""
    code = program.run(folder, *_CHECK, given=b".\0").returncode
    return code == 1 or (code == 0 and (folder / ".git").exists())


def outer_state(folder: Path) -> list[tuple[str, int]]:
    """Changes when the rules from outside the folder's own `.gitignore` files may have."""
    state = []
    for place in (folder, *folder.parents):
        for name in (".gitignore", ".git/info/exclude", ".git/description"):
            with suppress(OSError):
                state.append((name, os.stat(f"{place}/{name}").st_mtime_ns))  # noqa: PTH116 - speed
    return state
