"""Random notebooks are really run, rewound, restored and adopted, and compared with a clean run."""

import random
from copy import deepcopy
from types import FunctionType

import numpy as np
import pandas as pd
import pytest

from harness.random_notebooks import (
    FIRST,
    SEEDS,
    Kernel,
    a_cell,
    act,
    check_against_clean_run,
    plain,
)
from harness.restored_notebook import RestoredNotebook

MODULES = {"random": random, "np": np, "pd": pd}


def copied(values):
    """A deep copy in which an array's views are still views. Every view here is of all of it."""
    memo = {id(module): module for module in MODULES.values()}
    for value in values.values():
        if isinstance(value, np.ndarray) and value.base is not None:
            memo[id(value)] = deepcopy(value.base, memo)[:]
    return deepcopy(values, memo)


def parts_of(value):
    """The ids of the changeable objects in it, in order."""
    if isinstance(value, np.ndarray):
        return [id(value if value.base is None else value.base)]
    if isinstance(value, dict):
        return [id(value), *map(id, value.values())]
    return [id(value)] if isinstance(value, list | pd.DataFrame) else []


class Snapshot:
    def __init__(self, notebook, kernel):
        self.moment, self.generator = notebook.moment(), kernel.generator
        names = sorted(kernel.names.keys() - {"__builtins__"})
        self.values = copied({name: kernel.names[name] for name in names})

    def group_of(self, name):
        """The variables that share objects with this one, at any remove."""
        group = [name]
        for member in group:
            parts = set(parts_of(self.values.get(member)))
            sharing = [one for one, value in self.values.items() if parts & set(parts_of(value))]
            group.extend(one for one in sharing if one not in group)
        return sorted(group)

    def digest_of(self, name):
        if name not in self.values:
            return None
        values = {one: self.values[one] for one in self.group_of(name)}
        parts = [part for value in values.values() for part in parts_of(value)]
        shown = {one: getattr(value, "__code__", plain(value)) for one, value in values.items()}
        return shown, [parts.index(part) for part in parts]


class Session:
    def __init__(self, notebook, kernel, chance):
        self.notebook, self.kernel, self.chance = notebook, kernel, chance

    def snapshot(self):
        return Snapshot(self.notebook, self.kernel)

    def work(self, at_least=1):
        for _ in range(self.chance.randint(at_least, 3)):
            act(self.notebook, self.chance)
            self.notebook.assess()
        if self.chance.random() < 0.3:
            self.notebook.run_stale()

    def load(self, source, until=None, *, is_whole=False, may_lose=True):
        """Variables that have changed since `until` stay as they are."""
        now = self.snapshot()
        end = until or now
        names = source.values.keys() | (set() if is_whole else end.values.keys())
        unchanged = {one for one in names if source.digest_of(one) == end.digest_of(one)}
        if is_whole:
            unchanged = set()
        chosen = {one for one in names - unchanged if end.digest_of(one) == now.digest_of(one)}
        lost = set()
        if may_lose and source.values and self.chance.random() < 0.3:
            lost = set(source.group_of(self.chance.choice(sorted(source.values))))
        restored, removed = (chosen & source.values.keys()) - lost, chosen - source.values.keys()
        for name, value in copied({one: source.values[one] for one in restored}).items():
            is_function = isinstance(value, FunctionType)
            live = self.kernel.names
            live[name] = FunctionType(value.__code__, live) if is_function else value
        for name in removed:
            del self.kernel.names[name]
        self.kernel.generator = source.generator
        self.notebook.restore(
            source.moment,
            restored=restored,
            removed=removed,
            lost=lost,
            unchanged=unchanged - lost,
            until=until.moment.history if until else None,
            generators={"random"},
            is_whole=is_whole,
        )

    def rewind_at_once(self):
        marks, before = self.notebook.marks, self.snapshot()
        self.work()
        self.notebook.show(before.moment)
        self.load(before, may_lose=False)
        # A failed run may seem to have bound a name that neither snapshot has.
        if before.values.keys() >= {*"nmabuvdtsf", *MODULES}:
            assert self.notebook.marks == marks

    def rewind_later(self):
        before = self.snapshot()
        self.work()
        after = self.snapshot()
        self.work(at_least=0)
        undo = self.snapshot()
        if self.chance.random() < 0.7:
            self.notebook.show(before.moment)
        self.load(before, after)
        self.perhaps_undo(undo)

    def restore_at_once(self):
        marks, saved = self.notebook.marks, self.snapshot()
        self.restart()
        self.load(saved, is_whole=True, may_lose=False)
        assert self.notebook.marks == marks

    def restore_later(self):
        saved = self.snapshot()
        self.restart()
        self.notebook.run(*range(1, self.chance.randint(1, 4)))
        undo = self.snapshot()
        self.load(saved, is_whole=True)
        self.perhaps_undo(undo)

    def adopt(self):
        start, kernel = self.snapshot(), Kernel()
        variant = Session(self.notebook.copy(kernel), kernel, self.chance)
        variant.load(start, is_whole=True)
        variant_start = variant.snapshot()
        variant.work()
        self.work(at_least=0)
        end, undo = variant.snapshot(), self.snapshot()
        self.notebook.show(end.moment)
        # The user's own work on a cell is kept.
        for cell in set(undo.moment.cells) - set(start.moment.cells):
            for index, adopted in enumerate(self.notebook.cells):
                if adopted.id == cell.id:
                    self.notebook.cells[index] = cell
                    self.notebook.outputs[cell.id] = undo.moment.outputs.get(cell.id)
        self.load(end, variant_start)
        self.perhaps_undo(undo)

    def perhaps_undo(self, undo):
        if self.chance.random() < 0.25:
            self.notebook.show(undo.moment)
            self.load(undo)

    def restart(self):
        self.kernel.names.clear()
        self.kernel.generator = random.Random(self.chance.random()).getstate()
        self.notebook.restart()


def check(seed):
    chance, kernel = random.Random(seed), Kernel()
    sources = [FIRST, *(a_cell(chance) for _ in range(6))]
    notebook = RestoredNotebook.ran(*sources, execute=kernel, knows_cell_ids=seed % 3 > 0)
    session = Session(notebook, kernel, chance)
    stories = [
        *(session.rewind_at_once, session.rewind_later),
        *(session.restore_at_once, session.restore_later, session.adopt),
    ]
    for _ in range(2):
        for story in chance.sample(stories, chance.randint(1, 2)):
            story()
            if chance.random() < 0.5:
                session.work()
        check_against_clean_run(notebook, kernel, seed)
        if seed % 3 > 0:
            assert set(notebook.marks) == {"."}, seed


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_after_any_restore_fresh_means_equal_to_a_clean_run(seed):
    check(seed)
