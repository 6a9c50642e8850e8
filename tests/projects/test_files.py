import subprocess

import pytest

from paddock_jupyter.projects import files


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def make(folder, **contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def listed(folder):
    return sorted(files.list_files(folder).paths.splitlines())


@pytest.mark.parametrize("repository", ["none", "own", "above", "above and ignoring it"])
def test_what_git_ignores_is_left_out(tmp_path, repository):
    names = ["a b/é.csv", "-dash.py", "build/out.o", "inner/kept.py", "inner/x.log"]
    folder = make(tmp_path / "top/project", **dict.fromkeys(names, ""))
    make(folder, **{".gitignore": "build/\r\n", "inner/.gitignore": "*.log"})
    git(folder / "inner", "init")
    if repository != "none":
        git(folder if repository == "own" else folder.parent, "init")
    if repository == "above and ignoring it":
        make(folder.parent, **{".gitignore": "*"})
    assert listed(folder) == [
        "-dash.py",
        ".gitignore",
        "a b/é.csv",
        "inner/.gitignore",
        "inner/kept.py",
    ]


def test_a_repositorys_own_monitor_is_not_run_and_deleted_files_are_gone(tmp_path):
    folder = make(tmp_path / "project", kept="", deleted="")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    (folder / "deleted").unlink()
    assert (listed(folder), (tmp_path / "ran").exists()) == (["kept"], False)


def test_without_git_hidden_folders_are_left_out_and_a_long_list_is_cut(tmp_path, monkeypatch):
    folder = make(tmp_path / "project", **{"d/a": "", "d/b": "", ".venv/c": ""})
    monkeypatch.setenv("PATH", "")
    assert listed(folder) == ["d/a", "d/b"]
    monkeypatch.setattr(files, "_MAX_FILES", 1)
    assert (len(listed(folder)), files.list_files(folder).is_cut) == (1, True)
