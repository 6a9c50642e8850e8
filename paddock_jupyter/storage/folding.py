"""The spelling in which messages are searched, so that "zurich" finds "Zürich".

The database stores this spelling, so a change to it needs a migration that stores it again.
"""

import unicodedata
from functools import cache

# The accents of European alphabets. Other marks, such as Japanese voicing, make another letter.
_ACCENTS = range(0x300, 0x370)


def without_accents(text: str) -> str:
    """The result is as long as `text`, so a position in one is the same position in the other."""
    return text if text.isascii() else "".join(map(_base_letter, text))


@cache
def _base_letter(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    return parts[0] if all(ord(mark) in _ACCENTS for mark in parts[1:]) else letter
