"""A modelled notebook with a real record of runs, whose kernel can load snapshots."""

import time
from itertools import count
from typing import NamedTuple
from uuid import uuid4

from harness.modelled_notebook import ModelledNotebook
from paddock_jupyter.notebooks.kernels.listener import Input
from paddock_jupyter.results.record import Entry, RunRecord
from paddock_jupyter.results.restores import Restore, RunHistory, add_restore, history_of
from paddock_jupyter.results.states import Assessor


class Moment(NamedTuple):
    history: RunHistory
    cells: list
    outputs: dict


class RestoredNotebook(ModelledNotebook):
    """It stands for its own document. Set `chat_id` to have that chat's agent make the runs."""

    chat_id = None

    def __init__(self, sources, execute=None, **options):
        super().__init__(sources, execute, **options)
        self.restart()

    def restart(self):
        self.record, self._life_id = RunRecord(), uuid4().hex
        self._counts, self._next_count = count(1), 1
        self._assessor = Assessor()
        self._read_record()

    def moment(self):
        history = history_of(
            self.record, self, self._next_count, life_id=self._life_id, at=time.time()
        )
        stored = RunHistory.from_json(history.to_json())
        assert stored == history
        return Moment(stored, list(self.cells), dict(self.outputs))

    def show(self, moment):
        self.cells, self.outputs = list(moment.cells), dict(moment.outputs)

    def restore(self, moment, **fields):
        add_restore(self.record, self, Restore(moment.history, self._next_count, **fields))
        self._read_record()

    def copy(self, execute=None):
        """The same cells, with a kernel that has run nothing."""
        copy = type(self)([], execute, knows_cell_ids=self._knows_cell_ids)
        copy._ids = self._ids
        copy.show(self.moment())
        return copy

    def assess(self):
        assessment = super().assess()
        for cell_id, index in assessment.run_of.items():
            self.record.entries[index].cell_ids[self] = cell_id
        self._read_record()
        return assessment

    def _add(self, run):
        request_id, cell_ids = uuid4().hex, {self: run.cell_id} if run.cell_id else {}
        chat_id = self.chat_id if run.count else self.chat_id or "another chat"
        self.record.expect(Entry(run, request_id, chat_id, cell_ids))
        self.record.hear_input(Input(request_id, run.code, self._next_count, is_from_paddock=True))
        if run.count:
            self._next_count += 1
        self._read_record()

    def _read_record(self):
        self.runs = [entry.run_in(self) for entry in self.record.entries]
