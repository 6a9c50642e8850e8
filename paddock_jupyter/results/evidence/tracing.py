"""Decides which output a figure came from. The further away the output, the more it must prove."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from paddock_jupyter.results.evidence.figures import Figure, find_figures
from paddock_jupyter.results.evidence.notation import written_numbers
from paddock_jupyter.results.evidence.outputs import typed_numbers
from paddock_jupyter.results.evidence.pool import Match, Output, Pool
from paddock_jupyter.results.evidence.prose import Citation


@dataclass(frozen=True)
class Standard:
    """What a match must meet. Sharing a label with the figure's sentence counts as one digit."""

    least_digits: int
    most_chance: float

    def accepts(self, figure: Figure, match: Match) -> bool:
        digits = figure.significant_digits + min(match.shared_labels, 1)
        return digits >= self.least_digits and match.chance <= self.most_chance


CITED = Standard(least_digits=1, most_chance=0.35)
SAME_TURN = Standard(least_digits=1, most_chance=0.15)
EARLIER_TURN = Standard(least_digits=3, most_chance=0.05)
NEVER_SHOWN = Standard(least_digits=3, most_chance=0.005)

# A threshold or a sample size is a round number. A longer one that was typed may be a result.
_MAX_DIGITS_OF_SETTING = 2
_RUNS_OF_CITED_CELL = 5


@dataclass(frozen=True)
class Trace:
    """A figure and its source. Without one, `is_ambiguous` says that only a weak match exists."""

    figure: Figure
    match: Match | None
    is_ambiguous: bool = False


class Seen:
    """The outputs that the agent has been shown, and the code that gave them."""

    def __init__(self, outputs: Iterable[Output] = ()) -> None:
        self._pool = Pool()
        self._typed: set[float] = set()
        # An output is not parsed until there is a figure to look for.
        self._unparsed: list[Output] = []
        self._of_cell: dict[str, list[Output]] = {}
        for output in outputs:
            self.add(output)

    def add(self, output: Output) -> None:
        self._unparsed.append(output)
        if output.cell_id is not None:
            self._of_cell.setdefault(output.cell_id, []).append(output)

    @property
    def pool(self) -> Pool:
        self._parse()
        return self._pool

    def has_typed(self, size: float) -> bool:
        self._parse()
        return size in self._typed

    def cited(self, citation: Citation) -> list[Output]:
        """The cell's outputs. Copies of a notebook share ids, and a name may be out of date."""
        outputs = self._of_cell.get(citation.cell_id, [])
        named = [one for one in outputs if one.file and one.file.name == citation.name]
        return named or outputs

    def _parse(self) -> None:
        for output in self._unparsed:
            self._pool.add(output)
            self._typed |= typed_numbers(output.code)
        self._unparsed = []


def quoted_in(message: str) -> set[tuple[float, bool]]:
    """The numbers in a user's message, in the form that `trace` takes."""
    return {(number.value, number.is_percent) for number in written_numbers(message)}


def trace(text: str, turn: Seen, earlier: Seen, quoted: set[tuple[float, bool]]) -> list[Trace]:
    """Look for each of the text's figures in what the agent had seen when it wrote them."""
    traces = []
    for figure in find_figures(text):
        if (figure.written.value, figure.written.is_percent) in quoted:
            continue
        if figure.citation:
            outputs = earlier.cited(figure.citation) + turn.cited(figure.citation)
            found = search(figure, [(Pool(outputs[-_RUNS_OF_CITED_CELL:]), CITED)])
        else:
            found = search(figure, [(turn.pool, SAME_TURN), (earlier.pool, EARLIER_TURN)])
        if found.match or not _is_setting(figure, [turn, earlier]):
            traces.append(found)
    return traces


def search_present(found: Trace, present: Seen) -> Trace:
    """Look for a figure that has no source yet in the outputs that the cells have now."""
    figure = found.figure
    if found.match:
        return found
    if figure.citation:
        again = search(figure, [(Pool(present.cited(figure.citation)), CITED)])
    else:
        again = search(figure, [(present.pool, NEVER_SHOWN)])
    return again if again.match or again.is_ambiguous else found


def search(figure: Figure, places: Sequence[tuple[Pool, Standard]]) -> Trace:
    is_ambiguous = False
    for pool, standard in places:
        match = pool.best_match(figure)
        if match and standard.accepts(figure, match):
            return Trace(figure, match)
        is_ambiguous |= match is not None
    return Trace(figure, None, is_ambiguous)


def _is_setting(figure: Figure, seen: Sequence[Seen]) -> bool:
    """Whether it only repeats a choice made in the code, as in "more than 15 minutes late"."""
    written = figure.written
    if len(written.digits.rstrip("0")) > _MAX_DIGITS_OF_SETTING:
        return False
    size = abs(written.value)
    typed_as = size / 100 if written.is_percent else size
    is_echoed = any(one.pool.echoes(size) or one.pool.echoes(typed_as) for one in seen)
    return not is_echoed and any(one.has_typed(typed_as) for one in seen)
