"""Stores a folder's state, reading only the files that changed since it last did. It all blocks."""

import os
import stat
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from paddock_jupyter.projects.checkpoints import coverage
from paddock_jupyter.projects.checkpoints.coverage import CACHES, Coverage
from paddock_jupyter.projects.checkpoints.objects import Entry, Objects, Tree
from paddock_jupyter.protocol.errors import TooLargeError, UnavailableError

# A name's mode, size, times of change of its content and of its inode, and inode.
Stat = tuple[int, ...]

# A file may change again within its clock's tick, so one that changed just now is read again.
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
_NAMES_PER_FILE = 3
_UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Limits:
    files: int
    bytes: int


@dataclass
class Listing:
    """One folder. `ref` is empty until it is stored."""

    stats: dict[str, Stat]
    entries: Tree = field(default_factory=dict)
    ref: str = ""
    ignored: set[str] = field(default_factory=set)
    reason: str | None = None
    folders: list[str] = field(default_factory=list)
    files: int = 0
    bytes: int = 0


class Scanner:
    """`known` has the last scan's folders by their paths, which are empty or end in a slash."""

    def __init__(
        self, covered: Coverage, objects: Objects, limits: Limits, closing: threading.Event
    ) -> None:
        self.known: dict[str, Listing] = {}
        self.bytes_read = 0
        self.covered = covered
        self._root = f"{covered.folder}/"
        self._objects = objects
        self._limits = limits
        self._closing = closing
        self._rules: object = None

    def scan(self) -> str:
        """Returns the hash of the folder. Past a limit it raises, before it has read any file."""
        began = time.time_ns()
        found = self._survey()
        for path in reversed(found):
            self._store(path, found, began)
        self.known = found
        return found[""].ref

    def forget_missing_objects(self) -> None:
        for listing in self.known.values():
            listing.ref = ""
            for name, entry in list(listing.entries.items()):
                if entry.kind == "file" and not self._objects.has(entry.ref):
                    del listing.entries[name]

    def _survey(self) -> dict[str, Listing]:
        """A level at a time, so that git is asked once for all the new names on it."""
        rules = self.covered.rules()
        found: dict[str, Listing] = {}
        level = {"": rules is not self._rules}
        names = files = size = 0
        while level:
            unjudged: list[str] = []
            for path, has_new_rules in level.items():
                found[path], level[path] = self._list(path, has_new_rules, unjudged)
                names += len(found[path].stats)
                self._check(max(files, names // _NAMES_PER_FILE), size)
            for name in rules.among(unjudged):
                parent = name[: name.rfind("/") + 1]
                found[parent].ignored.add(name[len(parent) :])
            for path in level:
                self._sort_out(path, found[path])
                files, size = files + found[path].files, size + found[path].bytes
            self._check(files, size)
            level = {f"{p}{name}/": new for p, new in level.items() for name in found[p].folders}
        self._rules = rules
        return found

    def _list(self, path: str, has_new_rules: bool, unjudged: list[str]) -> tuple[Listing, bool]:
        """Also returns whether the rules have changed for the folders inside."""
        try:
            stats = dict(_stats(self._root + path))
        except OSError:
            if not path:
                raise
            return Listing({}, reason=_UNREADABLE), has_new_rules
        if path and coverage.is_environment(stats):
            return Listing({}, reason=coverage.ENVIRONMENT), has_new_rules
        old = self.known.get(path) or Listing({})
        has_new_rules |= stats.get(".gitignore") != old.stats.get(".gitignore")
        if has_new_rules:
            unjudged += [path + name for name in stats]
            return Listing(stats), True
        if stats == old.stats and old.ref:
            return old, False
        # A rule may hold only for a folder, so a name that changes its kind is a new one.
        same = {n for n, s in old.stats.items() if n in stats and (s[0] ^ stats[n][0]) >> 12 == 0}
        unjudged += [path + name for name in stats.keys() - same]
        return Listing(stats, ignored=old.ignored & same), False

    def _sort_out(self, path: str, listing: Listing) -> None:
        """Enters what is left out or unchanged in a new listing, and counts the rest."""
        if listing.ref:
            return
        old, ignored = self.known.get(path) or Listing({}), listing.ignored
        for name, now in listing.stats.items():
            mode, size, changed_at = now[:3]
            reason = self.covered.reason(path + name, mode, size)
            if reason := reason or (coverage.IGNORED if name in ignored else None):
                is_quiet = reason == coverage.HISTORY
                listing.entries[name] = Entry("left out", 0, reason, 0 if is_quiet else changed_at)
            elif stat.S_ISDIR(mode):
                listing.folders.append(name)
            else:
                listing.files, listing.bytes = listing.files + 1, listing.bytes + size
                entry = old.entries.get(name)
                if entry and entry.kind != "left out" and old.stats[name] == now:
                    listing.entries[name] = entry

    def _store(self, path: str, found: dict[str, Listing], began: int) -> None:
        listing = found[path]
        for name in listing.folders:
            inner = found[f"{path}{name}/"]
            entry = Entry("folder", stat.S_IMODE(listing.stats[name][0]), inner.ref, 0)
            if inner.reason:
                entry = Entry("left out", 0, inner.reason, 0)
            if listing.entries.get(name) != entry:
                listing.entries[name], listing.ref = entry, ""
        if listing.ref or listing.reason:
            return
        for name in listing.stats.keys() - listing.entries.keys():
            self._check(0, 0)
            mode, _, _, changed_at, _ = listing.stats[name]
            if read := self._read(path + name, mode):
                listing.entries[name] = read
            tick = _FINE_TICK_NS if changed_at % 1_000_000_000 else _COARSE_TICK_NS
            if changed_at > began - tick:
                listing.stats[name] = (mode,)
        listing.ref = self._objects.put_tree(listing.entries)

    def _read(self, path: str, mode: int) -> Entry | None:
        file = self.covered.folder / path
        try:
            if stat.S_ISLNK(mode):
                return Entry("link", 0, os.readlink(file), 0)  # noqa: PTH115 - Path would tidy it
            content = file.read_bytes()
        except FileNotFoundError:
            return None
        except OSError:
            return Entry("left out", 0, _UNREADABLE, 0)
        self.bytes_read += len(content)
        return Entry("file", stat.S_IMODE(mode), self._objects.put(content), len(content))

    def _check(self, files: int, size: int) -> None:
        if self._closing.is_set():
            raise UnavailableError("The Jupyter server is shutting down.")
        if files > self._limits.files:
            raise TooLargeError(f"This folder has more than {self._limits.files:,} files.")
        if size > self._limits.bytes:
            raise TooLargeError(f"This folder holds more than {self._limits.bytes / 1e6:,.0f} MB.")


def _stats(folder: str) -> Iterator[tuple[str, Stat]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name not in CACHES:
                try:
                    s = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                yield entry.name, (s.st_mode, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)
