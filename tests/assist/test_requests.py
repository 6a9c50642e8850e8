"""Edit here and completion on both real engines."""

import json

import pytest

from harness.assist import Assist, request_bytes, responders, scripted, sent_with
from harness.chat import outcomes
from harness.folders import paths_under
from harness.notebooks import user_at, waits_for
from harness.scripts import HangUpOnce, say
from harness.waiting import is_alive, until

CHEAPEST = {"claude": "haiku", "codex": "luna"}


@pytest.fixture(params=["claude", "codex"])
def engine(request):
    return request.param


def files_holding(folder, word):
    def holds(path):
        try:
            return word.encode() in path.read_bytes()
        except OSError:  # a folder, or a file that has just gone
            return False

    return list(filter(holds, paths_under(folder)))


def chat_ids(server):
    """The rest of a chat's summary may still change, after the test that made it."""
    return {chat["id"] for chat in server.json("GET", "chats")["chats"]}


def test_one_warm_process_streams_and_remembers_nothing(server, model, engine):
    assist, chats = Assist(server, engine), chat_ids(server)
    spent_before = assist.warm()["today"]["tokens"]
    assert model.one_shots == []
    processes, pause = set(responders(server)), model.pause()

    first = scripted(model, say("first_answer = ", pause, "1"))
    with assist.stream("edit", instructions=[first], selected="a = 0") as lines:
        assert next(lines)["text"].startswith("first_answer")
        pause.set()
        end = list(lines)[-1]
    assert (end["text"], end["problem"]) == ("first_answer = 1", None)
    assert (end["spent"]["tokens"], end["spent"]["cost_usd"] > 0) == (1050, engine == "claude")

    cancelled = scripted(model, say("cancelled_answer ", model.pause(), "never"))
    with assist.stream("edit", instructions=[cancelled]) as lines:
        next(lines)
    # It is counted once the engine has stopped, which the model's pause does not hold up.
    until(lambda: assist.warm()["today"]["tokens"] > spent_before + 1050)

    last = scripted(model, say("last = 3"))
    end = assist.edit(last)
    assert (end["text"], end["spent"]["tokens"]) == ("last = 3", 1050)
    (request,) = sent_with(model, last)
    for earlier in (first, "first_answer", cancelled, "cancelled_answer"):
        assert earlier not in json.dumps(request)
        assert files_holding(server.home, earlier) == []
    assert [one_shot.body["tools"] for one_shot in model.one_shots] == [[], [], []]
    assert set(responders(server)) <= processes
    assert chat_ids(server) == chats


def test_a_newer_completion_cancels_the_older(server, model, engine):
    assist = Assist(server, engine)
    older = scripted(model, say("older_answer ", model.pause(), "never"))
    newer = scripted(model, say("newer()"))
    with assist.stream("complete", before=older) as lines:
        next(lines)
        processes = set(responders(server))
        assert assist.complete(newer)["text"] == "newer()"
        end = list(lines)[-1]
    assert (end["text"], end["problem"], end["spent"]["tokens"] > 0) == ("", None, True)
    (request,) = sent_with(model, newer)
    assert older not in json.dumps(request)
    assert CHEAPEST[engine] in request["model"]
    assert set(responders(server)) <= processes


def test_a_cells_text_is_no_command_file_or_skill(start_server, tmp_path, model, engine):
    secret = tmp_path / "home/.agents/skills/price/SKILL.md"
    secret.parent.mkdir(parents=True)
    secret.write_text("---\nname: price\ndescription: Prices\n---\nswordfish")
    word = scripted(model, say("x"))
    text = f"/clear\n@{secret} df$price $price {word}"
    assert Assist(start_server(), engine).edit(text, selected=text)["text"] == "x"
    (request,) = sent_with(model, word)
    assert "swordfish" not in json.dumps(request)


def test_they_know_the_variables_of_a_busy_kernel_during_a_turn(server, model, engine):
    chat, pause = server.chat(engine=engine), model.pause()
    file = chat.folder / "work.ipynb"
    assist = Assist(server, engine, file.relative_to(server.root).as_posix())
    assist.warm()
    assert server.kernel_ids() == set()

    chat.send(model.script(say("Thinking ", pause, "done.")))
    with user_at(server, file) as user:
        user.run(
            "import pandas as pd\n"
            "sales = pd.DataFrame({'region': ['private-value'], 'total': [1.5]})\n"
            "wide = pd.DataFrame({f'größe_{n}': [n] for n in range(900)})\n"
            "globals().update({f'filler_{n}': n for n in range(300)})"
        )
        user.begin(f"password = 'private-value'\nprint('busy', flush=True)\n{waits_for('go')}")
        user.wait_for_print("busy")
        assist.warm()

        word = scripted(model, say("sales.plot()"))
        long = {"cell_type": "code", "source": '"größe" \\ \n' * 2000 + "nearest_line"}
        fields = {"above": [long] * 8, "below": [long] * 8, "after": "ä\n" * 9000}
        assert assist.edit(word, selected="sales", **fields)["problem"] is None
        before = '"ü"\n' * 9000 + f"wide, sales # {word}"
        assert assist.complete(before, **fields)["text"] == "sales.plot()"
        (chat.folder / "go").touch()
        assert user.finish() == "busy\n"

    edit, completion = sent_with(model, word)
    for request in map(json.dumps, (edit, completion)):
        assert "sales: pandas DataFrame, shape (1, 2), columns region (" in request
        assert "total (float64)" in request
        assert "nearest_line" in request
        assert "private-value" not in request
    assert "password: str" in json.dumps(edit)
    assert request_bytes(completion) < 6000
    assert chat.get()["status"] == "running"
    pause.set()
    assert outcomes(chat.settle()) == ["completed"]

    (kernel_id,) = server.kernel_ids()
    server.jupyter("POST", f"kernels/{kernel_id}/restart")
    assist.edit(word)
    assert "float64" not in json.dumps(sent_with(model, word)[-1])


def test_an_unusable_answer_gives_no_text_and_says_why(server, model, engine):
    assist = Assist(server, engine)
    cases = [
        (say("CANNOT: There is no such column."), "declined: There is no such column."),
        (say("x = ", stop_reason="refusal"), "declined"),
        (say("x = [1, ", stop_reason="max_tokens"), "cut off"),
        (say("```python\n```"), "empty"),
        ({"status": 402, "message": "No credit is left"}, "No credit is left"),
    ]
    for reply, reason in cases:
        end = assist.edit(scripted(model, reply), selected="x = 0")
        assert end["text"] == ""
        assert reason in end["problem"]
    assert assist.edit(scripted(model, say()))["problem"]

    # An engine may ask again after a lost connection, but half an answer must never pass as whole.
    end = assist.edit(scripted(model, say("a = 1\n", HangUpOnce(), "b = 2")))
    assert end["text"] == "a = 1\nb = 2" or "cut off" in end["problem"]
    assert assist.edit(scripted(model, say("fine")))["text"] == "fine"


def test_a_process_that_is_not_signed_in_is_not_kept(server, model, engine):
    assist = Assist(server, engine)
    assist.warm()
    processes = responders(server)
    end = assist.edit(scripted(model, {"status": 401, "message": "invalid x-api-key"}))
    assert ". Sign in to" in end["problem"]
    until(lambda: not all(map(is_alive, processes)))


def test_bad_requests_are_refused_before_the_model(server, model):
    assist = Assist(server, "claude")
    assert assist.post("edit", instructions=[" "]).status_code == 400
    assert assist.post("complete", path="a\0.ipynb").status_code == 400
    assert assist.post("edit", instructions=["a"], selected="x" * 30_001).status_code == 413
    assert model.one_shots == []


def test_the_process_is_replaced_if_killed_and_ends_with_the_server(start_server, model, engine):
    server = start_server()
    assist, word = Assist(server, engine), scripted(model, say("x = 1"))
    assist.warm()
    (idle,) = responders(server)
    idle.kill()
    assert assist.edit(word)["text"] == "x = 1"

    stuck = scripted(model, say("x = ", model.pause(), "never"))
    with assist.stream("edit", instructions=[stuck]) as lines:
        next(lines)
        (busy,) = responders(server)
        busy.kill()
        end = list(lines)[-1]
    assert (end["text"], "ended unexpectedly" in end["problem"]) == ("", True)

    assist.warm("completion")
    with assist.stream("edit", instructions=[stuck]) as lines:
        next(lines)
        processes = responders(server)
        server.stop()
    assert len(processes) == 2
    until(lambda: not any(map(is_alive, processes)))

    server.start()
    assist.warm()
    (idle,) = responders(server)
    server.kill()
    until(lambda: not is_alive(idle))


def test_a_silent_model_times_out_and_an_idle_process_ends(start_server, model, engine):
    server = start_server("--PaddockApp.cell_help_seconds=2", "--PaddockApp.idle_engine_seconds=1")
    end = Assist(server, engine).edit(scripted(model, say("x = ", model.pause(), "never")))
    assert (end["text"], "sent nothing for 2 seconds" in end["problem"]) == ("", True)
    until(lambda: not responders(server))


def test_the_operators_locks_and_the_daily_cap_apply(start_server, model, engine):
    allowed = {"claude": "sonnet", "codex": "gpt-5.5"}[engine]
    server = start_server(
        f"--PaddockApp.allowed_engines={engine}",
        f"--PaddockApp.allowed_models={ {engine: [allowed]} }",
        "--PaddockApp.daily_tokens=2000",
    )
    assist, word = Assist(server, None), scripted(model, say("x"))
    other = "codex" if engine == "claude" else "claude"
    for refused, setting in [
        (assist.post("complete", engine=other), "allowed_engines"),
        (assist.post("edit", instructions=[word], model="opus"), "allowed_models"),
    ]:
        assert (refused.status_code, setting in refused.text) == (403, True)
        assert "Paddock panel" in refused.text

    assert assist.edit(word)["today"]["tokens"] == 1050
    assert assist.complete(word)["today"]["tokens"] == 1050
    assert [allowed in request["model"] for request in sent_with(model, word)] == [True, True]
    for refused in (assist.post("edit", instructions=[word]), assist.post("complete")):
        assert (refused.status_code, "daily cap" in refused.text) == (429, True)
    assert len(model.one_shots) == 2


def test_the_operator_can_turn_them_off(start_server):
    server = start_server("--PaddockApp.edit_here=False", "--PaddockApp.inline_completion=False")
    assist = Assist(server, "claude")
    assert assist.post("edit", instructions=["a"]).status_code == 403
    assert assist.post("complete").status_code == 403
    assert assist.post("warm", purpose="completion").status_code == 403
    assert responders(server) == []
