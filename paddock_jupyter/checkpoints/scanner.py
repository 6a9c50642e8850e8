"""Stores a folder's state, reading only files changed since the last scan. Everything blocks."""

import os
import stat
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from paddock_jupyter.checkpoints import coverage
from paddock_jupyter.checkpoints.coverage import CACHES, Coverage
from paddock_jupyter.checkpoints.objects import Entry, Objects, Tree
from paddock_jupyter.protocol.errors import TooLargeError, UnavailableError

# (st_mode, st_size, st_mtime_ns, st_ctime_ns, st_ino)
Stat = tuple[int, ...]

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
    """Scans one folder, again and again.

    `known` holds the listings of the last scan by their paths. The top folder's path is empty, and
    the others end in a slash.
    """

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
        # Files that an ordinary scan leaves out, but that `read_extra` has stored, by their paths.
        self._extra: dict[str, tuple[Stat, Entry]] = {}

    def scan(self) -> str:
        """Store the folder and return its hash.

        A folder over a limit raises TooLargeError before any file is read.
        """
        began = time.time_ns()
        found = self._list_all()
        for path in reversed(found):
            self._store(path, found, began)
        self.known = found
        return found[""].ref

    def list_names(self, path: str) -> dict[str, Stat]:
        """The names in one folder, without caches and live state."""
        stats = dict(_stats(self._root + path))
        for name in self.covered.live_among(path, stats):
            del stats[name]
        return stats

    def cached_entry(self, path: str, now: Stat) -> Entry | None:
        """The file's entry, if it is stored and has not changed since."""
        extra_stat, entry = self._extra.get(path, ((), None))
        if extra_stat == now:
            return entry
        name = path.rpartition("/")[2]
        listing = self.known.get(path.removesuffix(name))
        entry = listing.entries.get(name) if listing and listing.stats.get(name) == now else None
        return entry if entry and entry.kind in ("file", "link") else None

    def read_extra(self, path: str, now: Stat, scan_began: int) -> Entry | None:
        """Store a file or link that an ordinary scan leaves out."""
        self._check(0, 0)
        entry = self._read(path, now)
        if entry and not _may_change_unseen(now, scan_began):
            self._extra[path] = (now, entry)
        return entry

    def forget_missing_objects(self) -> None:
        self._extra.clear()
        for listing in self.known.values():
            listing.ref = ""
            for name, entry in list(listing.entries.items()):
                if entry.kind == "file" and not self._objects.has(entry.ref):
                    del listing.entries[name]

    def _list_all(self) -> dict[str, Listing]:
        """List every folder, a level at a time, so that git is asked once for each level."""
        rules = self.covered.rules()
        found: dict[str, Listing] = {}
        level = {"": rules is not self._rules}
        names = files = size = 0
        while level:
            unchecked: list[str] = []
            for path, has_new_rules in level.items():
                found[path], level[path] = self._list(path, has_new_rules, unchecked)
                names += len(found[path].stats)
                self._check(max(files, names // _NAMES_PER_FILE), size)
            for name in rules.ignored_among(unchecked):
                parent = name[: name.rfind("/") + 1]
                found[parent].ignored.add(name[len(parent) :])
            for path in level:
                self._classify(path, found[path])
                files, size = files + found[path].files, size + found[path].bytes
            self._check(files, size)
            level = {f"{p}{name}/": new for p, new in level.items() for name in found[p].folders}
        self._rules = rules
        return found

    def _list(self, path: str, has_new_rules: bool, unchecked: list[str]) -> tuple[Listing, bool]:
        """List one folder, and add to `unchecked` the names that git must be asked about.

        Also returns whether the ignore rules have changed for the folders inside.
        """
        try:
            stats = self.list_names(path)
        except OSError:
            if not path:
                raise
            return Listing({}, reason=_UNREADABLE), has_new_rules
        if path and coverage.is_environment(stats):
            return Listing({}, reason=coverage.ENVIRONMENT), has_new_rules
        old = self.known.get(path) or Listing({})
        has_new_rules |= stats.get(".gitignore") != old.stats.get(".gitignore")
        if has_new_rules:
            unchecked += [path + name for name in stats]
            return Listing(stats), True
        if stats == old.stats and old.ref:
            return old, False
        # An ignore rule may apply only to folders, so a name whose file type has changed is checked
        # again like a new one.
        same = {
            name
            for name, before in old.stats.items()
            if name in stats and stat.S_IFMT(before[0]) == stat.S_IFMT(stats[name][0])
        }
        unchecked += [path + name for name in stats.keys() - same]
        return Listing(stats, ignored=old.ignored & same), False

    def _classify(self, path: str, listing: Listing) -> None:
        """Fill a new listing with the names that are left out or unchanged, and count its files."""
        if listing.ref:
            return
        old, ignored = self.known.get(path) or Listing({}), listing.ignored
        for name, now in listing.stats.items():
            mode, size, changed_at = now[:3]
            reason = self.covered.reason(path + name, mode, size)
            if not reason and name in ignored:
                reason = coverage.IGNORED
            if reason:
                # Changes to git's own data are not reported, so its entry stays the same.
                stamp = 0 if reason == coverage.GIT_DATA else changed_at
                listing.entries[name] = Entry("left out", 0, reason, stamp)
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
            now = listing.stats[name]
            if read := self._read(path + name, now):
                listing.entries[name] = read
            if _may_change_unseen(now, began):
                listing.stats[name] = now[:1]
        listing.ref = self._objects.put_tree(listing.entries)

    def _read(self, path: str, now: Stat) -> Entry | None:
        file, (mode, size, *_) = self.covered.folder / path, now
        try:
            if stat.S_ISLNK(mode):
                return Entry("link", 0, os.readlink(file), 0)  # noqa: PTH115 - Path would normalise it
            stream = file.open("rb")
        except FileNotFoundError:
            return None
        except OSError:
            return Entry("left out", 0, _UNREADABLE, 0)
        with stream:
            ref, size = self._objects.put_stream(stream, size)
        self.bytes_read += size
        return Entry("file", stat.S_IMODE(mode), ref, size)

    def _check(self, files: int, size: int) -> None:
        if self._closing.is_set():
            raise UnavailableError("The Jupyter server is shutting down.")
        if files > self._limits.files:
            raise TooLargeError(f"This folder has more than {self._limits.files:,} files.")
        if size > self._limits.bytes:
            raise TooLargeError(f"This folder holds more than {self._limits.bytes / 1e6:,.0f} MB.")


def clock_tick_ns(file_time_ns: int) -> int:
    """How far a file's time may lag the clock. Some file systems keep only whole seconds."""
    return _FINE_TICK_NS if file_time_ns % 1_000_000_000 else _COARSE_TICK_NS


def _may_change_unseen(now: Stat, scan_began: int) -> bool:
    """A file can change twice within one tick and keep its stat, so it must be read again."""
    changed_at = now[3]
    return changed_at > scan_began - clock_tick_ns(changed_at)


def _stats(folder: str) -> Iterator[tuple[str, Stat]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name not in CACHES:
                try:
                    s = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                yield entry.name, (s.st_mode, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)
