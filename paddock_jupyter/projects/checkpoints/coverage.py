"""What a checkpoint leaves out of a folder, and why. Everything here blocks."""

import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.git.ignoring import IgnoreRules, outer_state

MAX_FILE_BYTES = 50 << 20
UNFINISHED_NAME = ".paddock-rewind.part"
# Nobody misses these, so they are in no list.
CACHES = frozenset({"__pycache__", ".ipynb_checkpoints", UNFINISHED_NAME})

IGNORED = "ignored by git"
ENVIRONMENT = "an environment"
HISTORY = "git's own"
_NAMED = {".git": HISTORY, "node_modules": ENVIRONMENT, ".pixi": ENVIRONMENT}
_SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


class Coverage:
    """`private` are the places that hold Paddock's data and the user's keys."""

    def __init__(self, folder: Path, private: Sequence[Path], stand_in: Path) -> None:
        self.folder = folder
        self._stand_in = stand_in
        inside = (place for place in private if folder in place.parents)
        self._private = {place.relative_to(folder).as_posix() for place in inside}
        self._rules: tuple[object, IgnoreRules] | None = None

    def rules(self) -> IgnoreRules:
        """The same object for as long as nothing outside the folder has changed them."""
        state = outer_state(self.folder)
        if self._rules is None or self._rules[0] != state:
            self._rules = state, IgnoreRules(self.folder, self._stand_in)
        return self._rules[1]

    def reason(self, path: str, mode: int, size: int) -> str | None:
        """Whatever git's rules say."""
        if named := _NAMED.get(path.rpartition("/")[2]):
            return named
        if path in self._private:
            return "private"
        if stat.S_ISREG(mode):
            return f"over {MAX_FILE_BYTES >> 20} MB" if size > MAX_FILE_BYTES else None
        return None if stat.S_ISDIR(mode) or stat.S_ISLNK(mode) else "not an ordinary file"

    def why_left_out(self, file: Path) -> str | None:
        """For a path in the folder, which has no links and need not exist."""
        inside = file.relative_to(self.folder)
        for part in [*reversed(inside.parents[:-1]), inside]:
            mode, size = stat.S_IFREG, 0
            with suppress(OSError):
                found = (self.folder / part).lstat()
                mode, size = found.st_mode, found.st_size
            if part.name in CACHES:
                return "a cache"
            if stat.S_ISDIR(mode) and any(
                (self.folder / part / sign).exists() for sign in _SIGNS_OF_AN_ENVIRONMENT
            ):
                return ENVIRONMENT
            if reason := self.reason(part.as_posix(), mode, size):
                return reason
        return IGNORED if inside.parts and self.rules().among([inside.as_posix()]) else None


def is_environment(names: Collection[str]) -> bool:
    return any(sign in names for sign in _SIGNS_OF_AN_ENVIRONMENT)
