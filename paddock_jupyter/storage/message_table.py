"""The queries on whole messages: the positions of the user's messages, and text search."""

from collections.abc import Sequence
from typing import NamedTuple

from paddock_jupyter.storage.database import Database

_TRIGRAM = 3


class MessageRow(NamedTuple):
    chat_id: str
    message_id: str
    seq: int
    text: str


class MessageTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def user_seqs_up_to(self, chat_id: str, seq: int, count: int) -> list[int]:
        """The numbers of the user's last messages up to `seq`, the latest first."""
        rows = await self._database.rows(
            """SELECT seq FROM messages WHERE chat_id = ? AND from_user = 1 AND seq <= ?
            ORDER BY seq DESC LIMIT ?""",
            (chat_id, seq, count),
        )
        return [found for (found,) in rows]

    async def user_seqs_after(self, chat_id: str, seq: int, count: int) -> list[int]:
        rows = await self._database.rows(
            """SELECT seq FROM messages WHERE chat_id = ? AND from_user = 1 AND seq > ?
            ORDER BY seq LIMIT ?""",
            (chat_id, seq, count),
        )
        return [found for (found,) in rows]

    async def containing(self, terms: Sequence[str], count: int) -> list[MessageRow]:
        """Return the messages that contain every term, ignoring case, the newest first.

        The terms must have no accents. The index cannot find a term shorter than three characters,
        so a query with only such terms scans the table. A message that forks have copied is found
        only in the chat where it first appeared.
        """
        phrases = [_phrase(term) for term in terms if len(term) >= _TRIGRAM]
        patterns = [_pattern(term) for term in terms if len(term) < _TRIGRAM]
        source, order = "messages", "id"
        conditions, values = ["messages.folded GLOB ?"] * len(patterns), list(patterns)
        conditions.append(
            """NOT EXISTS (SELECT 1 FROM messages AS original WHERE original.id < messages.id
            AND original.message_id = messages.message_id AND original.text = messages.text)"""
        )
        if phrases:
            source = "message_search JOIN messages ON id = message_search.rowid"
            order = "message_search.rowid"
            conditions.append("message_search MATCH ?")
            values.append(" ".join(phrases))
        rows = await self._database.rows(
            f"""SELECT chat_id, message_id, seq, messages.text FROM {source}
            WHERE {" AND ".join(conditions)} ORDER BY {order} DESC LIMIT ?""",
            (*values, count),
        )
        return [MessageRow(*row) for row in rows]


def _phrase(term: str) -> str:
    escaped = term.replace('"', '""')
    return f'"{escaped}"'


def _pattern(term: str) -> str:
    """Make a GLOB pattern that ignores case. LIKE would ignore case only in ASCII."""

    def either_case(letter: str) -> str:
        cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either_case, term))}*"
