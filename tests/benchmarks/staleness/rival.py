"""Asks ipyflow which cells to run after an edit, with the messages that its Lab extension sends."""

from ipyflow.shell import IPyflowInteractiveShell
from ipyflow.singletons import flow
from shells import Shell


class Ipyflow:
    def __init__(self, sources):
        self._shell = Shell(IPyflowInteractiveShell)
        self._sources = list(sources)
        flow().initialize(interface="jupyterlab", cell_metadata_by_id=self._cells())
        self.outputs = {}
        for index in range(len(sources)):
            self._run(index)
        self._schedule()

    def edit_and_update(self, index, source):
        """Runs the cell reactively, as a user of ipyflow would. Returns the cells that ran."""
        self._sources[index] = source
        cells = sorted(map(int, _closure(str(index), self._schedule())))
        for cell in cells:
            self._run(cell)
        return cells

    def _run(self, index):
        flow().set_active_cell(str(index))
        self.outputs[index] = self._shell.output_of(self._sources[index], str(index))

    def _cells(self):
        return {
            str(index): {"index": index, "content": source, "type": "code"}
            for index, source in enumerate(self._sources)
        }

    def _schedule(self):
        request = {"cell_metadata_by_id": self._cells()}
        return flow().comm_manager.handle_compute_exec_schedule(request)


def _closure(edited, schedule):
    """The edited cell, the cells that follow from it, and the parents that these need again."""
    cells, size = {edited}, 0
    while size < len(cells):
        size = len(cells)
        for cell in list(cells):
            cells.update(schedule["cell_children"].get(cell, ()))
            cells.update(_parents_to_run(cell, cells, schedule))
    return cells


def _parents_to_run(cell, running, schedule):
    offered = {*schedule["waiting_cells"], *schedule["ready_cells"]}
    by_executed = schedule["stale_parents_by_executed_cell_by_child"].get(cell, {})
    by_child = schedule["stale_parents_by_child_by_executed_cell"]
    for executed in running:
        offered.update(by_executed.get(executed, ()), by_child.get(executed, {}).get(cell, ()))
    parents = offered.intersection(schedule["cell_parents"].get(cell, ()))
    return parents.union(schedule["stale_parents"].get(cell, ()))
