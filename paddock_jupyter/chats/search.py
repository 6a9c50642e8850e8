"""Full-text search over every message. A query is words to find, never syntax."""

import re

from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.resources import SearchHit
from paddock_jupyter.storage.derived import searchable
from paddock_jupyter.storage.message_table import MessageRow, MessageTable

_QUERY_CHARACTERS = 300
_CHARACTERS_BEFORE = 24
_CHARACTERS_AFTER = 100


class Search:
    def __init__(self, messages: MessageTable) -> None:
        self._messages = messages

    async def hits(self, query: str, count: int) -> list[SearchHit]:
        if len(query) > _QUERY_CHARACTERS:
            raise BadInputError(f"A search takes at most {_QUERY_CHARACTERS} characters.")
        terms = list(dict.fromkeys(searchable(query).split()))
        if not terms:
            return []
        longest = re.compile(re.escape(max(terms, key=len)), re.IGNORECASE)
        return [_hit(row, longest) for row in await self._messages.holding(terms, count)]


def _hit(row: MessageRow, term: re.Pattern[str]) -> SearchHit:
    found = term.search(row.text)
    start, end = found.span() if found else (0, 0)
    before = row.text[max(0, start - _CHARACTERS_BEFORE) : start]
    return SearchHit(
        chat_id=row.chat_id,
        message_id=row.message_id,
        seq=row.seq,
        before=before if len(before) == start else f"…{before}",
        match=row.text[start:end],
        after=row.text[end : end + _CHARACTERS_AFTER],
    )
