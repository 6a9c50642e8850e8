"""Finds the real files behind a command's wildcards and folders, at a bounded cost. It blocks."""

import fnmatch
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from paddock_jupyter.access.paths import is_credential, runs_later
from paddock_jupyter.access.shell import NotUnderstoodError, Word

MOST_ENTRIES = 20_000
_LISTING_SECONDS = 5


class TooManyFilesError(Exception):
    """The command reaches more files than can be checked quickly."""


class FileFinder:
    """One finder serves one command line, so the bound covers all of its arguments together."""

    def __init__(self) -> None:
        self._entries_left = MOST_ENTRIES

    def matches(self, word: Word, cwd: Path) -> list[str]:
        """The paths that a wildcard may match, spelled as the shell would pass them on.

        Hidden files and names in another case count, because a shell can be set to match them.
        """
        if not word.pattern:
            return []
        first, *parts = word.pattern.split("/")
        found = self._names(first, cwd)
        for part in parts:
            found = [
                f"{start}/{name}"
                for start in found
                for name in self._names(part, cwd / f"{start}/")
            ]
        return sorted(path for path in found if os.path.lexists(cwd / path))

    def notable_below(self, top: Path, *, writes: bool) -> Iterator[Path]:
        """The links and protected names below a folder. Links to folders are followed."""
        waiting = [top]
        seen = set()
        while waiting:
            folder = Path(os.path.realpath(waiting.pop()))
            if folder in seen:
                continue
            seen.add(folder)
            for entry in self._entries(folder):
                is_protected = is_credential(entry.name) or (writes and runs_later(entry.name))
                if is_protected or entry.is_symlink():
                    yield Path(entry.path)
                if not is_protected and (entry.is_symlink() or entry.is_dir()):
                    waiting.append(Path(entry.path))

    def _names(self, part: str, folder: Path) -> list[str]:
        if "*" not in part:
            return [part]
        pattern = part.lower().replace("[", "[[]")
        # In some shells, `.*` matches `..`.
        if part.startswith(".") and fnmatch.fnmatchcase("..", pattern):
            raise NotUnderstoodError
        names = [entry.name for entry in self._entries(folder)]
        return [name for name in names if fnmatch.fnmatchcase(name.lower(), pattern)]

    def _entries(self, folder: Path) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    self._entries_left -= 1
                    if self._entries_left < 0:
                        raise TooManyFilesError
                    yield entry
        except OSError:
            # It is no folder, or it is one that the command cannot list either.
            return


def credentials_listed_by(command: Sequence[str], cwd: Path) -> list[Path] | None:
    """Run a program that prints paths separated by NUL. Returns None if the program fails."""
    try:
        listing = subprocess.run(
            command,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LISTING_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise TooManyFilesError from None
    except OSError:
        return None
    # ripgrep exits with 1, and says nothing, when there is no file to list.
    if listing.returncode not in (0, 1) or (listing.returncode and listing.stderr):
        return None
    paths = os.fsdecode(listing.stdout).split("\0")
    return [cwd / path for path in paths if any(map(is_credential, path.split("/")))]
