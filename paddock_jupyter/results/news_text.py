"""The words in which an agent is told what has changed in a notebook. Each part is bounded."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.outputs.markdown import without_picture_data
from paddock_jupyter.results.assessing import NotebookStates
from paddock_jupyter.results.record import Entry
from paddock_jupyter.results.views import NotebookView

_MAX_NUMBERS = 12
_MAX_REASONS = 3
_REASON_CHARACTERS = 100
_MAX_SOURCES = 3
_SOURCE_CHARACTERS = 300


def describe_stale(found: NotebookStates, cell_ids: Collection[str]) -> str:
    """For example, "cells 3, 4 (`late` changed in cell 2)"."""
    by_reason: defaultdict[str, list[Cell]] = defaultdict(list)
    for cell in found.notebook.cells:
        if cell.id in cell_ids:
            by_reason[found.states[cell.id].reason].append(cell)
    groups = list(by_reason.items())
    parts = [
        f"{_numbered(cells)} ({reason[:_REASON_CHARACTERS]})"
        for reason, cells in groups[:_MAX_REASONS]
    ]
    if rest := [cell for _, cells in groups[_MAX_REASONS:] for cell in cells]:
        parts.append(_numbered(sorted(rest, key=lambda cell: cell.index)))
    return "; ".join(parts)


def edit_lines(view: NotebookView, notebook: Snapshot, digests: dict[str, str]) -> Iterator[str]:
    """`digests` are those of the notebook's cells now."""
    gone = {cell_id: old for cell_id, old in view.digests.items() if cell_id not in digests}
    # A cell that was cut and pasted, or whose file had no ids, comes back under another id.
    gone_sources = set(gone.values())
    edited, added = [], []
    for cell in notebook.cells:
        if cell.id in view.digests:
            if view.digests[cell.id] != digests[cell.id]:
                edited.append(cell)
        elif cell.source.strip() and digests[cell.id] not in gone_sources:
            added.append(cell)
    if reverted := [cell for cell in notebook.cells if cell.id in view.reverted]:
        yield f"Reverted {_numbered(reverted)} to earlier code and outputs. That ran nothing."
    yield from _with_sources("Edited", edited)
    yield from _with_sources("Added", added)
    sources = set(digests.values())
    if deleted := [cell_id for cell_id, old in gone.items() if old not in sources]:
        yield f"Deleted the cells with these ids: {_listed(deleted)}."
    kept = (view.digests.keys() & digests.keys()) - set(view.placed)
    if [one for one in view.digests if one in kept] != [one for one in digests if one in kept]:
        yield "Moved cells, so their numbers have changed."


def restore_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """One line for each of the latest restores among the entries."""
    restores = [entry.run.restore for entry in entries if entry.run.restore]
    for restore in restores[-_MAX_SOURCES:]:
        sentences = []
        if restore.is_whole:
            sentences.append("A new kernel was given the variables of a snapshot. No cell ran.")
        elif restore.restored:
            names = _listed_names(restore.restored)
            sentences.append(f"Restored these variables from a snapshot, running no cell: {names}.")
        if restore.removed:
            sentences.append(f"Removed these variables: {_listed_names(restore.removed)}.")
        if restore.lost:
            sentences.append(f"Could not restore these variables: {_listed_names(restore.lost)}.")
        if sentences:
            yield " ".join(sentences)


def run_lines(entries: Sequence[Entry], document: Document, notebook: Snapshot) -> Iterator[str]:
    cells = {cell.id: cell for cell in notebook.cells}
    ran: dict[str, Cell] = {}
    others = []
    for entry in entries:
        if cell := cells.get(entry.cell_ids.get(document, "")):
            ran[cell.id] = cell
        elif entry.run.code:
            others.append(entry.run.code)
    if ran:
        yield f"Ran {_numbered(list(ran.values()))}."
    # Someone who tries a cell again and again leaves runs that no cell shows any longer.
    shown = {cell.source.strip() for cell in ran.values()}
    others = [code for code in dict.fromkeys(others) if code.strip() not in shown]
    for code in others[-_MAX_SOURCES:]:
        yield f"Ran code that is in no cell of it now:\n{_quoted(code)}"
    if len(others) > _MAX_SOURCES:
        yield f"Ran {len(others) - _MAX_SOURCES:,} more such pieces of code before those."


def state_lines(found: NotebookStates, stale: Collection[str]) -> Iterator[str]:
    edited_ids = {state.id for state in found.states.values() if state.state == "edited"}
    if edited := [cell for cell in found.notebook.cells if cell.id in edited_ids]:
        yield f"Not run since their last edit: {_numbered(edited)}."
    if stale:
        yield f"Stale now, so do not rely on their outputs: {describe_stale(found, stale)}."


def _with_sources(verb: str, cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells[:_MAX_SOURCES]:
        source = without_picture_data(cell).text
        yield f"{verb} cell {cell.index + 1} (id {cell.id}), which now reads:\n{_quoted(source)}"
    if rest := cells[_MAX_SOURCES:]:
        yield f"{verb} {_numbered(rest)} too."


def _quoted(source: str) -> str:
    """Indented, so that no line of a cell can pass for a line of the note."""
    lines = source[:_SOURCE_CHARACTERS].splitlines() or ["(empty)"]
    if len(source) > _SOURCE_CHARACTERS:
        lines.append("[cut here]")
    return "\n".join(f"    {line}" for line in lines)


def _numbered(cells: Sequence[Cell]) -> str:
    noun = "cell" if len(cells) == 1 else "cells"
    return f"{noun} {_listed([str(cell.index + 1) for cell in cells])}"


def _listed_names(names: Collection[str]) -> str:
    return _listed([f"`{name[:_REASON_CHARACTERS]}`" for name in sorted(names)])


def _listed(words: Sequence[str]) -> str:
    more = len(words) - _MAX_NUMBERS
    return ", ".join(words[:_MAX_NUMBERS]) + (f" and {more:,} more" if more > 0 else "")
