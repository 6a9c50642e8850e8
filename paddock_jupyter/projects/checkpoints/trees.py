"""Comparing stored folders. Everything here blocks."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from paddock_jupyter.projects.checkpoints.objects import Entry, Objects


class Change(NamedTuple):
    """None is nothing. A folder's entry is without its hash, and so differs only by its mode."""

    before: Entry | None
    after: Entry | None

    @property
    def is_left_out(self) -> bool:
        return any(entry and entry.kind == "left out" for entry in self)


class Trees:
    """For one job, during which it remembers what it has read."""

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
                change = Change(_shallow(was), _shallow(now))
                if change.before != change.after:
                    found[folder + name] = change
                if not change.is_left_out and (_inside(was) or _inside(now)):
                    waiting.append((f"{folder}{name}/", _inside(was), _inside(now)))
        return found

    def along(self, root: str, path: str) -> list[Entry]:
        """The entries of the path's parts, as far as they exist."""
        entries, ref = [], root
        for name in path.split("/"):
            entry = self._tree(ref).get(name) if ref else None
            if entry is None:
                break
            entries.append(entry)
            ref = _inside(entry)
        return entries

    def at(self, root: str, path: str) -> Entry | None:
        """What is inside a folder that is left out is left out too."""
        entries = self.along(root, path)
        is_there = len(entries) > path.count("/") or (entries and entries[-1].kind == "left out")
        return _shallow(entries[-1]) if is_there else None

    def under(self, root: str, path: str = "") -> Iterator[tuple[str, Entry]]:
        """All that the folder at the path holds, however deep."""
        waiting = [(f"{path}/", _inside(self.along(root, path)[-1]))] if path else [("", root)]
        while waiting:
            folder, ref = waiting.pop()
            for name, entry in self._tree(ref).items():
                yield folder + name, entry
                if entry.kind == "folder":
                    waiting.append((f"{folder}{name}/", entry.ref))


def parents_of(path: str) -> list[str]:
    """The outermost first."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]


def _inside(entry: Entry | None) -> str:
    return entry.ref if entry and entry.kind == "folder" else ""


def _shallow(entry: Entry | None) -> Entry | None:
    return entry._replace(ref="") if entry and entry.kind == "folder" else entry
