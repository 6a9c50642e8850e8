"""Holds one chat's turns to the operator's settings, the budgets and the per-turn limits."""

import asyncio
import time
from collections.abc import Callable

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.access.approvals import Approvals
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.interface import PicturedResult, Signal
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, TurnLimits
from paddock_jupyter.turns.dependencies import Dependencies

_TICK_SECONDS = 0.2
_REMEDY = "Continue it here, or raise the limit in its routine or in the server's settings."

OnExceeded = Callable[[Failure], None]


class TurnLimiter:
    def __init__(
        self, writer: ChatWriter, approvals: Approvals, dependencies: Dependencies
    ) -> None:
        self._writer = writer
        self._approvals = approvals
        self._budgets = dependencies.budgets
        self._slots = dependencies.slots
        self._options = dependencies.options
        self._is_waiting_for_slot = False
        self._watcher = BackgroundTasks()
        self._output_bytes = 0
        # The ids of the calls that have no result yet.
        self._open_calls: set[str] = set()

    @property
    def is_waiting_for_slot(self) -> bool:
        return self._is_waiting_for_slot

    async def admit(self, turn_id: str) -> bool:
        """Wait until the turn may begin.

        Returns False if it was stopped meanwhile, and raises if a setting or the daily cap forbids
        it. Sending checks those too, but a queued message may be delivered much later.
        """
        self._stop_watching()
        if self._writer.state.is_unattended:
            await self._wait_for_slot(turn_id)
        allowed_settings.check(self._writer.state, self._options, None)
        await self._budgets.check_today()
        return await self._approvals.wait_for_budget(turn_id)

    def watch(self, on_exceeded: OnExceeded) -> None:
        """Start measuring a turn that begins now. `on_exceeded` is called at most once.

        An unattended turn shares its limits with its background work, and with any turns that
        the engine starts by itself when that work ends.
        """
        if self._watcher.is_running and self._writer.state.is_unattended:
            return
        self._stop_watching()
        self._output_bytes = 0
        self._open_calls = set()
        limits = self._budgets.limits_of(self._writer.state)
        if limits.seconds or limits.output_bytes:
            self._watcher.start("Watching a turn's limits", self._watch(limits, on_exceeded))

    def count(self, signal: Signal) -> None:
        match signal.result if isinstance(signal, PicturedResult) else signal:
            case events.Text(text=text) | events.Thinking(text=text):
                self._count_output(text)
            case events.SubagentNote(text=text):
                self._count_output(text)
            case events.ToolCall(call_id=call_id):
                self._open_calls.add(call_id)
            case events.ToolBackgrounded(call_id=call_id):
                self._open_calls.discard(call_id)
            case events.ToolResult(call_id=call_id, output=output):
                self._open_calls.discard(call_id)
                self._count_output(output)

    def close(self) -> None:
        self._stop_watching()
        self._slots.leave(self._writer)

    async def _wait_for_slot(self, turn_id: str) -> None:
        ticket = self._slots.join(self._writer, turn_id)
        if ticket.admitted.is_set():
            return
        await self._writer.append(events.Marker(kind="waits_its_turn"))
        self._is_waiting_for_slot = True
        await ticket.admitted.wait()
        self._is_waiting_for_slot = False

    def _count_output(self, text: str) -> None:
        self._output_bytes += len(text.encode(errors="replace"))

    def _stop_watching(self) -> None:
        self._watcher.cancel_nowait()

    async def _watch(self, limits: TurnLimits, on_exceeded: OnExceeded) -> None:
        worked, last_tick = 0.0, time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            state, now = self._writer.state, time.monotonic()
            if not (state.open_turns or (state.background and state.is_unattended)):
                return None
            only_waits_for_chats = self._open_calls and self._open_calls.issubset(state.waits)
            if state.status != "waiting" and not only_waits_for_chats:
                worked += now - last_tick
            last_tick = now
            if 0 < limits.seconds < worked:
                return on_exceeded(_exceeded(f"working time, {limits.seconds:,} s"))
            if 0 < limits.output_bytes < self._output_bytes:
                return on_exceeded(_exceeded(f"output, {limits.output_bytes:,} bytes"))


def _exceeded(limit: str) -> Failure:
    return Failure(
        cause="limit", message=f"The turn went past its limit of {limit}.", remedy=_REMEDY
    )
