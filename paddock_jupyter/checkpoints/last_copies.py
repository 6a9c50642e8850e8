"""Finds the moves of a rewind that may destroy the last copy of someone else's content.

The agent may move, copy or convert one of the user's files. Deleting the result is safe only if
the original is there after the rewind. Everything here blocks.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.checkpoints.objects import hash_of_file
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.trees import Change, Trees, file_ref


class LastCopies:
    """An *original* is content that the agent did not write. It is known by its hash."""

    def __init__(self, undone: Sequence[Step], now: str, folder: Path, trees: Trees) -> None:
        self._now = now
        self._trees = trees
        # For each original, a path that once held it.
        self._names: dict[str, str] = {}
        # For each path, the originals that its content may have been made from.
        self._sources: dict[str, set[str]] = defaultdict(set)
        # The same for each content that one of the steps wrote, by its hash.
        self._made_from: dict[str, set[str]] = {}
        # The originals that are still in a file which the checkpoints leave out.
        self._kept_outside: set[str] = set()
        for step in undone[:1]:
            for path, change in trees.changes(step.before, now).items():
                if ref := file_ref(change.before):
                    self._names[ref] = path
        self._displaced = set(self._names)
        for step in undone:
            self._add(step, folder)

    def endangered_by(self, moves: Mapping[str, Change]) -> dict[str, str]:
        """For each move that may destroy a last copy, the path that the original had."""
        originals = {}
        for path, move in moves.items():
            if ref := file_ref(move.before):
                originals[path] = self._sources[path] | ({ref} & self._displaced)
        if not any(originals.values()):
            return {}
        remaining = self._kept_outside | {file_ref(move.after) for move in moves.values()}
        for path, entry in self._trees.under(self._now):
            if path not in moves:
                remaining.add(file_ref(entry))
        return {
            path: self._names[min(lost)]
            for path, refs in originals.items()
            if (lost := refs - remaining)
        }

    def _add(self, step: Step, folder: Path) -> None:
        self._names = step.original_paths | self._names
        removed = self._originals_in(step.removed)
        made_from = {}
        for path, change in step.changes(self._trees).items():
            if ref := file_ref(change.after):
                made_from[ref] = self._originals_in(step.sources.get(path, []))
                if path not in step.written:
                    # Code may have converted, joined or compressed a removed file into this one.
                    made_from[ref] |= removed
                self._sources[path] |= made_from[ref]
        self._made_from = made_from | self._made_from
        for ref, source in step.copied_from.items():
            with suppress(OSError):
                if (
                    self._trees.is_left_out(self._now, source)
                    and hash_of_file(folder / source) == ref
                ):
                    self._kept_outside.add(ref)

    def _originals_in(self, refs: Iterable[str]) -> set[str]:
        """What one step took for an original, an earlier step may have written."""
        originals: set[str] = set()
        for ref in refs:
            originals |= {ref} if ref in self._displaced else self._made_from.get(ref, {ref})
        return originals
