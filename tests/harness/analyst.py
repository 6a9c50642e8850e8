"""A user who edits and runs a notebook's cells as Lab does, and saves after each step."""

from contextlib import contextmanager

import nbformat

from harness.notebooks import user_at
from harness.waiting import until

_OUTPUTS = ("stream", "execute_result", "display_data", "error")


class Analyst:
    """Cells are named by their ids."""

    def __init__(self, user, file):
        self.user, self.file, self.server = user, file, user.server

    @property
    def path(self):
        return self.file.relative_to(self.server.root).as_posix()

    @contextmanager
    def notebook(self):
        notebook = nbformat.read(self.file, as_version=4)
        yield notebook
        nbformat.write(notebook, self.file)

    def edit(self, cell_id, source):
        with self.notebook() as notebook:
            _cell(notebook, cell_id).source = source

    def run(self, *cell_ids):
        for cell_id in cell_ids:
            with self.notebook() as notebook:
                cell = _cell(notebook, cell_id)
                self.user.begin(cell.source, cell_id=cell_id)
                self.user.finish()
                messages = self.user.messages
                (began,) = (one for one in messages if one["msg_type"] == "execute_input")
                cell.execution_count = began["content"]["execution_count"]
                shown = (one for one in messages if one["msg_type"] in _OUTPUTS)
                cell.outputs = [nbformat.v4.output_from_msg(one) for one in shown]

    def status(self):
        response = self.server.http.get("notebooks/status", params={"path": self.path})
        assert response.status_code == 200, response.text
        return response.json()

    def states(self):
        """The cells' states in order, once the kernel has told its history."""
        status = until(lambda: "busy" not in (found := self.status())["note"] and found)
        return " ".join(cell["state"] for cell in status["cells"])

    def try_run_stale(self, **fields):
        return self.server.http.post("notebooks/run-stale", json={"path": self.path, **fields})

    def run_stale(self):
        return self.server.json("POST", "notebooks/run-stale", {"path": self.path})


def _cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


@contextmanager
def analyst_at(server, file, kernel_id=None):
    with user_at(server, file, kernel_id) as user:
        yield Analyst(user, file)
