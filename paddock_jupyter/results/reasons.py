"""Says in a few words why a cell is stale."""

from paddock_jupyter.results.analysis.namespace import Key, LossKind, Writer
from paddock_jupyter.results.comparison import Comparison, Mismatch
from paddock_jupyter.results.model import Run

EDITED = "edited since it ran"
NOT_RUN = "not run in this kernel"
FAILED = "it failed when it last ran"
_LOSSES: dict[LossKind, str] = {
    "lost": "could not be restored",
    "undone": "was restored to a value that this cell did not make",
    "removed": "was removed when variables were restored",
}


def subject(key: Key) -> str:
    if key.kind == "setting":
        return "a setting"
    if key.kind == "generator":
        return "the random generator"
    # A file or a table of unknown name is known by the code that writes it.
    if any(mark in key.name for mark in "( "):
        return f"a {key.kind}"
    return f"the table `{key.name}`" if key.kind == "table" else f"`{key.name}`"


def changed_in(key: Key, number: int) -> str:
    return f"{subject(key)} changed in cell {number}"


def changed_since(run: Run) -> str:
    """For a file that is newer than the run's time."""
    return "changed" if run.is_time_known else "may have changed"


def comes_from(key: Key, number: int, predicate: str) -> str:
    return f"{subject(key)} comes from cell {number}, which {predicate}"


def for_loss(key: Key, kind: LossKind) -> str:
    return f"{subject(key)} {_LOSSES[kind]}"


def for_mismatch(mismatch: Mismatch, cell: int, comparison: Comparison) -> str:
    key, own_run = mismatch.key, comparison.run_of[cell]
    # A cell that the user has run again explains more than the value that it replaced.
    rerun = [one for one in mismatch.missing if comparison.run_of.get(one.step, own_run) > own_run]
    if mismatch.extra and not rerun:
        return for_extra_writer(key, mismatch.extra[-1], cell, comparison)
    return changed_in(key, comparison.cells[(rerun or mismatch.missing)[-1].step].number)


def for_extra_writer(key: Key, writer: Writer, cell: int, comparison: Comparison) -> str:
    """The writer changed the value in the kernel, and would not have in a clean run."""
    run, source = comparison.runs[writer.step], comparison.cell_that_made(writer.step)
    if run.code is None:
        return f"{subject(key)} may have been changed by code that Paddock did not see"
    if not run.count:
        return f"{subject(key)} was changed by throw-away code"
    if source is None and run.cell_id:
        return f"{subject(key)} was changed by a cell that has been deleted"
    if source is None:
        return f"{subject(key)} was changed by code that is not in the notebook"
    if source == cell:
        return f"{subject(key)} was already changed by an earlier run of this cell"
    number = comparison.cells[source].number
    if comparison.is_foreign(writer):
        return f"{subject(key)} was changed by an earlier run of cell {number}"
    if source > cell:
        return f"{subject(key)} came from cell {number}, further down"
    return changed_in(key, number)
