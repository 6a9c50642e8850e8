import sqlite3
import stat
from contextlib import closing

import pytest

from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.storage import migrations
from paddock_jupyter.storage.database import Database


async def open_and_close(path):
    database = Database(path)
    try:
        await database.open()
    finally:
        await database.close()


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


async def test_steps_run_once_in_order_and_a_failing_one_changes_nothing(tmp_path, monkeypatch):
    path = tmp_path / "paddock.db"
    await open_and_close(path)
    query(path, "INSERT INTO projects (id, folder) VALUES ('p', '/f')")
    released = migrations.MIGRATIONS
    step = ["ALTER TABLE projects ADD COLUMN colour TEXT DEFAULT 'red'"]

    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, step, ["nonsense"]])
    with pytest.raises(UnavailableError, match="syntax error"):
        await open_and_close(path)
    assert query(path, "PRAGMA user_version") == [(len(released),)]

    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, step])
    await open_and_close(path)
    await open_and_close(path)
    assert query(path, "SELECT id, colour FROM projects") == [("p", "red")]
    assert query(path, "PRAGMA journal_mode") == [("delete",)]


def test_a_newer_store_is_refused_untouched_and_jupyter_works_on(start_server):
    server = start_server()
    path = server.data / "paddock.db"
    server.data.mkdir(parents=True)
    query(path, "PRAGMA user_version = 999")
    before = path.read_bytes()
    refused = server.http.get("chats")
    assert (refused.status_code, "newer Paddock" in refused.text) == (503, True)
    assert server.http.get(f"{server.url}api/contents").status_code == 200
    assert path.read_bytes() == before

    path.unlink()
    assert server.json("GET", "chats") == {"chats": []}


def test_only_the_owner_can_read_the_data(server):
    server.json("GET", "chats")
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    assert stat.S_IMODE((server.data / "paddock.db").stat().st_mode) == 0o600
