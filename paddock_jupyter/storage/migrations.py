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
        # `indexed_seq` is the last event that the tables derived from the log have taken in.
        # A deleted chat keeps its row, so that other servers hear of it and its id stays taken.
        """CREATE TABLE chats (
            id TEXT PRIMARY KEY,
            revision INTEGER NOT NULL,
            indexed_seq INTEGER NOT NULL DEFAULT 0,
            state TEXT NOT NULL
        )""",
        "CREATE INDEX chats_by_revision ON chats (revision)",
        """CREATE TABLE events (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            reverted INTEGER NOT NULL DEFAULT 0,
            body TEXT NOT NULL,
            PRIMARY KEY (chat_id, seq)
        )""",
        # Every message id that was acknowledged, so that a client's retry changes nothing.
        """CREATE TABLE accepted_messages (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            id TEXT NOT NULL,
            PRIMARY KEY (chat_id, id)
        ) WITHOUT ROWID""",
        # The conversation's messages, each whole, with the number of its first event.
        """CREATE TABLE messages (
            id INTEGER PRIMARY KEY,
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            message_id TEXT NOT NULL,
            seq INTEGER NOT NULL,
            from_user INTEGER NOT NULL,
            text TEXT NOT NULL,
            UNIQUE (chat_id, message_id)
        )""",
        "CREATE INDEX messages_in_order ON messages (chat_id, from_user, seq)",
        # Trigrams find any run of characters, also in languages that put no space between words.
        """CREATE VIRTUAL TABLE message_search USING fts5 (
            text, content = messages, content_rowid = id, tokenize = trigram
        )""",
        """CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
            INSERT INTO message_search (rowid, text) VALUES (new.id, new.text);
        END""",
        """CREATE TRIGGER message_grown AFTER UPDATE ON messages BEGIN
            INSERT INTO message_search (message_search, rowid, text)
                VALUES ('delete', old.id, old.text);
            INSERT INTO message_search (rowid, text) VALUES (new.id, new.text);
        END""",
        """CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
            INSERT INTO message_search (message_search, rowid, text)
                VALUES ('delete', old.id, old.text);
        END""",
        """CREATE TABLE attachments (
            id TEXT PRIMARY KEY,
            uploaded_at INTEGER NOT NULL,
            body TEXT NOT NULL
        )""",
        # A fork shares its parent's files, at the paths that its agent remembers.
        """CREATE TABLE attachment_uses (
            attachment_id TEXT NOT NULL,
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            PRIMARY KEY (attachment_id, chat_id)
        ) WITHOUT ROWID""",
        """CREATE TABLE reads (
            reader TEXT NOT NULL,
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            seq INTEGER NOT NULL,
            PRIMARY KEY (reader, chat_id)
        ) WITHOUT ROWID""",
    ],
    [
        # The notebooks that agents' tools have saved, with each file's time of change after that.
        """CREATE TABLE notebooks (
            id INTEGER PRIMARY KEY,
            file TEXT NOT NULL UNIQUE,
            written TEXT
        )""",
        """CREATE TABLE cell_marks (
            notebook_id INTEGER NOT NULL REFERENCES notebooks ON DELETE CASCADE,
            cell_id TEXT NOT NULL,
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            body TEXT NOT NULL,
            PRIMARY KEY (notebook_id, cell_id)
        )""",
        # A digest of each cell's source as the chat's agent last saw it.
        """CREATE TABLE seen_cells (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            notebook_id INTEGER NOT NULL REFERENCES notebooks ON DELETE CASCADE,
            cell_id TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (chat_id, notebook_id, cell_id)
        ) WITHOUT ROWID""",
        "CREATE INDEX message_copies ON messages (message_id)",
        # `building_until` is when a publication that has not ended counts as cut off.
        """CREATE TABLE agents (
            id TEXT PRIMARY KEY,
            draft TEXT NOT NULL,
            building_until REAL,
            failure TEXT NOT NULL DEFAULT ''
        )""",
        # These never change, and outlast their agent for the chats that are pinned to them.
        """CREATE TABLE agent_versions (
            agent_id TEXT NOT NULL,
            version INTEGER NOT NULL,
            definition TEXT NOT NULL,
            tool_descriptions TEXT NOT NULL,
            PRIMARY KEY (agent_id, version)
        )""",
    ],
    [
        # It outlasts the chats, so that deleting one gives no budget back. `payer_id` is the chat
        # whose allowance it counts against, which a row with the purpose "renewal" begins anew.
        """CREATE TABLE spending (
            id INTEGER PRIMARY KEY,
            at INTEGER NOT NULL,
            purpose TEXT NOT NULL,
            payer_id TEXT NOT NULL,
            project_id TEXT,
            tokens INTEGER NOT NULL DEFAULT 0,
            input_tokens INTEGER NOT NULL DEFAULT 0,
            cost_usd REAL NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX spending_by_payer ON spending (payer_id)",
        "CREATE INDEX spending_by_time ON spending (at)",
        "CREATE TABLE project_notes (project_id TEXT PRIMARY KEY, state TEXT NOT NULL)",
        """CREATE TABLE routines (
            id TEXT PRIMARY KEY,
            definition TEXT NOT NULL,
            next_run_at INTEGER,
            key_digest TEXT
        )""",
        """CREATE TABLE routine_runs (
            id INTEGER PRIMARY KEY,
            routine_id TEXT NOT NULL REFERENCES routines ON DELETE CASCADE,
            at INTEGER NOT NULL,
            trigger TEXT NOT NULL,
            delivery_id TEXT,
            chat_id TEXT,
            problem TEXT NOT NULL DEFAULT '',
            UNIQUE (routine_id, delivery_id)
        )""",
    ],
]


def check_version(connection: sqlite3.Connection) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise UnavailableError(
            f"Your chats were saved by a newer Paddock (format {version}; this one reads up to "
            f"{len(MIGRATIONS)}). Upgrade paddock-jupyter to open them. Nothing was changed."
        )
    return int(version)


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    version = check_version(connection)
    for number, statements in enumerate(MIGRATIONS[version:], start=version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
