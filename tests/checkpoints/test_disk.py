"""What checkpoints take on the disk."""

import errno
import random

import pytest

from harness.checkpoints import CHAT, Folder, open_store
from harness.folders import state_of, write
from paddock_jupyter.protocol.errors import NotFoundError, UnavailableError


def table(seed, size):
    return random.Random(seed).randbytes(size // 2).hex("\n", 20).encode()


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_a_line_added_anywhere_in_a_large_table_takes_little_space(folder, place):
    content = table(0, 20_000_000)
    write(folder.path, {"table.csv": content})
    folder.checkpoint()
    at_first, cut = folder.stored_bytes(), int(len(content) * place)
    changed = content[:cut] + b"one,more,row\n" + content[cut:]
    step = folder.step(lambda: write(folder.path, {"table.csv": changed}))
    assert folder.stored_bytes() - at_first < 1_000_000
    folder.store.collect_garbage()
    rewind = folder.rewind(step)
    assert (folder.path / "table.csv").read_bytes() == content
    folder.rewind(rewind)
    assert (folder.path / "table.csv").read_bytes() == changed


def test_a_line_added_to_each_of_many_tables_takes_a_small_part_of_their_size(folder):
    tables = {f"{number}.csv": table(number, 500_000) for number in range(20)}
    write(folder.path, tables)
    folder.checkpoint()
    at_first = folder.stored_bytes()
    folder.step(lambda: write(folder.path, {name: rows + b"\n1" for name, rows in tables.items()}))
    assert folder.stored_bytes() - at_first < at_first / 10


def test_a_collection_frees_a_full_disk_and_later_checkpoints_notice(folder, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(folder.path, {"a": "1"})
    folder.store.collect_garbage()
    folder.checkpoint()
    with monkeypatch.context() as full_disk:
        full_disk.setattr("paddock_jupyter.checkpoints.store.replace_file", refuse)
        folder.store.collect_garbage()
    assert folder.objects() == 0
    folder.rewind(folder.step((folder.path / "a").unlink))
    assert (folder.path / "a").read_text() == "1"


def test_a_file_is_stored_once_and_a_collection_keeps_only_what_steps_need(folder):
    write(folder.path, {f"data/{number}": str(number) for number in range(50)})
    folder.checkpoint()
    at_first = folder.objects()
    folder.step(lambda: write(folder.path, {"a": "1", "b": "new"}))
    assert folder.objects() == at_first + 2
    write(folder.path, {"b": table(0, 100_000)})
    folder.checkpoint()
    folder.store.collect_garbage()
    assert folder.objects() == at_first + 2
    open_store(folder.data, seconds=0).collect_garbage()
    assert (folder.objects(), folder.store.steps.ids(CHAT)) == (0, [])

    before = state_of(folder.path)
    folder.rewind(folder.step((folder.path / "data/7").unlink))
    assert state_of(folder.path) == before


def test_past_the_cap_the_oldest_steps_go_and_the_rest_still_rewind(tmp_path):
    folder, steps = Folder(tmp_path.resolve(), cap=1_000_000), []
    for number in range(8):
        steps.append(folder.step(lambda n=number: write(folder.path, {"a": table(n, 300_000)})))
        folder.store.steps.copy(CHAT, f"fork-{number}")
        folder.store.collect_garbage_if_due()
        assert folder.stored_bytes() <= 1_000_000
    kept = [step for step in steps if step in folder.store.steps.ids(CHAT)]
    assert 1 < len(kept) < len(steps)
    assert kept == steps[-len(kept) :]
    with pytest.raises(NotFoundError, match="can no longer be rewound"):
        folder.plan(steps[0])
    folder.rewind(*kept)
    assert (folder.path / "a").read_bytes() == table(7 - len(kept), 300_000)


def test_the_newest_step_and_a_turn_in_progress_outlast_any_cap(tmp_path):
    folder = Folder(tmp_path.resolve(), cap=1)
    write(folder.path, {"a": "first"})
    newest = folder.step(lambda: write(folder.path, {"a": "second"}))
    turn = folder.turn().runs(lambda: write(folder.path, {"a": "third"}))
    folder.store.collect_garbage()
    folder.rewind(newest, turn.end())
    assert (folder.path / "a").read_text() == "first"


def test_a_damaged_chunk_leaves_the_file_as_it_is(folder):
    write(folder.path, {"a": table(0, 200_000)})
    ref = folder.store.objects.tree(folder.checkpoint())["a"].ref
    step = folder.step(lambda: write(folder.path, {"a": "new"}))
    chunk_list = folder.data / "objects" / ref[:2] / f"{ref}.chunks"
    chunk_list.write_text(chunk_list.read_text().partition(",")[0] + "]")
    with pytest.raises(UnavailableError, match="damaged"):
        folder.rewind(step)
    assert [content for _, content in state_of(folder.path).values()] == [b"new"]
