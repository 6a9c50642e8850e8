"""News for an agent, which remains news until it has been handed over."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


async def _do_nothing() -> None:
    pass


@dataclass(frozen=True)
class Untold:
    """Call `mark_told` when the agent gets `text`. A turn that is stopped before that must not."""

    text: str = ""
    mark_told: Callable[[], Awaitable[None]] = _do_nothing
