"""Gives each traced figure its state, from the notebooks as they are now."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.protocol.evidence import ClaimState
from paddock_jupyter.results.evidence import tracing
from paddock_jupyter.results.evidence.figures import Figure
from paddock_jupyter.results.evidence.outputs import Number
from paddock_jupyter.results.evidence.pool import Match, Output, Pool, fits
from paddock_jupyter.results.evidence.present import PresentNotebook
from paddock_jupyter.results.evidence.tracing import Trace
from paddock_jupyter.results.model import CellState
from paddock_jupyter.results.ties import normalised

_CHANGED_SINCE = "the code or a file that it follows from has changed since"
_CAVEATS = {
    "not_run": ". That cell has not run in this kernel, so it may be out of date",
    "unknown": ". Paddock cannot tell whether that cell is stale",
}
# Two numbers that agree in this many digits are taken to be the same result.
_TELLING_DIGITS = 5


@dataclass(frozen=True)
class Verdict:
    """`note` is one or two sentences for the user. `source` is the output that had the figure."""

    figure: Figure
    state: ClaimState
    note: str
    notebook: PresentNotebook | None = None
    cell: Cell | None = None
    source: Output | None = None


class Judge:
    """`notebooks` are by the file that an output names. `fingerprints` are by the output's id."""

    def __init__(
        self, notebooks: Mapping[Path, PresentNotebook], fingerprints: Mapping[str, str]
    ) -> None:
        self._by_file = notebooks
        self._notebooks = list(dict.fromkeys(notebooks.values()))
        self._fingerprints = fingerprints
        self._pools: dict[Output, Pool] = {}

    def verdict(self, found: Trace) -> Verdict:
        for searched in self._notebooks:
            if not found.match:
                found = tracing.search_present(found, searched.seen)
        if not found.match:
            return Verdict(found.figure, "not_found", _why_not_found(found))
        figure, match = found.figure, found.match
        source = match.output
        notebook = self.notebook_with(source.file, source.cell_id)
        if notebook and source.cell_id in notebook.states:
            return self._of_cell(figure, match, notebook, notebook.cells[source.cell_id or ""])
        # The code may have been kept as a cell, or its cell may have been cut and pasted.
        twin = notebook.cell_with_code(source.code) if notebook else None
        if notebook and twin and twin.outputs and not source.tool_result:
            return self._of_cell(figure, match, notebook, twin)
        # A copy of the notebook keeps the number, whatever has happened in the original.
        searchable = [notebook] if notebook else self._notebooks
        if elsewhere := self._in_another_cell(figure, match, searchable):
            return elsewhere
        if source.cell_id is None:
            return self._of_throw_away(figure, source, notebook, twin)
        gone = "has been deleted" if notebook else "is in a notebook that cannot be read now"
        return Verdict(figure, "outdated", f"It came from a cell that {gone}.", source=source)

    def notebook_with(self, file: Path | None, cell_id: str | None) -> PresentNotebook | None:
        """A notebook that has another name now than in the chat's log is known by its cell's id.

        One that shares cells with the named notebook is a copy of it, and cannot stand in for it.
        """
        named = self._by_file.get(file) if file else None
        if named and cell_id in named.cells:
            return named
        for other in self._notebooks:
            if cell_id in other.cells and not (named and named.cells.keys() & other.cells.keys()):
                return other
        return named

    def _of_cell(
        self,
        figure: Figure,
        match: Match,
        notebook: PresentNotebook,
        cell: Cell,
        first_seen_in: Output | None = None,
    ) -> Verdict:
        source, name, state = match.output, f"cell {cell.index + 1}", notebook.states[cell.id]
        appears = f"Appears in {name}'s output"
        if not self._still_gives(figure, match, notebook.outputs[cell.id]):
            gives = "now gives another value" if cell.outputs else "has no output now"
            note = f"It came from {name}, which {gives}."
        elif state.state == "stale":
            note = f"{appears}, but that cell is stale: {state.reason}."
        elif _is_edited(cell, state, source):
            note = f"{appears}, but that cell has been edited since it ran."
        elif state.state != "fresh" and self._has_changed(first_seen_in or source, notebook):
            note = f"{appears}, but {_CHANGED_SINCE}."
        else:
            note = f"{appears}{_CAVEATS.get(state.state, '')}."
            return Verdict(figure, "in_cell", note, notebook, cell, source)
        return Verdict(figure, "outdated", note, notebook, cell, source)

    def _of_throw_away(
        self, figure: Figure, source: Output, notebook: PresentNotebook | None, twin: Cell | None
    ) -> Verdict:
        place = source.tool_result or "a throw-away run"
        change = notebook.lineage_of(source)[1] if notebook else ""
        if notebook and not change and self._has_changed(source, notebook):
            change = _CHANGED_SINCE
        if change:
            note = f"It came from {place}, and {change}."
        else:
            note = f"Appears in {place}, but was not found in a cell."
        if twin and not source.tool_result:
            note += f" Cell {twin.index + 1} has that code, but no output yet."
        else:
            twin = None
        return Verdict(figure, "outdated" if change else "throwaway", note, notebook, twin, source)

    def _in_another_cell(
        self, figure: Figure, match: Match, notebooks: list[PresentNotebook]
    ) -> Verdict | None:
        """A cell that shows the very number that the figure was taken from."""
        for notebook in [] if figure.citation else notebooks:
            other = notebook.seen.pool.best_match(figure)
            digits = _agreeing_digits(match.number, other.number) if other else 0
            if other is None or not digits:
                continue
            # The two outputs may agree in more digits than the figure has.
            more = max(digits - figure.significant_digits, 0)
            longer = replace(figure, significant_digits=figure.significant_digits + more)
            likelier = replace(other, chance=other.chance / 10**more)
            if digits >= _TELLING_DIGITS or tracing.EARLIER_TURN.accepts(longer, likelier):
                cell = notebook.cells[other.output.cell_id or ""]
                return self._of_cell(figure, other, notebook, cell, first_seen_in=match.output)
        return None

    def _still_gives(self, figure: Figure, match: Match, present: Output) -> bool:
        """In a table that has changed, another row may happen to have the old figure."""
        if present.text == match.output.text:
            return True
        before, after = (one.numbers_at(match.number.place) for one in (match.output, present))
        if len(before) == len(after):
            position = next(at for at, number in enumerate(before) if number is match.number)
            return fits(figure, after[position])
        # The output has another layout now, so only the number itself can tell.
        if present not in self._pools:
            self._pools[present] = Pool([present])
        now = self._pools[present].best_match(figure)
        if now is None:
            return False
        is_same_number = _agreeing_digits(match.number, now.number) >= _TELLING_DIGITS
        return is_same_number or (len(present.numbers) == 1 and figure.significant_digits > 1)

    def _has_changed(self, source: Output, notebook: PresentNotebook) -> bool:
        before = self._fingerprints.get(source.id)
        return before is not None and before != notebook.lineage_of(source)[0]


def _is_edited(cell: Cell, state: CellState, source: Output) -> bool:
    """A cell that is not known to be fresh is also compared with the code that gave the figure."""
    if state.state == "edited":
        return True
    return state.state != "fresh" and normalised(cell.source) != normalised(source.code)


def _agreeing_digits(one: Number, other: Number) -> int:
    """How many digits the shorter has, if it is a rounding of the other. Otherwise 0."""
    scales = [0.01 if number.is_percent else 1 for number in (one, other)]
    step = max(one.step * scales[0], other.step * scales[1])
    value = one.value * scales[0]
    if abs(value - other.value * scales[1]) > step * 0.5000001:
        return 0
    return len(str(round(abs(value) / step)))


def _why_not_found(found: Trace) -> str:
    if found.is_ambiguous:
        return "No source was found. An output has such a number, but that may well be chance."
    if found.figure.citation:
        return "Not found in the output of the cell that it cites."
    return "Not found in any output."
