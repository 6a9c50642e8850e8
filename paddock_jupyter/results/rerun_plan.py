"""Chooses the cells that Run stale cells runs.

The cells that are not fresh are only the start. Each needs its inputs as a clean run would have
them, and those may have been changed or bound again further down. So the plan is tried on the model
of the kernel, and grows until every cell finds the right inputs and the right values are left.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from paddock_jupyter.results.analysis.interpreter import interpret
from paddock_jupyter.results.analysis.namespace import Key, Namespace, Writer
from paddock_jupyter.results.model import PlannedCell
from paddock_jupyter.results.states import Assessment
from paddock_jupyter.results.timelines import Origin, final_keys, needed_inputs, would_repeat


def plan_rerun(assessment: Assessment, names: Collection[str] | None = None) -> list[PlannedCell]:
    """With `names`, it plans the cells that make those variables, even if they are fresh.

    Other cells are then added only if those need them, or to mend a value that they would spoil.
    """
    return _Planner(assessment, names).plan()


class _Planner:
    """Cells are known by their indexes."""

    def __init__(self, assessment: Assessment, names: Collection[str] | None) -> None:
        self._assessment = assessment
        self._comparison = comparison = assessment.comparison
        # The variables that are left must be right too, even if no cell shows them.
        variables = [key for key in final_keys(comparison.clean) if key.kind == "variable"]
        self._named = None if names is None else [Key("variable", name) for name in names]
        self._inputs = needed_inputs(comparison.clean, [*variables, *(self._named or [])])
        writers_of = comparison.clean.namespace.writers_of
        self._makers = {writer.step for key in self._named or [] for writer in writers_of(key)}
        # The cells that are run if they are out of date.
        self._wanted = set(range(len(comparison.cells)))
        if names is not None:
            self._wanted = self._with_sources(self._makers)
        self._planned: set[int] = set()
        # The planned cells that may give other values than their last run did.
        self._renewed: set[int] = set()
        self._readers: defaultdict[int, set[int]] = defaultdict(set)
        for reader in self._wanted:
            for source in self._sources_of(reader):
                self._readers[source].add(reader)

    def plan(self) -> list[PlannedCell]:
        cells, states = self._comparison.cells, self._assessment.states
        self._add(index for index in sorted(self._wanted) if states[index].state != "fresh")
        self._add(sorted(self._makers))
        while more := self._try_plan():
            self._add(more)
        return [
            PlannedCell(
                cells[index].id,
                frozenset(cells[one].id for one in self._sources_of(index) & self._planned),
            )
            for index in sorted(self._planned)
        ]

    def _sources_of(self, cell: int) -> set[int]:
        inputs = self._inputs[cell].values()
        return {writer.step for writers in inputs for writer in writers if not writer.constant}

    def _with_sources(self, cells: Iterable[int]) -> set[int]:
        found, waiting = set(), list(cells)
        while waiting:
            cell = waiting.pop()
            if cell not in found:
                found.add(cell)
                waiting += self._sources_of(cell)
        return found

    def _add(self, cells: Iterable[int]) -> None:
        """Also adds the cells that these surely need, which spares most tries of the plan."""
        comparison, waiting = self._comparison, list(cells)
        while waiting:
            cell = waiting.pop()
            if cell in self._planned or not (comparison.clean.codes[cell] or "").strip():
                continue
            self._planned.add(cell)
            if not self._repeats(cell):
                waiting += self._renew(cell)
            for key, writers in self._inputs[cell].items():
                present = comparison.actual.namespace.writers_of(key)
                missing = [one.step for one in comparison.compare(key, writers, present).missing]
                binders = [one for one in missing if self._binds(one, key)]
                waiting += binders or missing

    def _binds(self, cell: int, key: Key) -> bool:
        return key.name in self._comparison.clean.effects[cell].defines

    def _repeats(self, cell: int) -> bool:
        comparison = self._comparison
        if cell in self._assessment.wrong:
            return False
        run = comparison.runs[comparison.run_of[cell]]
        return would_repeat(comparison.clean.effects[cell], run, comparison.changed_at)

    def _renew(self, cell: int) -> list[int]:
        """Returns the cells that follow from this one, and were not renewed before."""
        found, waiting = [], [cell]
        while waiting:
            one = waiting.pop()
            if one not in self._renewed:
                self._renewed.add(one)
                found.append(one)
                waiting += self._readers[one]
        return found

    def _try_plan(self) -> set[int]:
        """Returns the cells that the plan turns out to lack."""
        comparison = self._comparison
        namespace, lacking = comparison.actual.namespace.copy(), set()
        for cell in sorted(self._planned):
            step = len(comparison.runs) + cell
            effects = interpret(comparison.clean.codes[cell], namespace, step)
            for key, writers in self._inputs[cell].items():
                lacking |= self._to_restore(key, writers, effects.inputs.get(key, frozenset()))
        if lacking:
            return lacking
        for key in self._keys_to_leave_right(namespace):
            writers = comparison.clean.namespace.writers_of(key)
            lacking |= self._to_restore(key, writers, namespace.writers_of(key))
        return lacking

    def _keys_to_leave_right(self, tried: Namespace) -> list[Key]:
        keys, kernel = final_keys(self._comparison.clean), self._comparison.actual.namespace
        if self._named is None:
            return keys
        touched = [key for key in keys if tried.writers_of(key) != kernel.writers_of(key)]
        return [*self._named, *touched]

    def _to_restore(
        self, key: Key, expected: frozenset[Writer], found: frozenset[Writer]
    ) -> set[int]:
        """The unplanned cells that would turn the value that was found into the expected one."""
        origins = {self._origin(writer) for writer in found}
        wanted = {writer.constant or self._origin_of_cell(writer.step) for writer in expected}
        if origins == wanted:
            return set()
        missing = {
            writer.step
            for writer in expected
            if (writer.constant or self._origin_of_cell(writer.step)) not in origins
        }
        # If nothing is missing, the value has a change too many, and must be made anew.
        lacking = missing - self._planned or {writer.step for writer in expected} - self._planned
        if missing and not lacking:
            # A planned cell would change it through another name, which some reader gave to it.
            return {
                cell for cell in range(max(missing)) if key in self._inputs[cell]
            } - self._planned
        return lacking

    def _origin(self, writer: Writer) -> Origin:
        """For a writer in the try, which is a past run or a planned cell."""
        planned_cell = writer.step - len(self._comparison.runs)
        if planned_cell < 0:
            return self._comparison.origin_in_kernel(writer)
        return writer.constant or self._origin_of_cell(planned_cell)

    def _origin_of_cell(self, cell: int) -> int:
        comparison = self._comparison
        if cell in self._renewed or cell not in comparison.run_of:
            return len(comparison.runs) + cell
        return comparison.first_equal[comparison.run_of[cell]]
