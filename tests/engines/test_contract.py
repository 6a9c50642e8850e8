"""What holds for every engine, with the real programs."""

import pytest

from harness.chat import of_type, outcomes, prose, statuses
from harness.folders import state_of
from harness.notebooks import PLOT, Agent, end_sessions, results_of, run_cells, tool
from harness.scripts import PNG, HangUpOnce, ask, call, run, say
from harness.waiting import is_alive, process_in, process_with, until


@pytest.fixture(params=["claude", "codex"])
def engine(request):
    return request.param


@pytest.fixture
def chat(server, engine):
    return server.chat(engine=engine)


def put(chat, name):
    return call("Write", file_path=str(chat.folder / name), content="new\n")


def test_thinking_and_prose_stream_before_the_turn_ends_and_usage_is_the_models(chat, model):
    pause = model.pause()
    reply = [{"thinking": "Let me see."}, *say("Half ", pause, "and hälf.", input_tokens=7000)]
    chat.send(model.script(reply))
    chat.wait_for_text("Half")
    pause.set()
    events = chat.settle()
    assert "".join(event["text"] for event in of_type(events, "thinking")) == "Let me see."
    assert (prose(events), outcomes(events)) == ("Half and hälf.", ["completed"])
    chat.ask(model.script(say("More.", input_tokens=9000)))
    state = chat.get()
    assert (state["context"]["tokens"], state["total_tokens"]) == (9000, 7050 + 9050)
    assert state["context"]["window"] > 100_000


def test_reading_and_editing_go_unasked_and_the_checkpoint_comes_first(chat, model):
    (chat.folder / "old.txt").write_text("the walrus")
    before = state_of(chat.folder)
    prompt = model.script(call("Read", file_path=str(chat.folder / "old.txt")), put(chat, "a.py"))
    events = chat.ask(prompt)
    assert (statuses(events), of_type(events, "request_opened")) == (["succeeded"] * 2, [])
    assert "the walrus" in model.heard(prompt)
    assert "+new" in of_type(events, "tool_result")[1]["diff"]
    (changed,) = of_type(events, "files_changed")
    assert changed["paths"] == ["a.py"]
    chat.do(f"turns/{changed['turn_id']}/rewind")
    assert state_of(chat.folder) == before


def test_a_command_waits_for_its_approval_and_a_denial_carries_its_reason(chat, model):
    prompt = model.script(run("touch one"), run("mkdir two"), run("touch three; exit 3"))
    chat.send(prompt)
    assert chat.request()["kind"] == "approval"
    assert state_of(chat.folder) == {}
    chat.answer("allow")
    chat.answer("deny", reason="No folders")
    chat.answer("allow")
    events = chat.settle()
    assert statuses(events) == ["succeeded", "rejected", "failed"]
    assert of_type(events, "tool_call")[0]["subject"] == "touch one"
    assert of_type(events, "files_changed")[0]["paths"] == ["one", "three"]
    assert "No folders" in model.heard(prompt)


def test_reading_credentials_and_editing_outside_ask_first(server, chat, model):
    (chat.folder / ".env").write_text("KEY=walrus")
    prompt = model.script(call("Read", file_path=str(chat.folder / ".env")), put(chat, "../out"))
    chat.send(prompt, dont_ask=True)
    assert "credentials" in chat.request()["reason"]
    chat.answer("deny")
    assert "outside" in chat.request()["reason"]
    chat.answer("deny")
    chat.settle()
    assert "KEY=walrus" not in model.heard(prompt)
    assert not (server.root / "out").exists()


def test_a_question_is_answered(chat, model):
    prompt = model.script(ask("Which region?", "North", "South"))
    chat.send(prompt)
    (question,) = chat.request()["questions"]
    assert [choice["label"] for choice in question["choices"]] == ["North", "South"]
    chat.answer("allow", answers=["The far west"])
    assert outcomes(chat.settle()) == ["completed"]
    assert "The far west" in model.heard(prompt)


def test_stop_ends_prose_approvals_and_commands_and_the_agent_remembers(server, chat, model):
    chat.send("asked-a " + model.script(say("said-half ", model.pause(), "never")))
    chat.wait_for_text("said-half")
    chat.stop()
    chat.send(model.script(run("touch ran")))
    chat.request()
    assert chat.stop()["pending"] == []
    # Codex ends a command's process group with it, so the command waits until the job has left.
    job = "setsid nohup sh -c 'echo $$ > detached; exec sleep 300' >/dev/null 2>&1"
    detaching = run(f"{job} & until [ -s detached ]; do sleep 0.05; done")
    chat.send(model.script(detaching, run("sleep 301.5")), dont_ask=True)
    commands = [process_with(server, "301.5"), process_in(chat.folder / "detached")]
    chat.stop()
    until(lambda: not any(map(is_alive, commands)))
    chat.send(model.script(say("a ", model.pause()) + run("touch ran")))
    chat.stop()
    assert outcomes(chat.events()) == ["stopped"] * 4
    assert chat.knows() == "asked-a said-half"
    assert not (chat.folder / "ran").exists()


def test_a_fork_and_a_revert_change_what_the_agent_knows(chat):
    chat.exchange("a", "b", "c")
    at_reply, at_question, whole = chat.fork("said-a"), chat.fork("asked-b"), chat.fork()
    chat.revert("asked-c")
    assert chat.knows() == "asked-a said-a asked-b said-b"
    chat.server.json("DELETE", chat.path)
    assert at_reply.knows() == "asked-a said-a"
    assert at_question.knows() == "asked-a said-a asked-b"
    assert whole.knows() == "asked-a said-a asked-b said-b asked-c said-c"


def test_compacting_leaves_a_summary_and_clearing_leaves_nothing(chat, model):
    chat.exchange("a")
    summary = say("<summary>said-summary</summary>")
    model.scripts["create a detailed summary"] = [summary]
    model.scripts["CONTEXT CHECKPOINT COMPACTION"] = [summary]
    model.one_shot_replies["CONTEXT CHECKPOINT COMPACTION"] = summary
    events = chat.compact()
    assert [marker["kind"] for marker in of_type(events, "marker")] == ["compacted"]
    assert (outcomes(events), prose(events)) == (["completed"], "")
    assert "said-summary" in chat.knows()
    assert chat.fork("said-a").knows() == "asked-a said-a"
    chat.do("clear")
    assert chat.knows() == ""


def test_pictures_and_plots_reach_the_model(server, chat, model):
    agent = Agent(chat)
    agent.write(PLOT)
    prompt = model.script(run_cells("c0"))
    events = chat.ask(prompt, dont_ask=True, attachments=[server.upload("dot.png", PNG)])
    end_sessions(server)
    assert '"type": "image"' in str(model.requests_with(prompt)[0].body).replace("'", '"')
    (result,) = results_of(model, prompt)
    assert [image["media_type"] for image in result.images] == ["image/png"]
    assert len(of_type(events, "tool_result")[0]["images"]) == 1


def test_plan_changes_nothing_and_guided_waits_for_its_plan(chat, model):
    Agent(chat).write("open('by-cell', 'w')")
    before = state_of(chat.folder)
    attempts = [run("touch ran"), put(chat, "a"), run_cells("c0"), tool("cell_insert", source="")]
    events = chat.ask(model.script(*attempts), access="plan", dont_ask=True)
    assert (statuses(events), state_of(chat.folder)) == (["rejected"] * 4, before)

    plan = call("mcp__paddock__propose_plan", plan="Go")
    chat.send(model.script(put(chat, "early"), plan, put(chat, "late")), access="guided")
    chat.answer("allow")
    assert of_type(chat.settle(), "files_changed")[0]["paths"] == ["late"]


def test_a_broken_link_is_retried_and_a_refusal_fails_the_turn_with_its_cause(chat, model):
    events = chat.ask(model.script(say("First ", HangUpOnce(), "try.")))
    gone = {event["message_id"] for event in of_type(events, "withdrawn")}
    assert prose([e for e in events if e.get("message_id") not in gone]) == "First try."
    (ending,) = of_type(chat.ask(model.script({"status": 400, "message": "Nope"})), "turn_ended")
    assert (ending["outcome"], "Nope" in ending["failure"]["message"]) == ("failed", True)
    assert outcomes(chat.ask(model.script(say("Fine.")))) == ["completed"]


def test_enhance_has_no_tools_and_is_counted(server, model, chat, engine):
    chat.ask("hello")
    model.one_shot_replies[f"rough-{engine}"] = say("Goal: more")
    brief = server.json("POST", f"panel/{chat.path}/enhance", {"text": f"rough-{engine}"})
    assert brief["text"] == "Goal: more"
    offered = str(model.one_shots[-1].body.get("tools"))
    assert [name for name in ("Bash", "### `exec_command", "cell_run") if name in offered] == []
    assert chat.get()["total_tokens"] == 2 * 1050


def wait_until_stored(chat, engine, prompt):
    """Claude Code stores a prompt a moment after the reply has begun.

    If it is killed before that, its memory is rebuilt from the chat's log, with a marker.
    """
    if engine == "claude":
        until(lambda: prompt.encode() in chat.claude_transcript.read_bytes())


def test_the_agent_remembers_after_its_process_or_the_server_was_killed(
    start_server, model, engine
):
    server = start_server()
    chats = [server.chat(engine=engine), server.chat(engine=engine)]
    chats[0].exchange("a")
    for chat in chats:
        chat.send("asked-b " + model.script(say("said-cut ", model.pause())))
        chat.wait_for_text("said-cut")
        wait_until_stored(chat, engine, "asked-b")
    processes = server.engines(engine)
    assert len(processes) == {"claude": 2, "codex": 1}[engine]
    for process in processes:
        process.kill()
    for chat in chats:
        failure = of_type(chat.settle(), "turn_ended")[-1]["failure"]
        assert "killed by signal 9" in failure["message"]
    assert chats[0].knows().split()[:2] == ["asked-a", "said-a"]
    assert set(chats[1].knows().split()) == {"asked-b", "said-cut"}

    chats[0].send(prompt := model.script(run("sleep 302.5")), dont_ask=True)
    left = [process_with(server, "302.5"), *server.engines(engine)]
    wait_until_stored(chats[0], engine, prompt)
    server.kill()
    server.start()
    until(lambda: not any(map(is_alive, left)))
    assert outcomes(chats[0].settle())[-1] == "interrupted"
    assert chats[0].knows().split()[:2] == ["asked-a", "said-a"]
