"""What a report tells its reader about how far its results can be relied on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from paddock_jupyter.notebooks.checks.summary import headline
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.protocol.evidence import Claim
from paddock_jupyter.results.assessing import NotebookStates
from paddock_jupyter.storage.check_files import StoredCheck

_LISTS = {
    "edited": "Edited after running, so the output is from earlier code",
    "stale": "Stale, so running the notebook again may give other results",
    "not_run": "Not run in the notebook's kernel",
    "unknown": "Not known to be up to date",
}
_NOTES = {
    "edited": "was edited after it ran. Its output is from earlier code",
    "stale": "is stale",
    "not_run": "was not run in the notebook's kernel",
}
_DOUBTS = {
    "outdated": "Out of date",
    "throwaway": "Only from code that is not in the notebook",
    "not_found": "Not found in any output",
}


@dataclass(frozen=True)
class Notice:
    """`cells` are the numbers of the cells that it is about."""

    text: str
    is_warning: bool
    cells: tuple[int, ...] = ()


def as_date(moment: datetime) -> str:
    return f"{moment.day} {moment.astimezone():%B %Y at %H:%M %Z}"


def on_check(check: StoredCheck | None, *, is_current: bool) -> Notice:
    if check is None:
        return Notice("Not checked from the top.", is_warning=False)
    if not is_current:
        text = "Not checked from the top since its cells or outputs last changed."
        return Notice(text, is_warning=False)
    when = as_date(datetime.fromtimestamp(check.at))
    numbers = tuple(sorted(finding.cell_number for finding in check.findings))
    text = f"Checked from the top on {when}. {check.summary}"
    return Notice(f"{text} See" if numbers else text, bool(numbers), numbers)


def on_states(assessed: NotebookStates) -> list[Notice]:
    cells = _cells_with_code(assessed)
    if not cells:
        return []
    if _nothing_ran(assessed):
        text = (
            "The cells were not run in a live kernel when this report was made. The outputs are "
            "those saved in the notebook, and whether any is edited or stale is not known."
        )
        return [Notice(text, is_warning=False)]
    notices = []
    for state, words in _LISTS.items():
        numbers = [cell.index + 1 for cell in cells if assessed.states[cell.id].state == state]
        if numbers:
            notices.append(Notice(f"{words}:", state != "unknown", tuple(numbers)))
    return notices or [Notice("Paddock found no stale code cell.", is_warning=False)]


def on_errors(notebook: Snapshot) -> list[Notice]:
    failed = [cell for cell in notebook.cells if cell.shows_error and not cell.expects_error]
    numbers = tuple(cell.index + 1 for cell in failed)
    return [Notice("Ended in an error:", True, numbers)] if numbers else []


def on_figures(notebook: Snapshot, claims: Sequence[Claim]) -> list[Notice]:
    """`claims` are the figures that agents wrote in the notebook's Markdown cells."""
    numbers = tuple(dict.fromkeys(cell.index + 1 for cell, _ in _figure_notes(notebook, claims)))
    return [Notice("Figures in the text are in doubt:", True, numbers)] if numbers else []


def cell_notes(
    assessed: NotebookStates, check: StoredCheck | None, claims: Sequence[Claim]
) -> dict[str, list[str]]:
    """The sentences that go above each cell, by its id. `check` is of this very content."""
    notes = defaultdict(list)
    nothing_ran = _nothing_ran(assessed)
    for cell in _cells_with_code(assessed):
        state, name = assessed.states[cell.id], f"Cell {cell.index + 1}"
        if state.state == "not_run" and not cell.execution_count and not cell.outputs:
            notes[cell.id].append(f"{name} was not run, and has no output.")
        elif state.state in _NOTES and not nothing_ran:
            reason = f": {state.reason.replace('`', '')}" if state.state == "stale" else ""
            notes[cell.id].append(f"{name} {_NOTES[state.state]}{reason}.")
    for finding in check.findings if check else []:
        cell = assessed.notebook.cells[finding.cell_number - 1]
        notes[cell.id].append(f"Check from the top: {headline(finding)} {finding.why}".strip())
    for cell, note in _figure_notes(assessed.notebook, claims):
        notes[cell.id].append(note)
    return notes


def _figure_notes(notebook: Snapshot, claims: Sequence[Claim]) -> Iterator[tuple[Cell, str]]:
    figures: dict[tuple[str, str], list[str]] = defaultdict(list)
    for claim in claims:
        if claim.markdown_cell:
            figures[claim.markdown_cell.id, claim.state].append(claim.text)
    for cell in notebook.cells:
        for state, words in _DOUBTS.items():
            if texts := figures.get((cell.id, state)):
                yield cell, f"{words}: {'; '.join(dict.fromkeys(texts))}."


def _cells_with_code(assessed: NotebookStates) -> list[Cell]:
    return [cell for cell in assessed.notebook.cells if cell.has_code_or_outputs]


def _nothing_ran(assessed: NotebookStates) -> bool:
    return all(
        assessed.states[cell.id].state == "not_run"
        for cell in assessed.notebook.cells
        if cell.has_code
    )
