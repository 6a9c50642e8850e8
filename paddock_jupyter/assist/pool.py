"""Keeps one responder warm between the questions of one kind."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.interface import EngineError, Responder, ResponderSpec
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.protocol.base import EngineName


@dataclass(frozen=True)
class ResponderKey:
    engine: EngineName
    spec: ResponderSpec


@dataclass
class Loan:
    """A responder, which may still be starting. Unless it is marked as reusable, it is ended."""

    key: ResponderKey
    opening: asyncio.Task[Responder]
    is_reusable: bool = False


class ResponderPool:
    def __init__(self, engines: Engines, idle_seconds: float) -> None:
        self._engines = engines
        self._idle_seconds = idle_seconds
        self._idle: Loan | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._lent: list[Loan] = []
        self._closing = BackgroundTasks()

    async def warm(self, key: ResponderKey) -> None:
        """Have a responder ready, unless one is at work and will soon be free."""
        if any(loan.key == key for loan in self._lent):
            return
        loan = self._take(key)
        # It is put back before it has started, so that a question can take it meanwhile.
        self._keep(loan)
        await asyncio.shield(loan.opening)

    @contextmanager
    def borrow(self, key: ResponderKey) -> Iterator[Loan]:
        loan = self._take(key)
        self._lent.append(loan)
        try:
            yield loan
        finally:
            self._lent.remove(loan)
            if loan.is_reusable:
                self._keep(loan)
            else:
                self._end(loan)

    async def close(self) -> None:
        """Call this once every responder has been given back."""
        self._end_idle()
        await self._closing.wait()

    def _take(self, key: ResponderKey) -> Loan:
        idle = self._idle
        if idle and idle.key == key and not _has_failed(idle.opening):
            self._idle = None
            return Loan(key, idle.opening)
        return Loan(key, asyncio.create_task(self._engines[key.engine].open_responder(key.spec)))

    def _keep(self, loan: Loan) -> None:
        self._end_idle()
        self._idle = loan
        loop = asyncio.get_running_loop()
        self._idle_timer = loop.call_later(self._idle_seconds, self._end_idle)

    def _end_idle(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._idle:
            self._end(self._idle)
            self._idle = None

    def _end(self, loan: Loan) -> None:
        self._closing.start("Ending a responder", _close(loan.opening))


def _has_failed(opening: asyncio.Task[Responder]) -> bool:
    return opening.done() and opening.exception() is not None


async def _close(opening: asyncio.Task[Responder]) -> None:
    with suppress(EngineError):
        await (await opening).close()
