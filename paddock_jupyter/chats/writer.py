"""The one writer of a chat's log."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence

from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.events import Event, Piece
from paddock_jupyter.storage.chat_tables import ChatTables, Line

_BATCH_SECONDS = 0.04
_SAVE_SECONDS = 0.25
# How many event numbers to skip after a crash. It is far more than the number of events that
# clients can have seen before they were saved.
_CRASH_GAP = 1000

_log = logging.getLogger(__name__)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class ChatWriter:
    """Appends events to one chat's log.

    Streamed text is shown first and saved soon after. Every other event is saved before it is
    shown. `announce` is called after each change. It gets the new state and events, or no state if
    only streamed text was added.
    """

    def __init__(
        self,
        state: ChatState,
        tables: ChatTables,
        announce: Callable[[ChatState | None, Sequence[Event]], None],
    ) -> None:
        self.state = state
        self._tables = tables
        self._announce = announce
        self._lock = asyncio.Lock()
        self._seq = state.seq
        self._unshown: list[Piece] = []
        self._unsaved: list[Line] = []
        self._save_by = 0.0
        self._pump: asyncio.Task[None] | None = None
        # The latest events stay in memory, so that readers who keep up never wait for the disk.
        self._recent: list[Line] = []
        self._recent_after = state.seq

    async def append(self, *events: Event) -> None:
        """Add all of the events, or add none and raise UnavailableError."""
        await asyncio.shield(self._append(events))

    async def erase(self) -> None:
        """Delete the log. Nothing may be appended afterwards."""
        await self.flush()
        async with self._lock:
            tombstone = ChatState(id=self.state.id, seq=self._seq + 1, deleted=True)
            await self._tables.erase(tombstone.id, tombstone.to_json())
            self.state, self._recent, self._unsaved = tombstone, [], []
            self._announce(tombstone, ())

    def stream(self, piece: Piece) -> None:
        last = self._unshown[-1] if self._unshown else None
        if last and last.message_id == piece.message_id:
            last.text += piece.text
        else:
            self._unshown.append(piece)
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._pump_pieces())

    def recent(self, after: int) -> list[Line] | None:
        """The events after `after`, or None if some of them are only on the disk."""
        if after < self._recent_after:
            return None
        return [line for line in self._recent if line.seq > after]

    def is_unsaved(self, seq: int) -> bool:
        return any(line.seq == seq for line in self._unsaved)

    def skip_lost_numbers(self) -> None:
        """Skip ahead after a crash, since a client may hold numbers that were never saved."""
        self._seq += _CRASH_GAP

    async def flush(self) -> None:
        if self._pump:
            await self._pump

    async def _append(self, events: Sequence[Event]) -> None:
        async with self._lock:
            self._show_pieces()
            await self._save(events)

    async def _pump_pieces(self) -> None:
        while self._unshown or self._unsaved:
            async with self._lock:
                self._show_pieces()
                if self._unsaved and time.monotonic() >= self._save_by:
                    try:
                        await self._save([])
                    except UnavailableError as error:
                        _log.error("Streamed text is not saved yet: %s", error)
                        return
            await asyncio.sleep(_BATCH_SECONDS)

    def _show_pieces(self) -> None:
        if not self._unshown:
            return
        if not self._unsaved:
            self._save_by = time.monotonic() + _SAVE_SECONDS
        lines = self._stamp(self._unshown)
        self._seq += len(lines)
        self._unshown = []
        self._unsaved += lines
        self._recent += lines
        self._announce(None, ())

    async def _save(self, events: Sequence[Event]) -> None:
        lines = self._stamp(events)
        saving = self._unsaved + lines
        if not saving:
            return
        state = fold(self.state, *events)
        state.seq = saving[-1].seq
        await self._tables.save(state.id, state.to_json(), saving, update_derived=bool(events))
        self._recent, self._recent_after = saving, self.state.seq
        self.state, self._seq, self._unsaved = state, state.seq, []
        if events:
            self._announce(state, events)

    def _stamp(self, events: Sequence[Event]) -> list[Line]:
        for seq, event in enumerate(events, start=self._seq + 1):
            event.seq, event.at = seq, now_ms()
        return [Line(event.seq, event.to_json()) for event in events]
