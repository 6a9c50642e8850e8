import shlex
import sys
from pathlib import Path

import claude_agent_sdk
import httpx
import pytest

import harness
from harness.chat import of_type, outcomes, prose
from harness.notebooks import Agent, tool
from harness.scripts import run, say
from harness.waiting import is_alive, process_in, until

REAL_PROGRAM = Path(claude_agent_sdk.__file__).parent / "_bundled/claude"
RELAY = Path(harness.__file__).parent / "faulty_claude.py"

# As on Windows, where Jupyter chooses a loop that cannot start subprocesses.
LAB_WITHOUT_SUBPROCESSES = """
import asyncio, atexit
from jupyterlab.labapp import main

class Loop(asyncio.SelectorEventLoop):
    async def _make_subprocess_transport(self, *args, **kwargs):
        raise NotImplementedError

class Policy(asyncio.DefaultEventLoopPolicy):
    _loop_factory = Loop

policy = Policy()
asyncio.set_event_loop_policy(policy)
atexit.register(lambda: print("same policy:", asyncio.get_event_loop_policy() is policy))
main()
"""


@pytest.fixture
def with_program(tmp_path, start_server):
    def start(script):
        program = tmp_path / "claude program"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return start_server(f"--PaddockApp.claude_path={program}")

    return start


@pytest.fixture
def with_fault(with_program):
    relay = shlex.join(map(str, [sys.executable, RELAY, REAL_PROGRAM]))
    return lambda fault: with_program(f'exec {relay} {fault} "$@"')


def test_unknown_and_malformed_events_are_logged_and_the_reply_is_whole(with_fault, model):
    server = with_fault("unknown")
    events = server.chat().ask(model.script(say("Every word is here.")))
    assert (prose(events), outcomes(events)) == ("Every word is here.", ["completed"])
    assert server.log().count("hologram") == 1
    assert "Passed over" in server.log()


def test_a_steering_message_that_is_kept_but_not_reported_is_heard_once(with_fault, model):
    chat = with_fault("unreported").chat(dont_ask=True)
    command = run("touch began; until [ -e go ]; do sleep 0.05; done")
    chat.send(model.script(command, {"silent_until": model.pause()}))
    until((chat.folder / "began").exists)
    chat.send("asked-midway", steer=True)
    (chat.folder / "go").touch()
    until(lambda: model.requests_with("asked-midway"))
    chat.stop()
    assert chat.knows() == "asked-midway"


def test_a_very_long_line_that_splits_inside_a_character_is_read_whole(with_fault, model):
    word = "漢" * 1_200_000
    events = with_fault("split").chat().ask(model.script(say(word)))
    assert outcomes(events) == ["completed"]
    assert prose(events) == word


def test_half_an_emoji_does_not_cost_the_turn(model, chat):
    events = chat.ask(
        model.script(say("cut \ud83d here") + run("echo '\ud83d'"), say("Fine.")), dont_ask=True
    )
    assert outcomes(events) == ["completed"]
    assert prose(events).endswith(" hereFine.")


def test_an_engine_killed_in_mid_reply_keeps_its_text_and_its_memory(start_server, model):
    server = start_server()
    chat = server.chat(dont_ask=True)
    chat.ask(model.script(say("The password is swordfish.")))
    chat.send(
        model.script(
            run("echo $$ > pid; exec sleep 300", run_in_background=True),
            say("Half a thought ", model.pause()),
        )
    )
    chat.wait_for_text("Half a thought")
    command = process_in(chat.folder / "pid")
    server.engines()[0].kill()
    events = chat.settle()
    ending = of_type(events, "turn_ended")[-1]
    assert ending["outcome"] == "failed"
    assert "killed by signal 9" in ending["failure"]["message"]
    assert prose(events).endswith("Half a thought ")
    assert (is_alive(command), chat.get()["background"]) == (False, [])

    again = model.script(say("Back."))
    assert "Back." in prose(chat.ask(again))
    assert "swordfish" in model.heard(again)
    assert "Half a thought" in model.heard(again)


def test_an_engine_that_died_while_idle_is_replaced_unnoticed(start_server):
    server = start_server()
    chat = server.chat()
    chat.ask("hello")
    server.engines()[0].kill()
    until(lambda: not server.data.joinpath("locks", f"{chat.id}.holder").exists())
    assert outcomes(chat.ask("again")) == ["completed"]


def test_a_shutdown_ends_an_engine_that_ignores_sigterm_and_its_child(with_fault):
    server = with_fault("stubborn")
    chat = server.chat()
    chat.ask("hello")
    processes = [process_in(chat.folder / "child"), *server.engines()]
    server.process.terminate()
    until(lambda: not any(map(is_alive, processes)))
    assert server.process.wait(30) == 0


@pytest.mark.parametrize(
    "program", [f'exec {REAL_PROGRAM} "$@"', "exec sleep 300"], ids=["real", "hung"]
)
def test_a_shutdown_does_not_wait_for_engines_that_are_starting(with_program, program):
    server = with_program(program)
    server.chat().send("hello")
    with pytest.raises(httpx.TimeoutException):
        server.http.get("panel/engine", timeout=0.02)
    processes = until(server.descendants)
    server.process.terminate()
    assert server.process.wait(30) == 0
    until(lambda: not any(map(is_alive, processes)))


def test_stop_ends_an_engine_that_does_not_listen(with_fault, model):
    server = with_fault("deaf")
    chat = server.chat()
    chat.send(model.script(say("On and on ", model.pause())))
    chat.wait_for_text("On and on")
    assert chat.stop()["status"] == "idle"
    assert server.engines() == []
    assert outcomes(chat.events()) == ["stopped"]


def test_stop_does_not_wait_for_an_engine_that_is_still_starting(with_program, model, tmp_path):
    gate = tmp_path / "may-start"
    wait = f"while [ ! -e {gate} ]; do sleep 0.05; done"
    chat = with_program(f'{wait}; exec {REAL_PROGRAM} "$@"').chat(dont_ask=True)
    chat.send(model.script(run("touch ran")))
    assert chat.stop()["status"] == "idle"
    chat.send(model.script(say("Unharmed.")))
    gate.touch()
    events = chat.settle()
    assert (prose(events), outcomes(events)) == ("Unharmed.", ["stopped", "completed"])
    assert not (chat.folder / "ran").exists()


def test_a_turn_that_is_stopped_while_its_engine_starts_leaves_its_news_for_the_next(
    with_program, model, tmp_path
):
    gate = tmp_path / "may-start"
    wait = f"while [ ! -e {gate} ]; do sleep 0.05; done"
    server = with_program(f'{wait}; exec {REAL_PROGRAM} "$@"')
    agent = Agent(chat := server.chat(dont_ask=True))
    gate.touch()
    agent.write("late = 15")
    agent.succeeds(tool("notebook_outline"))
    gate.unlink()
    server.restart()
    agent.write("late = 60")
    chat.send(model.script(say("Never sent.")))
    assert chat.stop()["status"] == "idle"
    chat.send(prompt := model.script(say("ok")))
    gate.touch()
    chat.settle()
    assert "late = 60" in str(model.requests_with(prompt)[-1].body)


def test_an_engines_own_turn_that_overtakes_a_message_stays_apart(with_fault, model):
    chat = with_fault("overtaking").chat(dont_ask=True)
    model.scripts["Overtaker"] = [say("The task is done.", delay=0.1)]
    task = "while [ ! -e prompt-held ]; do sleep 0.05; done"
    chat.ask(model.script(run(task, run_in_background=True, description="Overtaker")))
    events = chat.ask(f"overtaken {model.script(say('Four.'))}")
    story = [
        e.get("origin") or e.get("outcome") or e["text"]
        for e in events
        if e["type"] in ("turn_started", "turn_ended", "text")
    ]
    assert "".join(story) == "user" + "engineThe task is done.completed" + "Four.completed"


def test_a_turn_completes_where_the_servers_loop_cannot_start_subprocesses(start_server):
    server = start_server()
    server.launcher = [sys.executable, "-W", "ignore", "-c", LAB_WITHOUT_SUBPROCESSES]
    server.restart()
    assert outcomes(server.chat().ask("hello")) == ["completed"]
    server.stop()
    assert "same policy: True" in server.log()


def test_a_missing_program_is_named_with_the_remedy_and_makes_no_chat(start_server, tmp_path):
    missing = tmp_path / "no/such/claude"
    server = start_server(f"--PaddockApp.claude_path={missing}")
    refused = server.chat().try_send("hello")
    assert refused.status_code == 503
    assert str(missing) in refused.json()["message"]
    assert "PaddockApp.claude_path" in refused.json()["message"]
    assert server.json("GET", "chats") == {"chats": []}


def test_a_program_that_cannot_start_fails_the_turn_in_its_own_words(with_program):
    chat = with_program("echo 'libfoo is missing' >&2; read line; exit 3").chat()
    (ending,) = of_type(chat.ask("hello"), "turn_ended")
    assert ending["outcome"] == "failed"
    assert "code 3" in ending["failure"]["message"]
    assert "libfoo is missing" in ending["failure"]["message"]


def test_a_wrong_api_key_fails_after_two_tries_and_not_ten(model, chat):
    prompt = model.script({"status": 401, "message": "invalid x-api-key"})
    (ending,) = of_type(chat.ask(prompt), "turn_ended")
    assert (ending["outcome"], ending["failure"]["cause"]) == ("failed", "sign_in")
    assert "API key" in ending["failure"]["message"]
    assert len(model.requests_with(prompt)) <= 3
    assert prose(chat.ask(model.script(say("Mended.")))) == "Mended."


def test_retries_against_a_busy_service_show_and_the_turn_completes(model, chat):
    events = chat.ask(model.script({"status": 529, "times": 2}, say("At last.")))
    retries = of_type(events, "retrying")
    assert [retry["attempt"] for retry in retries] == [1, 2]
    assert "busy" in retries[0]["cause"]
    assert (prose(events), outcomes(events)) == ("At last.", ["completed"])


def test_stop_works_during_retries(model, chat):
    chat.send(model.script({"status": 429}))
    until(lambda: of_type(chat.events(), "retrying"))
    chat.stop()
    assert outcomes(chat.events()) == ["stopped"]


def test_a_prompt_too_long_says_what_to_do(model, chat):
    events = chat.ask(model.script({"status": 400, "message": "prompt is too long"}))
    (ending,) = of_type(events, "turn_ended")
    assert (ending["outcome"], ending["failure"]["cause"]) == ("failed", "too_long")
    assert prose(events) == ""
