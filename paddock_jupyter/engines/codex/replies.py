"""Prose, thinking and usage, from Codex's notifications."""

import re
from collections.abc import Callable
from uuid import uuid4

from paddock_jupyter.engines.codex.app_server import Json
from paddock_jupyter.protocol import events

_ATTEMPT = re.compile(r"(\d+)/(\d+)")


class Replies:
    """For one turn."""

    def __init__(self, model: str, emit: Callable[[events.Event], None]) -> None:
        self._model = model
        self._emit = emit
        # By Codex's id for what is not whole yet: ours, and the prose so far.
        self._open: dict[str, tuple[str, list[str]]] = {}
        self._total: int | None = None
        self._retries = 0

    @property
    def unfinished(self) -> str:
        return "".join(piece for _, pieces in self._open.values() for piece in pieces)

    def notice(self, method: str, params: Json) -> None:
        match method:
            case "item/agentMessage/delta":
                self._say(params["itemId"], params["delta"])
            case "item/reasoning/summaryTextDelta":
                self._think(params["itemId"], params["delta"])
            case "item/reasoning/summaryPartAdded" if params["summaryIndex"]:
                self._think(params["itemId"], "\n\n")
            case "item/completed":
                self._complete(params["item"])
            case "thread/tokenUsage/updated":
                self._measure(params["tokenUsage"])
            case "error" if params.get("willRetry"):
                self._retry(params["error"])

    def _opened(self, item_id: str) -> tuple[str, list[str]]:
        return self._open.setdefault(item_id, (str(uuid4()), []))

    def _say(self, item_id: str, text: str) -> None:
        message_id, pieces = self._opened(item_id)
        pieces.append(text)
        self._emit(events.Text(message_id=message_id, text=text))

    def _think(self, item_id: str, text: str) -> None:
        self._emit(events.Thinking(message_id=self._opened(item_id)[0], text=text))

    def _complete(self, item: Json) -> None:
        if item["type"] == "agentMessage" and item["id"] not in self._open and item["text"]:
            self._say(item["id"], item["text"])
        elif item["type"] == "contextCompaction":
            self._emit(events.Marker(kind="compacted"))
        self._open.pop(item["id"], None)

    def _measure(self, usage: Json) -> None:
        """The same figures may come twice, and after a compaction come an estimate's."""
        last, total = usage["last"], usage["total"]["totalTokens"]
        if total == self._total or not last["inputTokens"]:
            return
        self._total, window = total, usage.get("modelContextWindow")
        self._emit(
            events.ContextMeasured(tokens=last["inputTokens"], window=window, model=self._model)
        )
        # Codex knows no prices.
        self._emit(
            events.Usage(tokens=last["totalTokens"], input_tokens=last["inputTokens"], cost_usd=0)
        )

    def _retry(self, error: Json) -> None:
        while self._open:
            self._emit(events.Withdrawn(message_id=self._open.popitem()[1][0]))
        self._retries += 1
        counted = _ATTEMPT.search(error["message"])
        attempt, most = map(int, counted.groups()) if counted else (self._retries,) * 2
        cause = error.get("additionalDetails") or "The service did not answer"
        self._emit(events.Retrying(attempt=attempt, max_attempts=most, cause=cause[:200]))
