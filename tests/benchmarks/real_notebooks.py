"""Runs each notebook in a folder with nbclient and with the agent, and compares their outputs.

Each run has its own copy of the folder. A cell whose outputs differ between two runs by nbclient,
such as one that prints random numbers, is compared only by the kinds of its outputs.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from harness.notebooks import Agent, end_sessions, tool
from harness.scripts import Model
from harness.server import Server

# These differ from one kernel to the next: addresses, process ids and the ids of widgets.
VARYING = re.compile(r"0x[0-9a-f]{6,}|ipykernel_\d+|\b[0-9a-f]{32}\b")
NBCLIENT = """
import nbclient, nbformat, sys
notebook = nbformat.read(sys.argv[1], as_version=4)
nbclient.NotebookClient(notebook).execute()
nbformat.write(notebook, sys.argv[1])
"""


def prepare(original, folder):
    """Copies the notebook and its data. A cell that fails does not end the run."""
    shutil.copytree(original.parent, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    notebook = nbformat.read(original, as_version=4)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
    for cell in code_cells(notebook):
        cell.outputs, cell.execution_count = [], None
        cell.metadata.tags = ["raises-exception"]
    nbformat.write(notebook, folder / original.name)
    return folder / original.name


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def joined_streams(outputs):
    """Lab joins the consecutive parts of a stream, and nbclient does not."""
    joined = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def results(file):
    cells = code_cells(nbformat.read(file, as_version=4))
    return [(cell.execution_count, joined_streams(cell.outputs)) for cell in cells]


def by_nbclient(original, folder, env):
    file = prepare(original, folder)
    command = [sys.executable, "-c", NBCLIENT, file.name]
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    return results(file)


def by_agent(original, server):
    agent = Agent(server.chat(dont_ask=True))
    file = prepare(original, agent.folder)
    agent.does(tool("cell_run", file.name, all=True))
    end_sessions(server)
    return results(file)


def whole(result):
    count, outputs = result
    return VARYING.sub("", json.dumps([count, outputs], sort_keys=True))


def kinds(result):
    count, outputs = result
    return count, [(o.output_type, o.get("ename"), sorted(o.get("data", {}))) for o in outputs]


def compare(original, server, folder):
    """Prints the notebook's result, and returns how many of its cells differ."""
    first = by_nbclient(original, folder / "first", server.env)
    began = time.perf_counter()
    second = by_nbclient(original, folder / "second", server.env)
    between = time.perf_counter()
    ours = by_agent(original, server)
    ratio = (time.perf_counter() - between) / (between - began)
    unsteady, different = 0, 0
    for number, (one, two, own) in enumerate(zip(first, second, ours, strict=True), 1):
        form = whole if whole(one) == whole(two) else kinds
        unsteady += form is kinds
        if form(own) != form(one):
            different += 1
            print(f"  code cell {number}\n    nbclient: {form(one)!s:.1000}")
            print(f"    the agent: {form(own)!s:.1000}")
    print(
        f"{original.name}: {different} of {len(ours)} code cells differ ({unsteady} compared by "
        f"kind only), in {ratio:.2f} x nbclient's time"
    )
    return different


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the notebooks and their data")
    notebooks = sorted(parser.parse_args().folder.glob("*.ipynb"))
    if not notebooks:
        parser.error("the folder has no notebooks")
    with (
        tempfile.TemporaryDirectory() as path,
        Model() as model,
        Server(Path(path), model) as server,
    ):
        counts = [compare(file, server, Path(path, "copies", file.stem)) for file in notebooks]
    sys.exit(1 if any(counts) else 0)


if __name__ == "__main__":
    main()
