"""The server is killed in the middle of a change of history, or of a save."""

import pytest

from harness.chat import Chat, new_id
from harness.crashes import allow_crashes, crash
from harness.folders import repository, state_of, write
from harness.notebooks import NAME, Agent, saved_sources, tool
from harness.waiting import until


@pytest.fixture
def mortal(start_server, tmp_path):
    allow_crashes(tmp_path)
    return start_server()


def test_promoting_again_finishes_and_replaces_nothing(mortal):
    chat = Chat(mortal)
    chat.exchange("a")
    scratch, folder = mortal.data / "scratch" / chat.id, mortal.root / "project"
    write(scratch, {"data/one.csv": "1", "data/two.csv": "2", "last.txt": "ours"})
    files = state_of(scratch)

    def promote():
        return mortal.http.post(f"{chat.path}/promote", json={"path": "project"})

    crash(mortal, promote, before="shutil.copyfile", of="last.txt")
    assert not (folder / "data").exists()
    crash(mortal, promote, before="os.rename", of="last.txt")
    write(folder, {"last.txt": "user"})
    assert "already has last.txt." in promote().text
    assert (folder / "last.txt").read_text() == "user"
    (folder / "last.txt").unlink()
    crash(mortal, promote, before="shutil.rmtree", of=str(scratch))
    assert promote().status_code == 200
    assert state_of(folder) == files
    assert list(scratch.parent.iterdir()) == []
    assert promote().status_code == 409


def test_a_fork_or_a_deletion_leaves_no_files_without_a_chat(mortal):
    chat = Chat(mortal)
    chat.exchange("a")
    scratch, memory = mortal.data / "scratch", mortal.data / "memory/claude"
    write(scratch / chat.id, {"made.txt": "1"})

    def owners():
        mortal.json("GET", "chats")
        return {path.name for path in [*scratch.iterdir(), *memory.iterdir()]}

    crash(mortal, chat.fork, before="shutil.copyfile", of="made.txt")
    until(lambda: owners() == {chat.id})
    crash(mortal, lambda: mortal.http.delete(chat.path), before="shutil.rmtree", of=chat.id)
    until(lambda: not owners())


def test_a_first_message_sent_again_gets_the_worktree_that_was_made_for_it(mortal):
    chat = mortal.chat(branch="idea")
    repository(chat.folder, {"a": "one"})
    other = Chat(mortal, new_id(), **chat.settings)
    crash(mortal, lambda: chat.send("Hello"), before="os.mkdir", of=f"{chat.folder.name}-idea")
    assert other.try_send("Hello").status_code == 409
    chat.exchange("a")
    assert chat.get()["worktree"]["top"].endswith("-idea")


def test_a_revert_that_is_killed_while_it_frees_space_loses_no_memory(mortal):
    chat = mortal.chat()
    chat.exchange("a", "b", "c")
    last_reply = chat.message_id("said-c")
    crash(mortal, lambda: chat.revert("asked-c"), before="os.remove", of=f"{chat.id}.jsonl")
    chat.revert("asked-b")
    assert len(list((mortal.data / "memory/claude" / chat.id).glob("*.jsonl"))) == 1
    fork = Chat(mortal, chat.do("fork", message_id=last_reply)["id"])
    assert fork.knows() == "asked-a said-a asked-b said-b asked-c said-c"


def test_a_closed_notebook_is_whole_after_a_kill_during_its_save(mortal):
    agent = Agent(mortal.chat(dont_ask=True))
    agent.write("old")
    edit = tool("cell_edit", cell_id="c0", source="new")
    crash(mortal, lambda: agent.does(edit), before="os.rename", of=NAME)
    assert saved_sources(agent.file) == ["old"]
    agent.succeeds(edit)
    assert saved_sources(agent.file) == ["new"]
    assert [path.name for path in agent.folder.iterdir()] == [NAME]
