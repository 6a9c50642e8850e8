import re
from pathlib import Path

import pytest

from harness.chat import of_type, outcomes, prose, statuses
from harness.folders import write
from harness.scripts import call, delegate, run, say
from harness.waiting import until
from paddock_jupyter.engines.claude.tool_calls import tool_call


def test_a_turn_that_the_engine_starts_is_its_own_and_the_answer_is_the_questions(server, model):
    chat = server.chat(dont_ask=True)
    model.scripts["Slow sum"] = [say("The task finished.")]
    task = "while [ ! -e go ]; do sleep 0.05; done"
    chat.ask(model.script(run(task, run_in_background=True, description="Slow sum"), say("Begun.")))
    idle = chat.get()
    assert (idle["status"], len(idle["background"])) == ("idle", 1)

    (chat.folder / "go").touch()
    chat.wait_for_text("The task finished.")
    own = chat.settle(after=idle["seq"])
    assert [event["origin"] for event in of_type(own, "turn_started")] == ["engine"]
    assert (statuses(own), outcomes(own)) == (["succeeded"], ["completed"])
    assert prose(chat.ask(f"2+2 {model.script(say('4'))}")) == "4"


def test_a_sub_agents_steps_nest_and_it_can_ask_after_its_turn(model, chat):
    pause = model.pause()
    inner = model.script(say("Looking ", pause) + run("touch seen"), say("Inner report."))
    events = chat.ask(model.script(delegate(inner), say("Delegated.")))
    parent = of_type(events, "tool_call")[0]["call_id"]
    pause.set()
    chat.answer("allow")
    until(lambda: len(outcomes(chat.events())) == 2)
    events = chat.settle()
    assert of_type(events, "tool_call")[1]["parent_call_id"] == parent
    notes = [(note["parent_call_id"], note["text"]) for note in of_type(events, "subagent_note")]
    assert notes == [(parent, "Looking "), (parent, "Inner report.")]
    assert "Inner" not in prose(events)
    assert statuses(events) == ["succeeded", "succeeded"]


def test_a_commands_output_comes_without_colour_codes_and_a_failure_is_one(server, model):
    chat = server.chat(dont_ask=True)
    events = chat.ask(model.script(run(r"printf '\033[31mred\033[0m\nmore'"), run("exit 3")))
    coloured, failed = of_type(events, "tool_result")
    assert (coloured["summary"], coloured["output"]) == ("red", "red\nmore")
    assert (failed["status"], failed["summary"]) == ("failed", "Exit code 3")


def test_the_agent_reads_its_own_overflowing_output_unasked(server, model):
    chat = server.chat(dont_ask=True)
    (result,) = of_type(chat.ask(model.script(run("seq 100000"))), "tool_result")
    saved = result["output"].partition("saved to: ")[2].split()[0]
    assert statuses(chat.ask(model.script(call("Read", file_path=saved, limit=5)))) == ["succeeded"]


def test_a_call_with_nonsense_for_input_fails_and_the_turn_goes_on(model, chat):
    events = chat.ask(
        model.script(
            call("Edit", file_path=7, old_string=None),
            call("Read", file_path="a\0b"),
            call("NoSuchTool"),
            say("Onward."),
        )
    )
    assert (statuses(events), prose(events)) == (["failed"] * 3, "Onward.")


def test_the_meter_has_the_last_request_and_totals_that_survive_restarts(start_server, model):
    server = start_server()
    chat = server.chat(dont_ask=True)
    inner = model.script(say("Report.", input_tokens=500_000))
    steps = [delegate(inner, run_in_background=False), say("Done.", input_tokens=7000)]
    chat.ask(model.script(*steps))
    first = chat.get()
    assert first["context"] == {"tokens": 7000, "window": 1_000_000}
    assert first["total_tokens"] == 1000 + 500_000 + 7000 + 3 * 50
    assert first["cost_usd"] > 0

    costs = []
    for count, interruption in enumerate([lambda: None, server.stop, server.kill], start=1):
        interruption()
        if server.process.poll() is not None:
            server.start()
        (usage,) = of_type(chat.ask(model.script(say("More.", input_tokens=9000))), "usage")
        costs.append(usage["cost_usd"])
        assert chat.get()["total_tokens"] == first["total_tokens"] + count * 9050
    assert costs == [costs[0]] * 3
    assert chat.get()["cost_usd"] == pytest.approx(first["cost_usd"] + sum(costs))


def test_automatic_compaction_leaves_a_marker(model, chat):
    chat.ask("hello")
    chat.ask(model.script(say("Full.", input_tokens=990_000)))
    assert [marker["kind"] for marker in of_type(chat.ask("more"), "marker")] == ["compacted"]


def test_the_engines_environment_holds_no_jupyter_key(start_server, model):
    server = start_server(env={"JUPYTERHUB_CLIENT_SECRET": "hub-secret", "MY_SETTING": "kept"})
    server.env["NOTEBOOK_URL"] = f"{server.url}?token={server.token}"
    server.restart()
    (result,) = of_type(server.chat(dont_ask=True).ask(model.script(run("env"))), "tool_result")
    assert "MY_SETTING=kept" in result["output"]
    assert server.token not in result["output"]
    assert "hub-secret" not in result["output"]


@pytest.mark.parametrize(
    ("variable", "billing"),
    [
        ("ANTHROPIC_AUTH_TOKEN", "api_key"),
        ("CLAUDE_CODE_OAUTH_TOKEN", "subscription"),
        ("CLAUDE_CODE_USE_FOUNDRY", "cloud"),
    ],
)
def test_a_reply_says_how_it_was_paid_for(start_server, model, variable, billing):
    foundry = {"ANTHROPIC_FOUNDRY_BASE_URL": model.url, "ANTHROPIC_FOUNDRY_API_KEY": "scripted"}
    server = start_server(env={"ANTHROPIC_API_KEY": "", variable: "1", **foundry})
    (ending,) = of_type(server.chat().ask("hello"), "turn_ended")
    assert (ending["outcome"], ending["billing"]) == ("completed", billing)


def test_without_a_sign_in_a_scripts_message_fails_with_the_remedy(start_server):
    server = start_server(env={"ANTHROPIC_API_KEY": ""})
    (ending,) = of_type(server.chat().ask("hello"), "turn_ended")
    assert (ending["outcome"], ending["failure"]["cause"]) == ("failed", "sign_in")
    assert "ANTHROPIC_API_KEY" in ending["failure"]["remedy"]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("mcp__linear__create_issue", "Linear · Create issue"),
        ("mcp__my-server__listOpenFiles", "My server · List open files"),
        ("SendMessage", "Send message"),
    ],
)
def test_tool_names_read_as_english(tmp_path, name, title):
    assert tool_call("call", name, {}, None, tmp_path).title == title


def test_a_bundled_skill_reads_its_own_files_unasked_but_no_link_out_of_them(server, model):
    chat = server.chat()
    chat.ask(prompt := model.script(call("Skill", skill="dataviz")))
    skill = Path(re.search(r"Base directory for this skill: (.*?)\\n", model.heard(prompt))[1])
    reads = call("Read", file_path=str(next(skill.rglob("*.md"))))
    searches = call("Glob", pattern="**/*.md", path=str(skill))
    assert statuses(chat.ask(model.script(reads, searches))) == ["succeeded"] * 2

    (server.home / "private.txt").write_text("private")
    (skill / "link.md").symlink_to(server.home / "private.txt")
    chat.send(model.script(call("Read", file_path=str(skill / "link.md"))))
    chat.answer("deny")
    assert statuses(chat.settle())[-1] == "rejected"


def test_the_agent_is_not_told_to_keep_a_memory_of_its_own(chat, model):
    chat.ask(prompt := model.script(say("ok")))
    assert "MEMORY.md" not in str(model.requests_with(prompt)[-1].body)


def test_the_users_own_commands_are_listed_first_and_then_those_for_analysis(start_server):
    server = start_server()
    write(server.home / ".claude", {"commands/weekly.md": "Write the weekly report."})
    listed = server.json("POST", f"panel/{server.chat().path}/warm", {})["commands"]
    names = [command["name"] for command in listed]
    assert names[:4] == ["weekly", "dataviz", "context", "usage"], names
