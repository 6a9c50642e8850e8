"""The store itself, on real folders."""

import os
import random
import shutil

import pytest

from harness.checkpoints import Folder
from harness.folders import git, repository, state_of, write
from paddock_jupyter.protocol.errors import TooLargeError

NAMES = [
    "a",
    "b",
    "c.txt",
    "-d",
    "é 名",
    ":(x)*",
    "new\nline",
    os.fsdecode(b"\xff"),
    ".gitattributes",
]
CONTENTS = [b"", b"one\r\ntwo\n", b"\0\xff", b"* text eol=crlf ident filter=fail\n", b"$Id$\n"]


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def change_at_random(root, chance, times):
    for _ in range(times):
        folders = sorted(
            parent for parent, _, _ in os.walk(root) if ".git" not in parent.split("/")
        )
        path = root / chance.choice(folders) / chance.choice(NAMES)
        action = chance.choice(["write", "write", "folder", "link", "remove", "chmod", "move"])
        if action == "chmod" and path.exists() and not path.is_symlink():
            path.chmod(chance.choice([0o700, 0o750, 0o755] if path.is_dir() else [0o600, 0o755]))
        elif action == "move" and os.path.lexists(path):
            path.rename(root / f"moved-{chance.random()}")
        elif action == "write" and path.is_file() and not path.is_symlink():
            path.write_bytes(chance.randbytes(path.stat().st_size))
        else:
            remove(path)
            if action == "write":
                path.write_bytes(chance.choice(CONTENTS))
            elif action == "folder":
                path.mkdir()
            elif action == "link":
                path.symlink_to(chance.choice(["a", "../b", "./a/", "/no/such"]))


@pytest.mark.parametrize("seed", range(24))
def test_a_rewind_and_its_undoing_are_exact(seed, folder):
    chance = random.Random(seed)
    if seed % 2:
        repository(folder.path, {"tracked": "one\n"})
        write(folder.path, {"tracked": "stashed"})
        git(folder.path, "stash")
        write(folder.path, {"tracked": "staged"})
        git(folder.path, "add", "tracked")
        for key, value in [("core.autocrlf", "true"), ("core.fileMode", "false")]:
            git(folder.path, "config", key, value)
    change_at_random(folder.path, chance, 40)
    before = state_of(folder.path)
    step = folder.step(lambda: change_at_random(folder.path, chance, 25))
    after = state_of(folder.path)
    assert folder.plan(step).doubts == {}
    rewind = folder.rewind(step)
    assert state_of(folder.path) == before
    folder.rewind(rewind)
    assert state_of(folder.path) == after


def test_a_nested_repositorys_files_and_a_read_only_folder_are_restored(folder):
    write(folder.path, {"inner/a": "old", "locked/b": "old"})
    repository(folder.path / "inner", {})
    (folder.path / "locked").chmod(0o555)
    before = state_of(folder.path)
    folder.rewind(folder.step(lambda: write(folder.path, {"inner/a": "new", "locked/b": "new"})))
    assert state_of(folder.path) == before


def test_what_is_left_out_is_named_and_never_deleted(folder):
    rules = "*.log\nsecret\nout/\n"
    repository(folder.path, {"out/tracked": "old"})
    write(
        folder.path, {".gitignore": rules, "secret": "mine", "env/pyvenv.cfg": "", "a.log": "old"}
    )

    def change():
        write(folder.path, {".gitignore": "*.log\nout/\n", "a.log": "new", "out/tracked": "new"})
        with (folder.path / "large").open("wb") as file:
            file.truncate(51 << 20)

    step = folder.step(change)
    plan = folder.plan(step).public()
    assert [file.path for file in plan.files] == [".gitignore", "out/tracked"]
    assert [(one.path, one.reason, one.has_changed) for one in plan.left_out] == [
        ("a.log", "ignored by git", True),
        ("large", "over 50 MB", True),
        ("secret", "ignored by git", True),
        ("env", "an environment", False),
    ]
    folder.rewind(step)
    assert (folder.path / "secret").read_text() == "mine"
    covered = folder.store.coverage(folder.path)
    names = ["new.log", "env/lib/x.py", "out/new", "out/tracked", "new/file.py"]
    reasons = [covered.why_left_out(folder.path / name) for name in names]
    assert reasons == ["ignored by git", "an environment", "ignored by git", None, None]


def test_later_work_is_in_doubt_and_nothing_is_written_through_a_link(folder, tmp_path):
    write(folder.path, {"data/a": "old", "b": "old", "c": "old"})
    step = folder.step(lambda: write(folder.path, {"data/a": "new", "b": "new", "made/d": "new"}))
    write(folder.path, {"b": "later", "c": "later", "made/mine": "later"})
    (folder.path / "data").rename(tmp_path / "outside")
    (folder.path / "data").symlink_to(tmp_path / "outside")
    doubts = folder.plan(step).doubts
    assert set(doubts) == {"b", "data", "data/a"}
    folder.rewind(step, keep={"b", "data"})
    contents = {path: content for path, (_, content) in state_of(folder.path).items()}
    assert contents == {
        **dict.fromkeys(["b", "c", "made/mine"], b"later"),
        "made": None,
        "data": str(tmp_path / "outside"),
    }
    assert (tmp_path / "outside/a").read_text() == "new"


def test_too_many_files_are_refused_before_any_is_read(tmp_path):
    folder = Folder(tmp_path, files=10)
    write(folder.path, {f"data/{number}": str(number) for number in range(11)})
    with pytest.raises(TooLargeError, match="more than 10 files"):
        folder.checkpoint()
    assert folder.objects() == 0
    write(folder.path, {".gitignore": "data"})
    assert folder.checkpoint()


def test_files_that_may_be_all_that_is_left_of_ignored_ones_are_in_doubt(folder):
    write(folder.path, {".gitignore": "data/", "data/raw.csv": "1"})
    step = folder.step(lambda: (folder.path / "data").rename(folder.path / "inputs"))
    assert folder.plan(step).doubts == {
        "inputs/raw.csv": "may be the only copy of what was in data/raw.csv"
    }
