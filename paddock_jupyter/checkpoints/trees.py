"""Comparing stored folders. Everything here blocks."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from paddock_jupyter.checkpoints.objects import Entry, Objects


class Change(NamedTuple):
    """A path's entry before and after, or None where the path does not exist.

    A folder's entry has no hash here, so two folders differ only by their modes.
    """

    before: Entry | None
    after: Entry | None

    @property
    def is_left_out(self) -> bool:
        return any(entry and entry.kind == "left out" for entry in self)


class Trees:
    """Reads stored folders and caches them. Make a new one for each operation."""

    def __init__(self, objects: Objects) -> None:
        self._tree = cache(objects.tree)

    def changes(self, before: str, after: str) -> dict[str, Change]:
        found, waiting = {}, [("", before, after)]
        while waiting:
            folder, *refs = waiting.pop()
            old, new = (self._tree(ref) if ref else {} for ref in refs)
            for name in old.keys() | new.keys():
                was, now = old.get(name), new.get(name)
                if was == now:
                    continue
                change = Change(_without_tree_ref(was), _without_tree_ref(now))
                if change.before != change.after:
                    found[folder + name] = change
                if not change.is_left_out and (_tree_ref(was) or _tree_ref(now)):
                    waiting.append((f"{folder}{name}/", _tree_ref(was), _tree_ref(now)))
        return found

    def along(self, root: str, path: str) -> list[Entry]:
        """Return the entry of each part of the path, as far as the parts exist."""
        entries, ref = [], root
        for name in path.split("/"):
            entry = self._tree(ref).get(name) if ref else None
            if entry is None:
                break
            entries.append(entry)
            ref = _tree_ref(entry)
        return entries

    def at(self, root: str, path: str) -> Entry | None:
        """Return the path's entry. Inside a folder that is left out, return that folder's entry."""
        entries = self.along(root, path)
        is_there = len(entries) > path.count("/") or (entries and entries[-1].kind == "left out")
        return _without_tree_ref(entries[-1]) if is_there else None

    def is_left_out(self, root: str, path: str) -> bool:
        entry = self.at(root, path)
        return entry is not None and entry.kind == "left out"

    def under(self, root: str, path: str = "") -> Iterator[tuple[str, Entry]]:
        """Yield every path and entry inside the folder at `path`, at any depth."""
        waiting = [(f"{path}/", _tree_ref(self.along(root, path)[-1]))] if path else [("", root)]
        while waiting:
            folder, ref = waiting.pop()
            for name, entry in self._tree(ref).items():
                yield folder + name, entry
                if entry.kind == "folder":
                    waiting.append((f"{folder}{name}/", entry.ref))


def parents_of(path: str) -> list[str]:
    """Return the paths of the folders that contain `path`, the outermost first."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]


def with_parents(paths: Iterable[str]) -> set[str]:
    return {part for path in paths for part in (*parents_of(path), path)}


def file_ref(entry: Entry | None) -> str:
    """The hash of a file that holds something. For any other entry, an empty string."""
    return entry.ref if entry and entry.kind == "file" and entry.size else ""


def _tree_ref(entry: Entry | None) -> str:
    return entry.ref if entry and entry.kind == "folder" else ""


def _without_tree_ref(entry: Entry | None) -> Entry | None:
    return entry._replace(ref="") if entry and entry.kind == "folder" else entry
