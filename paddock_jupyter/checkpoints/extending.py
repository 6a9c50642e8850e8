"""Keeps a path in the checkpoints for as long as a step needs it. Everything here blocks.

A turn can make git ignore a file, grow it past the size limit, or grow the whole folder past its
limits. An ordinary scan then leaves out files whose old content is stored. Restoring that content
is safe only if the present content is stored too, so this module reads such files anyway.
"""

import os
import stat
import time
from collections.abc import Sequence

from paddock_jupyter.checkpoints import coverage
from paddock_jupyter.checkpoints.objects import Entry, Objects, Tree
from paddock_jupyter.checkpoints.scanner import Scanner, Stat

_REASONS_TO_OVERRULE = (coverage.IGNORED, coverage.ENVIRONMENT, coverage.LARGE_FILE)


class Extender:
    """For one scan. `earlier` always means the hashes of a folder in earlier checkpoints."""

    def __init__(self, scanner: Scanner, objects: Objects, max_bytes: int) -> None:
        self._scanner = scanner
        self._objects = objects
        self._bytes_left = max_bytes
        self._began = time.time_ns()

    def extend(self, scanned: str, earlier: Sequence[str], path: str = "") -> str:
        """Add to a scanned folder whatever it leaves out that an earlier checkpoint covers."""
        others = set(earlier) - {scanned}
        if not others:
            return scanned
        original = self._objects.tree(scanned)
        tree, earlier_trees = dict(original), list(map(self._objects.tree, others))
        for name, entry in original.items():
            if entry.kind == "folder":
                folders = _folder_refs(_entries_named(name, earlier_trees))
                tree[name] = entry._replace(ref=self.extend(entry.ref, folders, f"{path}{name}/"))
            elif entry.kind == "left out" and entry.ref in _REASONS_TO_OVERRULE:
                now = self._scanner.known[path].stats[name]
                versions = _entries_named(name, earlier_trees)
                tree[name] = self._read_if_covered(path + name, now, versions, entry.ref) or entry
        return scanned if tree == original else self._objects.put_tree(tree)

    def read_covered_only(self, earlier: Sequence[str], reason: str, path: str = "") -> str:
        """Store the paths of a folder that an earlier checkpoint covers, and leave out the rest."""
        earlier_trees = list(map(self._objects.tree, set(earlier)))
        tree: Tree = {}
        for name, now in self._scanner.list_names(path).items():
            versions = _entries_named(name, earlier_trees)
            entry = self._read_if_covered(path + name, now, versions, reason)
            # A name that was left out before keeps its entry, so that it is not listed as changed.
            unchanged = next((old for old in versions if old.kind == "left out"), None)
            tree[name] = entry or unchanged or Entry("left out", 0, reason, now[2])
        return self._objects.put_tree(tree)

    def _read_if_covered(
        self, path: str, now: Stat, versions: list[Entry], reason: str
    ) -> Entry | None:
        mode, size, modified_at = now[:3]
        if all(entry.kind == "left out" for entry in versions):
            return None
        if stat.S_ISDIR(mode):
            folders = _folder_refs(versions)
            if not (folders and os.access(self._scanner.covered.folder / path, os.R_OK | os.X_OK)):
                return None
            ref = self.read_covered_only(folders, reason, f"{path}/")
            return Entry("folder", stat.S_IMODE(mode), ref, 0)
        if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            return None
        if cached := self._scanner.cached_entry(path, now):
            return cached
        if size > self._bytes_left:
            return Entry("left out", 0, coverage.TOO_LARGE_TO_COPY, modified_at)
        self._bytes_left -= size
        return self._scanner.read_extra(path, now, self._began)


def _entries_named(name: str, trees: list[Tree]) -> list[Entry]:
    return [tree[name] for tree in trees if name in tree]


def _folder_refs(entries: list[Entry]) -> list[str]:
    return [entry.ref for entry in entries if entry.kind == "folder"]
