"""One question to a responder, from its start to its answer, failure or cancellation."""

import asyncio
from dataclasses import replace
from typing import Any

from paddock_jupyter.assist.pool import Loan, ResponderKey, ResponderPool
from paddock_jupyter.engines.interface import EngineError, OneShot
from paddock_jupyter.protocol.base import Failure

_STOP_SECONDS = 3
_BYTES_PER_TOKEN = 4
_NOTHING = OneShot("", 0, 0)


class Question:
    """`changed` is set whenever `text`, the model's answer so far, has changed."""

    def __init__(self, key: ResponderKey, prompt: str, silence_seconds: float) -> None:
        self.key = key
        self.text = ""
        self.changed = asyncio.Event()
        self._prompt = prompt
        self._silence_seconds = silence_seconds
        self._silence_timer: asyncio.TimerHandle | None = None
        # Its result is the reason, or None if the answer is merely no longer wanted.
        self._stopped: asyncio.Future[Failure | None] = asyncio.get_running_loop().create_future()

    def stop(self, reason: Failure | None = None) -> None:
        if not self._stopped.done():
            self._stopped.set_result(reason)

    async def ask(self, pool: ResponderPool) -> OneShot:
        """Failures are returned, not raised. The text is empty if the question was stopped."""
        self._restart_silence_timer()
        try:
            answer = await self._try_once(pool)
            # The warm process may have been killed while it was idle.
            if answer.failure and answer.failure.cause == "engine_exited" and not self.text:
                answer = await self._try_once(pool)
        finally:
            self._cancel_silence_timer()
        if self._stopped.done():
            return replace(answer, text="", failure=self._stopped.result())
        return answer

    async def _try_once(self, pool: ResponderPool) -> OneShot:
        if self._stopped.done():
            return _NOTHING
        with pool.borrow(self.key) as loan:
            try:
                return await self._ask(loan)
            except EngineError as error:
                return replace(_NOTHING, failure=error.failure)

    async def _ask(self, loan: Loan) -> OneShot:
        await self._wait_unless_stopped(loan.opening)
        if self._stopped.done():
            loan.is_reusable = True
            return _NOTHING
        responder = loan.opening.result()
        asking = asyncio.create_task(responder.ask(self._prompt, self._on_text))
        try:
            await self._wait_unless_stopped(asking)
            if not asking.done():
                await responder.interrupt()
                await asyncio.wait([asking], timeout=_STOP_SECONDS)
            loan.is_reusable = asking.done() and asking.exception() is None
            answer = asking.result() if asking.done() else _NOTHING
        finally:
            asking.cancel()
        # A process may keep the credentials that it started with, though the user signs in anew.
        if answer.failure and answer.failure.cause == "sign_in":
            loan.is_reusable = False
        if not answer.tokens and (self.text or self._stopped.done()):
            return self._with_estimate(answer)
        return answer

    async def _wait_unless_stopped(self, work: asyncio.Future[Any]) -> None:
        await asyncio.wait([work, self._stopped], return_when=asyncio.FIRST_COMPLETED)

    def _with_estimate(self, answer: OneShot) -> OneShot:
        """An engine may report no usage for an unfinished answer, which is still paid for."""
        read = len((self.key.spec.instructions + self._prompt).encode()) // _BYTES_PER_TOKEN
        written = len(self.text.encode()) // _BYTES_PER_TOKEN
        return replace(answer, tokens=read + written, input_tokens=read)

    def _on_text(self, text: str) -> None:
        if not self._stopped.done():
            self.text = text
            self.changed.set()
            self._restart_silence_timer()

    def _restart_silence_timer(self) -> None:
        self._cancel_silence_timer()
        loop = asyncio.get_running_loop()
        self._silence_timer = loop.call_later(self._silence_seconds, self._time_out)

    def _cancel_silence_timer(self) -> None:
        if self._silence_timer:
            self._silence_timer.cancel()

    def _time_out(self) -> None:
        message = f"The model sent nothing for {self._silence_seconds:g} seconds."
        self.stop(Failure(cause="service", message=message, remedy="Try again in a moment."))
