"""Starts the routines whose time has come, and those whose event has happened."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from paddock_jupyter.automation.background import Background
from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.automation.webhooks import as_data
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.protocol.routines import RoutineEvent
from paddock_jupyter.storage.routine_tables import NewRun, RoutineRow

# A timer stands still while a laptop sleeps, and knows nothing of another server's routines.
_LONGEST_SLEEP_SECONDS = 60
_LONGEST_CHAIN = 3

_log = logging.getLogger(__name__)


class Triggers:
    def __init__(self, routines: Routines, background: Background) -> None:
        self._routines = routines
        self._background = background

    async def keep_time(self) -> None:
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
        """Each runs once, however many of its times were missed. Returns the seconds to sleep."""
        tables, now = self._routines.tables, self._routines.clock()
        _log.debug("Looking for routines that are due")
        for row in await self._routines.ours(await tables.due(now)):
            with suppress(PaddockError, OSError):  # it is in the routine's history
                if await tables.advance(row, await self._next_run(row)):
                    await self._routines.run(row, "schedule")
        due = await tables.next_run_after(now)
        seconds = (due - self._routines.clock()) / 1000 if due else _LONGEST_SLEEP_SECONDS
        return max(0, min(seconds, _LONGEST_SLEEP_SECONDS))

    def observe(self, chat: ChatState, news: Sequence[events.Event]) -> None:
        about = f"Chat: {chat.title}\nIts id: {chat.id}"
        for event in news:
            if isinstance(event, events.Archived) and event.archived:
                self._fire("chat_archived", chat, f"A chat was archived.\n{about}")
            elif isinstance(event, events.TurnEnded) and event.failure:
                self._fire("turn_failed", chat, f"A turn failed. {event.failure.message}\n{about}")

    async def _next_run(self, row: RoutineRow) -> int | None:
        """A time zone can be gone after an upgrade."""
        try:
            return self._routines.next_run(row.definition)
        except BadInputError as error:
            run = NewRun(row.id, self._routines.clock(), "schedule", None, "")
            await self._routines.tables.note_problem(run, str(error))
            return None

    def _fire(self, event: RoutineEvent, chat: ChatState, what: str) -> None:
        """A routine is never set off by what came of itself."""
        causes = chat.origin.causes if chat.origin else []
        wanted = (True, event, chat.project_id)

        async def fire() -> None:
            for row in await self._routines.tables.rows():
                routine = row.definition
                if (routine.enabled, routine.event, routine.project_id) != wanted:
                    continue
                with suppress(PaddockError, OSError):  # it is in the routine's history
                    if row.id not in causes:
                        await self._routines.run(row, "event", news=as_data(what), causes=causes)

        if len(causes) < _LONGEST_CHAIN:
            self._background.start("A routine's event", fire())
