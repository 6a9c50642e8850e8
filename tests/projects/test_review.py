"""Review, worktrees and pull requests, on real repositories."""

import base64
import shutil
from pathlib import Path

import nbformat
import pytest

from harness.chat import Chat, new_id, of_type, outcomes, statuses
from harness.folders import git, repository, state_of, with_gh, write
from harness.notebooks import notebook_of, run_cells, saved_cells
from harness.scripts import PNG, run, say


def review(chat, route="", **query):
    path = chat.folder.relative_to(chat.server.root).as_posix()
    response = chat.server.http.get(
        f"panel/{chat.path}/review{route}", params={"path": path} | query
    )
    assert response.status_code == 200, response.text
    return response.json()


def listed(chat):
    return {file["path"]: file["old_path"] or file["status"] for file in review(chat)["files"]}


def discard(chat, file):
    route = f"panel/{chat.path}/review/discard?path={chat.folder.name}"
    return chat.server.http.post(route, json={"file": file})


def test_every_kind_of_change_reads_sensibly_and_can_be_discarded(chat):
    assert review(chat)["is_repository"] is False
    files = {"*": "star\n", "a.py": "a = 1\nb = 2\n", "gone": "x", "old name": "y", "staged": "z"}
    repository(chat.folder, files | {"b.bin": b"\0a", "p.png": PNG, "crlf": "a\n"})
    before = state_of(chat.folder)
    git(chat.folder, "mv", "staged", "restaged")
    (chat.folder / "gone").unlink()
    (chat.folder / "old name").rename(chat.folder / "new name")
    write(chat.folder, {"*": "", "a.py": "a = 1\nb = '<i>'\n", "b.bin": b"\0bc", "p.png": PNG * 2})
    write(chat.folder, {"crlf": "a\r\n", "é/large": "x\n" * 3_000_000, ".ipynb_checkpoints/a": ""})
    assert listed(chat) == {
        **dict.fromkeys(["*", "a.py", "b.bin", "crlf", "p.png"], "modified"),
        **{"gone": "deleted", "é/large": "added", "new name": "old name", "restaged": "staged"},
    }
    diffs = {name: review(chat, "/diff", file=name) for name in listed(chat)}
    lines = [(line["mark"], line["number"], line["text"]) for line in diffs["a.py"]["lines"]]
    assert lines == [(" ", 1, "a = 1"), ("-", 2, "b = 2"), ("+", 2, "b = '<i>'")]
    assert diffs["b.bin"]["note"] == "A binary file: 2 → 3 bytes."
    assert diffs["é/large"]["note"] == "Too large to compare: 6,000,000 bytes."
    assert diffs["crlf"]["note"] == "Only its line ends differ."
    assert diffs["new name"]["note"] == "Its content is the same."
    assert diffs["p.png"]["before"]["pictures"][0].endswith(base64.b64encode(PNG).decode())

    assert discard(chat, "../elsewhere").status_code == 404
    assert discard(chat, "*").status_code == 200
    assert "a.py" in listed(chat)
    for name in listed(chat):
        assert discard(chat, name).status_code == 200
    (chat.folder / "é").rmdir()
    work = {path: state for path, state in state_of(chat.folder).items() if ".git" not in path}
    assert (listed(chat), work) == (
        {},
        {path: before[path] for path in before if ".git" not in path},
    )


def test_a_notebook_is_cells_and_outputs_also_with_no_commit_and_in_a_subfolder(server):
    top, _ = server.project()
    repository(top)
    chat = Chat(server, folder=top / "analysis")
    notebook = notebook_of("same", "x = 1", "gone", "plot()")

    def plot(content):
        data = {"image/png": base64.b64encode(content).decode()}
        notebook.cells[-1].outputs = [nbformat.v4.new_output("display_data", data)]
        write(top, {"analysis/n.ipynb": nbformat.writes(notebook), "elsewhere": content})

    plot(PNG)
    assert listed(chat) == {"n.ipynb": "added"}
    assert [cell["status"] for cell in review(chat, "/diff", file="n.ipynb")["cells"]] == [
        "added"
    ] * 4
    git(top, "add", "-A")
    git(top, "commit", "-m", "First")
    notebook.cells[1].source = "x = 2"
    del notebook.cells[2]
    plot(PNG * 2)
    edited, gone, plotted = review(chat, "/diff", file="n.ipynb")["cells"]
    assert [line["mark"] + line["text"] for line in edited["lines"]] == ["-x = 1", "+x = 2"]
    assert (gone["status"], gone["number"], plotted["cell_id"]) == ("deleted", 3, "c3")
    assert len({*plotted["before"]["pictures"], *plotted["after"]["pictures"]}) == 2


def test_a_repositorys_hooks_filters_and_monitor_never_run(chat, model, tmp_path):
    repository(chat.folder, {".gitattributes": "* filter=a=b diff=x", "a": "one"})
    trap = f"touch {tmp_path}/ran"
    for key in ("filter.a=b.clean", "filter.a=b.smudge", "core.fsmonitor", "diff.x.command"):
        git(chat.folder, "config", key, trap)
    write(chat.folder, {"a": "two", ".git/hooks/post-checkout": f"#!/bin/sh\n{trap}"})
    (chat.folder / ".git/hooks/post-checkout").chmod(0o755)
    assert len(review(chat, "/diff", file="a")["lines"]) == 2
    assert "filter “a=b”" in discard(chat, "a").json()["message"]
    chat.ask(model.script(say("ok")), branch="safe")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["a b", "-f", "a..b", "main", "@", "a\0", "x.lock"])
def test_a_branch_that_git_refuses_leaves_no_chat(name, chat):
    assert "needs git" in chat.try_send("hello", branch="fine").text
    repository(chat.folder, {})
    refused = chat.try_send("hello", branch=name)
    assert (refused.status_code // 100, "branch" in refused.text) == (4, True)
    assert chat.server.http.get(chat.path).status_code == 404


def test_a_chat_works_in_its_worktree_and_deleting_it_spares_unmerged_work(server, model):
    folder, project_id = server.project()
    repository(folder, {"a": "one"})

    def begin(branch, command):
        chat = Chat(server, project_id=project_id, dont_ask=True)
        chat.ask(model.script(run(command)), branch=branch)
        return chat, Path(chat.get()["worktree"]["folder"])

    branch = "try/$(x);é"
    chat, worktree = begin(branch, "echo two > a; git commit -qam Two")
    assert ((folder / "a").read_text(), (worktree / "a").read_text()) == ("one", "two\n")
    assert git(worktree, "branch", "--show-current") == branch
    assert server.jupyter("GET", f"contents/{worktree.relative_to(server.root)}/a")["content"]
    fork = chat.fork()
    server.json("DELETE", f"{fork.path}?worktree=discard")
    assert server.json("GET", f"panel/{chat.path}/worktree")["commits"] == 1
    server.json("DELETE", chat.path)
    assert git(folder, "show", f"{branch}:a") == "two"

    for name, command, query, stays in [
        ("dirty", "touch new", "", True),
        ("unwanted", "touch new", "?worktree=discard", False),
        ("clean", "true", "", False),
    ]:
        chat, worktree = begin(name, command)
        server.json("DELETE", chat.path + query)
        assert (worktree.exists(), bool(git(folder, "branch", "--list", name))) == (stays, stays)


def test_a_worktree_chat_is_told_its_own_copy_of_a_notebook_and_ends_its_kernel(server, model):
    checkout, _ = server.project()
    folder, project_id = server.project(f"{checkout.name}/study")
    repository(checkout, {"study/tracked.ipynb": nbformat.writes(notebook_of("1"))})
    write(folder, {"untracked.ipynb": nbformat.writes(notebook_of("1"))})
    chat = Chat(server, project_id=project_id, dont_ask=True)
    prompt = model.script(run_cells("c0", path="tracked.ipynb"), say("Ran."))
    before = server.kernel_ids()
    chat.ask(prompt, branch="idea", focus={"path": f"{checkout.name}/study/tracked.ipynb"})
    assert "the notebook `tracked.ipynb` in view" in model.heard(prompt)
    assert str(folder / "tracked.ipynb") not in model.heard(prompt)
    assert saved_cells(folder / "tracked.ipynb")[0].outputs == []

    prompt = model.script(say("Seen."))
    chat.ask(prompt, focus={"path": f"{checkout.name}/study/untracked.ipynb"})
    assert f"`{folder / 'untracked.ipynb'}` in view" in model.heard(prompt)
    assert "your worktree has no copy of it" in model.heard(prompt)

    assert len(server.jupyter("GET", "kernels")) == len(before) + 1
    assert server.http.delete(chat.path, params={"worktree": "discard"}).is_success
    assert server.kernel_ids() == before


def test_a_pull_request_says_what_is_missing_and_then_goes_on_unattended(start_server, tmp_path):
    tools, remote = tmp_path / "tools", tmp_path / "remote.git"
    tools.mkdir()
    for name in ("git", "sh", "bash", "env", "uname"):
        (tools / name).symlink_to(shutil.which(name))
    server = start_server(env={"PATH": str(tools), "SHELL": shutil.which("bash")})
    chat = server.chat()
    repository(chat.folder, {"a": "one"})
    route = f"panel/{chat.path}/pull-request"

    def plan():
        return server.json("GET", f"{route}?path={chat.folder.name}")

    assert ["not installed" in plan()["missing"][0], "no remote" in plan()["missing"][1]] == [
        True
    ] * 2
    git(tmp_path, "init", "-q", "--bare", str(remote))
    git(chat.folder, "remote", "add", "origin", str(remote))
    git(chat.folder, "push", "-q", "origin", "main")
    with_gh(tools, signed_in=False)
    body = {"id": new_id(), "branch": "fix", **chat.settings}
    assert "gh auth login" in server.http.post(route, json=body).text
    with_gh(tools)
    write(chat.folder, {"a": "two"})
    assert [plan()[key] for key in ("missing", "branch", "files", "commits")] == [
        [],
        None,
        ["a"],
        [],
    ]
    assert server.http.post(route, json=body | {"branch": "main"}).status_code == 400

    commands = [
        "git switch -c fix",
        "git add -A",
        "git commit -m 'Fix a'",
        "git push -u origin fix",
    ]
    commands += ["gh pr create --draft --title 'Fix a' --body 'It was `one`.'"]
    server.model.scripts["git push -u origin fix"] = list(map(run, commands))
    server.json("POST", route, body)
    events = chat.settle()
    assert (outcomes(events), statuses(events)) == (["completed"], ["succeeded"] * 5)
    assert of_type(events, "request_opened") == []
    assert git(remote, "show", "fix:a") == "two"
    assert (tools / "asked").read_text().endswith("--body\nIt was `one`.\n")

    chat.send(server.model.script(run("git push -u origin fix")))
    assert chat.request()["kind"] == "approval"


def test_an_allow_list_is_a_repository_and_discarding_a_rename_spares_a_new_file(server, chat):
    repository(chat.folder, {".gitignore": "*\n!*/\n!*.py\n!.gitignore", "a.py": "old"})
    git(chat.folder, "mv", "a.py", "b.py")
    write(chat.folder, {"a.py": "new"})
    path, query = f"panel/{chat.path}/review", f"?path={chat.folder.name}"
    assert server.json("GET", path + query)["count"] == 2
    refused = server.http.post(f"{path}/discard{query}", json={"file": "b.py"})
    assert ("another file" in refused.text, (chat.folder / "a.py").read_text()) == (True, "new")
