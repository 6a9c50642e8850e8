"""Measures how many true and wrong figures are linked to an output, on real notebooks.

The replies are in evidence_replies/, whose README names the notebooks that the folder must hold.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from real_notebooks import by_nbclient, code_cells

from paddock_jupyter.results.evidence.outputs import text_of
from paddock_jupyter.results.evidence.pool import Output
from paddock_jupyter.results.evidence.tracing import Seen, quoted_in, search_present, trace

REPLIES = Path(__file__).with_name("evidence_replies")
HEADING = re.compile(r"(\w+) ran ([\d ]+?)(?: earlier ([\d ]+))? \| (.*)")
LABEL = re.compile(r"\{([^{}|]+)\|(\w+)\}")


def outputs_of(original, folder):
    """Runs the notebook, and returns the output of each code cell by its number."""
    env = {"HOME": str(folder), "PATH": str(Path(sys.executable).parent)}
    by_nbclient(original, folder / original.stem, env)
    notebook = nbformat.read(folder / original.stem / original.name, as_version=4)
    code = {id(cell) for cell in code_cells(notebook)}
    return {
        str(number): Output(
            code=cell.source, text=text_of(cell.outputs), file=original, cell_id=str(number)
        )
        for number, cell in enumerate(notebook.cells, 1)
        if id(cell) in code
    }


def replies(part):
    for entry in re.split(r"^@ ", (REPLIES / f"{part}.txt").read_text(), flags=re.M)[1:]:
        heading, _, body = entry.partition("\n")
        name, ran, earlier, question = HEADING.fullmatch(heading).groups("")
        yield name, ran.split(), earlier.split(), question, body


def without_labels(body, name):
    """The reply as the agent would write it, and its labelled figures with their places."""
    body = re.sub(r"\(@(\d+)\)", rf"({name}.ipynb#cell-id=\1)", body)
    text, labelled = "", []
    pieces = LABEL.split(body)
    for before, figure, label in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        text += before
        labelled.append((len(text), figure, label))
        text += figure
    return text + pieces[-1], labelled


def measure(part, notebooks, *, ran_everything):
    """Returns the counts, and a line about each mistake."""
    counts, mistakes = Counter(), []
    for name, ran, earlier, question, body in replies(part):
        cells = notebooks[name]
        text, labelled = without_labels(body, name)
        turn = Seen(cells.values() if ran_everything else map(cells.get, ran))
        traces = trace(text, turn, Seen(map(cells.get, earlier)), quoted_in(question))
        present = Seen(cells.values())
        found = {one.figure.start: search_present(one, present) for one in traces}
        for start, figure, label in labelled:
            one = found.pop(start, None)
            source = one.match.output.cell_id if one and one.match else None
            kind = "true" if label.isdigit() else "wrong"
            counts[kind] += 1
            counts[f"{kind} linked"] += source is not None
            counts[f"{kind} unmarked"] += one is None
            counts["true, to its own cell"] += source == label
            if (source is None) == (kind == "true"):
                result = f"linked to cell {source}" if source else "not linked"
                mistakes.append(f"{name}: {figure} ({label}) is {result}")
        counts["others marked"] += len(found)
        mistakes += [f"{name}: {one.figure.text} should be left alone" for one in found.values()]
    return counts, mistakes


def report(title, counts):
    true, wrong = counts["true linked"] / counts["true"], counts["wrong linked"] / counts["wrong"]
    print(
        f"{title}: linked {counts['true linked']} of {counts['true']} true ({true:.1%}; "
        f"{counts['true, to its own cell']} to the labelled cell) and {counts['wrong linked']} of "
        f"{counts['wrong']} wrong ({wrong:.1%}). Left {counts['wrong unmarked']} wrong unmarked, "
        f"and marked {counts['others marked']} numbers that are no figures."
    )
    return true >= 0.95 and wrong <= 0.03


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the notebooks and their data")
    folder = parser.parse_args().folder
    parts = ("tuning", "held_out")
    files = {folder / f"{name}.ipynb" for part in parts for name, *_ in replies(part)}
    if missing := sorted(file.name for file in files if not file.exists()):
        parser.error(f"the folder lacks {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as path:
        notebooks = {file.stem: outputs_of(file, Path(path)) for file in files}
    total, crowded = Counter(), Counter()
    for part in parts:
        counts, mistakes = measure(part, notebooks, ran_everything=False)
        report(part, counts)
        print("".join(f"  {mistake}\n" for mistake in mistakes), end="")
        total += counts
        crowded += measure(part, notebooks, ran_everything=True)[0]
    has_passed = report("both", total)
    report("both, had each turn run the whole notebook", crowded)
    sys.exit(0 if has_passed else 1)


if __name__ == "__main__":
    main()
