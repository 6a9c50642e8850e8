"""A kernel stays with its notebook when that moves, and ends when it is deleted."""

from harness.chat import Chat
from harness.notebooks import NAME, Agent, end_sessions, tool
from harness.waiting import until

WHERE = "import os; print(globals().get('kept'), os.path.basename(os.getcwd()))"


def code(text, path=NAME):
    return tool("kernel_run", path, code=text)


def last_lines(texts):
    return [text.splitlines()[-1] for text in texts]


def test_a_kernel_follows_renames_and_a_new_notebook_inherits_nothing(agent, server):
    folder = f"contents/{agent.folder.name}"

    def rename(old, new):
        server.jupyter("PATCH", f"{folder}/{old}", {"path": f"{agent.folder.name}/{new}"})

    before = server.kernel_ids()
    agent.succeeds(tool("notebook_create", "a/one.ipynb"), code("kept = 1", "a/one.ipynb"))
    rename("a/one.ipynb", "a/two.ipynb")
    rename("a", "b")
    followed, _, restarted, _ = agent.succeeds(
        code(WHERE, "b/two.ipynb"),
        tool("kernel_restart", "b/two.ipynb"),
        code(f"kept = 2; {WHERE}", "b/two.ipynb"),
        tool("notebook_create", "a/one.ipynb"),
    )
    assert last_lines([followed, restarted]) == ["1 b", "2 b"]
    (kernel,) = server.kernel_ids() - before

    # Jupyter does not learn of this deletion, and the kernel may hold work that the user wants.
    (agent.folder / "b/two.ipynb").unlink()
    old_name, _, fresh = agent.succeeds(
        tool("kernel_variables", "a/one.ipynb"),
        tool("notebook_create", "b/two.ipynb"),
        code(WHERE, "b/two.ipynb"),
    )
    assert "has no kernel" in old_name
    assert last_lines([fresh]) == ["None b"]
    server.jupyter("DELETE", f"{folder}/b/two.ipynb")
    until(lambda: server.kernel_ids() - before == {kernel})

    # Lab ends no kernel when a folder is deleted, so this one only gives up its notebook's path.
    agent.succeeds(code("kept = 3", "a/one.ipynb"))
    running = server.kernel_ids()
    server.jupyter("DELETE", f"{folder}/a")
    (agent.folder / "a").mkdir()
    agent.write(name="a/one.ipynb")
    assert last_lines(agent.succeeds(code(WHERE, "a/one.ipynb"))) == ["None a"]
    assert running < server.kernel_ids()


def test_a_scratch_chats_kernel_follows_a_promotion_or_ends_with_the_chat(server):
    before = server.kernel_ids()
    deleted, promoted = (Agent(Chat(server, folder=server.root, dont_ask=True)) for _ in range(2))
    deleted.succeeds(tool("notebook_create"), code("kept = 1"))
    assert len(server.kernel_ids() - before) == 1
    assert server.http.delete(deleted.chat.path).is_success
    assert server.kernel_ids() == before

    promoted.succeeds(tool("notebook_create"), code("kept = 1"))
    name = f"promoted-{promoted.chat.id[:6]}"
    promoted.chat.do("promote", path=name)
    followed, _, restarted = promoted.succeeds(code(WHERE), tool("kernel_restart"), code(WHERE))
    assert last_lines([followed, restarted]) == [f"1 {name}", f"None {name}"]
    sessions = {s["path"]: s["kernel"]["id"] for s in server.jupyter("GET", "sessions")}
    assert server.kernel_ids() - before == {sessions[f"{name}/{NAME}"]}
    end_sessions(server)
