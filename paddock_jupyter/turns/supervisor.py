"""Holds one chat's turns to the operator's locks, the budgets and their limits."""

import asyncio
import time
from collections.abc import Callable

from paddock_jupyter.chats import locks
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.seam import PicturedResult, Signal
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, TurnLimits
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns.budgets import Budgets
from paddock_jupyter.turns.gate import Gate
from paddock_jupyter.turns.slots import Slots

_TICK_SECONDS = 0.2
_REMEDY = "Continue it here, or raise the limit in its routine or in the server's settings."

Overrun = Callable[[Failure], None]


class Supervisor:
    def __init__(
        self, writer: ChatWriter, gate: Gate, budgets: Budgets, slots: Slots, options: ServerOptions
    ) -> None:
        self.is_in_line = False
        self._writer = writer
        self._gate = gate
        self._budgets = budgets
        self._slots = slots
        self._options = options
        self._watch: asyncio.Task[None] | None = None
        self._output_bytes = 0
        # For each call that has no result yet, whether it only waits for other chats.
        self._calls: dict[str, bool] = {}

    async def admit(self, turn_id: str) -> bool:
        """Waits until the turn may begin. False if it should not, and raises if it may not."""
        self._end_watch()
        if self._writer.state.is_unattended:
            ticket = self._slots.join(self._writer, turn_id)
            if not ticket.called.is_set():
                await self._writer.append(events.Marker(kind="waits_its_turn"))
                self.is_in_line = True
                await ticket.called.wait()
                self.is_in_line = False
        locks.check(self._writer.state, self._options, None)
        await self._budgets.check_today()
        return await self._gate.within_budget(turn_id)

    def watch(self, overrun: Overrun) -> None:
        """As a turn begins. `overrun` is called at most once.

        An unattended turn's background work, and the turns that it leads to, share its limits.
        """
        if self._watch and not self._watch.done() and self._writer.state.is_unattended:
            return
        self._end_watch()
        self._output_bytes, self._calls = 0, {}
        limits = self._budgets.limits_of(self._writer.state)
        if limits.seconds or limits.output_bytes:
            self._watch = asyncio.create_task(self._keep_watch(limits, overrun))

    def note(self, signal: Signal) -> None:
        match signal.result if isinstance(signal, PicturedResult) else signal:
            case events.Text(text=text) | events.Thinking(text=text):
                self._count(text)
            case events.SubagentNote(text=text):
                self._count(text)
            case events.ToolCall(call_id=call_id, kind=kind):
                self._calls[call_id] = kind == "wait"
            case events.ToolBackgrounded(call_id=call_id):
                self._calls.pop(call_id, None)
            case events.ToolResult(call_id=call_id, output=output):
                self._calls.pop(call_id, None)
                self._count(output)

    def close(self) -> None:
        self._end_watch()
        self._slots.leave(self._writer)

    def _count(self, text: str) -> None:
        self._output_bytes += len(text.encode(errors="replace"))

    def _end_watch(self) -> None:
        if self._watch:
            self._watch.cancel()
            self._watch = None

    async def _keep_watch(self, limits: TurnLimits, overrun: Overrun) -> None:
        worked, then = 0.0, time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            state, now = self._writer.state, time.monotonic()
            if not (state.open_turns or (state.background and state.is_unattended)):
                return None
            only_waits = self._calls and all(self._calls.values())
            if state.status != "waiting" and not only_waits:
                worked += now - then
            then = now
            if 0 < limits.seconds < worked:
                return overrun(_past(f"working time, {limits.seconds:,} s"))
            if 0 < limits.output_bytes < self._output_bytes:
                return overrun(_past(f"output, {limits.output_bytes:,} bytes"))


def _past(limit: str) -> Failure:
    return Failure(
        cause="limit", message=f"The turn went past its limit of {limit}.", remedy=_REMEDY
    )
