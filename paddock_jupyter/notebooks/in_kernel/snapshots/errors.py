"""Why a variable is left out of a snapshot, in words for the user."""

from __future__ import annotations

import re

TOO_LARGE = "it is over the size limit"
TOO_SLOW = "saving it took too long"
OUT_OF_TIME = "the snapshot ran out of time before it was saved"
NO_MEMORY = "there was too little free memory to save it"
CRASHED = "saving it hung or crashed"

_MAX_CHARACTERS = 200
_CANNOT_PICKLE = re.compile(r"cannot pickle '([\w.]+)'")
_NOUNS = {
    "connection": "a connection",
    "cursor": "a database cursor",
    "generator": "a generator",
    "coroutine": "a coroutine",
    "socket": "a network connection",
    "lock": "a lock",
}


class NotRestorableError(Exception):
    """The message is the reason, such as "it is over the size limit"."""


class StoreError(BaseException):
    """The disk failed, so the whole snapshot or restore does. No user's code should catch it."""


class TookTooLong(BaseException):
    """Raised inside code that has run out of time. No user's code should catch it."""


def holds(noun: str) -> NotRestorableError:
    return NotRestorableError(f"it is or holds {noun}")


def reason_for(error: BaseException) -> str:
    if isinstance(error, NotRestorableError):
        return str(error)
    if isinstance(error, TookTooLong):
        return TOO_SLOW
    if isinstance(error, MemoryError):
        return NO_MEMORY
    if found := _CANNOT_PICKLE.match(str(error)):
        kind = found[1].rpartition(".")[2]
        nouns = (noun for ending, noun in _NOUNS.items() if kind.lower().endswith(ending))
        return str(holds(next(nouns, f"an object of type {kind}, which cannot be saved")))
    return f"saving it failed ({describe(error)})"


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split())[:_MAX_CHARACTERS]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
