"""Repeats trials with the real button, server and kernel, against a restart and a clean run."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from harness.analyst import analyst_at
from harness.notebooks import end_sessions, notebook_of, saved_cells
from harness.scripts import Model
from harness.server import Server
from paddock_jupyter.notebooks.outputs.comparison import compare_outputs


def wrong_cells_in_server(attempts):
    """For each (sources, steady, trial), the numbers of the cells that differ from a clean run."""
    with (
        tempfile.TemporaryDirectory() as path,
        Model() as model,
        Server(Path(path), model) as server,
    ):
        return [
            _wrong_cells(server, server.root / f"trial-{number}", *attempt)
            for number, attempt in enumerate(attempts)
        ]


def _wrong_cells(server, folder, sources, steady, trial):
    shutil.copytree(".", folder, copy_function=shutil.copyfile)
    file, cell_id = folder / "trial.ipynb", f"c{trial.index}"
    nbformat.write(notebook_of(*sources), file)
    with analyst_at(server, file) as analyst:
        analyst.run_stale()
        analyst.edit(cell_id, trial.source)
        analyst.run(cell_id)
        analyst.run_stale()
        updated = _outputs(file)
        server.jupyter("POST", f"kernels/{analyst.user.kernel_id}/restart")
        analyst.run_stale()
    end_sessions(server)
    clean = _outputs(file)
    verdicts = {index: compare_outputs(updated[index], clean[index]).verdict for index in steady}
    return [index + 1 for index, verdict in verdicts.items() if verdict != "same"]


def _outputs(file):
    """Python shows a warning only the first time, so warnings are left out."""
    return [
        [output for output in cell.outputs if output.get("name") != "stderr"]
        for cell in saved_cells(file)
    ]
