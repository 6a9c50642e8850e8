"""What the agent knows after each change of history, from the next request to the model."""

import json
import subprocess

from harness.chat import Chat, new_id, of_type, outcomes, prose
from harness.folders import paths_under
from harness.scripts import call, run, say
from harness.waiting import is_alive, process_in, until


def compact(chat, model, summary):
    model.scripts["create a detailed summary"] = [say(f"<summary>{summary}</summary>")]
    events = chat.compact()
    assert [marker["kind"] for marker in of_type(events, "marker")] == ["compacted"]
    assert (outcomes(events), prose(events)) == (["completed"], "")


def test_a_fork_knows_nothing_later_and_leaves_its_parent_untouched(chat):
    chat.exchange("a", "b")
    before = chat.events()
    at_reply, at_question, whole = chat.fork("said-a"), chat.fork("asked-b"), chat.fork()
    assert chat.events() == before
    assert (whole.get()["parent_id"], whole.get()["status"]) == (chat.id, "idle")
    assert outcomes(at_question.events()) == ["completed", "stopped"]
    assert at_reply.knows() == "asked-a said-a"
    assert at_question.knows() == "asked-a said-a asked-b"
    assert whole.knows() == chat.knows() == "asked-a said-a asked-b said-b"


def test_a_cut_inside_a_turn_keeps_only_the_prose_up_to_it(chat, model):
    (chat.folder / "note.txt").write_text("said-file")
    read = call("Read", file_path=str(chat.folder / "note.txt"))
    chat.ask(
        "asked-a " + model.script(say("said-one") + read, say("said-two") + read, say("said-end"))
    )
    assert chat.fork("said-two").knows() == "asked-a said-one said-file said-two"
    chat.revert("said-one")
    (reverted,) = of_type(chat.events(), "reverted")
    assert (reverted["messages"], reverted["tool_calls"]) == (2, 2)
    assert chat.knows() == "asked-a said-one"


def test_a_fork_during_a_tool_call_can_be_resumed_and_the_parent_goes_on(server, model):
    chat = server.chat(dont_ask=True)
    waiting = run("echo $$ > pid; until [ -e go ]; do sleep 0.05; done")
    chat.send("asked-a " + model.script(say("said-before") + waiting, say("said-after")))
    command = process_in(chat.folder / "pid")
    # Claude Code stores a reply some time after reporting it, and a fork waits only briefly.
    transcript = chat.claude_transcript
    until(lambda: transcript.exists() and b"said-before" in transcript.read_bytes())
    fork = chat.fork()
    assert (fork.get()["status"], chat.get()["status"]) == ("idle", "running")
    assert fork.knows() == "asked-a said-before"
    assert is_alive(command)
    (chat.folder / "go").touch()
    assert outcomes(chat.settle()) == ["completed"]
    assert chat.knows() == "asked-a said-before said-after"


def test_a_revert_keeps_the_id_and_its_tail_can_be_brought_back(server, chat):
    chat.exchange("a", "b", "c")
    assert chat.revert("asked-b")["id"] == chat.id
    assert chat.knows() == "asked-a said-a"
    (reverted,) = of_type(chat.events(), "reverted")
    tail = server.json("POST", f"panel/{chat.path}/restore", {"seq": reverted["seq"]})
    assert Chat(server, tail["id"]).knows() == "asked-a said-a asked-b said-b asked-c said-c"
    chat.revert("asked-a")
    assert chat.knows() == ""
    seq = chat.get()["seq"]
    assert chat.revert("ok")["seq"] == seq


def test_an_edited_message_replaces_itself_and_all_after_it_once(chat, model):
    chat.exchange("a", "b", "c")
    edit = {"id": new_id(), "replaces": chat.message_id("asked-b")}
    text = "asked-again " + model.script(say("said-again"))
    chat.ask(text, **edit)
    chat.ask(text, **edit)
    assert chat.knows() == "asked-a said-a asked-again said-again"


def test_changes_of_history_last_through_a_restart_and_across_a_compaction(start_server, model):
    server = start_server()
    chat, cleared = server.chat(), server.chat()
    chat.exchange("a", "b")
    compact(chat, model, "said-summary")
    chat.exchange("c", "d")
    before, after, compacted = chat.fork("said-a"), chat.fork("said-c"), chat.fork()
    chat.revert("said-b")
    cleared.exchange("x")
    cleared.do("clear")
    promoted = Chat(server)
    promoted.exchange("p")
    promoted.do("promote", path="promoted")
    server.kill()
    server.start()
    assert before.knows() == "asked-a said-a"
    assert "asked-a" not in (known := after.knows())
    assert known.startswith("said-summary")
    assert known.endswith("asked-c said-c")
    assert compacted.knows() == f"{known} asked-d said-d"
    assert chat.knows() == "asked-a said-a asked-b said-b"
    assert cleared.knows() == ""
    assert promoted.knows() == "asked-p said-p"


def test_clearing_forgets_all_and_a_fork_can_still_go_back_before_it(server, chat):
    chat.exchange("a")
    assert chat.do("clear")["context"] is None
    assert chat.compact()[-1]["outcome"] == "completed"
    assert of_type(chat.events(), "marker") == []
    chat.exchange("b")
    fork = chat.fork()
    assert chat.knows() == "asked-b said-b"
    server.json("DELETE", chat.path)
    fork.revert("said-a")
    assert fork.knows() == "asked-a said-a"


def test_lost_memory_is_rebuilt_without_what_was_cleared_or_reverted(server, chat, model):
    chat.exchange("a")
    chat.do("clear")
    chat.exchange("b", "c")
    chat.revert("asked-c")
    for transcript in (server.data / "memory/claude" / chat.id).iterdir():
        transcript.unlink()
    chat.ask(prompt := model.script(say("ok")))
    assert ["said-a" in model.heard(prompt), "said-b" in model.heard(prompt)] == [False, True]
    assert "asked-c" not in model.heard(prompt)


def test_a_reset_chat_takes_no_more_messages_but_can_be_forked(server, chat):
    chat.exchange("a")
    reset = chat.do("reset")
    assert (reset["retired"], reset["archived"]) == (True, True)
    chat.change(archived=False)
    refused = chat.try_send("more")
    assert (refused.status_code, "was reset" in refused.text) == (409, True)
    assert chat.fork().knows() == "asked-a said-a"


def test_history_cannot_change_during_a_turn(server, chat, model):
    chat.send("asked-a " + model.script(say("Working ", model.pause())))
    chat.wait_for_text("Working")
    first = chat.message_id("asked-a")
    refusals = [
        *(server.http.post(f"{chat.path}/{action}") for action in ("clear", "compact", "reset")),
        server.http.post(f"{chat.path}/revert", json={"message_id": first}),
        chat.try_send("edited", replaces=first),
        server.http.delete(chat.path),
    ]
    assert {(r.status_code, "is answering" in r.text) for r in refusals} == {(409, True)}
    chat.stop()
    assert server.http.post(f"{chat.path}/fork", json={"message_id": new_id()}).status_code == 404


def test_promoting_moves_the_files_and_the_memory_and_replaces_nothing(server, model):
    chat, (folder, project_id) = Chat(server, dont_ask=True), server.project()
    chat.ask(
        "asked-a " + model.script(run("mkdir d; echo 1 > d/ours.csv; ln -s d link; mkfifo pipe"))
    )
    fork = chat.fork()
    (folder / "d").write_text("theirs")
    refused = server.http.post(f"{chat.path}/promote", json={"path": folder.name})
    assert (refused.status_code, "already has d." in refused.text) == (409, True)
    assert server.http.post(f"{chat.path}/promote", json={"path": "../out"}).status_code == 400
    (folder / "d").rename(folder / "e")

    assert chat.do("promote", path=folder.name)["project_id"] == project_id
    assert (folder / "link/ours.csv").read_text() == "1\n"
    assert str((folder / "link").readlink()) == "d"
    assert not (server.data / "scratch" / chat.id).exists()
    assert (server.data / "scratch" / fork.id / "d/ours.csv").exists()
    prompt = model.script(run("pwd"))
    assert of_type(chat.ask(prompt), "tool_result")[0]["output"] == str(folder)
    assert "asked-a" in model.heard(prompt)
    assert chat.fork("asked-a").get()["project_id"] == project_id


def test_the_terminal_command_continues_a_copy(server, model):
    chat = Chat(server, project_id=server.project(f"it's a $(folder) {new_id()}")[1])
    chat.exchange("a")
    command = server.json("GET", f"panel/{chat.path}/terminal")["text"]
    prompt = model.script(say("said-terminal"))
    printed = subprocess.run(
        ["sh", "-c", f"{command} --print {prompt}"],
        env=model.clean_env(server.home),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "said-terminal" in printed.stdout
    assert "said-a" in model.heard(prompt)
    assert chat.fork().knows() == "asked-a said-a"


def test_deleting_removes_the_log_the_files_and_the_engines_copy(server, model):
    chat, word = Chat(server, dont_ask=True), new_id()
    shared, own = server.upload("shared.txt", b"1"), server.upload("own.txt", b"2")
    chat.ask(f"{word} " + model.script(run("touch made"), say("said-a")), attachments=[shared])
    fork = chat.fork()
    chat.ask("more", attachments=[own])
    server.json("DELETE", chat.path)
    assert server.http.get(chat.path).status_code == chat.try_send("again").status_code == 404
    assert chat.id not in [found["id"] for found in server.json("GET", "chats")["chats"]]
    assert [server.http.get(f"attachments/{i}").status_code for i in (shared, own)] == [200, 404]
    assert word in fork.next_request()
    server.json("DELETE", fork.path)
    assert server.json("GET", f"search?q={word}")["hits"] == []

    def remains():
        return [
            p
            for name in (chat.id, fork.id, shared, own)
            for p in paths_under(server.home, f"{name}*")
        ]

    until(lambda: not remains())
    assert word.encode() not in (server.data / "paddock.db").read_bytes()


def test_effort_reaches_the_model_and_commands_run_only_when_known(server, model):
    chat = server.chat(effort="low")
    skill = server.home / ".claude/commands/tidy.md"
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_text("---\ndescription: Tidies a table\n---\nThe tidy skill's words: $ARGUMENTS")
    chat.ask(first := f"/not-a-command {new_id()} @{skill}")
    assert "tidy skill" not in model.heard(first)
    offered = server.json("POST", f"panel/{chat.path}/warm")["commands"]
    assert "Tidies a table" in json.dumps(offered)
    assert {"clear", "model"}.isdisjoint(command["name"] for command in offered)
    chat.change(effort="max")
    chat.ask(f"/tidy {(word := new_id())}")
    assert f"The tidy skill's words: {word}" in model.heard(word)
    efforts = [r.body["output_config"]["effort"] for r in model.requests_with(first)]
    assert efforts == ["low", "max"]


def test_an_edit_of_the_first_message_replaces_its_words_in_the_summary(chat):
    chat.ask("the wrong words")
    chat.ask("Plot the sales", replaces=chat.message_id("wrong"))
    assert (chat.get()["title"], chat.get()["first_message"]) == ("Plot the sales",) * 2
