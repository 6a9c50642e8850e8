"""What the model is sent about stale cells, changed outputs and the user's work."""

import json
import re

import nbformat
import pytest

from harness.analyst import analyst_at
from harness.chat import Chat, of_type
from harness.notebooks import Agent, end_sessions, run_cells, tool
from harness.scripts import say

STORY = ("delays = [5, 20, 70, 10]", "late = 15", "n = sum(d > late for d in delays)", "print(n)")
RUN_ALL = tool("cell_run", all=True)
RUN_STALE = tool("cell_run", stale=True)


def news(chat, **fields):
    """The lines about notebooks with which one more turn opens."""
    model = chat.server.model
    prompt = model.script(say("ok"))
    chat.ask(prompt, **fields)
    messages = model.requests_with(prompt)[-1].body["messages"]
    last_reply = max((n for n, one in enumerate(messages) if one["role"] == "assistant"), default=0)
    found = re.findall(r'"(News of the notebook.*?)(?<!\\)"', json.dumps(messages[last_reply:]))
    text = "\n".join(json.loads(f'"{one}"') for one in found)
    return [line for line in text.splitlines() if line.startswith(("- ", "    "))]


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_the_agent_hears_what_the_user_changed_and_brings_it_up_to_date(server, engine):
    agent = Agent(server.chat(engine=engine, dont_ask=True))
    agent.write(*STORY)
    agent.succeeds(RUN_ALL, tool("cell_insert", source="# Done", cell_type="markdown"))
    assert news(agent.chat) == []

    with analyst_at(server, agent.file) as analyst:
        analyst.edit("c1", "late = 60")
        analyst.run("c1")
        analyst.user.run("len(delays)")
        assert news(agent.chat) == [
            "- Edited cell 2 (id c1), which now reads:",
            "    late = 60",
            "- Ran cell 2.",
            "- Ran code that is in no cell of it now:",
            "    len(delays)",
            "- Stale now, so do not rely on their outputs: cells 3, 4 (`late` changed in cell 2).",
        ]
        assert news(agent.chat) == []

        outline, rerun, again = agent.succeeds(tool("notebook_outline"), RUN_STALE, RUN_STALE)
        assert "Cell 2 (id c1) code, ran as [5], fresh, defines late\n" in outline
        assert "(id c2) code, ran as [3], stale (`late` changed in cell 2), defines n\n" in outline
        assert re.findall(r"Cell (\d) \(id \w+\) ran", rerun) == ["3", "4"]
        assert "The output of cell 4 changed.\nWas: 2\nNow: 1" in rerun
        assert again.endswith("No cell is stale, so nothing ran.")

        server.jupyter("POST", f"kernels/{analyst.user.kernel_id}/restart")
        (restarted,) = news(agent.chat)
        assert "The kernel was restarted" in restarted
    end_sessions(server)


def test_each_change_names_the_cells_that_it_made_stale_once(agent):
    agent.write(*STORY, "%time print('same')")
    changes = {
        "cells 3, 4 (`late` changed in cell 2)": tool(
            "cell_edit", cell_id="c1", old="15", new="60", run=True
        ),
        "cells 3, 4 (`delays` changed in cell 1)": tool("notebook_replace", old="70", new="7"),
        "`late`": tool("kernel_run", code="late = 0"),
    }
    agent.succeeds(RUN_ALL)
    for expected, change in changes.items():
        changed, unrelated, rerun = agent.does(change, run_cells("c4"), RUN_STALE)
        assert expected in changed.stale
        assert (unrelated.stale, rerun.stale) == ("", "")
        assert "changed" not in unrelated.text
    moved, back, deleted = agent.does(
        tool("cell_move", cell_id="c1"),
        tool("cell_move", cell_id="c1", after="c0"),
        tool("cell_delete", cell_id="c1"),
    )
    assert moved.stale.startswith("cells 2, 3 (")
    assert back.stale == ""
    assert deleted.stale.startswith("cells 2, 3 (")
    assert news(agent.chat) == []


def test_the_approval_shows_the_planned_code_and_no_other_runs(agent):
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    agent.chat.change(dont_ask=False)
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit("c2", "n = 0")
        agent.begin(RUN_STALE)
        shown = json.dumps(agent.chat.request())
        assert ["n = 0" in shown, "print(n)" in shown, "late = 15" in shown] == [True, True, False]
        analyst.edit("c1", "late = 1")
        agent.chat.answer("allow")
        (result,) = agent.finish()
        assert "no longer those that the user approved" in result.text
        assert analyst.user.run("late, n") == "(15, 2)"


def test_a_rerun_goes_on_past_a_failure_and_reports_it_in_full(agent):
    agent.write("a = 1 / 0", "print(a)", *(f"v{n} = {n}" for n in range(16)))
    (result,) = agent.does(RUN_STALE)
    assert result.failed
    assert "ZeroDivisionError" in result.text
    assert result.text.endswith("Cell 18 (id c17) ran, with no output.\n\nNot run: c1")
    assert of_type(agent.events, "tool_result")[0]["summary"] == "Ran 17 of 18 cells"


def test_a_notebook_in_view_is_followed_and_the_news_is_bounded(agent):
    agent.write(*STORY)
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.run("c0", "c1", "c2", "c3")
        analyst.edit("c1", "late = 60")
        assert analyst.states() == "fresh edited stale stale"
        assert news(agent.chat, focus={"path": analyst.path}) == [
            "- Not run since their last edit: cell 2.",
            "- Stale now, so do not rely on their outputs: cells 3, 4 (`late` changed in cell 2).",
        ]
        with analyst.notebook() as notebook:
            notebook.cells = notebook.cells[:0:-1]
            notebook.cells += [
                nbformat.v4.new_code_cell(f"v{n} = {'x' * 900!r}") for n in range(300)
            ]
        lines = news(agent.chat)
    assert "- Deleted the cells with these ids: c0." in lines
    assert "- Moved cells, so their numbers have changed." in lines
    assert any(line.endswith("17, 18 and 285 more too.") for line in lines)
    assert len("\n".join(lines)) < 3000


def test_a_restarted_server_is_news_and_so_are_edits_while_it_was_down(start_server):
    agent = Agent(start_server().chat(dont_ask=True))
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    fork = agent.chat.fork()
    agent.server.stop()
    agent.file.write_text(agent.file.read_text().replace("late = 15", "late = 60"))
    agent.server.start()
    expected = [
        "- The kernel was restarted or shut down, so the variables that it had are gone.",
        "- Edited cell 2 (id c1), which now reads:",
        "    late = 60",
    ]
    assert news(agent.chat) == expected
    warning, *lines = news(fork)
    assert "reverted or forked" in warning
    assert lines == expected


def test_a_fork_from_an_earlier_message_hears_what_the_later_turns_did(agent):
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    first_reply = agent.chat.message_id("Done.")
    agent.succeeds(
        tool("cell_edit", cell_id="c1", old="15", new="60", run=True),
        tool("kernel_run", code="scratch = 1"),
    )
    fork = Chat(agent.server, agent.chat.do("fork", message_id=first_reply)["id"])
    lines = news(fork)
    assert lines[1:3] == ["- Edited cell 2 (id c1), which now reads:", "    late = 60"]
    assert "    scratch = 1" in lines
    assert fork.next_request().count("It shares its files, notebooks and kernels") == 1


def test_a_revert_does_not_hide_news_that_the_reverted_turn_was_given(agent):
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    end_sessions(agent.server)
    agent.chat.ask(f"Next? {agent.server.model.script(say('ok'))}")
    agent.chat.revert("Next?")
    (line,) = news(agent.chat)
    assert "you may not know of edits, runs or a restart" in line
    assert news(agent.chat) == []


def test_a_notebook_that_cannot_be_read_is_not_passed_over_in_silence(agent):
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    agent.file.write_text("<<<<<<< HEAD")
    prompt = agent.server.model.script(say("ok"))
    agent.chat.ask(prompt)
    sent = json.dumps(agent.server.model.requests_with(prompt)[-1].body)
    assert "could not find out whether the notebook `work.ipynb`" in sent
