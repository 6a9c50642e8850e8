"""Every later version must pass this with the stores in `formats`, which never change."""

import json
import sqlite3
import sys
import tarfile
from contextlib import closing

import pytest

from harness.chat import Chat, of_type
from harness.frozen_store import DATA, STORES, WRITTEN_IN, replies
from harness.notebooks import NAME, user_at
from harness.scripts import PNG
from paddock_jupyter.checkpoints.snapshot_records import SnapshotRecords
from paddock_jupyter.storage.migrations import MIGRATIONS

PYTHON_OF_THE_STORES = (3, 11)
# The stores grow older, and by default their checkpoints and snapshots would expire after a month.
KEEP_CHECKPOINTS = "--PaddockApp.checkpoint_days=100000"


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
    for variant in (folder / DATA).glob("variants/*.json"):
        variant.write_text(variant.read_text().replace(*move))
    SnapshotRecords(folder / DATA / "checkpoints/snapshots").follow_file(WRITTEN_IN, folder)
    return json.loads((folder / "expected.json").read_text())


def test_this_format_has_a_store():
    assert (STORES / f"{len(MIGRATIONS)}.tar.xz").exists()


@pytest.mark.parametrize("store", sorted(STORES.glob("*.tar.xz")), ids=lambda store: store.name)
@pytest.mark.journey
def test_a_store_opens_whole_and_its_chat_goes_on(store, start_server, tmp_path):
    expected, server = unpack(store, tmp_path), start_server(KEEP_CHECKPOINTS)
    assert as_known_to(expected["replies"], replies(server)) == expected["replies"]

    chat = Chat(server, expected["chat"])
    (picture,) = of_type(chat.events(), "user_message")[0]["attachments"]
    assert server.http.get(f"attachments/{picture['id']}").content == PNG
    (written,) = server.root.glob("*/two")
    chat.do(f"turns/{of_type(chat.events(), 'files_changed')[-1]['turn_id']}/rewind")
    assert not written.exists()
    assert chat.knows() == "asked-a said-a"
    if of_type(chat.events(), "variables_changed"):
        check_variables(server, written.with_name(NAME))


def check_variables(server, notebook):
    assert len(server.json("GET", "panel/variants")["variants"]) == 1
    path = notebook.relative_to(server.root).as_posix()
    left_out = server.json("POST", "notebooks/restore", {"path": path})["variables_left_out"]
    with user_at(server, notebook) as user:
        user.run("base[:] = 7; table.loc[0, 'n'] = 0; rate = 3")
        values = "int(row[0] + matrix[0, 0] + masked.sum()), [int(one.n[0]) for one in tables]"
        assert user.run(values) == "(28, [0, 1])"
        if sys.version_info[:2] == PYTHON_OF_THE_STORES:
            assert left_out == []
            assert user.run("shop.total(), cached()") == "(3, 3)"
        else:
            assert [one["name"] for one in left_out] == ["Shop", "cached", "shop"]
