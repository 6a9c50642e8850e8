"""Runs a part of each real notebook, restores it into a new kernel, and runs the rest there."""

import json
import re

import nbformat
from kernel_snapshots.extras import KERNEL, kernel_with_extras
from real_notebooks import VARYING, code_cells, kinds, prepare, results

from harness.notebooks import Agent, end_sessions, run_cells
from harness.snapshots import Session

CUTS = {"a quarter": 0.25, "half": 0.5, "three quarters": 0.75}
# Without this, every output that follows from an unseeded random number could not be compared.
SEED = "__import__('random').seed(0); __import__('numpy').random.seed(0)"


def new_copy(server, original):
    """Returns an agent with the notebook, and its cells that have code."""
    agent = Agent(server.chat(dont_ask=True))
    notebook = nbformat.read(prepare(original, agent.folder), as_version=4)
    notebook.cells = [cell for cell in code_cells(notebook) if cell.source.strip()]
    notebook.cells.insert(0, nbformat.v4.new_code_cell(SEED))
    notebook.metadata.kernelspec.name = KERNEL
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"c{number}"
    nbformat.write(notebook, agent.file)
    return agent, notebook.cells


def run(agent, cells):
    agent.does(run_cells(*(cell.id for cell in cells)))


def outputs_of(agent):
    found = results(agent.file)
    assert all(count for count, _ in found), "Some cells did not run."
    end_sessions(agent.server)
    return [outputs for _, outputs in found]


def straight_run(server, original):
    agent, cells = new_copy(server, original)
    run(agent, cells)
    return outputs_of(agent)


def whole(outputs):
    """A new kernel counts its runs from 1, and the counts are in results and tracebacks."""
    counted = ("execution_count", "traceback")
    kept = [{key: one[key] for key in one if key not in counted} for one in outputs]
    return VARYING.sub("", json.dumps(kept, sort_keys=True))


def only_kinds(outputs):
    return kinds((None, outputs))


def compare_after_restore(server, original, cut_name, expected, forms):
    """Prints the result, and returns how many cells differ without a warning."""
    agent, cells = new_copy(server, original)
    cut = round(len(cells) * CUTS[cut_name])
    with Session(agent, KERNEL) as session:
        run(agent, cells[:cut])
        session.wait_until_saved(session.last_turn())
        session.end_kernel()
        left_out = session.restore()
        run(agent, cells[cut:])
    outputs, wrong, warned = outputs_of(agent), 0, 0
    for index in range(cut, len(cells)):
        form, source = forms[index], cells[index].source
        if form(outputs[index]) == form(expected[index]):
            continue
        if left_out.keys() & set(re.findall(r"\w+", source)):
            warned += 1
            continue
        wrong += 1
        print(f"  {source!r}\n    straight: {form(expected[index])!s:.1000}")
        print(f"    restored: {form(outputs[index])!s:.1000}")
    print(
        f"{original.name}, restored after {cut_name}: {wrong} of {len(cells) - cut} cells differ, "
        f"and {warned} more that use a variable named as not restorable. "
        f"Compared by kind only: {forms[cut:].count(only_kinds)}. Not restorable: {left_out}"
    )
    return wrong


def restored_notebooks(server, folder):
    """A cell whose outputs differ between two straight runs is compared only by their kinds."""
    wrong = 0
    with kernel_with_extras(server):
        for original in sorted(folder.glob("*.ipynb")):
            first, second = straight_run(server, original), straight_run(server, original)
            pairs = zip(first, second, strict=True)
            forms = [whole if whole(one) == whole(two) else only_kinds for one, two in pairs]
            failing = sum(any(one.output_type == "error" for one in cell) for cell in first)
            print(f"{original.name}: {len(first)} cells, of which {failing} fail in a straight run")
            for cut_name in CUTS:
                wrong += compare_after_restore(server, original, cut_name, first, forms)
    print(f"cells that differ after a restore, with no warning: {wrong} (none)")
