"""A project's chats follow its folder."""

from pathlib import Path

import pytest

from harness.chat import Chat, of_type, outcomes
from harness.folders import repository
from harness.scripts import call, run
from harness.waiting import until


def path_of(chat):
    projects = chat.server.json("GET", "projects")["projects"]
    (project,) = (one for one in projects if one["id"] == chat.get()["project_id"])
    return project["path"], project["trusted"]


def rename_in_jupyter(server, old, new):
    server.jupyter("PATCH", f"contents/{old}", {"path": new})


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_chat_follows_a_rename_with_its_memory_its_trust_and_its_rewinds(
    start_server, model, engine
):
    server = start_server()
    folder, project_id = server.project("work/sales")
    server.json("POST", "projects", {"path": "work/sales", "trusted": True})
    chat = Chat(server, folder=folder, project_id=project_id, engine=engine, dont_ask=True)
    chat.exchange("a")
    events = chat.ask(model.script(call("Write", file_path=str(folder / "made"), content="x")))
    rename_in_jupyter(server, "work/sales", "work/revenue")
    until(lambda: path_of(chat) == ("work/revenue", True))
    assert chat.knows() == "asked-a said-a"

    # This rename comes before anything has asked for Paddock.
    server.restart()
    rename_in_jupyter(server, "work", "done")
    until(lambda: path_of(chat) == ("done/revenue", True))
    chat.ask(model.script(run("touch here")))
    chat.do(f"turns/{of_type(events, 'files_changed')[0]['turn_id']}/rewind")
    assert [file.name for file in (server.root / "done/revenue").iterdir()] == ["here"]
    assert not (server.root / "work").exists()


def test_a_worktree_still_works_after_its_repository_is_renamed(server, model):
    chat = server.chat(branch="try", dont_ask=True)
    repository(chat.folder, {"a.txt": "a"})
    chat.ask("hello")
    rename_in_jupyter(server, chat.folder.name, new := f"{chat.folder.name}-renamed")
    until(lambda: path_of(chat)[0] == new)
    # The worktree's link to its repository is repaired after the project has moved.
    link = Path(chat.get()["worktree"]["top"], ".git")
    until(lambda: f"/{new}/" in link.read_text())
    (result,) = of_type(chat.ask(model.script(run("git branch --show-current"))), "tool_result")
    assert result["output"].strip() == "try"


def test_after_a_move_outside_jupyter_the_user_points_to_the_folder(server, chat):
    other = server.chat()
    for each in (chat, other):
        each.ask("hello")
    server.json("POST", "projects", {"path": chat.folder.name, "trusted": True})

    def point_to(path):
        project_id = chat.get()["project_id"]
        return server.http.post(f"panel/projects/{project_id}/move", json={"path": path})

    assert "is still there" in point_to("").text
    moved = chat.folder.rename(chat.folder.with_suffix(".moved"))
    assert point_to("no such folder").status_code == 404
    assert "another project" in point_to(other.folder.name).text
    # Only looking at a folder can make it a project, and such an empty one gives way.
    server.json("POST", "projects", {"path": moved.name})
    assert point_to(moved.name).status_code == 200
    assert (path_of(chat), outcomes(chat.ask("again"))) == ((moved.name, False), ["completed"])
