"""Context size and spending, from what Claude Code reports."""

from collections.abc import Callable, Mapping
from typing import Any

from claude_agent_sdk import ResultMessage

from paddock_jupyter.protocol.events import ContextMeasured, Event, Usage

_REQUEST_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_TOTAL_FIELDS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class Meter:
    def __init__(self, spent: Mapping[str, Any], emit: Callable[[Event], None]) -> None:
        """Claude Code's totals are running ones, and start from `spent`."""
        self._emit = emit
        self._tokens = _total_tokens(spent.get("modelUsage", {}))
        self._cost = float(spent.get("totalCostUSD", 0))
        self._windows: dict[str, int] = {}
        self._context: ContextMeasured | None = None

    def request(self, model: str, usage: Mapping[str, Any]) -> None:
        tokens = sum(usage.get(name) or 0 for name in _REQUEST_FIELDS)
        if tokens:
            self._measure(tokens, model)

    def compacted(self) -> None:
        self._context = None

    def result(self, result: ResultMessage) -> None:
        by_model = result.model_usage or {}
        for name, usage in by_model.items():
            # A model can be listed with an option, as in "…[1m]", that its replies do not carry.
            self._windows[name.partition("[")[0]] = usage["contextWindow"]
        if self._context:
            self._measure(self._context.tokens, self._context.model)
        tokens, cost = _total_tokens(by_model), result.total_cost_usd or 0
        if tokens > self._tokens:
            self._emit(Usage(tokens=tokens - self._tokens, cost_usd=round(cost - self._cost, 8)))
        self._tokens, self._cost = tokens, cost

    def _measure(self, tokens: int, model: str) -> None:
        context = ContextMeasured(tokens=tokens, window=self._windows.get(model), model=model)
        if context != self._context:
            self._context = context
            self._emit(context.model_copy())


def _total_tokens(by_model: Mapping[str, Any]) -> int:
    return sum(usage.get(name, 0) for usage in by_model.values() for name in _TOTAL_FIELDS)
