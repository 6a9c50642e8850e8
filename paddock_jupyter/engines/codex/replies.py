"""Converts one turn's notifications to events for text, thinking, usage and retries."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

from paddock_jupyter.engines.codex import failures, models
from paddock_jupyter.protocol import events

_ATTEMPT = re.compile(r"(\d+)/(\d+)")
_WARNING_PERCENT = 80


@dataclass
class _StreamingMessage:
    id: str = field(default_factory=lambda: str(uuid4()))
    text_pieces: list[str] = field(default_factory=list)


class Replies:
    def __init__(self, model: str, emit: Callable[[events.Event], None]) -> None:
        self._model = model
        self._emit = emit
        # The messages that have begun but not completed, by Codex's item id.
        self._streaming: dict[str, _StreamingMessage] = {}
        self._total_tokens: int | None = None
        self._retries = 0
        self._has_warned_of_limit = False

    @property
    def unfinished_text(self) -> str:
        return "".join("".join(message.text_pieces) for message in self._streaming.values())

    def on_notification(self, notification: models.Notification) -> None:
        match notification:
            case models.AgentMessageDeltaNotification():
                self._emit_text(notification.item_id, notification.delta)
            case models.ReasoningSummaryTextDeltaNotification():
                self._emit_thinking(notification.item_id, notification.delta)
            case models.ReasoningSummaryPartAddedNotification() if notification.summary_index > 0:
                self._emit_thinking(notification.item_id, "\n\n")
            case models.ItemCompletedNotification():
                self._on_item_completed(notification.item)
            case models.ThreadTokenUsageUpdatedNotification():
                self._on_usage(notification.token_usage)
            case models.ErrorNotification(will_retry=True):
                self._on_retry(notification.error)

    def on_rate_limits(self, limits: models.RateLimitSnapshot) -> None:
        """Codex reports the limits after every request. The user is warned once in a turn."""
        windows = filter(None, (limits.primary, limits.secondary))
        fullest = max(windows, key=lambda window: window.used_percent, default=None)
        if self._has_warned_of_limit or not fullest or fullest.used_percent < _WARNING_PERCENT:
            return
        self._has_warned_of_limit = True
        resets_at = fullest.resets_at * 1000 if fullest.resets_at else None
        self._emit(events.LimitNear(percent_used=fullest.used_percent, resets_at=resets_at))

    def _message(self, item_id: str) -> _StreamingMessage:
        if item_id not in self._streaming:
            self._streaming[item_id] = _StreamingMessage()
        return self._streaming[item_id]

    def _emit_text(self, item_id: str, text: str) -> None:
        message = self._message(item_id)
        message.text_pieces.append(text)
        self._emit(events.Text(message_id=message.id, text=text))

    def _emit_thinking(self, item_id: str, text: str) -> None:
        self._emit(events.Thinking(message_id=self._message(item_id).id, text=text))

    def _on_item_completed(self, item: models.ThreadItem) -> None:
        match item:
            case models.AgentMessageThreadItem():
                was_streamed = item.id in self._streaming
                if item.text and not was_streamed:
                    self._emit_text(item.id, item.text)
                self._streaming.pop(item.id, None)
            case models.ReasoningThreadItem():
                self._streaming.pop(item.id, None)
            case models.ContextCompactionThreadItem():
                self._emit(events.Marker(kind="compacted"))

    def _on_usage(self, usage: models.ThreadTokenUsage) -> None:
        last = usage.last
        is_repeat = usage.total.total_tokens == self._total_tokens
        # After a compaction Codex sends an estimate, which has no input tokens.
        if is_repeat or not last.input_tokens:
            return
        self._total_tokens = usage.total.total_tokens
        window = usage.model_context_window
        self._emit(
            events.ContextMeasured(tokens=last.input_tokens, window=window, model=self._model)
        )
        # Codex does not report prices.
        self._emit(
            events.Usage(tokens=last.total_tokens, input_tokens=last.input_tokens, cost_usd=0)
        )

    def _on_retry(self, error: models.TurnError) -> None:
        """The reply will start again, so the partial messages are withdrawn."""
        while self._streaming:
            _, message = self._streaming.popitem()
            self._emit(events.Withdrawn(message_id=message.id))
        self._retries += 1
        attempt = max_attempts = self._retries
        if counted := _ATTEMPT.search(error.message):
            attempt, max_attempts = int(counted[1]), int(counted[2])
        cause = failures.in_plain_words(error.additional_details or "The service did not answer")
        cause = cause.removesuffix(".")
        self._emit(events.Retrying(attempt=attempt, max_attempts=max_attempts, cause=cause[:200]))
