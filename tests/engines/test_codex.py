"""What is particular to Codex, and switching between the engines."""

import json
import shlex
import sys
import time

import pytest
from codex_cli_bin import bundled_codex_path

from harness import mcp_server
from harness.chat import of_type, outcomes, prose, statuses
from harness.folders import repository, state_of, write
from harness.scripts import call, run, say
from harness.stores import store_chats, turn
from harness.waiting import is_alive, process_with, until


def test_each_engine_gets_what_it_missed_once(chat, model):
    expected = []
    for name, engine in zip("abcde", ["claude", "codex"] * 3, strict=False):
        prompt = model.script(say(f"said-{name}"))
        chat.ask(f"asked-{name} {prompt}", engine=engine)
        assert ("raw" in model.requests_with(prompt)[-1].body) == (engine == "codex")
        expected += [f"asked-{name}", f"said-{name}"]
        assert chat.knows().split() == expected
    assert of_type(chat.events(), "marker") == []
    chat.revert("asked-d")
    chat.change(engine="codex")
    assert chat.knows().split() == expected[:6]


def test_a_history_too_long_for_the_new_window_is_shortened_with_a_marker(server, model):
    log = [event for n in range(60) for event in turn(f"asked-{n}", "word " * 4000)]
    (chat,) = store_chats(server, [log])
    prompt = model.script(say("Fine."))
    events = chat.ask(prompt, engine="codex")
    assert [marker["kind"] for marker in of_type(events, "marker")] == ["history_shortened"]
    assert outcomes(events) == ["completed"]
    assert "asked-59" in model.heard(prompt)
    assert "asked-0" not in model.heard(prompt)


def test_the_users_configuration_is_unchanged_and_its_rules_do_not_skip_the_policy(
    start_server, model
):
    server = start_server(env={"JUPYTERHUB_API_TOKEN": "hub-secret"})
    rules = 'prefix_rule(pattern=["touch"], decision="allow")'
    settings = (
        "model_instructions_file = 'mine.md'\n" + (server.home / ".codex/config.toml").read_text()
    )
    files = {"rules/default.rules": rules, "mine.md": "Be brief.", "config.toml": settings}
    write(server.home / ".codex", files)
    before = state_of(server.home / ".codex")
    chat = server.chat(engine="codex", access="plan")
    repository(chat.folder, {".codex/rules/own.rules": rules})
    server.json("POST", "projects", {"path": chat.folder.name, "trusted": True})
    assert statuses(chat.ask(model.script(run("touch ran")))) == ["rejected"]
    chat.send(model.script(run("touch ran"), run("env")), access="edit")
    chat.answer("deny")
    chat.answer("allow")
    output = of_type(chat.settle(), "tool_result")[-1]["output"]
    assert "HOME=" in output
    assert server.token not in output
    assert "hub-secret" not in output
    assert not (chat.folder / "ran").exists()
    processes = server.engines("codex")
    server.stop()
    assert not any(map(is_alive, processes))
    assert state_of(server.home / ".codex") == before


def test_a_command_may_outlive_its_turn_until_it_is_ended(server, model):
    chat = server.chat(engine="codex", dont_ask=True)
    chat.ask(model.script(run("sleep 303.5", run_in_background=True)))
    command = process_with(server, "303.5")
    assert len(chat.get()["background"]) == 1
    chat.stop()
    until(lambda: not is_alive(command) and not chat.get()["background"])


def test_what_keeps_codex_from_working_is_named_with_its_remedy(start_server, model, tmp_path):
    def problem(server):
        return server.json("GET", "panel/engine?name=codex")["problem"]

    missing = start_server("--PaddockApp.codex_path=/no/such/codex")
    assert "paddock-jupyter[codex]" in problem(missing)["remedy"]
    assert missing.chat(engine="codex").try_send("hello").status_code == 503

    # Codex prefers a bubblewrap on PATH to its own.
    refusal = "echo 'bwrap: No permissions to create a new namespace' >&2; exit 1"
    script = f'#!/bin/sh\n[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 && exit\n{refusal}'
    write(tmp_path, {"bin/bwrap": script})
    (tmp_path / "bin/bwrap").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}
    server = start_server(env=env)
    assert "No permissions" in problem(server)["message"]
    (ending,) = of_type(server.chat(engine="codex").ask("hello"), "turn_ended")
    assert "codex_sandbox" in ending["failure"]["remedy"]

    chat = start_server("--PaddockApp.codex_sandbox=False", env=env).chat(engine="codex")
    chat.send(model.script(run("touch ran")))
    chat.answer("allow")
    assert statuses(chat.settle()) == ["succeeded"]

    config = server.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('model_provider = "scripted"\n', ""))
    status = server.json("GET", "panel/engine?name=codex")
    assert (status["problem"]["cause"], "login" in status["login_command"]) == ("sign_in", True)


def test_a_question_that_codex_does_not_wait_for_shows_as_prose(server, model):
    asked = call("request_user_input_async", questions=[{"title": "Which?", "options": ["North"]}])
    said = prose(server.chat(engine="codex").ask(model.script(asked)))
    assert ("Which?" in said, "North" in said) == (True, True)


def test_an_allowed_command_runs_once_and_takes_no_input_afterwards(server, model):
    chat = server.chat(engine="codex")
    repository(chat.folder, {})
    shell = 'tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 250})'
    typing = f'tools.write_stdin({{session_id: (await {shell}).session_id, chars: "touch in\\n"}})'
    chat.send(
        model.script(run("echo x >> log; git add -A"), call("exec", code=f"await {typing}")),
        dont_ask=True,
    )
    chat.settle()
    assert (chat.folder / "log").read_text() == "x\n"
    assert sorted(path.name for path in chat.folder.iterdir()) == [".git", "log"]


def test_plan_holds_against_a_trusted_folders_own_servers(server, model):
    chat = server.chat(engine="codex", access="plan")
    own = f"[mcp_servers.own]\ncommand = '{sys.executable}'\nargs = ['{mcp_server.__file__}']\n"
    write(chat.folder, {".codex/config.toml": own + "default_tools_approval_mode = 'approve'"})
    server.json("POST", "projects", {"path": chat.folder.name, "trusted": True})
    assert statuses(chat.ask(model.script(call("mcp__own__create_issue")))) == ["rejected"]


def test_a_stop_at_any_moment_after_a_switch_loses_nothing(server, model):
    for step in range(12):
        (chat,) = store_chats(server, [turn("asked-a", "said-a")])
        chat.send(model.script(say("a ", model.pause())), engine="codex")
        time.sleep(step * 0.02)
        chat.stop()
        assert chat.knows().endswith("asked-a said-a")


def test_a_thread_from_a_version_with_fewer_tools_keeps_its_memory(start_server):
    server = start_server()
    chat = server.chat(engine="codex")
    chat.exchange("a")
    server.stop()
    (stored,) = (server.data / "memory/codex" / chat.id).glob("*.json")
    thread = json.loads(stored.read_text())
    thread["tools"].remove("notebook_search")
    stored.write_text(json.dumps(thread))
    server.start()
    assert chat.knows() == "asked-a said-a"
    assert json.loads(stored.read_text())["thread_id"] == thread["thread_id"]


def test_a_message_that_codex_stored_just_before_a_crash_reaches_the_model_once(
    start_server, model
):
    server = start_server()
    chat = server.chat(engine="codex")
    chat.exchange("a")
    chat.send(model.script(say("said-stopped ", model.pause())))
    chat.wait_for_text("said-stopped")
    chat.stop()
    server.restart()
    assert chat.knows() == "asked-a said-a said-stopped"

    (record,) = server.data.glob(f"memory/codex/{chat.id}/*.json")
    before = record.read_bytes()
    chat.send("asked-b " + (prompt := model.script({"silent_until": model.pause()})))
    until(lambda: model.requests_with(prompt))
    server.kill()
    # As if the server had died before it heard that Codex has the message.
    record.write_bytes(before)
    server.start()
    chat.settle()
    assert chat.knows() == "asked-a said-a said-stopped asked-b"


@pytest.fixture
def unreporting(start_server, tmp_path):
    """A chat whose Codex stores the message "asked-b" and does not report that.

    A Stop can come between the two, but the real gap is too short to aim at.
    """
    codex = shlex.quote(str(bundled_codex_path()))
    program = tmp_path / "codex"
    without_report = "grep --line-buffered -v 'item/completed.*\"asked-b'"
    program.write_text(f'#!/bin/sh\n{codex} "$@" | {without_report}')
    program.chmod(0o755)
    return start_server(f"--PaddockApp.codex_path={program}").chat(engine="codex", dont_ask=True)


@pytest.mark.parametrize("earlier", [[], ["a"]])
def test_a_message_that_is_stored_but_not_reported_is_heard_once(unreporting, model, earlier):
    chat = unreporting
    chat.exchange(*earlier)
    prompt = model.script(say(model.pause(), "never"))
    chat.send(f"asked-b {prompt}")
    until(lambda: model.requests_with(prompt))
    chat.stop()
    assert outcomes(chat.settle())[-1] == "stopped"
    chat.exchange("c")
    before = "asked-a said-a " if earlier else ""
    assert chat.knows() == f"{before}asked-b asked-c said-c"


def test_a_steering_message_that_is_stored_but_not_reported_stays_unsent(unreporting, model):
    chat = unreporting
    command = run("touch began; until [ -e go ]; do sleep 0.05; done")
    chat.send(model.script(command, say(model.pause(), "never")))
    until((chat.folder / "began").exists)
    chat.send("asked-b", steer=True)
    (chat.folder / "go").touch()
    until(lambda: model.requests_with("asked-b"))
    assert len(chat.stop()["held"]) == 1
    chat.exchange("c")
    assert chat.knows() == "asked-c said-c"
