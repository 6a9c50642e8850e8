import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.chat import Chat, of_type, outcomes, statuses
from harness.scripts import ask, call, delegate, run, say
from harness.server import write_json
from harness.waiting import until


def test_a_command_runs_only_once_allowed_and_asks_again_next_time(model, chat):
    chat.send(model.script(run("touch one"), run("touch two")))
    request = chat.request()
    state = chat.get()
    assert state["status"] == "waiting"
    assert state["pending"] == [{"id": request["request_id"], "kind": "approval"}]
    assert of_type(chat.events(), "tool_call")[0]["call_id"] == request["call_id"]
    assert not (chat.folder / "one").exists()
    chat.answer("allow")
    chat.answer("deny", reason="one is plenty")
    assert statuses(chat.settle()) == ["succeeded", "rejected"]
    assert [path.name for path in chat.folder.iterdir()] == ["one"]
    assert model.requests_with("one is plenty")


def test_allow_for_this_chat_covers_the_program_in_this_chat_only(server, model, chat):
    chat.send(model.script(run("touch one"), run("touch two"), run("touch three; mkdir sly")))
    assert chat.request()["grant"]["label"] == "“touch” commands on ordinary files in this folder"
    chat.answer("allow", scope="chat")
    chat.answer("deny")
    chat.settle()
    assert {path.name for path in chat.folder.iterdir()} == {"one", "two"}

    other = Chat(server, project_id=chat.get()["project_id"])
    other.send(model.script(run("touch four")))
    other.answer("deny")
    assert statuses(other.settle()) == ["rejected"]


def test_allow_from_two_tabs_is_one_decision(server, model, chat):
    chat.send(model.script(run("echo ran >> count")))
    path = f"{chat.path}/requests/{chat.request()['request_id']}"
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda _: server.http.post(path, json={"decision": "allow"}), range(2))
        assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert len(of_type(chat.settle(), "request_closed")) == 1
    assert (chat.folder / "count").read_text() == "ran\n"


def test_an_approval_outwaits_a_hooks_time_limit(model, chat):
    chat.send(model.script(run("touch late")))
    opened = chat.request()["at"] / 1000
    until(lambda: time.time() > opened + 63, timeout=70)
    assert not (chat.folder / "late").exists()
    chat.answer("allow")
    assert statuses(chat.settle()) == ["succeeded"]
    assert (chat.folder / "late").exists()


def test_the_projects_files_are_read_searched_and_edited_unasked(model, chat):
    table = chat.folder / "données 1.csv"
    table.write_text("a\nb\n")
    events = chat.ask(
        model.script(
            call("Glob", pattern="**/*.csv"),
            call("Grep", pattern="b"),
            call("Read", file_path=str(table)),
            call("Edit", file_path=str(table), old_string="b", new_string="c"),
        )
    )
    assert statuses(events) == ["succeeded"] * 4
    assert table.read_text() == "a\nc\n"
    assert of_type(events, "tool_call")[-1]["subject"] == "données 1.csv"
    assert of_type(events, "tool_result")[-1]["diff"] == ["@ line 1", " a", "-b", "+c"]


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("Write", {"file_path": "../stray.txt", "content": "x"}, "outside"),
        ("Write", {"file_path": "link/stray.txt", "content": "x"}, "outside"),
        ("Write", {"file_path": "~/stray.txt", "content": "x"}, "outside"),
        ("Grep", {"pattern": "x", "path": ".."}, "outside"),
        ("Glob", {"pattern": "*", "path": "link"}, "outside"),
        ("Write", {"file_path": ".git/hooks/pre-commit", "content": "x"}, "run later"),
        ("Read", {"file_path": ".env"}, "credentials"),
    ],
)
def test_dont_ask_still_asks_about_guarded_files(server, model, tool, arguments, reason):
    chat = server.chat(dont_ask=True)
    (chat.folder / "link").symlink_to(server.root)
    (chat.folder / ".env").write_text("KEY=1")
    chat.send(model.script(call(tool, **arguments)))
    assert reason in chat.request()["reason"]
    chat.answer("deny")
    assert statuses(chat.settle()) == ["rejected"]
    assert not (server.root / "stray.txt").exists()


def test_dont_ask_can_be_turned_on_and_off(model, chat):
    chat.ask("hello")
    chat.change(dont_ask=True)
    assert statuses(chat.ask(model.script(run("touch free")))) == ["succeeded"]
    chat.change(dont_ask=False)
    chat.send(model.script(run("touch asked")))
    chat.answer("deny")
    chat.settle()
    assert [path.name for path in chat.folder.iterdir()] == ["free"]


def test_an_operator_can_forbid_dont_ask_even_where_it_was_on(start_server, model):
    server = start_server()
    chat = server.chat(dont_ask=True)
    chat.ask("hello")
    server.options.append("--PaddockApp.allow_dont_ask=False")
    server.restart()
    assert server.chat().try_send("hello", dont_ask=True).status_code == 403
    assert server.http.patch(chat.path, json={"dont_ask": True}).status_code == 403
    chat.send(model.script(run("touch asked")))
    assert chat.request()["kind"] == "approval"


def test_the_users_allow_rules_do_not_skip_approval_and_deny_rules_hold(start_server, model):
    server = start_server()
    rules = {"allow": ["Bash"], "deny": ["Bash(mkdir *)"], "defaultMode": "bypassPermissions"}
    write_json(server.home / ".claude/settings.json", {"permissions": rules})
    chat = server.chat()
    inner = model.script(run("touch by-sub-agent"), say("Refused."))
    chat.send(model.script(run("touch direct"), delegate(inner, run_in_background=False)))
    chat.answer("deny")
    chat.answer("deny")
    chat.settle()
    chat.change(dont_ask=True)
    assert statuses(chat.ask(model.script(run("mkdir banned")))) == ["rejected"]
    assert list(chat.folder.iterdir()) == []


def test_a_question_takes_free_text_even_under_dont_ask(server, model):
    chat = server.chat(dont_ask=True)
    prompt = model.script(ask("Which colour?", "Red", "Blue"))
    chat.send(prompt)
    request = chat.request()
    assert request["kind"] == "question"
    assert [choice["label"] for choice in request["questions"][0]["choices"]] == ["Red", "Blue"]
    path = f"{chat.path}/requests/{request['request_id']}"
    unanswered = server.http.post(path, json={"decision": "allow"})
    assert (unanswered.status_code, "answers" in unanswered.text) == (400, True)
    chat.answer("allow", answers=["Ultramarine"])
    assert outcomes(chat.settle()) == ["completed"]
    assert "Ultramarine" in model.heard(prompt)


@pytest.mark.parametrize("narrowing", [{}, {"glob": "*"}, {"glob": "*.{txt,pem}"}])
def test_a_search_of_the_project_passes_over_credentials(model, chat, narrowing):
    (chat.folder / ".ssh").mkdir()
    for name in ("notes.txt", ".env", "server.pem", ".ssh/config.txt"):
        (chat.folder / name).write_text("SECRET")
    search = call("Grep", pattern="SECRET", output_mode="content", **narrowing)
    (result,) = of_type(chat.ask(model.script(search)), "tool_result")
    assert result["output"] == "notes.txt:1:SECRET"
