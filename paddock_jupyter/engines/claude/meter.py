"""Turns Claude Code's usage reports into events for context size and spending."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from claude_agent_sdk import RateLimitInfo

from paddock_jupyter.protocol.events import ContextMeasured, Event, LimitNear, Usage

_REQUEST_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_INPUT_FIELDS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# Saving the context size at the very start of a reply would delay the reply's first word.
_MEASURE_DELAY_SECONDS = 0.3

_log = logging.getLogger(__name__)


class Meter:
    def __init__(
        self, spent: Mapping[str, Any], emit: Callable[[Event], None], *, is_priced: bool
    ) -> None:
        """Claude Code reports cumulative totals, which start from `spent`."""
        self._emit = emit
        self._is_priced = is_priced
        self._tokens = total_tokens(spent.get("modelUsage", {}))
        self._input_tokens = input_tokens(spent.get("modelUsage", {}))
        self._cost = float(spent.get("totalCostUSD", 0))
        self._windows: dict[str, int] = {}
        self._context: ContextMeasured | None = None
        self._postponed: asyncio.TimerHandle | None = None
        self._totals_wanted = asyncio.Event()

    def on_request_started(self, model: str, usage: Mapping[str, Any]) -> None:
        self._cancel_postponed()
        loop = asyncio.get_running_loop()
        self._postponed = loop.call_later(
            _MEASURE_DELAY_SECONDS, self.measure_request, model, usage
        )

    def measure_request(self, model: str, usage: Mapping[str, Any]) -> None:
        self._cancel_postponed()
        tokens = sum(usage.get(name) or 0 for name in _REQUEST_FIELDS)
        if tokens:
            self._measure(tokens, model)

    def request_totals(self) -> None:
        """Fetch the totals in mid-turn, so that a crash before the result cannot lose them."""
        self._totals_wanted.set()

    def on_rate_limit(self, limit: RateLimitInfo) -> None:
        if limit.status != "allowed_warning":
            return
        percent_used = None if limit.utilization is None else round(limit.utilization * 100)
        resets_at = limit.resets_at * 1000 if limit.resets_at else None
        self._emit(LimitNear(percent_used=percent_used, resets_at=resets_at))

    def on_compacted(self) -> None:
        self._cancel_postponed()
        self._context = None

    def on_result(self, by_model: Mapping[str, Any], cost: float) -> None:
        self._cancel_postponed()
        self._update_totals(by_model, cost)
        # Each turn reports its context size again, since a page of the log can start at any turn.
        self._context = None

    async def poll_totals(self, ask: Callable[[], Awaitable[dict[str, Any]]], pause: float) -> None:
        """Fetch the totals after each `request_totals`, at most once in `pause` seconds."""
        while await self._totals_wanted.wait():
            self._totals_wanted.clear()
            try:
                totals = (await ask())["session"]
                self._update_totals(totals["model_usage"], totals["total_cost_usd"])
            except Exception as error:  # The turn's result will have the totals too.
                _log.info("Claude Code did not report its usage: %r", error)
            await asyncio.sleep(pause)

    def _update_totals(self, by_model: Mapping[str, Any], cost: float) -> None:
        for name, usage in by_model.items():
            # Here a model's name may have a suffix such as "[1m]", which it lacks in replies.
            self._windows[name.partition("[")[0]] = usage["contextWindow"]
            # A provider is asked for the model by its own id, and may reply with Anthropic's.
            if canonical := usage.get("canonicalModel"):
                self._windows[canonical.partition("[")[0]] = usage["contextWindow"]
        if self._context:
            self._measure(self._context.tokens, self._context.model)
        tokens = total_tokens(by_model)
        inputs = input_tokens(by_model)
        if tokens > self._tokens:
            increase = Usage(
                tokens=tokens - self._tokens,
                input_tokens=inputs - self._input_tokens,
                cost_usd=round(cost - self._cost, 8) if self._is_priced else 0,
            )
            self._emit(increase)
            self._tokens = tokens
            self._input_tokens = inputs
            self._cost = cost

    def _measure(self, tokens: int, model: str) -> None:
        context = ContextMeasured(tokens=tokens, window=self._windows.get(model), model=model)
        if context != self._context:
            self._context = context
            self._emit(context.model_copy())

    def _cancel_postponed(self) -> None:
        if self._postponed:
            self._postponed.cancel()


def input_tokens(by_model: Mapping[str, Any]) -> int:
    return sum(usage.get(name, 0) for usage in by_model.values() for name in _INPUT_FIELDS)


def total_tokens(by_model: Mapping[str, Any]) -> int:
    written: int = sum(usage.get("outputTokens", 0) for usage in by_model.values())
    return input_tokens(by_model) + written
