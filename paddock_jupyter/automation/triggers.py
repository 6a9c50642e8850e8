"""Starts the routines whose time has come, and those whose event has happened."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.webhooks import as_data
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.protocol.routines import RoutineEvent
from paddock_jupyter.storage.routine_tables import NewRun, RoutineRow

# The scheduler wakes at least this often, because a timer stands still while a laptop sleeps, and
# because another server may have changed the routines.
_LONGEST_SLEEP_SECONDS = 60
_LONGEST_CHAIN = 3

_log = logging.getLogger(__name__)


class Triggers:
    def __init__(self, routines: Routines, background: BackgroundTasks) -> None:
        self._routines = routines
        self._background = background

    async def run_scheduler(self) -> None:
        changed = self._routines.changed
        while True:
            changed.clear()
            seconds: float = _LONGEST_SLEEP_SECONDS
            try:
                seconds = await self.run_due()
            except Exception:
                _log.exception("The routines that are due were not all started")
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), seconds)

    async def run_due(self) -> float:
        """Start the routines that are due, and return the seconds to sleep until the next.

        A routine runs once, however many of its times were missed.
        """
        tables, now = self._routines.tables, self._routines.clock()
        _log.debug("Looking for routines that are due")
        for row in await self._routines.under_root(await tables.due(now)):
            with suppress(PaddockError, OSError):  # recorded in the routine's history
                if await tables.advance(row, await self._next_run(row)):
                    await self._routines.run(row, "schedule")
        due = await tables.next_run_after(now)
        seconds = (due - self._routines.clock()) / 1000 if due else _LONGEST_SLEEP_SECONDS
        return max(0, min(seconds, _LONGEST_SLEEP_SECONDS))

    def observe(self, chat: ChatState, new_events: Sequence[events.Event]) -> None:
        if chat.is_reviewer:
            return
        about = f"Chat: {chat.title}\nIts id: {chat.id}"
        for event in new_events:
            if isinstance(event, events.Archived) and event.archived:
                self._fire("chat_archived", chat, f"A chat was archived.\n{about}")
            elif isinstance(event, events.TurnEnded) and event.failure:
                self._fire("turn_failed", chat, f"A turn failed. {event.failure.message}\n{about}")

    async def _next_run(self, row: RoutineRow) -> int | None:
        """Return the routine's next time, or record why it has none.

        A schedule that was valid can fail later, since an upgrade can remove its time zone.
        """
        try:
            return self._routines.next_run(row.definition)
        except BadInputError as error:
            run = NewRun(row.id, self._routines.clock(), "schedule", None, "")
            await self._routines.tables.note_problem(run, str(error))
            return None

    def _fire(self, event: RoutineEvent, chat: ChatState, description: str) -> None:
        """Start the routines that wait for this event. A routine's own runs cannot trigger it."""
        causes = chat.origin.causes if chat.origin else []
        wanted = (True, event, chat.project_id)

        async def fire() -> None:
            for row in await self._routines.tables.rows():
                routine = row.definition
                if (routine.enabled, routine.event, routine.project_id) != wanted:
                    continue
                with suppress(PaddockError, OSError):  # recorded in the routine's history
                    if row.id not in causes:
                        await self._routines.run(
                            row, "event", trigger_data=as_data(description), causes=causes
                        )

        if len(causes) < _LONGEST_CHAIN:
            self._background.start("A routine's event", fire())
