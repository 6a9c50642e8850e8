"""The schema, as numbered steps. A released step never changes: add the next one."""

import sqlite3

from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.storage.folding import without_accents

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
        # A publication that has not ended by `building_until` counts as interrupted.
        """CREATE TABLE agents (
            id TEXT PRIMARY KEY,
            draft TEXT NOT NULL,
            building_until REAL,
            failure TEXT NOT NULL DEFAULT ''
        )""",
        # Versions never change, and outlast their agent for the chats that are pinned to them.
        """CREATE TABLE agent_versions (
            agent_id TEXT NOT NULL,
            version INTEGER NOT NULL,
            definition TEXT NOT NULL,
            tool_descriptions TEXT NOT NULL,
            PRIMARY KEY (agent_id, version)
        )""",
    ],
    [
        # Spending outlasts the chats, so that deleting one gives no budget back. `payer_id` is the
        # chat whose allowance a row counts against. A row with the purpose "renewal" starts that
        # allowance again.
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
    # No table changes. From this format on, large files in checkpoints are stored in chunks and
    # replaced transcripts as tails. An earlier version cannot read those, so it must refuse them.
    [],
    [
        # The turns that started from this format on. A fork has the same turns as its parent.
        """CREATE TABLE chat_turns (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            turn_id TEXT NOT NULL,
            PRIMARY KEY (chat_id, turn_id)
        ) WITHOUT ROWID""",
        "CREATE INDEX chat_turns_by_turn ON chat_turns (turn_id)",
        # What agents ran in kernels, with the outputs. `size` is the length of `body`.
        """CREATE TABLE agent_runs (
            id INTEGER PRIMARY KEY,
            turn_id TEXT NOT NULL,
            notebook_id INTEGER NOT NULL REFERENCES notebooks ON DELETE CASCADE,
            size INTEGER NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX agent_runs_by_turn ON agent_runs (turn_id, size)",
        """CREATE TRIGGER turn_removed AFTER DELETE ON chat_turns
        WHEN NOT EXISTS (SELECT 1 FROM chat_turns WHERE turn_id = old.turn_id) BEGIN
            DELETE FROM agent_runs WHERE turn_id = old.turn_id;
        END""",
        # How a notebook and its kernel stood when the chat's agent was last told about them.
        """CREATE TABLE notebook_views (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            notebook_id INTEGER NOT NULL REFERENCES notebooks ON DELETE CASCADE,
            used_at REAL NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (chat_id, notebook_id)
        )""",
        # By output, a digest of the code and files that it followed from when its turn ended.
        "CREATE TABLE output_fingerprints (turn_id TEXT PRIMARY KEY, body TEXT NOT NULL)",
        """CREATE TRIGGER fingerprints_removed AFTER DELETE ON chat_turns
        WHEN NOT EXISTS (SELECT 1 FROM chat_turns WHERE turn_id = old.turn_id) BEGIN
            DELETE FROM output_fingerprints WHERE turn_id = old.turn_id;
        END""",
        # The doubtful figures that a chat's agent has been told of.
        """CREATE TABLE told_doubts (
            chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            doubt TEXT NOT NULL,
            PRIMARY KEY (chat_id, doubt)
        ) WITHOUT ROWID""",
    ],
    [
        # Messages are searched by their text without accents.
        "DROP TRIGGER message_added",
        "DROP TRIGGER message_grown",
        "DROP TRIGGER message_removed",
        "DROP TABLE message_search",
        "ALTER TABLE messages ADD COLUMN folded TEXT NOT NULL DEFAULT ''",
        "UPDATE messages SET folded = without_accents(text)",
        """CREATE VIRTUAL TABLE message_search USING fts5 (
            folded, content = messages, content_rowid = id, tokenize = trigram
        )""",
        "INSERT INTO message_search (message_search) VALUES ('rebuild')",
        """CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN
            INSERT INTO message_search (rowid, folded) VALUES (new.id, new.folded);
        END""",
        """CREATE TRIGGER message_grown AFTER UPDATE ON messages BEGIN
            INSERT INTO message_search (message_search, rowid, folded)
                VALUES ('delete', old.id, old.folded);
            INSERT INTO message_search (rowid, folded) VALUES (new.id, new.folded);
        END""",
        """CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
            INSERT INTO message_search (message_search, rowid, folded)
                VALUES ('delete', old.id, old.folded);
        END""",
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
    connection.create_function("without_accents", 1, without_accents, deterministic=True)
    for number, statements in enumerate(MIGRATIONS[version:], start=version + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
