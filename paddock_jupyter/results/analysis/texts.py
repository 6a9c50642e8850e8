"""What is known of a string that the code puts together, such as a query or a path."""

import re
from collections.abc import Sequence
from dataclasses import replace

from paddock_jupyter.results.analysis.values import Value

# Stands for a piece of text that is not known.
GAP = "…"
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[\d.]*[sdfr]")
# A string that is doubled again and again would otherwise fill the memory.
_MAX_CHARACTERS = 100_000


def joined(pieces: Sequence[Value], result: Value) -> Value:
    """`result` with the text of the pieces, one after another."""
    whole = "".join(map(_with_gaps, pieces))[:_MAX_CHARACTERS]
    if all(piece.text is not None for piece in pieces):
        return replace(result, text=whole)
    if not whole.strip(GAP):
        return result
    ending = whole.rpartition(GAP)[2]
    path = f"{GAP}{ending[ending.rindex('/') :]}" if "/" in ending else None
    return replace(result, text=path, text_with_gaps=whole)


def filled_in(template: Value, result: Value) -> Value:
    """`result` with the text of `template.format(…)` or `template % …`."""
    return replace(result, text_with_gaps=_PLACEHOLDER.sub(GAP, template.known_text))


def _with_gaps(piece: Value) -> str:
    return piece.known_text or (GAP if piece.text is None else "")
