"""Two ways through a notebook: the runs as they happened, and a clean run from the top."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from paddock_jupyter.results.analysis.interpreter import interpret
from paddock_jupyter.results.analysis.namespace import Effects, Key, Namespace, Writer
from paddock_jupyter.results.ancestry import Ancestry
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.ties import normalised

# When a file was last changed, by its path as the code writes it. None if it is not there.
ChangedAt = Callable[[str], float | None]
# What wrote a value: a constant statement, or the first of the runs that gave the same values.
Origin = str | int


@dataclass
class Timeline:
    """Pieces of code in order, with what each did. A writer's `step` is its index here."""

    codes: list[str | None] = field(default_factory=list)
    effects: list[Effects] = field(default_factory=list)
    namespace: Namespace = field(default_factory=Namespace)

    def continued_to(self, codes: Sequence[str | None]) -> "Timeline":
        """The timeline of these codes. If they begin with this one's, it is extended in place."""
        timeline = self if list(codes[: len(self.codes)]) == self.codes else Timeline()
        for code in codes[len(timeline.codes) :]:
            timeline.effects.append(interpret(code, timeline.namespace, len(timeline.codes)))
            timeline.codes.append(code)
        return timeline


def needed_inputs(
    timeline: Timeline, read_at_end: Iterable[Key] = ()
) -> list[dict[Key, frozenset[Writer]]]:
    """Each step's inputs, without those that it only passes on and that no later step reads."""
    writers_of = timeline.namespace.writers_of
    read_later = {(key, writer.step) for key in read_at_end for writer in writers_of(key)}
    needed = []
    for step in reversed(range(len(timeline.effects))):
        effects = timeline.effects[step]
        inputs = {
            key: writers
            for key, writers in effects.inputs.items()
            if key not in effects.passed_on or (key, step) in read_later
        }
        read_later.update((key, writer.step) for key in inputs for writer in inputs[key])
        needed.append(inputs)
    return needed[::-1]


def final_keys(clean: Timeline) -> list[Key]:
    """What a clean run leaves behind for the user. A loop's variable is not counted."""
    bindings = clean.namespace.bindings.items()
    return [key for key, one in bindings if key.kind != "generator" and not one.is_temporary]


def would_repeat(effects: Effects, run: Run, changed_at: ChangedAt) -> bool:
    """Whether running the code again on the same inputs must give the values of this run."""
    times = map(changed_at, effects.paths_read)
    is_unchanged = all(time is not None and time <= run.at for time in times)
    return effects.is_repeatable and not run.has_failed and is_unchanged


def first_equal_runs(runs: Sequence[Run], actual: Timeline, changed_at: ChangedAt) -> list[int]:
    """For each run, the first run that gave the same values. Usually that is the run itself.

    Run stale cells often has to run a fresh cell again, to get back a variable that was changed or
    bound again further down. That must not make the cell's other readers stale.
    """
    first: list[int] = []
    latest, ancestry = _LatestRuns(runs), Ancestry(runs)
    needed = needed_inputs(actual)

    def origins(index: int, earlier: int) -> dict[Key, set[Origin]]:
        """What a run only passes on counts if anything has read it from the earlier run."""
        effects = actual.effects[index]
        return {
            key: {writer.constant or first[writer.step] for writer in writers}
            for key, writers in effects.inputs.items()
            if key not in effects.passed_on or key in needed[earlier]
        }

    for index, run in enumerate(runs):
        parent = ancestry.links[index].parent
        if parent != index - 1 or (index > 0 and runs[parent].restore):
            latest = _LatestRuns(runs, ancestry.order_at(parent))
        equal, earlier = index, latest.repeated_by(run)
        if run.is_replay and not run.has_failed and earlier is not None:
            is_steady = would_repeat(actual.effects[index], runs[earlier], changed_at)
            if is_steady and origins(index, earlier) == origins(earlier, earlier):
                equal = first[earlier]
        first.append(equal)
        latest.add(index)
    return first


class _LatestRuns:
    """Finds the run that a cell showed before it ran again."""

    def __init__(self, runs: Sequence[Run], indexes: Iterable[int] = ()) -> None:
        self._runs = runs
        self._by_cell: dict[tuple[str, str | None], int] = {}
        self._by_count: dict[tuple[str, int | None], int] = {}
        for index in indexes:
            self.add(index)

    def add(self, index: int) -> None:
        run = self._runs[index]
        if run.count:
            code = normalised(run.code)
            self._by_cell[code, run.cell_id] = self._by_count[code, run.count] = index

    def repeated_by(self, run: Run) -> int | None:
        """After a rewind, a cell may show a run that is not its latest."""
        code = normalised(run.code)
        shown = self._by_count.get((code, run.replaced_count))
        if shown is not None and self._runs[shown].cell_id in (run.cell_id, None):
            return shown
        return self._by_cell.get((code, run.cell_id), self._by_cell.get((code, None)))
