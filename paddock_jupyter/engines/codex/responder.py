"""Answers unrelated questions, each in a thread that was prepared ahead and is never stored."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.codex import failures, models, settings
from paddock_jupyter.engines.codex.app_server import AppServer, RefusedError
from paddock_jupyter.engines.codex.extra_models import ConfigReadResponse
from paddock_jupyter.engines.codex.one_shots import AnswerCollector
from paddock_jupyter.engines.interface import EngineError, OneShot


class CodexResponder:
    """It owns `server`, whose models have no tools: see `catalog.py`."""

    def __init__(self, server: AppServer, model: str, instructions: str) -> None:
        self._server = server
        self._model = model
        self._instructions = instructions
        self._tasks = BackgroundTasks()
        self._next_thread = self._tasks.track(self._start_thread())
        self._stop_wanted = asyncio.Event()

    async def ask(self, text: str, on_text: Callable[[str], None]) -> OneShot:
        self._stop_wanted = asyncio.Event()
        thread_id = await self._next_thread
        if self._stop_wanted.is_set():
            return OneShot("", 0, 0)
        collector = self._server.listeners[thread_id] = AnswerCollector(on_text)
        question = models.TurnStartParams(
            thread_id=thread_id, input=[models.TextUserInput(text=text)], effort="low"
        )
        await self._server.call(question)
        interrupting = self._tasks.track(self._interrupt_when_wanted(thread_id, collector))
        failure = await collector.ended
        interrupting.cancel()
        del self._server.listeners[thread_id]
        if self._server.failure:
            raise EngineError(self._server.failure)
        self._next_thread = self._tasks.track(self._replace_thread(thread_id))
        return collector.answer(failure and failures.explain_early_end(failure))

    async def interrupt(self) -> None:
        self._stop_wanted.set()

    async def close(self) -> None:
        await self._tasks.cancel()
        await self._server.end()

    async def _interrupt_when_wanted(self, thread_id: str, collector: AnswerCollector) -> None:
        await self._stop_wanted.wait()
        # Codex refuses to interrupt a turn that has not begun, or has just ended.
        turn_id = await collector.started
        with suppress(EngineError):
            await self._server.call(
                models.TurnInterruptParams(thread_id=thread_id, turn_id=turn_id)
            )

    async def _replace_thread(self, used_id: str) -> str:
        with suppress(RefusedError):
            await self._server.call(models.ThreadUnsubscribeParams(thread_id=used_id))
        return await self._start_thread()

    async def _start_thread(self) -> str:
        server = self._server
        config = (await server.fetch(models.ConfigReadParams(), ConfigReadResponse)).config
        listed = await server.fetch(models.SkillsListParams(), models.SkillsListResponse)
        skills = [skill for entry in listed.data for skill in entry.skills]
        start = settings.responder_thread_params(self._model, self._instructions, config, skills)
        return (await server.fetch(start, models.ThreadStartResponse)).thread.id
