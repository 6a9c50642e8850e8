"""Tells whether what an output follows from has changed, where a cell's state does not say.

Throw-away code has no cell, and after a restart every cell is merely "not run". So when a turn
ends, each of its outputs gets a fingerprint of the code and the files behind it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from paddock_jupyter.notebooks.documents.cell_ids import digest
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.results.analysis.interpreter import interpret
from paddock_jupyter.results.analysis.namespace import Effects, Key, Writer
from paddock_jupyter.results.model import CellState, Run
from paddock_jupyter.results.ties import normalised
from paddock_jupyter.results.timelines import Timeline

# The fingerprint of an output that was already out of date. It equals no other.
OUT_OF_DATE = "out of date"
# A run's time is taken twice: by the recorder, and when the kernel is heard to begin it.
_CLOCK_SLACK_SECONDS = 1


class CleanRun:
    """What each of a Python notebook's code cells would read in a run from the top."""

    def __init__(self, cells: Sequence[Cell], timeline: Timeline, folder: Path) -> None:
        self._cells = cells
        self._timeline = timeline
        self._folder = folder
        self._fingerprints: list[str] = []
        for cell, effects in zip(cells, timeline.effects, strict=True):
            self._fingerprints.append(self._fingerprint(cell.source, effects))
        self.of_cell = {cell.id: one for cell, one in zip(cells, self._fingerprints, strict=True)}

    def of_throw_away(self, code: str, states: Mapping[str, CellState]) -> tuple[str, str]:
        """Its fingerprint as a last cell, and which of its inputs is stale, if any is."""
        effects = _effects_after(self._timeline, code)
        for key, writer in _inputs(effects):
            cell = self._cells[writer.step]
            if states[cell.id].state in ("stale", "edited"):
                state = "was edited" if states[cell.id].state == "edited" else "is stale"
                return OUT_OF_DATE, f"`{key.name}` comes from cell {cell.index + 1}, which {state}"
        return self._fingerprint(code, effects), ""

    def _fingerprint(self, code: str, effects: Effects) -> str:
        sources = {self._fingerprints[writer.step] for _, writer in _inputs(effects)}
        files = {f"{path} {_changed_at(self._folder, path)}" for path in effects.paths_read}
        return digest("\n".join([normalised(code), *sorted(sources | files)]))


def changed_in_kernel(code: str, at: float, runs: Sequence[Run], actual: Timeline) -> str:
    """Which input of throw-away code was changed by a later run in this life of the kernel."""
    own = [
        index
        for index, run in enumerate(runs)
        if run.code == code and run.count is None and abs(run.at - at) <= _CLOCK_SLACK_SECONDS
    ]
    if not own and runs and runs[0].at > at:
        # The kernel has been restarted, so running the cells again only brings the values back.
        return ""
    now = _effects_after(actual, code)
    for key, writer in _inputs(now):
        is_later = writer.step > own[0] if own else runs[writer.step].at > at
        if is_later:
            return f"`{key.name}` has been computed again or changed since"
    if own and any(run.restore for run in runs[own[0] :]):
        for key, writer in _inputs(actual.effects[own[0]]):
            steps = {one.step for one in now.inputs.get(key, ())}
            if steps.isdisjoint([writer.step, own[0]]):
                return f"`{key.name}` has been restored to another value since"
    return ""


def _effects_after(timeline: Timeline, code: str) -> Effects:
    return interpret(code, timeline.namespace.copy(), len(timeline.codes))


def _inputs(effects: Effects) -> list[tuple[Key, Writer]]:
    """An import, or another statement that always gives the same, is left out."""
    return [
        (key, writer)
        for key, writers in effects.inputs.items()
        for writer in sorted(writers, reverse=True)
        if not writer.constant
    ]


def _changed_at(folder: Path, path: str) -> float | None:
    try:
        return (folder / Path(path).expanduser()).stat().st_mtime
    except (OSError, RuntimeError, ValueError):
        return None
