"""Gives Codex the user's messages in the middle of a turn.

Codex adds such a message to its next request, and would prolong a turn that was about to end. So a
message is handed over only while a tool call is under way. Codex reports it when it has stored it,
which is before Paddock's log has it. Until both have it, the turn is noted as being in doubt.
"""

from collections.abc import Callable
from contextlib import suppress

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.codex import models
from paddock_jupyter.engines.codex.app_server import AppServer, RefusedError
from paddock_jupyter.engines.codex.memory import StoredThread
from paddock_jupyter.engines.codex.recovery import steering_in_newest_turn
from paddock_jupyter.engines.interface import EngineError, Listener, SteeringDelivered

Save = Callable[[StoredThread], None]


class TurnSteering:
    def __init__(
        self, server: AppServer, listener: Listener, thread: StoredThread, save: Save
    ) -> None:
        self._server = server
        self._listener = listener
        self._thread = thread
        self._save = save
        self._offered: set[str] = set()
        self._waiting: dict[str, list[models.UserInput]] = {}
        # The messages that Codex has been handed, and that are not yet in the log.
        self._unrecorded: set[str] = set()
        self._tasks = BackgroundTasks()

    def offer(self, message_id: str, content: list[models.UserInput]) -> None:
        if message_id not in self._offered:
            self._offered.add(message_id)
            self._waiting[message_id] = content

    async def hand_over(self, codex_turn_id: str) -> None:
        while self._waiting:
            message_id = next(iter(self._waiting))
            steer = models.TurnSteerParams(
                thread_id=self._thread.thread_id,
                expected_turn_id=codex_turn_id,
                input=self._waiting.pop(message_id),
                client_user_message_id=message_id,
            )
            self._unrecorded.add(message_id)
            self._set_doubt(codex_turn_id)
            # Codex refuses if the turn has just ended. The message then stays in Paddock's queue.
            with suppress(RefusedError):
                await self._server.call(steer)

    def on_delivered(self, message_id: str, codex_turn_id: str) -> None:
        self._thread.turns[message_id] = codex_turn_id
        self._listener.emit(SteeringDelivered(message_id))
        self._tasks.start("Recording a steering message", self._settle({message_id}, codex_turn_id))

    def on_turn_ended(self, codex_turn_id: str) -> None:
        self._waiting.clear()
        if self._unrecorded:
            self._tasks.start("Recording a steered turn's end", self._settle_rest(codex_turn_id))

    async def wait_until_settled(self) -> None:
        await self._tasks.wait()

    async def _settle_rest(self, codex_turn_id: str) -> None:
        """Codex drops the messages that it has not reported, unless a Stop cut off the report."""
        if unreported := self._unrecorded - self._thread.turns.keys():
            try:
                stored = await steering_in_newest_turn(self._server, self._thread.thread_id)
            except EngineError:
                return
            if stored & unreported:
                return
        await self._settle(set(self._unrecorded), codex_turn_id)

    async def _settle(self, message_ids: set[str], codex_turn_id: str) -> None:
        if await self._listener.wait_until_recorded():
            self._unrecorded -= message_ids
            if not self._unrecorded and self._thread.turn_in_doubt == codex_turn_id:
                self._set_doubt(None)

    def _set_doubt(self, codex_turn_id: str | None) -> None:
        self._thread.turn_in_doubt = codex_turn_id
        self._save(self._thread)
