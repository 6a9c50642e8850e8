"""A notebook as it is now: its cells' outputs and states, and what they follow from."""

from dataclasses import dataclass, field
from functools import cached_property

from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.results.assessing import NotebookStates
from paddock_jupyter.results.evidence.lineage import OUT_OF_DATE, CleanRun, changed_in_kernel
from paddock_jupyter.results.evidence.outputs import text_of
from paddock_jupyter.results.evidence.pool import Output
from paddock_jupyter.results.evidence.tracing import Seen
from paddock_jupyter.results.kernel_timeline import KernelTimeline
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.ties import normalised
from paddock_jupyter.results.timelines import Timeline


@dataclass
class ParsedParts:
    """What was worked out for the last reading of a notebook, and may serve the next one."""

    outputs: dict[str, Output] = field(default_factory=dict)
    seen: Seen = field(default_factory=Seen)
    clean: Timeline = field(default_factory=Timeline)
    actual: KernelTimeline = field(default_factory=KernelTimeline)


class PresentNotebook:
    """Its parts are worked out when they are first needed, which blocks."""

    def __init__(
        self, location: NotebookLocation, found: NotebookStates, runs: list[Run], parts: ParsedParts
    ) -> None:
        self.location = location
        self.states = found.states
        self.cells = {cell.id: cell for cell in found.notebook.cells}
        self._code_cells = [cell for cell in found.notebook.cells if cell.type == "code"]
        self._is_python = found.is_python
        self._runs = runs
        self._parts = parts
        self._lineages: dict[Output, tuple[str, str]] = {}

    @cached_property
    def outputs(self) -> dict[str, Output]:
        """By the id of the code cell."""
        outputs = {cell.id: self._output_of(cell) for cell in self._code_cells}
        if outputs != self._parts.outputs:
            self._parts.outputs, self._parts.seen = outputs, Seen(outputs.values())
        return outputs

    @property
    def seen(self) -> Seen:
        return self._parts.seen if self.outputs else Seen()

    def cell_with_code(self, code: str) -> Cell | None:
        return self._cells_by_code.get(normalised(code))

    def lineage_of(self, output: Output) -> tuple[str, str]:
        """The fingerprint that the output would get now, and any change known to outdate it."""
        if output not in self._lineages:
            self._lineages[output] = self._lineage_of(output)
        return self._lineages[output]

    def _lineage_of(self, output: Output) -> tuple[str, str]:
        if output.cell_id is not None:
            state = self.states.get(output.cell_id)
            if state is None or state.state in ("stale", "edited"):
                return OUT_OF_DATE, ""
            return self._clean_run.of_cell[output.cell_id] if self._is_python else "", ""
        if not self._is_python:
            return "", ""
        if change := changed_in_kernel(output.code, output.at, self._runs, self._actual):
            return OUT_OF_DATE, change
        return self._clean_run.of_throw_away(output.code, self.states)

    @cached_property
    def _clean_run(self) -> CleanRun:
        codes = [cell.source for cell in self._code_cells]
        self._parts.clean = self._parts.clean.continued_to(codes)
        return CleanRun(self._code_cells, self._parts.clean, self.location.file.parent)

    @cached_property
    def _actual(self) -> Timeline:
        self._parts.actual = self._parts.actual.continued_to_runs(self._runs)
        return self._parts.actual

    @cached_property
    def _cells_by_code(self) -> dict[str, Cell]:
        return {normalised(cell.source): cell for cell in self._code_cells if cell.source.strip()}

    def _output_of(self, cell: Cell) -> Output:
        text, known = text_of(cell.outputs), self._parts.outputs.get(cell.id)
        if known and (known.code, known.text, known.file) == (
            cell.source,
            text,
            self.location.file,
        ):
            return known
        return Output(code=cell.source, text=text, file=self.location.file, cell_id=cell.id)
