"""Finds the figures in a text: the numbers that state a result."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paddock_jupyter.results.evidence.labels import labels_named_by
from paddock_jupyter.results.evidence.notation import (
    NOT_AMOUNTS,
    Written,
    blank_out,
    written_numbers,
)
from paddock_jupyter.results.evidence.prose import CellLink, Citation, sentences

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_WHOLE = r"[0-9]{1,4}(?![0-9%]|[.,][0-9])"
_JOINED = r"(?:,\s|,?\s(?:and|or|to|through)\s|\s?[-\N{EN DASH}]\s?)"
_PART = r"(?:cell|step|line|row|column|figure|table|section|chapter|page|option|part|item|turn)"
_NOT_FIGURES = re.compile(
    rf"""
    (?i: \b{_PART}s\ {_WHOLE}(?:{_JOINED}{_WHOLE}){{0,30}}
       | \b{_PART}\ {_WHOLE}(?:[-\N{{EN DASH}}]{_WHOLE})?
       | \b(?:top|first|last|bottom|next|seed|id)[ -]{_WHOLE}
       | \b[0-9]{{1,3}}\ (?:(?:new|more|code|markdown|stale)\ )?cells?\b
       | \b(?:version|python|pandas|numpy|polars|scipy|matplotlib|jupyterlab)\ [0-9]+(?:\.[0-9x]+)*
       | \b(?:90|95|99)%\ (?:confidence|credible|prediction|ci\b)
       | \b[0-9]{{1,2}}\ ?[ap]\.?m\b
       | \b(?:per|1\ in)\ 10*(?:,000)*(?![0-9]|[.,][0-9]) )
  | \b{_MONTH}\.?\ [0-9]{{1,2}}(?![0-9%]|[.,][0-9])(?:[-\N{{EN DASH}}][0-9]{{1,2}}\b)?
  | (?<![0-9.,])\b[0-9]{{1,2}}\ {_MONTH}\b
  | (?<![0-9.,$])\b(?:19|20)[0-9]{{2}}(?![0-9%]|[.,][0-9]|\ (?:rows|records|entries|observations))
      (?:[-/\N{{EN DASH}}][0-9]{{2}}(?:-[0-9]{{2}})?(?![0-9%]|\.[0-9]))?
  | (?:\#|S&P\ )[0-9]+
  | (?<![0-9.,])\b[0-9]+-(?:minute|hour|day|week|month|year|fold)\b
  | \bp\ ?[<>≤]\ ?0?\.0*[15]\b
    """,
    re.VERBOSE,
)
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|close to|just under)"
    r"|[~≈]|\b(?P<at_least>over|more than|above))[ *\[]*\Z",
    re.I,
)
_DECLINE = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|down|lower|less|fewer|los[st]|shr[aiu]nk|reduc|below"
    r"|negative|minus|earl[iy]|deficit)",
    re.I,
)
_HEDGE_CHARACTERS = 20
# So many zeros at the end of a whole number show that it is rounded, even with no "about".
_ROUNDING_ZEROS = 3


@dataclass(frozen=True)
class Figure:
    """`low` and `high` bound the sizes of the values that it could be a rounding of."""

    text: str
    start: int
    written: Written
    low: float
    high: float
    significant_digits: int
    # It reads as a count, so a whole number supports it better than a rounded one does.
    is_whole: bool
    # It has no sign, but its sentence speaks of a fall.
    may_be_negative: bool
    labels: frozenset[str]
    citation: Citation | None


def find_figures(markdown: str) -> Iterator[Figure]:
    """Years, dates, versions, code, and the numbers of lists and cells are no figures."""
    for sentence in sentences(markdown):
        prose = blank_out(_NOT_FIGURES, blank_out(NOT_AMOUNTS, sentence.prose))
        numbers = list(written_numbers(prose))
        if not numbers:
            continue
        labels, speaks_of_fall = labels_named_by(sentence.source), bool(_DECLINE.search(prose))
        for number, citation in zip(numbers, _citations(numbers, sentence.links), strict=True):
            hedge = _HEDGE.search(prose, max(number.start - _HEDGE_CHARACTERS, 0), number.start)
            zeros = _rounded_zeros(number, is_hedged=hedge is not None)
            size, step = abs(number.value), 10.0 ** (number.last_place + zeros)
            is_floor = hedge is not None and hedge["at_least"] is not None
            yield Figure(
                text=prose[number.start : number.end],
                start=sentence.start + number.start,
                written=number,
                low=size if is_floor else max(size - step / 2, 0),
                high=size + step if is_floor else size + step / 2,
                significant_digits=max(len(number.digits) - zeros, 1),
                is_whole=step == 1 and not (hedge or number.is_percent or number.is_money),
                may_be_negative=speaks_of_fall and not number.has_sign,
                labels=labels,
                citation=citation,
            )


def _rounded_zeros(number: Written, *, is_hedged: bool) -> int:
    """How many zeros at its end only stand in for digits, as in "about 3,400"."""
    if number.has_decimals:
        return 0
    zeros = len(number.digits) - len(number.digits.rstrip("0"))
    if not is_hedged and zeros < _ROUNDING_ZEROS:
        return 0
    # "About 1,000" does not cover 600 or 1,400, so two digits always count.
    return max(min(zeros, len(number.digits) - 2), 0)


def _citations(numbers: Sequence[Written], links: Sequence[CellLink]) -> Iterator[Citation | None]:
    """For each number, the link that holds it, or else the one that its clause goes with."""

    def count_before(number: Written, among: Sequence[CellLink]) -> int:
        return bisect_right(among, number.start, key=lambda link: link.start)

    def holder_of(number: Written) -> CellLink | None:
        count = count_before(number, links)
        return links[count - 1] if count and number.start < links[count - 1].end else None

    holders = set(map(holder_of, numbers))
    free = [link for link in links if link not in holders]
    for number in numbers:
        link = holder_of(number)
        if link is None and free:
            # "Cell 3 gives 1.5 and cell 4 gives 2.5", as against "1.5 (cell 3) and 2.5 (cell 4)".
            links_lead = free[0].start < numbers[0].start
            count = count_before(number, free)
            link = free[count - 1] if links_lead or count == len(free) else free[count]
        yield link.citation if link else None
