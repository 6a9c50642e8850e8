"""Notices when a turn has been waiting for its model, with nothing coming, for a long time."""

import asyncio
import time
from collections.abc import Callable

from paddock_jupyter.protocol.events import Event, SilenceBegan, SilenceEnded

_SECONDS = 30


class SilenceWatch:
    """`expects_model` is false while the engine is busy with other work, such as a tool call."""

    def __init__(self, emit: Callable[[Event], None], expects_model: Callable[[], bool]) -> None:
        self._emit = emit
        self._expects_model = expects_model
        self._last_heard = 0.0
        self._is_reported = False
        self._timer: asyncio.TimerHandle | None = None

    def start_turn(self) -> None:
        self.end_turn()
        self._last_heard = time.monotonic()
        self._check_after(_SECONDS)

    def end_turn(self) -> None:
        self._is_reported = False
        if self._timer:
            self._timer.cancel()

    def on_activity(self) -> None:
        """Call this for all that the engine sends, including what leads to no event."""
        self._last_heard = time.monotonic()
        if self._is_reported:
            self._is_reported = False
            self._emit(SilenceEnded())
            self._check_after(_SECONDS)

    def _check_after(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self._check)

    def _check(self) -> None:
        if not self._expects_model():
            self._last_heard = time.monotonic()
        silent_seconds = time.monotonic() - self._last_heard
        if silent_seconds < _SECONDS:
            self._check_after(_SECONDS - silent_seconds)
        else:
            self._is_reported = True
            self._emit(SilenceBegan(seconds=round(silent_seconds)))
