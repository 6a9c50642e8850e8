"""Works out the state of every code cell from the cells and the runs, without running anything.

A cell is fresh if its run found the very values that a clean run from the top would give it.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

from paddock_jupyter.results import reasons
from paddock_jupyter.results.analysis.namespace import Key, Loss, Writer
from paddock_jupyter.results.comparison import Comparison
from paddock_jupyter.results.kernel_timeline import KernelTimeline
from paddock_jupyter.results.model import CellState, CodeCell, Run
from paddock_jupyter.results.ties import is_same_code, tie
from paddock_jupyter.results.timelines import ChangedAt, Timeline, final_keys


@dataclass(frozen=True)
class Assessment:
    """`run_of` has the index of each cell's run, by cell id."""

    states: list[CellState]
    run_of: dict[str, int]
    comparison: Comparison
    # The indexes of the cells whose values in the kernel may differ from those of a clean run.
    wrong: frozenset[int]


class Assessor:
    """Assesses a notebook again and again, and reads each run only once.

    Use one for each life of a kernel, from one thread at a time. A call outdates the `comparison`
    of the one before.
    """

    def __init__(self) -> None:
        self._actual = KernelTimeline()
        self._clean = Timeline()
        # For each file that was ever found, when it was first missed. None while it is there.
        self._missed_at: dict[str, float | None] = {}

    def assess(
        self, cells: Sequence[CodeCell], runs: Sequence[Run], changed_at: ChangedAt
    ) -> Assessment:
        run_of = tie(cells, runs)
        self._actual = self._actual.continued_to_runs(runs, changed_at)
        codes = ["" if _is_left_out(cell, run_of) else cell.source for cell in cells]
        self._clean = self._clean.continued_to(codes)
        comparison = Comparison(
            cells=cells,
            runs=runs,
            run_of={index: run_of[one.id] for index, one in enumerate(cells) if one.id in run_of},
            clean=self._clean,
            actual=self._actual,
            changed_at=cache(partial(self._changed_or_missed_at, changed_at)),
        )
        judge = _Judge(comparison)
        states = [judge.state_of(index) for index in range(len(cells))]
        return Assessment(states, run_of, comparison, frozenset(judge.wrong))

    def _changed_or_missed_at(self, changed_at: ChangedAt, path: str) -> float | None:
        """A file that is gone has changed. A path that was never found may not be a file at all."""
        if (moment := changed_at(path)) is not None:
            self._missed_at[path] = None
            return moment
        if path in self._missed_at and self._missed_at[path] is None:
            self._missed_at[path] = time.time()
        return self._missed_at.get(path)


def assess_without_dependencies(cells: Sequence[CodeCell], runs: Sequence[Run]) -> list[CellState]:
    """For a language whose code Paddock cannot read."""
    run_of = tie(cells, runs)

    def state_of(cell: CodeCell) -> CellState:
        run = runs[run_of[cell.id]] if cell.id in run_of else None
        own = _own_state(cell, run)
        return own or CellState(cell.id, "unknown", "what it depends on is known only for Python")

    return list(map(state_of, cells))


def _is_left_out(cell: CodeCell, run_of: dict[str, int]) -> bool:
    return "skip-execution" in cell.tags and cell.id not in run_of


def _module_files(dotted_name: str) -> Iterator[str]:
    """The files beside the notebook that the name may come from."""
    for folder in accumulate(dotted_name.split("."), lambda outer, inner: f"{outer}/{inner}"):
        yield f"{folder}.py"
        yield f"{folder}/__init__.py"


def state_of_empty_cell(cell: CodeCell) -> CellState:
    """If it has an execution count, it still shows the output of code that has been deleted."""
    if cell.execution_count:
        return CellState(cell.id, "edited", reasons.EDITED)
    return CellState(cell.id, "fresh")


def _own_state(cell: CodeCell, run: Run | None) -> CellState | None:
    """The state that the cell has whatever the other cells do, if any."""
    if run is None and not cell.source.strip():
        return state_of_empty_cell(cell)
    if run is None or not cell.execution_count:
        return CellState(cell.id, "not_run", reasons.NOT_RUN)
    return None if is_same_code(cell, run) else CellState(cell.id, "edited", reasons.EDITED)


class _Judge:
    """Call `state_of` for each cell, from the top down."""

    def __init__(self, comparison: Comparison) -> None:
        self.wrong: dict[int, str] = {}
        self._comparison = comparison
        self._cells = comparison.cells
        self._overwritten = _overwritten_values(comparison)
        # The cells that have to run again to restore those values.
        self._restorers = {
            writer.step: key
            for key, (writers, _) in self._overwritten.items()
            for writer in writers
        }
        self._losses = _losses_by_cell(comparison)

    def state_of(self, index: int) -> CellState:
        cell, run = self._cells[index], self._run(index)
        defines = tuple(self._comparison.clean.effects[index].defines)
        own = _own_state(cell, run)
        if reason := self._why_wrong(index):
            self.wrong[index] = reason
        if own:
            return CellState(cell.id, own.state, own.reason, defines)
        reason = reason or self._losses.get(index, "")
        if not reason and (key := self._restorers.get(index)):
            reason = self._why_overwritten(key, index)
        return CellState(cell.id, "stale" if reason else "fresh", reason, defines)

    def _run(self, index: int) -> Run | None:
        run_index = self._comparison.run_of.get(index)
        return None if run_index is None else self._comparison.runs[run_index]

    def _why_wrong(self, index: int) -> str:
        comparison, cell, run = self._comparison, self._cells[index], self._run(index)
        if run is None:
            return reasons.NOT_RUN
        if not is_same_code(cell, run):
            return reasons.EDITED
        if (run.has_failed or cell.shows_error) and "raises-exception" not in cell.tags:
            return reasons.FAILED
        for key, writers in comparison.inputs[index].items():
            for writer in sorted(writers, reverse=True):
                if writer.step in self.wrong and not writer.constant:
                    return self._inherited_reason(key, writer.step, index)
        for mismatch in comparison.mismatches(index):
            return reasons.for_mismatch(mismatch, index, comparison)
        return self._why_file_is_newer(index, run) or self._why_input_is_overwritten(index)

    def _why_file_is_newer(self, index: int, run: Run) -> str:
        comparison = self._comparison
        for path in sorted(comparison.clean.effects[index].paths_read):
            if (comparison.changed_at(path) or 0) > run.at:
                return f"`{path}` {reasons.changed_since(run)} on disk"
        for name, loader in comparison.actual.effects[comparison.run_of[index]].modules.items():
            for path in _module_files(name):
                load = comparison.runs[loader]
                if (comparison.changed_at(path) or 0) > load.at:
                    changed = reasons.changed_since(load)
                    return f"`{path}` {changed} after it was imported, so reload it or restart"
        return ""

    def _inherited_reason(self, key: Key, source: int, reader: int) -> str:
        number, reason = self._cells[source].number, self.wrong[source]
        run_of = self._comparison.run_of
        if reason == reasons.EDITED:
            return reasons.changed_in(key, number)
        if reason == reasons.NOT_RUN:
            return reasons.comes_from(key, number, "has not run")
        if reason == reasons.FAILED:
            return reasons.comes_from(key, number, "failed")
        if run_of[source] > run_of[reader]:
            return reasons.changed_in(key, number)
        return reason.replace("of this cell", f"of cell {number}")

    def _why_input_is_overwritten(self, index: int) -> str:
        """Code outside the notebook's cells has changed a value since this cell read it."""
        for key, writers in self._comparison.inputs[index].items():
            if key in self._overwritten:
                final_writers, changer = self._overwritten[key]
                is_outside = self._comparison.runs[changer.step].cell_id is None
                if is_outside and writers and writers <= final_writers:
                    return self._why_overwritten(key, index)
        return ""

    def _why_overwritten(self, key: Key, index: int) -> str:
        return reasons.for_extra_writer(key, self._overwritten[key][1], index, self._comparison)


def _overwritten_values(comparison: Comparison) -> dict[Key, tuple[frozenset[Writer], Writer]]:
    """The values in the kernel that were changed by a run which no cell shows.

    Each comes with its writers in a clean run, and with the writer that changed it.
    """
    overwritten = {}
    for key in final_keys(comparison.clean):
        writers = comparison.clean.namespace.writers_of(key)
        mismatch = comparison.compare(key, writers, comparison.actual.namespace.writers_of(key))
        if foreign := list(filter(comparison.is_foreign, mismatch.extra)):
            overwritten[key] = (writers, foreign[-1])
    return overwritten


def _losses_by_cell(comparison: Comparison) -> dict[int, str]:
    """The cells whose results a restore has left out of the kernel, each with a reason."""
    found: dict[int, str] = {}
    kernel = comparison.actual.namespace
    for key in final_keys(comparison.clean):
        if key not in kernel.losses:
            continue
        writers = comparison.clean.namespace.writers_of(key)
        mismatch = comparison.compare(key, writers, kernel.writers_of(key))
        if not mismatch.missing and not mismatch.extra:
            continue
        for writer in writers:
            run, is_missing = comparison.run_of.get(writer.step), writer in mismatch.missing
            for loss in sorted(kernel.losses[key], reverse=True):
                if run is not None and _hits(loss, run, comparison, is_missing=is_missing):
                    found.setdefault(writer.step, reasons.for_loss(key, loss.kind))
    return found


def _hits(loss: Loss, run: int, comparison: Comparison, *, is_missing: bool) -> bool:
    """Whether the loss is of this run's work. `is_missing` says that the kernel still lacks it."""
    if loss.kind != "lost":
        return is_missing and run == loss.writer_step
    # A lost value that was changed in place lacks nothing, but must be made anew all the same.
    first_equal = comparison.first_equal
    return run < loss.restore_step and first_equal[run] == first_equal[loss.writer_step]
