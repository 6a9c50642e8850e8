from pathlib import Path

import claude_agent_sdk

from harness.chat import Chat, of_type, outcomes
from harness.folders import paths_under
from harness.scripts import run, say
from harness.waiting import is_alive, process_in, until

REAL_PROGRAM = Path(claude_agent_sdk.__file__).parent / "_bundled/claude"


def warm(chat, **body):
    chat.server.json("POST", f"panel/{chat.path}/warm", body)


def test_a_warmed_engine_answers_the_first_message_and_the_next(start_server):
    server = start_server()
    chat = server.chat()
    warm(chat, path=chat.folder.name)
    engines = until(server.engines)
    assert server.json("GET", "chats") == {"chats": []}
    assert outcomes(chat.ask("one") + chat.ask("two")) == ["completed", "completed"]
    assert server.engines() == engines


def test_a_warmed_chat_that_never_begins_leaves_nothing(start_server, tmp_path):
    # The engine may be gone before the test can see it, so it notes the folder that it ran in.
    program, folders = tmp_path / "claude", tmp_path / "folders"
    program.write_text(f'#!/bin/sh\npwd >> {folders}\nexec {REAL_PROGRAM} "$@"\n')
    program.chmod(0o755)
    options = ("--PaddockApp.idle_engine_seconds=1", f"--PaddockApp.claude_path={program}")
    server = start_server(*options)
    chat = Chat(server)
    warm(chat)
    assert chat.id in folders.read_text()
    until(lambda: not server.engines())
    until(lambda: not paths_under(server.data, f"{chat.id}*"))


def test_idle_engines_are_capped_and_busy_ones_are_kept(start_server, model):
    server = start_server("--PaddockApp.max_idle_engines=1")
    busy = server.chat(dont_ask=True)
    busy.ask(model.script(run("echo $$ > pid; exec sleep 300", run_in_background=True)))
    task = process_in(busy.folder / "pid")
    chats = [server.chat() for _ in range(3)]
    for chat in chats:
        chat.ask(model.script(say(f"I am {chat.id}.")))
    until(lambda: len(server.engines()) == 2)
    assert is_alive(task)

    again = model.script(say("Back."))
    chats[0].ask(again)
    assert f"I am {chats[0].id}." in model.heard(again)


def test_a_job_left_running_shows_and_keeps_its_engine_until_it_ends(start_server, model):
    server = start_server("--PaddockApp.max_idle_engines=0")
    chat = server.chat(dont_ask=True)
    # A job is named by its command line at the turn's end, so it must have become `sleep` by then.
    has_begun = "until grep -qx sleep /proc/$!/comm; do sleep 0.05; done"
    detach = "nohup sleep 300 >/dev/null 2>&1 & echo $! > {}; " + has_begun
    chat.ask(model.script(run(detach.format("one")), run(detach.format("two"))))
    one, two = process_in(chat.folder / "one"), process_in(chat.folder / "two")
    until(lambda: len(chat.get()["background"]) == 2)
    assert of_type(chat.events(), "tool_call")[-1]["subject"] == "sleep 300"

    server.chat().ask("an idle engine beside it is ended")
    until(lambda: len(server.engines()) == 1)
    chat.send(model.script(say("A later turn ", model.pause())))
    chat.wait_for_text("A later turn")
    chat.stop()
    assert is_alive(one)
    one.kill()
    until(lambda: len(chat.get()["background"]) == 1)
    assert chat.stop()["background"] == []
    assert not is_alive(two)
    until(lambda: server.engines() == [])
