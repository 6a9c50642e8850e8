"""Limits the time that one tool call spends on charts, however many it shows."""

import time

# A tab never draws a chart that is out of view, or if Lab lacks Plotly's extension.
_TAB_SECONDS = 8
_DRAWING_SECONDS = 45


class ChartClock:
    """It starts when it is first asked, so the time that cells take to run does not count."""

    def __init__(self) -> None:
        self._started_at: float | None = None

    def may_wait_for_tab(self) -> bool:
        return self._elapsed() < _TAB_SECONDS

    def may_draw(self) -> bool:
        return self._elapsed() < _DRAWING_SECONDS

    def _elapsed(self) -> float:
        if self._started_at is None:
            self._started_at = time.monotonic()
        return time.monotonic() - self._started_at
