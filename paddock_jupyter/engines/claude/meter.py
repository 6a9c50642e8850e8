"""Context size and spending, from what Claude Code reports."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from paddock_jupyter.protocol.events import ContextMeasured, Event, Usage

_REQUEST_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_INPUT_FIELDS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# Storing a request's size as the reply begins would hold up its first word.
_AFTER_FIRST_WORDS_SECONDS = 0.3

_log = logging.getLogger(__name__)


class Meter:
    def __init__(self, spent: Mapping[str, Any], emit: Callable[[Event], None]) -> None:
        """Claude Code's totals are running ones, and start from `spent`."""
        self._emit = emit
        self._tokens = total_tokens(spent.get("modelUsage", {}))
        self._read = input_tokens(spent.get("modelUsage", {}))
        self._cost = float(spent.get("totalCostUSD", 0))
        self._windows: dict[str, int] = {}
        self._context: ContextMeasured | None = None
        self._postponed: asyncio.TimerHandle | None = None
        self._has_spent = asyncio.Event()

    def request_began(self, model: str, usage: Mapping[str, Any]) -> None:
        self._drop_postponed()
        loop = asyncio.get_running_loop()
        self._postponed = loop.call_later(_AFTER_FIRST_WORDS_SECONDS, self.request, model, usage)

    def request(self, model: str, usage: Mapping[str, Any]) -> None:
        self._drop_postponed()
        tokens = sum(usage.get(name) or 0 for name in _REQUEST_FIELDS)
        if tokens:
            self._measure(tokens, model)

    def turn_goes_on(self) -> None:
        """A request is over and more will follow, so a crash could keep it from any result."""
        self._has_spent.set()

    def compacted(self) -> None:
        self._drop_postponed()
        self._context = None

    def result(self, by_model: Mapping[str, Any], cost: float) -> None:
        self._drop_postponed()
        self._note_totals(by_model, cost)
        # Each turn reports its own, since a page of the log may begin with any of them.
        self._context = None

    async def keep_up(self, ask: Callable[[], Awaitable[dict[str, Any]]], pause: float) -> None:
        """Asks for the totals while a turn goes on, at most once in `pause` seconds."""
        while await self._has_spent.wait():
            self._has_spent.clear()
            try:
                totals = (await ask())["session"]
                self._note_totals(totals["model_usage"], totals["total_cost_usd"])
            except Exception as error:  # the turn's result has them too
                _log.info("Claude Code did not report its usage: %r", error)
            await asyncio.sleep(pause)

    def _note_totals(self, by_model: Mapping[str, Any], cost: float) -> None:
        for name, usage in by_model.items():
            # A model can be listed with an option, as in "…[1m]", that its replies do not carry.
            self._windows[name.partition("[")[0]] = usage["contextWindow"]
        if self._context:
            self._measure(self._context.tokens, self._context.model)
        tokens, read = total_tokens(by_model), input_tokens(by_model)
        if tokens > self._tokens:
            more, price = tokens - self._tokens, round(cost - self._cost, 8)
            self._emit(Usage(tokens=more, input_tokens=read - self._read, cost_usd=price))
            self._tokens, self._read, self._cost = tokens, read, cost

    def _measure(self, tokens: int, model: str) -> None:
        context = ContextMeasured(tokens=tokens, window=self._windows.get(model), model=model)
        if context != self._context:
            self._context = context
            self._emit(context.model_copy())

    def _drop_postponed(self) -> None:
        if self._postponed:
            self._postponed.cancel()


def input_tokens(by_model: Mapping[str, Any]) -> int:
    return sum(usage.get(name, 0) for usage in by_model.values() for name in _INPUT_FIELDS)


def total_tokens(by_model: Mapping[str, Any]) -> int:
    written: int = sum(usage.get("outputTokens", 0) for usage in by_model.values())
    return input_tokens(by_model) + written
