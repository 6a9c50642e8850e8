"""Compares the words around a figure with the labels of a number in an output."""

import re

_WORD = re.compile(r"[^\W\d_]{3,}|(?<![\d.])[12][0-9]{3}(?![\d.]\d)")
_SHORTEST, _LONGEST = 3, 6
_COMMON = frozenset(
    {"the", "and", "for", "are", "was", "with", "that", "this", "from", "not", "nan", "name"}
    | {"dtype", "float", "int", "array"}
)


def labels_in(text: str) -> frozenset[str]:
    """The words and years of a row or a heading, cut short so that their endings do not matter."""
    words = (word for word in _WORD.findall(text.lower()) if word not in _COMMON)
    return frozenset(_singular(word)[:_LONGEST] for word in words)


def labels_named_by(sentence: str) -> frozenset[str]:
    """Every label that the sentence may mean. Labels are often abbreviated, as Fri is."""
    lengths = range(_SHORTEST, _LONGEST + 1)
    return frozenset(word[:length] for word in labels_in(sentence) for length in lengths)


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > _SHORTEST else word
