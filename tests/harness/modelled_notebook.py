"""A notebook and its record of runs, with no server, for the tests of the pure analysis."""

import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from paddock_jupyter.results.model import CodeCell, Run
from paddock_jupyter.results.rerun_plan import plan_rerun
from paddock_jupyter.results.states import Assessor

LOAD = "import pandas as pd, numpy as np\ndf = pd.read_csv('flights.csv')"
_LETTERS = {"fresh": ".", "edited": "E", "stale": "S", "not_run": "N"}


class ModelledNotebook:
    """Cells are known by their numbers, from 1. `execute` runs code and returns its output.

    It raises if the code fails. Without it, nothing is really run.
    """

    def __init__(self, sources, execute=None, *, knows_cell_ids=True):
        self.cells, self.runs, self.outputs = [], [], {}
        self._execute = execute or (lambda code: None)
        self._knows_cell_ids = knows_cell_ids
        self._assessor = Assessor()
        self._counts, self._ids = count(1), count(1)
        for source in sources:
            self.insert(len(self.cells) + 1, source)

    @classmethod
    def ran(cls, *sources, **options):
        notebook = cls(sources, **options)
        notebook.run(*range(1, len(sources) + 1))
        return notebook

    @property
    def sources(self):
        return [cell.source for cell in self.cells]

    def insert(self, number, source):
        self.cells.insert(number - 1, CodeCell(id=f"c{next(self._ids)}", number=0, source=source))

    def change(self, number, **fields):
        self.cells[number - 1] = replace(self.cells[number - 1], **fields)

    def edit(self, number, source):
        self.change(number, source=source)

    def edit_and_run(self, number, source):
        self.edit(number, source)
        self.run(number)

    def delete(self, number):
        del self.cells[number - 1]

    def move(self, number, to):
        self.cells.insert(to - 1, self.cells.pop(number - 1))

    def run(self, *numbers, is_replay=False):
        for number in numbers:
            cell, execution_count = self.cells[number - 1], next(self._counts)
            cell_id = cell.id if self._knows_cell_ids or is_replay else None
            fields = {"count": execution_count, "cell_id": cell_id, "is_replay": is_replay}
            if is_replay:
                fields["replaced_count"] = cell.execution_count
            self.outputs[cell.id] = self._record(cell.source, **fields)
            has_failed = self.runs[-1].has_failed
            self.change(number, execution_count=execution_count, shows_error=has_failed)

    def throw_away(self, code):
        self._record(code)

    def _record(self, code, **fields):
        run = Run(code=code, at=time.time(), **fields)
        try:
            output = self._execute(code)
        except Exception as error:
            output, run = error, replace(run, has_failed=True)
        self._add(run)
        return output

    def _add(self, run):
        self.runs.append(run)

    def assess(self):
        cells = [replace(cell, number=index + 1) for index, cell in enumerate(self.cells)]
        return self._assessor.assess(cells, self.runs, _changed_at)

    @property
    def marks(self):
        """A character for each cell: a dot if it is fresh, or else its state's first letter."""
        return "".join(_LETTERS[state.state] for state in self.assess().states)

    def reason(self, number):
        return self.assess().states[number - 1].reason

    def run_stale(self, names=None):
        """Returns the numbers of the cells that ran."""
        numbers = {cell.id: index + 1 for index, cell in enumerate(self.cells)}
        ran, broken = [], set()
        for planned in plan_rerun(self.assess(), names):
            if planned.needs & broken:
                broken.add(planned.id)
                continue
            ran.append(numbers[planned.id])
            self.run(ran[-1], is_replay=True)
            if self.runs[-1].has_failed:
                broken.add(planned.id)
        return ran


def _changed_at(path):
    return Path(path).stat().st_mtime if Path(path).exists() else None
