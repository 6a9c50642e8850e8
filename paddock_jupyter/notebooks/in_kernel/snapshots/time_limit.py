"""Stops pickling that hangs, on every system, without mistaking the user's interrupt for that."""

from __future__ import annotations

import _thread
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import TookTooLong

_POLL_SECONDS = 0.05


class TimeLimit:
    """Code may go `stall_seconds` without progress, and all of it may take `total_seconds`."""

    def __init__(self, stall_seconds: float, total_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._end = time.monotonic() + total_seconds
        self._deadline = math.inf
        self._is_signal_ours = False

    @property
    def is_used_up(self) -> bool:
        return time.monotonic() >= self._end

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Put this around all the work. It must run on the main thread."""
        done = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=[done], daemon=True)
        earlier_handler = signal.signal(signal.SIGINT, self._on_signal)
        try:
            watchdog.start()
            yield
        finally:
            done.set()
            watchdog.join()
            signal.signal(signal.SIGINT, earlier_handler)

    @contextmanager
    def limiting(self, names: list[str]) -> Iterator[None]:
        """Raises TookTooLong inside the block, which works on these variables."""
        try:
            self.progress()
            yield
        finally:
            self._deadline = math.inf

    def progress(self) -> None:
        self._deadline = min(time.monotonic() + self._stall_seconds, self._end)

    def _watch(self, done: threading.Event) -> None:
        main_thread = threading.main_thread().ident or 0
        while not done.wait(_POLL_SECONDS):
            if time.monotonic() > self._deadline and not self._is_signal_ours:
                self._is_signal_ours = True
                # Only a real signal ends a sleep or a wait, except on Windows.
                if hasattr(signal, "pthread_kill"):
                    signal.pthread_kill(main_thread, signal.SIGINT)
                else:
                    _thread.interrupt_main()

    def _on_signal(self, *_: object) -> None:
        is_ours, self._is_signal_ours = self._is_signal_ours, False
        if not is_ours:
            raise KeyboardInterrupt
        if time.monotonic() > self._deadline:
            self._deadline = math.inf
            raise TookTooLong
