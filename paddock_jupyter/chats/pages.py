"""A long conversation in pages of whole turns, so that it opens as fast as a short one."""

from paddock_jupyter.protocol import frames
from paddock_jupyter.protocol.events import ToolBackgrounded, parse_event
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.message_table import MessageTable

_PAGE_TURNS = 20
# A page has fewer turns if they exceed this many events, but always at least one turn.
_PAGE_EVENTS = 3000


class Pages:
    def __init__(self, tables: ChatTables, messages: MessageTable) -> None:
        self._tables = tables
        self._messages = messages

    async def latest(self, chat_id: str, through: int) -> str:
        """Return, as JSON, the frame that opens a chat whose last event is `through`."""
        after = await self._start_of_page_ending(chat_id, through)
        lines = await self._tables.between(chat_id, after, through)
        return frames.with_events(frames.Latest(chat_id=chat_id, after=after, events=[]), lines)

    async def ending(self, chat_id: str, floor: int, through: int) -> str:
        """The last page of the events after `floor` and up to `through`, as JSON."""
        after = await self._start_of_page_ending(chat_id, through)
        return await self._page(chat_id, max(after, floor), through)

    async def starting_near(self, chat_id: str, seq: int, ceiling: int) -> str:
        """The page that begins with the turn that holds `seq`, and ends by `ceiling`, as JSON."""
        user_seqs = await self._messages.user_seqs_up_to(chat_id, seq, 2)
        after = user_seqs[0] - 1 if len(user_seqs) > 1 else 0
        later = await self._messages.user_seqs_after(chat_id, seq, _PAGE_TURNS)
        ends = [user_seq - 1 for user_seq in later if user_seq - seq > _PAGE_EVENTS]
        if len(later) == _PAGE_TURNS:
            ends.append(later[-1] - 1)
        return await self._page(chat_id, after, min([*ends, ceiling]))

    async def _start_of_page_ending(self, chat_id: str, through: int) -> int:
        """Return the event number after which the page begins, or 0 for the first page."""
        user_seqs = await self._messages.user_seqs_up_to(chat_id, through, _PAGE_TURNS + 1)
        taken = user_seqs[:1] + [
            seq for seq in user_seqs[1:_PAGE_TURNS] if through - seq < _PAGE_EVENTS
        ]
        return taken[-1] - 1 if len(taken) < len(user_seqs) else 0

    async def _page(self, chat_id: str, after: int, through: int) -> str:
        lines = await self._tables.between(chat_id, after, through)
        for line in [line for line in lines if '"tool_backgrounded"' in line]:
            if isinstance(call := parse_event(line), ToolBackgrounded):
                lines += await self._tables.result_of(chat_id, call.call_id, through)
        return frames.with_events(frames.Page(after=after, through=through, events=[]), lines)
