"""Keeps the tables that are derived from the log in step with it, in the log's own transaction."""

import sqlite3
import unicodedata

from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Attachment
from paddock_jupyter.storage.folding import without_accents


def catch_up(connection: sqlite3.Connection, chat_id: str) -> None:
    """Update the derived tables with the events that were stored since the last call.

    The events are read back from the table, so that a streamed reply is indexed once and not at
    each piece, and so that text saved before a crash is indexed too.
    """
    stored = connection.execute(
        """SELECT body FROM events WHERE chat_id = :id
        AND seq > (SELECT indexed_seq FROM chats WHERE id = :id) ORDER BY seq""",
        {"id": chat_id},
    ).fetchall()
    new_events = [events.parse_event(body) for (body,) in stored]
    # A fork's events are all stored in one call, and its parent has already paid for them.
    is_copy = any(isinstance(event, events.Forked) for event in new_events)
    pieces: list[events.Text] = []
    for event in new_events:
        if isinstance(event, events.Usage) and not is_copy:
            _add_spending(connection, chat_id, event)
        continues = isinstance(event, events.Text) and (
            not pieces or pieces[0].message_id == event.message_id
        )
        if not continues:
            _add_prose(connection, chat_id, pieces)
            pieces = []
        if isinstance(event, events.Text):
            pieces.append(event)
        else:
            _index_event(connection, chat_id, event)
    _add_prose(connection, chat_id, pieces)
    connection.execute(
        """UPDATE chats SET indexed_seq = (SELECT max(seq) FROM events WHERE chat_id = :id)
        WHERE id = :id""",
        {"id": chat_id},
    )


def _index_event(connection: sqlite3.Connection, chat_id: str, event: events.Event) -> None:
    if isinstance(event, events.FromUser | events.MessageQueued):
        connection.execute(
            "INSERT OR IGNORE INTO accepted_messages (chat_id, id) VALUES (?, ?)",
            (chat_id, event.message_id),
        )
        _add_attachment_uses(connection, chat_id, event.attachments)
    match event:
        case events.TurnStarted():
            query = "INSERT OR IGNORE INTO chat_turns (chat_id, turn_id) VALUES (?, ?)"
            connection.execute(query, (chat_id, event.turn_id))
        case events.Forked(variant=None):
            connection.execute(
                """INSERT OR REPLACE INTO notebook_views
                SELECT ?, notebook_id, used_at, body FROM notebook_views WHERE chat_id = ?""",
                (chat_id, event.parent_id),
            )
        case events.ToolResult():
            _add_attachment_uses(connection, chat_id, event.images)
        case events.UserMessage() | events.SteeringMessage():
            _add_message(connection, chat_id, event, event.text)
        case events.Withdrawn():
            connection.execute(
                "DELETE FROM messages WHERE chat_id = ? AND message_id = ?",
                (chat_id, event.message_id),
            )
        case events.Reverted():
            _revert(connection, chat_id, event)


def _add_spending(connection: sqlite3.Connection, chat_id: str, usage: events.Usage) -> None:
    connection.execute(
        """INSERT INTO spending (at, purpose, payer_id, tokens, input_tokens, cost_usd)
        SELECT ?, ?, coalesce(json_extract(state, '$.origin.spawners[0]'), id), ?, ?, ?
        FROM chats WHERE id = ?""",
        (usage.at, usage.purpose, usage.tokens, usage.input_tokens, usage.cost_usd, chat_id),
    )


def _add_attachment_uses(
    connection: sqlite3.Connection, chat_id: str, files: list[Attachment]
) -> None:
    connection.executemany(
        "INSERT OR IGNORE INTO attachment_uses (attachment_id, chat_id) VALUES (?, ?)",
        [(file.id, chat_id) for file in files],
    )


def _add_prose(connection: sqlite3.Connection, chat_id: str, pieces: list[events.Text]) -> None:
    if pieces:
        _add_message(connection, chat_id, pieces[0], "".join(piece.text for piece in pieces))


def _add_message(
    connection: sqlite3.Connection, chat_id: str, first: events.FromUser | events.Text, text: str
) -> None:
    # Pages begin at the rows that have this set, so it is not set in the middle of a turn.
    from_user = isinstance(first, events.UserMessage)
    text = searchable(text)
    connection.execute(
        """INSERT INTO messages (chat_id, message_id, seq, from_user, text, folded)
        VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (chat_id, message_id)
        DO UPDATE SET text = text || excluded.text, folded = folded || excluded.folded""",
        (chat_id, first.message_id, first.seq, from_user, text, without_accents(text)),
    )


def searchable(text: str) -> str:
    """Normalise accented letters to one spelling, and replace NUL, where SQLite stops reading."""
    return unicodedata.normalize("NFC", text).replace("\0", " ")


def _revert(connection: sqlite3.Connection, chat_id: str, event: events.Reverted) -> None:
    tail = (chat_id, event.after, event.seq)
    connection.execute("DELETE FROM messages WHERE chat_id = ? AND seq > ? AND seq < ?", tail)
    connection.execute(
        "UPDATE events SET reverted = 1 WHERE chat_id = ? AND seq > ? AND seq < ?", tail
    )
    connection.executemany(
        "UPDATE events SET reverted = 0 WHERE chat_id = ? AND seq = ?",
        [(chat_id, seq) for seq in event.spared],
    )
