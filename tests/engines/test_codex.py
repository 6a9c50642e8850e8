"""What is particular to Codex, and switching between the engines."""

import sys
import time

import pytest

from harness import mcp_server
from harness.chat import of_type, outcomes, prose, statuses
from harness.folders import repository, state_of, write
from harness.scripts import call, run, say
from harness.stores import store_chats, turn
from harness.waiting import is_alive, process_with, until
from paddock_jupyter.engines.codex.shell_commands import files_read_by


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


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("cat 'a b.csv' c", ["a b.csv", "c"]),
        ("sed -n '1,20p' a.py", ["a.py"]),
        ("rg -n 'x|y' src | head -n 5", ["src", "."]),
        ("ls", ["."]),
        ("sed -n '1w out' a", None),
        ("sed -i 1p a", None),
        ("rg --pre ./run x", None),
        ("cat a > b", None),
        ("cat a; rm a", None),
        ("cat a || rm a", None),
        ('cat "$(rm a)"', None),
        ("cat ~/.netrc", None),
        ("cat .e*", None),
        ("tail -f a", None),
        ("./cat a", None),
    ],
)
def test_only_plain_reading_counts_as_reading(script, files):
    assert files_read_by(script) == files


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
