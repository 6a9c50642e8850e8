"""The schema, as numbered steps. A released step never changes: add the next one."""

import sqlite3

from paddock_jupyter.protocol.errors import UnavailableError

MIGRATIONS: list[list[str]] = [
    [
        """CREATE TABLE projects (
            id TEXT PRIMARY KEY,
            folder TEXT NOT NULL UNIQUE,
            trusted INTEGER NOT NULL DEFAULT 0
        )""",
        # `state` is the fold of the chat's events. `revision` rises with each write to any chat.
        """CREATE TABLE chats (
            id TEXT PRIMARY KEY,
            revision INTEGER NOT NULL,
            state TEXT NOT NULL
        )""",
        "CREATE INDEX chats_by_revision ON chats (revision)",
        """CREATE TABLE events (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (chat_id, seq)
        )""",
        # Every message id that was acknowledged, so that a client's retry changes nothing.
        """CREATE TABLE accepted_messages (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            id TEXT NOT NULL,
            PRIMARY KEY (chat_id, id)
        ) WITHOUT ROWID""",
    ],
]


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise UnavailableError(
            f"Your chats were saved by a newer Paddock (format {version}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade paddock-jupyter to open them. Nothing was changed."
        )
    for number, statements in enumerate(MIGRATIONS[version:], start=version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
