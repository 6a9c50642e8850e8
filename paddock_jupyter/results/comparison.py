"""Compares what each cell's run found in the kernel with what a clean run would give it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from paddock_jupyter.results.analysis.namespace import Effects, Key, Writer
from paddock_jupyter.results.model import CodeCell, Run
from paddock_jupyter.results.ties import normalised
from paddock_jupyter.results.timelines import (
    ChangedAt,
    Origin,
    Timeline,
    first_equal_runs,
    needed_inputs,
)


@dataclass(frozen=True)
class Mismatch:
    """`missing` are cells of the clean run, and `extra` are runs in the kernel."""

    key: Key
    missing: list[Writer]
    extra: list[Writer]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Cells and runs are known by their indexes. `run_of` has the run of each cell that has one."""

    cells: Sequence[CodeCell]
    runs: Sequence[Run]
    run_of: dict[int, int]
    clean: Timeline
    actual: Timeline
    changed_at: ChangedAt

    @cached_property
    def inputs(self) -> list[dict[Key, frozenset[Writer]]]:
        return needed_inputs(self.clean)

    @cached_property
    def first_equal(self) -> list[int]:
        return first_equal_runs(self.runs, self.actual, self.changed_at)

    @cached_property
    def _shown(self) -> dict[int, int]:
        """The cell of each run whose values a cell still stands for."""
        return {self.first_equal[run]: cell for cell, run in self.run_of.items()}

    @cached_property
    def _cells_by_id(self) -> dict[str | None, int]:
        return {cell.id: index for index, cell in enumerate(self.cells)}

    @cached_property
    def _cells_by_code(self) -> dict[str, int]:
        return {normalised(cell.source): index for index, cell in enumerate(self.cells)}

    def is_foreign(self, writer: Writer) -> bool:
        """Whether the kernel's writer is a run that no cell shows, such as throw-away code."""
        return self.first_equal[writer.step] not in self._shown

    def cell_that_made(self, run_index: int) -> int | None:
        """The cell that the run came from, even if the cell has run again since."""
        run = self.runs[run_index]
        if not run.count:
            return None
        if (shown := self._shown.get(self.first_equal[run_index])) is not None:
            return shown
        return self._cells_by_id.get(run.cell_id, self._cells_by_code.get(normalised(run.code)))

    def origin_in_kernel(self, writer: Writer) -> Origin:
        return writer.constant or self.first_equal[writer.step]

    def origin_in_clean_run(self, writer: Writer) -> Origin | None:
        run = self.run_of.get(writer.step)
        return writer.constant or (None if run is None else self.first_equal[run])

    def compare(self, key: Key, clean: Iterable[Writer], actual: Iterable[Writer]) -> Mismatch:
        expected = {self.origin_in_clean_run(writer): writer for writer in sorted(clean)}
        found = {self.origin_in_kernel(writer): writer for writer in sorted(actual)}
        missing = [writer for origin, writer in expected.items() if origin not in found]
        extra = [writer for origin, writer in found.items() if origin not in expected]
        return Mismatch(key, missing, extra)

    def mismatches(self, cell: int) -> Iterator[Mismatch]:
        """Where the inputs of the cell's run differ from those in a clean run."""
        effects = self.actual.effects[self.run_of[cell]]
        for key, writers in self.inputs[cell].items():
            mismatch = self.compare(key, writers, effects.inputs.get(key, ()))
            if mismatch.missing or mismatch.extra:
                yield mismatch
        yield from self._leftovers_named_in_text(cell, effects)
        yield from self._lost_files(cell, effects)

    def _lost_files(self, cell: int, effects: Effects) -> Iterator[Mismatch]:
        """Files that the cell read, which deleted code wrote, and which have changed since.

        While such a file is unchanged, a clean run would read the same data from the disk.
        """
        for key in sorted(effects.inputs.keys() - self.inputs[cell].keys() - effects.passed_on):
            found = effects.inputs[key]
            if key.kind != "file" or found == self.actual.namespace.writers_of(key):
                continue
            if extra := sorted(filter(self._is_deleted_code, found)):
                yield Mismatch(key, [], extra)

    def _is_deleted_code(self, writer: Writer) -> bool:
        return normalised(self.runs[writer.step].code) not in self._cells_by_code

    def _leftovers_named_in_text(self, cell: int, effects: Effects) -> Iterator[Mismatch]:
        """A word in a query may be a column. It counts as a variable if no cell explains it."""
        for key in sorted(effects.mentioned - self.inputs[cell].keys()):
            if extra := sorted(filter(self.is_foreign, effects.inputs.get(key, ()))):
                yield Mismatch(key, [], extra)
