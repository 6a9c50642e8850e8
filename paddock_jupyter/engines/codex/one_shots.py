"""Asks Codex one question, in a thread that has no tools and is never stored."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from paddock_jupyter.engines.codex import failures, models, settings
from paddock_jupyter.engines.codex.app_server import AppServer
from paddock_jupyter.engines.codex.base_models import CodexModel
from paddock_jupyter.engines.codex.extra_models import ConfigReadResponse, ServerRequest
from paddock_jupyter.engines.interface import EngineError, OneShot
from paddock_jupyter.protocol.base import Failure


class AnswerCollector:
    """Listens to a thread's only turn. `on_text` gets the newest message, as far as it has come."""

    def __init__(self, on_text: Callable[[str], None] = lambda _: None) -> None:
        self._on_text = on_text
        self._streamed: dict[str, str] = {}
        self.text = ""
        # Its result is the turn's id.
        self.started: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.usage = models.TokenUsageBreakdown(input_tokens=0, total_tokens=0)
        self.ended: asyncio.Future[Failure | None] = asyncio.get_running_loop().create_future()

    def on_activity(self) -> None:
        """A one-shot has a time limit of its own."""

    def on_notification(self, notification: models.Notification) -> None:
        match notification:
            case models.TurnStartedNotification() if not self.started.done():
                self.started.set_result(notification.turn.id)
            case models.AgentMessageDeltaNotification(item_id=item_id):
                self._streamed[item_id] = self._streamed.get(item_id, "") + notification.delta
                self._on_text(self._streamed[item_id])
            case models.ItemCompletedNotification(item=models.AgentMessageThreadItem() as item):
                self.text = item.text
            case models.ThreadTokenUsageUpdatedNotification():
                self.usage = notification.token_usage.total
            case models.TurnCompletedNotification() if not self.ended.done():
                error = notification.turn.error
                self.ended.set_result(failures.from_turn_error(error) if error else None)

    async def on_request(self, request: ServerRequest) -> CodexModel:
        raise LookupError(f"A thread without tools cannot answer {type(request).__name__}")

    def on_exit(self, failure: Failure) -> None:
        if not self.ended.done():
            self.ended.set_result(failure)

    def answer(self, failure: Failure | None) -> OneShot:
        return OneShot(
            text="" if failure else self.text,
            tokens=self.usage.total_tokens,
            cost_usd=0,
            failure=failure,
            input_tokens=self.usage.input_tokens,
        )


async def ask_one_shot(
    server: AppServer, model: str, instructions: str, text: str, seconds: float
) -> OneShot:
    config = (await server.fetch(models.ConfigReadParams(), ConfigReadResponse)).config
    start = settings.one_shot_thread_params(model, instructions, config)
    thread_id = (await server.fetch(start, models.ThreadStartResponse)).thread.id
    collector = server.listeners[thread_id] = AnswerCollector()
    try:
        question = models.TurnStartParams(
            thread_id=thread_id, input=[models.TextUserInput(text=text)], effort="low"
        )
        turn = (await server.fetch(question, models.TurnStartResponse)).turn
        await asyncio.wait([collector.ended], timeout=seconds)
        if collector.ended.done():
            failure = collector.ended.result()
        else:
            await server.call(models.TurnInterruptParams(thread_id=thread_id, turn_id=turn.id))
            failure = failures.other("The model did not answer in time.")
        return collector.answer(failure)
    finally:
        del server.listeners[thread_id]
        with suppress(EngineError):
            await server.call(models.ThreadUnsubscribeParams(thread_id=thread_id))
