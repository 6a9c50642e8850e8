from harness.chat import of_type, outcomes, prose, statuses
from harness.scripts import run, say
from harness.waiting import is_alive, process_in, until


def test_stop_keeps_the_text_and_the_agent_remembers_it(model, chat):
    chat.send(model.script(say("The first half ", model.pause(), "never comes.")))
    chat.wait_for_text("half")
    assert chat.stop()["status"] == "idle"
    assert (prose(chat.events()), outcomes(chat.events())) == ("The first half ", ["stopped"])
    go_on = model.script(say("The rest."))
    assert prose(chat.ask(go_on)) == "The rest."
    assert "The first half" in model.heard(go_on)


def test_stop_during_thinking_reads_stopped_and_not_failed(model, chat):
    chat.send(model.script([{"thinking": ["Pondering ", model.pause()]}, {"text": "no"}]))
    until(lambda: of_type(chat.events(), "thinking"))
    chat.stop()
    (ending,) = of_type(chat.events(), "turn_ended")
    assert (ending["outcome"], ending["failure"]) == ("stopped", None)


def test_stop_right_after_send_runs_nothing_and_spares_the_next_turn(server, model):
    chat = server.chat(dont_ask=True)
    # The first round meets an engine that is starting, and the others a warm one.
    for _ in range(4):
        stopped = model.script(say("a ", model.pause()) + run("touch ran"))
        chat.send(stopped)
        chat.stop()
        following = model.script(say("Unharmed."))
        events = chat.ask(following)
        assert (prose(events), outcomes(events)) == ("Unharmed.", ["completed"])
        assert stopped in model.heard(following)
    assert outcomes(chat.events()) == ["stopped", "completed"] * 4
    assert of_type(chat.events(), "marker") == []
    assert not (chat.folder / "ran").exists()


def test_stop_while_an_approval_waits(server, model, chat):
    chat.send(model.script(run("touch ran")))
    request_id = chat.request()["request_id"]
    stopped = chat.stop()
    assert (stopped["status"], stopped["pending"]) == ("idle", [])
    late = server.http.post(f"{chat.path}/requests/{request_id}", json={"decision": "allow"})
    assert (late.status_code, "cancelled" in late.text) == (409, True)
    assert outcomes(chat.events()) == ["stopped"]
    assert not (chat.folder / "ran").exists()


def test_stop_ends_this_turns_commands_however_they_were_started(server, model):
    chat = server.chat(dont_ask=True)
    chat.ask(model.script(run("echo $$ > earlier; exec sleep 300", run_in_background=True)))
    chat.send(
        model.script(
            run("echo $$ > background; exec sleep 300", run_in_background=True),
            run("setsid nohup sleep 300 >/dev/null 2>&1 & echo $! > detached"),
            run("echo $$ > foreground; exec sleep 300"),
        )
    )
    names = ["earlier", "background", "detached", "foreground"]
    earlier, *this_turns = [process_in(chat.folder / name) for name in names]
    chat.stop()
    until(lambda: not any(map(is_alive, this_turns)))
    # Claude Code reports a background task's end apart from its answer to the request to stop it.
    until(lambda: len(chat.get()["background"]) == 1)
    assert is_alive(earlier)
    assert sorted(statuses(chat.events())) == ["stopped", "stopped", "succeeded"]

    chat.stop()
    until(lambda: not is_alive(earlier) and not chat.get()["background"])
    assert outcomes(chat.settle()) == ["completed", "stopped"]


def test_stop_on_an_idle_chat_changes_nothing(chat):
    before = chat.ask("hello")
    chat.stop()
    assert chat.events() == before
    assert outcomes(chat.ask("again")) == ["completed"]
