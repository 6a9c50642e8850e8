"""Every later version must pass this with the stores in `formats`, which never change."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from harness.chat import Chat, of_type
from harness.frozen_store import DATA, STORES, WRITTEN_IN, replies
from harness.scripts import PNG
from paddock_jupyter.storage.migrations import MIGRATIONS


def as_known_to(old, new):
    """Without the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_known_to(old[name], new[name]) for name in old}
    if isinstance(old, list) and isinstance(new, list):
        return [as_known_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def unpack(store, folder):
    with tarfile.open(store) as archive:
        archive.extractall(folder, filter="tar")
    with closing(sqlite3.connect(folder / DATA / "paddock.db")) as database, database:
        move = (str(WRITTEN_IN), str(folder))
        database.execute("UPDATE projects SET folder = replace(folder, ?, ?)", move)
    for step in (folder / DATA).glob("checkpoints/steps/*/*.json"):
        step.write_text(step.read_text().replace(*move))
    return json.loads((folder / "expected.json").read_text())


def test_this_format_has_a_store():
    assert (STORES / f"{len(MIGRATIONS)}.tar.xz").exists()


@pytest.mark.parametrize("store", sorted(STORES.glob("*.tar.xz")), ids=lambda store: store.name)
@pytest.mark.journey
def test_a_store_opens_whole_and_its_chat_goes_on(store, start_server, tmp_path):
    expected, server = unpack(store, tmp_path), start_server()
    assert as_known_to(expected["replies"], replies(server)) == expected["replies"]

    chat = Chat(server, expected["chat"])
    (picture,) = of_type(chat.events(), "user_message")[0]["attachments"]
    assert server.http.get(f"attachments/{picture['id']}").content == PNG
    (written,) = server.root.glob("*/two")
    chat.do(f"turns/{of_type(chat.events(), 'files_changed')[-1]['turn_id']}/rewind")
    assert not written.exists()
    assert chat.knows() == "asked-a said-a"
