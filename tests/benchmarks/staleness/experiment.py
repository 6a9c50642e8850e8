"""Edits real notebooks, runs the stale cells, and compares every output with a clean run's.

It needs the dependency group `staleness`. See docs/speed.md.
"""

import argparse
import os
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from edits import Trial, edit
from in_server import wrong_cells_in_server
from shells import CellFailedError, Shell, forked

from harness.modelled_notebook import ModelledNotebook

# Cells that time themselves, or that make millions of rows, would be run thousands of times.
SLOW = re.compile(r"%timeit|\d_000_000")
# It shows whatever was in memory, which two runs may happen to agree on.
UNINITIALISED = "np.empty("


@dataclass
class Score:
    edits: int = 0
    right: int = 0
    ran: int = 0
    # How many cells running everything from the edited cell down would take.
    below: int = 0
    misses: list[str] = field(default_factory=list)

    def add(self, name, trial, outputs, ran, steady):
        wrong = [index + 1 for index in steady if outputs[index] != trial.expected[index]]
        self.edits += 1
        self.right += not wrong
        self.ran += ran
        self.below += len(trial.expected) - trial.index
        if wrong:
            self.misses.append(f"{name}, cell {trial.index + 1}: wrong {wrong}\n{trial.source}")

    def __str__(self):
        return (
            f"{self.right} of {self.edits} edits right ({self.right / self.edits:.1%}), "
            f"{self.ran / self.below:.2f} x the cells from the edited one down"
        )


def run_all(sources):
    shell = Shell()
    return [shell.output_of(source) for source in sources]


def has_failed(output):
    return isinstance(output, CellFailedError)


def working_cells(file):
    """The notebook's code, without the slow cells and those that fail here."""
    cells = nbformat.read(file, as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code" and cell.source.strip()]
    sources = [source for source in sources if not SLOW.search(source)]
    while any(map(has_failed, outputs := forked(run_all, sources))):
        pairs = zip(sources, outputs, strict=True)
        sources = [source for source, output in pairs if not has_failed(output)]
    again = forked(run_all, sources)
    repeated = [index for index, output in enumerate(outputs) if output == again[index]]
    steady = [index for index in repeated if UNINITIALISED not in sources[index]]
    return sources, outputs, steady


def run_until_failure(shell, sources):
    try:
        return [shell.run(source) for source in sources]
    except CellFailedError:
        return None


def find_trials(sources, outputs, steady, tries, chance):
    """The edits after which a clean run succeeds, and some other cell's output differs."""
    shell, trials = Shell(), []
    for index, source in enumerate(sources):
        for edited in dict.fromkeys(edit(source, chance) for _ in range(tries)):
            below = forked(run_until_failure, shell, [edited, *sources[index + 1 :]])
            expected = outputs[:index] + (below or outputs[index:])
            if any(expected[other] != outputs[other] for other in steady if other != index):
                trials.append(Trial(index, edited, expected))
        shell.run(source)
    return trials


def has_one_answer(trial, sources, steady):
    """After an edit that removes a seed, not even a second clean run gives the same outputs."""
    edited = [*sources[: trial.index], trial.source, *sources[trial.index + 1 :]]
    outputs = forked(run_all, edited)
    return all(outputs[index] == trial.expected[index] for index in steady)


def with_paddock(sources, _outputs, trials, *, runs_it_first):
    notebook = ModelledNotebook.ran(*sources, execute=Shell().run)

    def attempt(trial):
        notebook.edit(trial.index + 1, trial.source)
        if runs_it_first:
            notebook.run(trial.index + 1)
        ran = len(notebook.run_stale()) + runs_it_first
        return [notebook.outputs[cell.id] for cell in notebook.cells], ran

    notebook.assess()
    return [forked(attempt, trial) for trial in trials]


def with_ipyflow(sources, outputs, trials):
    from rival import Ipyflow

    notebook = Ipyflow(sources)
    # An output that differs under its tracing even before any edit is not held against it.
    excused = {index for index, output in enumerate(outputs) if notebook.outputs[index] != output}

    def attempt(trial):
        ran = notebook.edit_and_update(trial.index, trial.source)
        shown = notebook.outputs | {index: trial.expected[index] for index in excused}
        return [shown[index] for index in range(len(sources))], len(ran)

    return [forked(attempt, trial) for trial in trials]


CONTESTANTS = {
    "Paddock, after an edit": lambda *given: with_paddock(*given, runs_it_first=False),
    "Paddock, after an edit and its run": lambda *given: with_paddock(*given, runs_it_first=True),
    "ipyflow": with_ipyflow,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the notebooks and their data")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tries", type=int, default=4, help="edits to try on each cell")
    parser.add_argument("--in-server", type=int, default=12, help="edits to repeat in a server")
    options = parser.parse_args()
    os.chdir(options.folder)
    scores, attempts = {name: Score() for name in CONTESTANTS}, []
    for file in sorted(Path().glob("*.ipynb")):
        sources, outputs, steady = working_cells(file)
        chance = random.Random(f"{options.seed} {file.name}")
        trials = forked(find_trials, sources, outputs, steady, options.tries, chance)
        trials = [trial for trial in trials if has_one_answer(trial, sources, steady)]
        print(f"{file.name}: {len(sources)} cells, {len(steady)} steady, {len(trials)} edits")
        attempts += [(sources, steady, trial) for trial in trials]
        for name, contestant in CONTESTANTS.items():
            results = forked(contestant, sources, outputs, trials)
            for trial, result in zip(trials, results, strict=True):
                scores[name].add(file.name, trial, *result, steady)
    for name, score in scores.items():
        print(f"{name}: {score}")
        if name != "ipyflow":
            print(*score.misses, sep="\n\n")
    sample = random.Random(options.seed).sample(attempts, min(options.in_server, len(attempts)))
    wrong = wrong_cells_in_server(sample)
    print(f"In a real server: {wrong.count([])} of {len(wrong)} edits right. Wrong cells: {wrong}")


if __name__ == "__main__":
    main()
