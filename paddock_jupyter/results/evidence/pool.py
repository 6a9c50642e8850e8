"""A set of outputs in which to look for a figure, and the odds of finding it there by chance."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from paddock_jupyter.results.evidence.figures import Figure
from paddock_jupyter.results.evidence.outputs import Number, numbers_in

# A figure that is exactly half a step away may be rounded either way, whatever floats make of it.
_SLACK = 1 + 1e-12
# "$2,710 billion" may come from a column in billions, but "1.2 million" is too easily any 1.2.
_DIGITS_TO_DROP_SCALE = 4
# These limits keep the cost of one figure the same in a chat of any length.
_MAX_PLACES_PER_VALUE = 20
_MAX_VALUES_COMPARED = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class Output:
    """What one piece of code printed, at one time. `cell_id` is None if no cell holds the code."""

    code: str
    text: str
    file: Path | None = None
    cell_id: str | None = None
    # It is empty for an output that a cell has now, and that the agent was not shown.
    id: str = ""
    # What the agent was shown it as, if it came from neither a cell nor throw-away code.
    tool_result: str = ""
    # Seconds since 1970.
    at: float = 0

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers_in(self.text, self.code)

    def numbers_at(self, place: tuple[str, str]) -> list[Number]:
        return [number for number in self.numbers if number.place == place]


@dataclass(frozen=True)
class Match:
    """`chance` estimates how often a made-up figure of the same length would match as well."""

    output: Output
    number: Number
    shared_labels: int
    chance: float


class Pool:
    def __init__(self, outputs: Iterable[Output] = ()) -> None:
        self._places: dict[float, list[tuple[Output, Number]]] = {}
        # The distinct sizes in each power of ten, in order.
        self._sizes: dict[int, list[float]] = defaultdict(list)
        self._added: dict[Output, int] = {}
        self._echoes: set[float] = set()
        for output in outputs:
            self.add(output)

    def add(self, output: Output) -> None:
        self._added[output] = len(self._added)
        for number in output.numbers:
            size = abs(number.value)
            if number.is_echo:
                self._echoes.add(size)
                continue
            if size not in self._places:
                insort(self._sizes[_magnitude(size)], size)
            places = self._places.setdefault(size, [])
            places.append((output, number))
            del places[:-_MAX_PLACES_PER_VALUE]

    def echoes(self, size: float) -> bool:
        return size in self._echoes

    def best_match(self, figure: Figure) -> Match | None:
        """The number that fits the figure and shares most labels with it, and then the latest."""
        found = list(self._fitting(figure))
        if not found:
            return None

        def merit(place: tuple[Output, Number]) -> tuple[bool, int, int]:
            output, number = place
            is_count = figure.is_whole and number.value.is_integer()
            return is_count, len(number.labels & figure.labels), self._added[output]

        output, number = best = max(found, key=merit)
        is_count, shared, _ = merit(best)
        return Match(output, number, shared, self._chance(figure, shared, only_whole=is_count))

    def _fitting(self, figure: Figure) -> Iterator[tuple[Output, Number]]:
        for factor in _factors(figure):
            low, high = _bounds(figure, factor)
            for magnitude in {_magnitude(low), _magnitude(high)}:
                sizes = self._sizes.get(magnitude, [])
                near = sizes[bisect_left(sizes, low) : bisect_right(sizes, high)]
                for size in near[:_MAX_VALUES_COMPARED]:
                    yield from (one for one in self._places[size] if _agree(figure, one[1], factor))

    def _chance(self, figure: Figure, shared_labels: int, *, only_whole: bool) -> float:
        """The share of figures of this size and length that some number would fit as well."""
        rivals = 0
        for factor in _factors(figure):
            sizes = self._sizes.get(_magnitude(abs(figure.written.value) * factor), [])
            if len(sizes) > _MAX_VALUES_COMPARED:
                rivals += len(sizes)
                continue
            rivals += sum(
                any(
                    _agree(figure, number, factor)
                    and len(number.labels & figure.labels) >= shared_labels
                    for _, number in self._places[size]
                )
                for size in sizes
                if size.is_integer() or not only_whole
            )
        return max(rivals, 1) / (9 * 10.0 ** (figure.significant_digits - 1))


def fits(figure: Figure, number: Number) -> bool:
    """Whether the figure could be a rounding of the number."""
    for factor in _factors(figure):
        low, high = _bounds(figure, factor)
        if low <= abs(number.value) <= high and _agree(figure, number, factor):
            return not number.is_echo
    return False


def _bounds(figure: Figure, factor: float) -> tuple[float, float]:
    if figure.written.value == 0 and not figure.written.has_decimals:
        return 0, 0
    return figure.low * factor / _SLACK, figure.high * factor * _SLACK


def _factors(figure: Figure) -> list[float]:
    """What the figure may have to be multiplied by to give the number in the output."""
    written = figure.written
    if written.is_percent:
        return [1, 0.01]
    if written.scale and figure.significant_digits >= _DIGITS_TO_DROP_SCALE:
        return [1, 10.0**-written.scale]
    is_share = written.has_decimals and abs(written.value) <= 1 and not written.is_money
    return [1, 100] if is_share else [1]


def _agree(figure: Figure, number: Number, factor: float) -> bool:
    """Whether their signs and their percent signs allow one to stand for the other."""
    written = figure.written
    is_same_sign = (written.value < 0) == (number.value < 0) or number.value == 0
    if not is_same_sign and not figure.may_be_negative:
        return False
    if factor == 100:
        return number.is_percent
    return not number.is_percent or (factor == 1 and not written.is_money)


def _magnitude(size: float) -> int:
    return math.floor(math.log10(size * _SLACK)) if size else -1000
