"""Checkpoints and rewinds, with the real engine."""

import os
import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.chat import Chat, of_type, statuses
from harness.folders import paths_under, state_of, write
from harness.notebooks import NAME, Agent, run_cells, saved_cells, tool, user_at
from harness.scripts import call, run, say
from harness.waiting import until


def put(agent, name, content="new"):
    return call("Write", file_path=str(agent.folder / name), content=content)


def last_step(chat):
    return of_type(chat.events(), "files_changed")[-1]["turn_id"]


def try_rewind(chat, step, **body):
    return chat.server.http.post(f"{chat.path}/turns/{step}/rewind", json=body)


def rewind(chat, step, **body):
    chat.do(f"turns/{step}/rewind", **body)
    return of_type(chat.events(), "rewound")[-1]


def test_changes_by_tools_commands_and_cells_are_counted_shown_and_rewound(agent, server, model):
    agent.write("open('by-cell', 'w').write('x')")
    write(agent.folder, {"gone": "old", "moved": "content", "table.csv": "a\n1\n"})
    before, chat = state_of(agent.folder), agent.chat
    command = "rm gone; mv moved here; chmod +x table.csv; echo 2 >> table.csv; mkdir empty"
    agent.succeeds(put(agent, "deep/new.py"), run(command), run_cells("c0"))
    after, (changed,) = state_of(agent.folder), of_type(agent.events, "files_changed")
    assert agent.events[-2:] == [changed, of_type(agent.events, "turn_ended")[0]]
    turn = f"panel/{chat.path}/turns/{changed['turn_id']}"
    assert {f["path"]: f["status"] for f in server.json("GET", f"{turn}/changes")["files"]} == {
        **dict.fromkeys(["by-cell", "deep/new.py", "empty"], "added"),
        **dict.fromkeys(["table.csv", "work.ipynb"], "modified"),
        "gone": "deleted",
        "here": "renamed",
    }
    diff = server.json("GET", f"{turn}/diff?file=table.csv")
    assert diff["lines"][-1] == {"mark": "+", "number": 3, "text": "2"}
    assert "mode went from 644 to 755" in diff["note"]

    rewound = rewind(chat, changed["turn_id"])
    assert state_of(agent.folder) == before
    assert "restored these files" in chat.next_request()
    assert len(of_type(chat.events(), "files_changed")) == 1
    rewind(chat.fork(), rewound["id"])
    assert state_of(agent.folder) == after


def test_what_changed_since_is_overwritten_only_when_that_is_asked(agent):
    agent.succeeds(put(agent, "a"), put(agent, "b"), put(agent, "c"))
    step = last_step(agent.chat)
    write(agent.folder, {"a": "mine", "b": "mine"})
    refused = try_rewind(agent.chat, step, keep=["a"])
    assert (refused.status_code, "b (changed since)" in refused.text) == (409, True)
    assert (agent.folder / "c").exists()
    rewind(agent.chat, step, keep=["a"], overwrite=["b"])
    assert list(state_of(agent.folder)) == ["a"]
    assert try_rewind(agent.chat, agent.chat.id).status_code == 404


@pytest.mark.parametrize("by", ["tool", "command"])
def test_two_chats_and_the_user_in_one_folder_do_not_undo_each_other(by, agent, server, model):
    other = Agent(Chat(server, folder=agent.folder, **agent.chat.settings))
    pause = model.pause()
    first = put(agent, "first") if by == "tool" else run("touch first")
    agent.begin(first, say("Meanwhile", pause) + put(agent, "second"))
    agent.chat.wait_for_text("Meanwhile")
    other.succeeds(put(agent, "theirs"), run("touch theirs-by-command"))
    saved = {"type": "file", "format": "text", "content": "typed"}
    server.jupyter("PUT", f"contents/{agent.folder.name}/users", saved)
    pause.set()
    agent.finish()

    step, others = last_step(agent.chat), ["theirs", "theirs-by-command", "users"]
    if by == "command":
        plan = server.json("GET", f"{agent.chat.path}/turns/{step}/rewind")
        assert [file["path"] for file in plan["files"] if file["doubt"]] == others
        assert try_rewind(agent.chat, step).status_code == 409
    rewind(agent.chat, step, keep=others * (by == "command"))
    assert sorted(state_of(agent.folder)) == others


def test_a_revert_can_restore_the_files_of_the_turns_that_go(agent):
    for number in range(3):
        agent.succeeds(run(f"echo {number} > log; touch made-{number}"))
    second = of_type(agent.chat.events(), "user_message")[1]["message_id"]
    agent.chat.do("revert", message_id=second, rewind={})
    assert sorted(state_of(agent.folder)) == ["log", "made-0"]
    assert (agent.folder / "log").read_text() == "0\n"
    rewind(agent.chat, of_type(agent.chat.events(), "rewound")[-1]["id"])
    assert (agent.folder / "log").read_text() == "2\n"


def test_an_edit_that_the_checkpoint_leaves_out_asks_first(agent):
    write(agent.folder, {".gitignore": "*.log"})
    agent.begin(put(agent, "run.log"))
    assert "ignored by git" in agent.chat.request()["reason"]
    agent.chat.answer("deny")
    agent.finish()


@pytest.mark.parametrize("cause", ["more than 2 files", "git program is not installed"])
def test_without_a_checkpoint_the_turn_says_so_at_once_and_edits_ask(cause, start_server, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("sh", "env", "uname", *["git"] * ("git" not in cause)):
        (tools / name).symlink_to(shutil.which(name))
    server = start_server("--PaddockApp.max_checkpoint_files=2", env={"PATH": str(tools)})
    agent, pause = Agent(server.chat(dont_ask=True)), server.model.pause()
    write(agent.folder, dict.fromkeys("abc", ""))
    agent.begin(say(pause, "Now") + put(agent, "new"))
    assert cause in until(lambda: of_type(agent.chat.events(), "unprotected"))[0]["reason"]
    pause.set()
    assert "cannot be rewound" in agent.chat.request()["reason"]
    agent.chat.answer("allow")
    agent.finish()
    assert (statuses(agent.events), of_type(agent.events, "files_changed")) == (["succeeded"], [])


def test_crashes_in_a_turn_and_in_its_rewind_leave_both_able_to_finish_or_be_undone(start_server):
    server = start_server()
    agent = Agent(server.chat(dont_ask=True))
    chat, folder = agent.chat, agent.folder
    write(folder, {name: f"old {name}" for name in "abc"})
    before = state_of(folder)
    agent.begin(run("for f in a b c; do echo new > $f; done"), say("Cut", server.model.pause()))
    chat.wait_for_text("Cut")
    after = state_of(folder)
    server.kill()
    server.start()
    step = until(lambda: of_type(chat.events(), "files_changed"))[0]["turn_id"]

    # A pipe in place of b's stored content holds the rewind between two files.
    stored = next(p for p in server.data.glob("checkpoints/objects/*/*") if holds(p, b"old b"))
    stored.rename(stored.with_suffix(".aside"))
    os.mkfifo(stored)
    with ThreadPoolExecutor() as thread:
        thread.submit(try_rewind, chat, step)
        until(lambda: (folder / "a").read_text() == "old a" and list(folder.glob(".*.part")))
        server.kill()
    stored.with_suffix(".aside").replace(stored)
    server.start()
    (cut,) = until(lambda: of_type(chat.events(), "rewound"))
    assert (cut["is_complete"], cut["paths"]) == (False, ["a"])
    rewind(chat, cut["id"])
    assert state_of(folder) == after
    rewind(chat, step)
    assert state_of(folder) == before

    server.json("DELETE", chat.path)
    until(lambda: not list(server.data.glob("checkpoints/[os]*/*/*")))


def holds(stored, content):
    return zlib.decompress(stored.read_bytes()) == content


def test_what_the_user_renames_in_lab_during_a_turn_is_in_doubt(agent, server):
    write(agent.folder, {"mine/a": "1"})
    agent.begin(run("touch begun; while [ -e begun ]; do sleep 0.05; done"))
    until((agent.folder / "begun").exists)
    server.jupyter(
        "PATCH", f"contents/{agent.folder.name}/mine", {"path": f"{agent.folder.name}/ours"}
    )
    # Jupyter reports a rename some time after making it, and the command must outlast that.
    (agent.folder / "begun").unlink()
    agent.finish()
    files = server.json("GET", f"{agent.chat.path}/turns/{last_step(agent.chat)}/rewind")["files"]
    assert [file["path"] for file in files if file["doubt"]] == ["mine/a", "ours/a"]


def doubts_of(chat):
    files = chat.server.json("GET", f"{chat.path}/turns/{last_step(chat)}/rewind")["files"]
    return {file["path"]: file["doubt"] for file in files if file["doubt"]}


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_what_changes_while_an_approval_waits_is_marked_and_stays(server, engine):
    agent = Agent(server.chat(engine=engine))
    agent.write("open('first', 'w').write('x')", "open('second', 'w').write('x')")
    write(agent.folder, {"notes.md": "old"})
    agent.begin(run_cells("c0"), run_cells("c1"))
    agent.chat.answer("allow")
    # Until its result is stored, a change may still count as the first call's.
    until(lambda: statuses(agent.chat.events()))
    agent.chat.request()
    with user_at(server, agent.file) as user:
        user.run("open('my_model.pkl', 'w').write('weights')")
    write(agent.folder, {"notes.md": "mine"})
    agent.chat.answer("allow")
    agent.finish()
    doubts = doubts_of(agent.chat)
    assert set(doubts) == {"my_model.pkl", "notes.md"}
    rewind(agent.chat, last_step(agent.chat), keep=list(doubts))
    assert sorted(state_of(agent.folder)) == ["my_model.pkl", "notes.md", "work.ipynb"]
    assert (agent.folder / "notes.md").read_text() == "mine"


def test_what_changes_while_the_users_own_kernel_runs_beside_a_command_is_marked(agent, server):
    agent.write("1")
    with user_at(server, agent.file) as user:
        agent.begin(
            put(agent, "edited"), run("touch begun; until [ -e mine ]; do sleep 0.05; done")
        )
        until((agent.folder / "begun").exists)
        user.run("open('mine', 'w').write('x')")
    agent.finish()
    assert set(doubts_of(agent.chat)) == {"begun", "mine"}


def test_a_cell_that_deletes_the_project_folder_can_be_rewound(agent):
    agent.write("import os, shutil; shutil.rmtree(os.getcwd())")
    write(agent.folder, {"thesis.txt": "years of work"})
    before = state_of(agent.folder)
    agent.does(run_cells("c0"))
    assert not agent.folder.exists()
    rewind(agent.chat, last_step(agent.chat))
    assert state_of(agent.folder) == before


def test_a_rewind_of_the_home_folder_leaves_jupyter_ipython_and_the_engine_alone(
    start_server, tmp_path
):
    (tmp_path / "root").mkdir()
    (tmp_path / "home").symlink_to(tmp_path / "root")
    server = start_server()
    project_id = server.json("POST", "projects", {"path": ""})["id"]
    agent = Agent(Chat(server, folder=server.root, project_id=project_id, dont_ask=True))
    agent.succeeds(tool("notebook_create"), tool("cell_insert", source="print(1)"))
    cell_id = saved_cells(agent.file)[0].id
    agent.succeeds(run_cells(cell_id))
    agent.succeeds(run_cells(cell_id))
    assert all(event["paths"] == [NAME] for event in of_type(agent.chat.events(), "files_changed"))
    databases = [
        *paths_under(server.root, "nbsignatures.db"),
        *paths_under(server.root, "history.sqlite"),
    ]
    inodes = [file.stat().st_ino for file in databases]
    assert rewind(agent.chat, last_step(agent.chat))["paths"] == [NAME]
    assert [file.stat().st_ino for file in databases] == inodes
    assert len(inodes) == 2
    assert server.jupyter("GET", f"contents/{NAME}")["content"]["cells"][0]["execution_count"] == 1


def test_turns_whose_checkpoints_the_cap_dropped_say_so(start_server):
    server = start_server("--PaddockApp.checkpoint_store_bytes=500000")
    agent, steps = Agent(server.chat(dont_ask=True)), []
    for _ in range(3):
        agent.succeeds(run("head -c 200000 /dev/urandom > noise"))
        steps.append(last_step(agent.chat))
    assert server.json("GET", f"panel/{agent.chat.path}/checkpoints")["ids"] == steps[-1:]
    refused = try_rewind(agent.chat, steps[0])
    assert (refused.status_code, "can no longer be rewound" in refused.text) == (404, True)
    rewound = rewind(agent.chat, steps[-1])
    undone = rewind(agent.chat, rewound["id"])
    again = rewind(agent.chat, undone["id"])
    assert [one["brings_back"] for one in (rewound, undone, again)] == [False, True, False]
