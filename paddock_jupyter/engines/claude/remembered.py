"""Which prompts and steering messages a running Claude Code has in its memory."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from paddock_jupyter.engines.claude.memory import Transcript

# Claude Code writes its transcript a moment late, and does not say when it has.
_WRITE_SECONDS = 2
_POLL_SECONDS = 0.1


class RememberedPrompts:
    def __init__(self, transcript: Transcript, stored: set[str]) -> None:
        self._transcript = transcript
        self._known = stored
        self._sent: set[str] = set()

    def on_reported(self, ids: Iterable[str]) -> None:
        self._known.update(ids)

    def on_sent(self, ids: Iterable[str]) -> None:
        """A message that Claude Code takes in just as a Stop comes is kept, but not reported."""
        self._sent.update(ids)

    async def ids(self) -> frozenset[str]:
        """Looks in the transcript for the messages that were sent and not reported."""
        with suppress(TimeoutError, OSError):
            async with asyncio.timeout(_WRITE_SECONDS):
                await self._wait_until_stored(self._sent - self._known)
        self._sent.clear()
        return frozenset(self._known)

    async def _wait_until_stored(self, ids: set[str]) -> None:
        while not ids <= self._known:
            await asyncio.sleep(_POLL_SECONDS)
            self._known |= ids & (await asyncio.to_thread(self._transcript.contents)).prompts
