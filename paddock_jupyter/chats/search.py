"""Full-text search over every message. A query is plain words, with no operators."""

import asyncio

from paddock_jupyter.chats.excerpts import excerpt
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.resources import SearchHit
from paddock_jupyter.storage.derived import searchable
from paddock_jupyter.storage.folding import without_accents
from paddock_jupyter.storage.message_table import MessageRow, MessageTable

_QUERY_CHARACTERS = 300


class Search:
    def __init__(self, messages: MessageTable) -> None:
        self._messages = messages

    async def hits(self, query: str, count: int) -> list[SearchHit]:
        if len(query) > _QUERY_CHARACTERS:
            raise BadInputError(f"A search takes at most {_QUERY_CHARACTERS} characters.")
        terms = list(dict.fromkeys(without_accents(searchable(query)).split()))
        if not terms:
            return []
        rows, longest = await self._messages.containing(terms, count), max(terms, key=len)
        return await asyncio.to_thread(list, (_hit(row, longest) for row in rows))


def _hit(row: MessageRow, term: str) -> SearchHit:
    found = excerpt(row.text, term)
    return SearchHit(chat_id=row.chat_id, message_id=row.message_id, seq=row.seq, **found._asdict())
