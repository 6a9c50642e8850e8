"""What a checkpoint leaves out of a folder, and why. Everything here blocks."""

import stat
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from paddock_jupyter.git.ignoring import IgnoreRules, outer_rules_state

MAX_FILE_BYTES = 50 << 20
UNFINISHED_NAME = ".paddock-rewind.part"
# These are left out without being reported, since nobody needs them restored.
CACHES = frozenset({"__pycache__", ".ipynb_checkpoints", UNFINISHED_NAME})

IGNORED = "ignored by git"
ENVIRONMENT = "an environment"
GIT_DATA = "git's own"
LARGE_FILE = f"over {MAX_FILE_BYTES >> 20} MB"
TOO_LARGE_TO_COPY = "too large to copy"
PAST_LIMIT = "past the size limit for a folder"
NOT_READ = "not readable now"
_REASONS_BY_NAME = {".git": GIT_DATA, "node_modules": ENVIRONMENT, ".pixi": ENVIRONMENT}
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Exclusions:
    """Absolute paths that no checkpoint holds, whichever folder contains them."""

    # They hold Paddock's data and the user's keys. A rewind lists them as left out.
    private: Sequence[Path] = ()
    # Running programs keep their state there, and would break if it were replaced. They change all
    # the time, so they are never listed. The last part of each path is a pattern, as for a shell.
    live: Sequence[Path] = ()


class Coverage:
    """Decides which paths of one folder a checkpoint covers."""

    def __init__(self, folder: Path, exclusions: Exclusions, empty_repository: Path) -> None:
        self.folder = folder
        self._empty_repository = empty_repository
        inside = (path for path in exclusions.private if folder in path.parents)
        self._private = {path.relative_to(folder).as_posix() for path in inside}
        # By the path of a folder, which is empty or ends in a slash, the patterns for names in it.
        self._live: dict[str, list[str]] = {}
        for path in exclusions.live:
            if folder in path.parents:
                parent = path.relative_to(folder).as_posix().removesuffix(path.name)
                self._live.setdefault(parent, []).append(path.name)
        self._rules: tuple[object, IgnoreRules] | None = None

    def rules(self) -> IgnoreRules:
        """Return git's ignore rules.

        The same object is returned until a rule outside the folder changes.
        """
        state = outer_rules_state(self.folder)
        if self._rules is None or self._rules[0] != state:
            self._rules = state, IgnoreRules(self.folder, self._empty_repository)
        return self._rules[1]

    def live_among(self, parent: str, names: Collection[str]) -> list[str]:
        """Which names are live state. `parent` is empty or ends in a slash."""
        patterns = self._live.get(parent)
        if not patterns:
            return []
        return [name for name in names if any(fnmatchcase(name, one) for one in patterns)]

    def is_live(self, path: str) -> bool:
        parent = ""
        for name in path.split("/"):
            if self.live_among(parent, [name]):
                return True
            parent += f"{name}/"
        return False

    def reason(self, path: str, mode: int, size: int) -> str | None:
        """Return why the path is left out regardless of git's ignore rules, or None."""
        if named := _REASONS_BY_NAME.get(path.rpartition("/")[2]):
            return named
        if path in self._private:
            return "private"
        if stat.S_ISREG(mode):
            return LARGE_FILE if size > MAX_FILE_BYTES else None
        return None if stat.S_ISDIR(mode) or stat.S_ISLNK(mode) else "not an ordinary file"

    def why_left_out(self, file: Path) -> str | None:
        """Return why a checkpoint leaves the file out, or None if it is covered.

        The path must be in the folder and have its links resolved. It need not exist.
        """
        inside = file.relative_to(self.folder)
        if self.is_live(inside.as_posix()):
            return "the live state of a running program"
        for part in [*reversed(inside.parents[:-1]), inside]:
            mode, size = stat.S_IFREG, 0
            with suppress(OSError):
                found = (self.folder / part).lstat()
                mode, size = found.st_mode, found.st_size
            if part.name in CACHES:
                return "a cache"
            if stat.S_ISDIR(mode) and any(
                (self.folder / part / marker).exists() for marker in _ENVIRONMENT_MARKERS
            ):
                return ENVIRONMENT
            if reason := self.reason(part.as_posix(), mode, size):
                return reason
        return IGNORED if inside.parts and self.rules().ignored_among([inside.as_posix()]) else None


def is_disposable(name: str) -> bool:
    """Whether nobody would miss a file or folder of this name, because a tool can rebuild it."""
    is_tool_cache = name.startswith(".") and name.endswith("cache")
    return is_tool_cache or name in CACHES or name in _REASONS_BY_NAME


def is_environment(names: Collection[str]) -> bool:
    return any(marker in names for marker in _ENVIRONMENT_MARKERS)
