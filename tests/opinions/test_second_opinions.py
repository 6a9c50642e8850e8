import json
import sqlite3
from contextlib import closing

import pytest

from harness.chat import Chat, of_type
from harness.notebooks import NAME, PLOT, Agent, end_sessions, results_of, saved_sources, tool
from harness.opinions import REVIEW_WORDS, Opinions, finding, report, script_review
from harness.routines import Routine
from harness.scripts import ask, call, run, say
from harness.waiting import until
from paddock_jupyter.storage.layout import DataFolder


def stored_reviewers(server):
    query = "SELECT id FROM chats WHERE json_extract(state, '$.origin.kind') = 'second_opinion'"
    with closing(sqlite3.connect(DataFolder(server.data).database, timeout=30)) as database:
        return database.execute(query).fetchall()


def begin_slow_review(opinions, turn=0):
    """Returns once the reviewer's model has been asked. Setting the result lets it report."""
    model = opinions.server.model
    pause, asked = model.pause(), len(model.requests_with(REVIEW_WORDS))
    script_review(model, say("Looking ", pause) + report(finding("Late")))
    opinions.ask(turn)
    until(lambda: len(model.requests_with(REVIEW_WORDS)) > asked)
    return pause


@pytest.mark.parametrize(("author", "reviewer"), [("claude", "codex"), ("codex", "claude")])
def test_the_other_engine_gets_the_work_without_the_reasoning_and_can_only_read(
    server, model, author, reviewer, request
):
    request.addfinalizer(lambda: end_sessions(server))
    agent = Agent(server.chat(engine=author, dont_ask=True))
    chat, folder, opinions = agent.chat, agent.folder, Opinions(agent.chat)
    agent.write("total = 1", PLOT)
    (folder / ".env").write_text("KEY=hunter2")
    prompt = model.script(
        [{"thinking": "private-reasoning"}, *tool("cell_edit", cell_id="c0", source="total = 6")],
        tool("cell_run", all=True),
        tool("kernel_run", code="print(total * 111)"),
        call("Write", file_path=str(folder / "clean.py"), content="first = 1\nsecond = 2\n"),
        say("The total is seven."),
    )
    chat.ask(prompt)
    authors_request = json.dumps(model.requests_with(prompt)[-1].body)
    assert "report_findings" not in authors_request
    tokens = chat.get()["total_tokens"]

    opinion = opinions.get(
        call("Read", file_path=str(folder / "clean.py")),
        tool("kernel_variables"),
        call("Read", file_path=str(folder / ".env")),
        call("Write", file_path=str(folder / "written"), content="x"),
        run("touch ran"),
        tool("cell_edit", cell_id="c0", source="total = 0"),
        tool("kernel_run", code="open('ran', 'w')"),
        call("mcp__paddock__propose_plan", plan="Mend it."),
        ask("May I?", "Yes", "No"),
        report({"detail": "It has no title."}),
        report(
            finding("In a cell", path=NAME, cell_id="c1"),
            finding("On a line", path=str(folder / "clean.py"), line=2),
            finding("No such cell", path=NAME, cell_id="c9"),
            finding("No such line", path="clean.py", line=3),
            finding("Outside", path="../../home/.codex/config.toml", line=1),
        ),
    )
    assert (opinion["status"], opinion["reviewer"]["engine"]) == ("completed", reviewer)
    heard = model.heard(REVIEW_WORDS)
    for words in (prompt, "- 1: total = 1", "+ 1: total = 6", "+ 2: second = 2", "666", "is seven"):
        assert words in heard
    assert '"type": "image"' in heard
    everything = json.dumps(model.requests_with(REVIEW_WORDS)[-1].body)
    assert "private-reasoning" not in everything
    assert "hunter2" not in everything
    assert "MEMORY.md" not in everything
    assert "A reviewer can only read" in everything
    read, variables, *_ = results_of(model, REVIEW_WORDS)
    assert ("second = 2" in read.text, "total" in variables.text) == (True, True)
    assert not {"written", "ran"} & {file.name for file in folder.iterdir()}
    assert saved_sources(agent.file)[0] == "total = 6"
    assert [(one["place"], bool(one["lab_path"])) for one in opinion["findings"]] == [
        (f"{NAME}, cell 2", True),
        ("clean.py, line 2", True),
        (NAME, True),
        ("clean.py", True),
        ("", False),
    ]
    assert chat.get()["total_tokens"] > tokens
    until(lambda: stored_reviewers(server) == [])

    agent.write(PLOT)
    gone, line, *_ = opinions.all()[0]["findings"]
    assert (gone["is_gone"], gone["lab_path"], line["is_gone"]) == (True, None, False)
    for form in ("md", "ipynb"):
        exported = server.http.get(f"{chat.path}/export", params={"format": form}).text
        assert "**On a line** (clean.py, line 2)" in exported

    server.jupyter("PATCH", f"contents/{folder.name}/clean.py", {"path": f"{folder.name}/tidy.py"})
    until(lambda: opinions.all()[0]["findings"][1]["lab_path"] == f"{folder.name}/tidy.py")
    assert opinions.all()[0]["findings"][1]["place"] == "tidy.py, line 2"


def test_an_opinion_stays_with_its_turn_through_later_turns_forks_and_reverts(server, model):
    chat = Chat(server)
    opinions = Opinions(chat)
    chat.exchange("a")
    (server.data / "scratch" / chat.id / "notes.txt").write_text("in the scratch folder")
    pause = begin_slow_review(opinions)
    opinions.ask()
    (running,) = opinions.all()
    assert running["id"] not in server.http.get("chats").text
    assert running["id"] not in server.http.get("search", params={"q": "said-a"}).text
    assert server.http.patch(f"chats/{running['id']}", json={"access": "edit"}).status_code == 404
    chat.exchange("b")
    assert Opinions(chat.fork()).all() == []
    chat.revert("asked-b")
    pause.set()
    assert opinions.ended()["status"] == "completed"

    for _ in range(2):
        opinions.do("send", index=0)
        chat.settle()
    assert len([m for m in of_type(chat.events(), "user_message") if "Late" in m["text"]]) == 1
    assert "Details of “Late”" in model.heard("A second opinion from Codex")
    for fork, is_sent in ((chat.fork(), True), (chat.fork("said-a"), False)):
        assert Opinions(fork).all()[0]["findings"][0]["is_sent"] is is_sent
    assert Opinions(chat.fork("asked-a")).all() == []
    chat.revert("Details of")
    assert opinions.all()[0]["findings"][0]["is_sent"] is False

    opinion = opinions.get(run("cat notes.txt"), report(finding("Here", path="notes.txt", line=1)))
    assert "in the scratch folder" in model.heard(REVIEW_WORDS)
    assert [(one["place"], one["lab_path"]) for one in opinion["findings"]] == [
        ("notes.txt, line 1", None)
    ]
    assert (server.data / "scratch" / chat.id / "notes.txt").exists()

    begin_slow_review(opinions)
    chat.revert("asked-a")
    assert opinions.all() == []
    until(lambda: stored_reviewers(server) == [])
    chat.exchange("c")
    begin_slow_review(opinions, turn=-1)
    server.json("DELETE", chat.path)
    assert stored_reviewers(server) == []


def test_a_review_that_does_not_finish_never_reads_as_a_clean_one(chat, server):
    opinions = Opinions(chat)
    chat.exchange("a")
    silent = opinions.get(say("All is well."))
    assert (silent["status"], silent["summary"]) == ("failed", "All is well.")
    unreadable = opinions.get(report(), report({"detail": "The join loses rows."}))
    assert unreadable["status"] == "failed"
    refused = opinions.get({"status": 400, "message": "The model is away"})
    assert (refused["status"], refused["failure"]["message"]) == ("failed", "The model is away")
    begin_slow_review(opinions)
    opinions.do("stop")
    assert opinions.all()[-1]["status"] == "stopped"
    exported = server.http.get(f"{chat.path}/export").text
    assert (exported.count("did not finish"), "no problems" in exported) == (4, False)
    assert opinions.get(report())["status"] == "completed"
    assert "It found no problems." in server.http.get(f"{chat.path}/export").text


def test_another_model_reviews_within_the_operators_limits_and_a_restart_ends_it(
    start_server, model
):
    limits = ("--PaddockApp.allowed_engines=claude", "--PaddockApp.chat_input_tokens=50000")
    server = start_server(*limits)
    chat = server.chat(model="opus")
    opinions = Opinions(chat)
    chat.exchange("a")
    routine = Routine(server, "Look.", project_id=chat.get()["project_id"], event="turn_failed")
    offered = opinions.reviewers()
    assert offered["notes"] == ["This server does not allow Codex."]
    assert "sonnet" in [one["model"] for one in offered["reviewers"]]
    assert not any("Opus" in one["name"] for one in offered["reviewers"])
    assert opinions.try_ask(engine="codex", model="default").status_code == 409

    assert opinions.get({"status": 400})["status"] == "failed"
    assert "opus" not in model.requests_with(REVIEW_WORDS)[-1].body["model"]
    for end_server in (server.kill, server.stop):
        begin_slow_review(opinions)
        end_server()
        server.start()
        assert opinions.ended()["status"] == "interrupted"

    pause = model.pause()
    look = call("Glob", pattern="*")
    script_review(model, [{**look[0], "input_tokens": 60_000}], say("More ", pause) + look, look)
    opinions.ask()
    until(lambda: "tool_result" in model.heard(REVIEW_WORDS) or opinions.all()[-1]["failure"])
    pause.set()
    assert "allowance" in opinions.ended()["failure"]["message"]
    assert opinions.try_ask().status_code == 429
    assert routine.runs() == []
