"""The states of the figures that a real engine's agent writes, and what it is told of them."""

import json

import nbformat
import pytest

from harness.analyst import analyst_at
from harness.chat import Chat, outcomes
from harness.notebooks import (
    NAME,
    Agent,
    end_sessions,
    results_of,
    saved_cells,
    session_of,
    tool,
)
from harness.scripts import run, say

CELLS = (
    "delays = [75] * 93 + [30] * 153 + [2] * 754",
    "late = [delay > 15 for delay in delays]",
    "print(sum(late) / len(late))",
    "sum(delays)",
)
LATER = "late = [delay > 60 for delay in delays]"
ON_TIME = "1 - sum(late) / len(late)"
ANALYSIS = (
    tool("cell_run", all=True),
    tool("kernel_run", code=ON_TIME),
    say("In 2015, 24.6% were late, 75.4% on time and 3.8% diverted. They lost 13,073 minutes."),
)
AT_FIRST = {"24.6%": "in_cell", "75.4%": "throwaway", "3.8%": "not_found", "13,073": "in_cell"}
AFTER_THE_EDIT = AT_FIRST | {"24.6%": "outdated", "75.4%": "outdated"}


def turn(chat, *replies, words=""):
    prompt = chat.server.model.script(*replies)
    assert outcomes(chat.ask(f"{words} {prompt}")) == ["completed"]
    return prompt


def analyse(agent):
    agent.write(*CELLS)
    turn(agent.chat, *ANALYSIS)
    assert states(agent.chat) == AT_FIRST


def claims(chat):
    return {one["text"]: one for one in chat.server.json("GET", f"{chat.path}/evidence")["claims"]}


def states(chat):
    return {text: claim["state"] for text, claim in claims(chat).items()}


def told(chat):
    """The figures that one more turn opens with."""
    prompt = turn(chat, say("ok"))
    messages = chat.server.model.requests_with(prompt)[-1].body["messages"]
    last_reply = max((n for n, one in enumerate(messages) if one["role"] == "assistant"), default=0)
    paragraph = json.dumps(messages[last_reply:]).partition("Doubtful figures that you wrote:")[2]
    lines = paragraph.partition("The user sees")[0].split("\\n")
    return [line.split()[1] for line in lines if line]


def keep(chat, claim):
    return chat.server.http.post(
        f"panel/{chat.path}/output/keep", params={"id": claim["output_id"]}
    )


def in_markdown(agent, name=NAME):
    path = f"{agent.folder.name}/{name}"
    found = agent.server.json("GET", f"panel/notebooks/evidence?path={path}")["claims"]
    return {claim["text"]: claim["state"] for claim in found}


def rename(agent, name):
    folder = agent.folder.name
    session = session_of(agent.server, agent.file)
    agent.server.jupyter("PATCH", f"contents/{folder}/{NAME}", {"path": f"{folder}/{name}"})
    agent.server.jupyter("PATCH", f"sessions/{session['id']}", {"path": f"{folder}/{name}"})
    return agent.folder / name


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_figures_follow_the_notebook_and_the_agent_hears_each_doubt_once(server, engine):
    agent = Agent(chat := server.chat(engine=engine, dont_ask=True))
    analyse(agent)
    rate = claims(chat)["24.6%"]
    assert rate["message_id"] == chat.message_id("were late")
    assert (rate["path"], rate["cell_id"]) == (f"{agent.folder.name}/{NAME}", "c2")
    assert rate["note"] == "Appears in cell 3's output."
    assert told(chat) == ["75.4%", "3.8%"]
    assert told(chat) == []

    with analyst_at(server, agent.file) as analyst:
        analyst.edit("c1", LATER)
        analyst.run("c1")
        assert states(chat) == AFTER_THE_EDIT
        assert "stale: `late` changed in cell 2" in claims(chat)["24.6%"]["note"]
        assert told(chat) == ["24.6%", "75.4%"]

        analyst.run_stale()
        assert states(chat) == AFTER_THE_EDIT
        assert "now gives another value" in claims(chat)["24.6%"]["note"]

        analyst.edit("c1", CELLS[1])
        analyst.run("c1", "c2")
        assert (states(chat)["24.6%"], told(chat)) == ("in_cell", [])
        with analyst.notebook() as notebook:
            del notebook.cells[2]
        assert claims(chat)["24.6%"]["note"] == "It came from a cell that has been deleted."
        assert told(chat) == ["24.6%"]
    end_sessions(server)


def test_keep_as_cell_adds_the_code_once_and_does_not_run_it(agent):
    chat = agent.chat
    analyse(agent)
    found = claims(chat)
    assert [text for text, claim in found.items() if claim["can_keep"]] == ["75.4%"]
    run_id = found["75.4%"]["output_id"]
    source = agent.server.json("GET", f"panel/{chat.path}/output?id={run_id}")
    assert source == {"code": ON_TIME, "text": "0.754"}
    assert keep(chat, found["24.6%"]).status_code == 400
    assert keep(chat, {"output_id": "none"}).status_code == 404

    kept, again = (keep(chat, found["75.4%"]).json() for _ in range(2))
    assert (kept["cell_number"], again["cell_id"]) == (5, kept["cell_id"])
    assert [(cell.source, cell.outputs) for cell in saved_cells(agent.file)[4:]] == [(ON_TIME, [])]
    assert (states(chat), claims(chat)["75.4%"]["can_keep"]) == (AT_FIRST, False)

    with analyst_at(agent.server, agent.file) as analyst:
        analyst.run(kept["cell_id"])
        assert claims(chat)["75.4%"]["note"] == "Appears in cell 5's output."
    end_sessions(agent.server)
    assert states(chat)["75.4%"] == "in_cell"
    analyst.edit("c1", LATER)
    assert states(chat) == AFTER_THE_EDIT


def test_a_number_that_a_cell_shows_too_is_in_that_cell(agent):
    agent.write(CELLS[0], "len(delays)", "min(delays)")
    look = tool("kernel_run", code="len(delays), len(set(delays)) - 1")
    turn(agent.chat, tool("cell_run", all=True), look, say("All `1,000` fall into 2 groups."))
    assert states(agent.chat) == {"1,000": "in_cell", "2": "throwaway"}


def test_a_cited_cell_is_the_only_source_and_other_tools_are_no_cells(agent):
    chat = agent.chat
    agent.write(*CELLS)
    agent.succeeds(tool("cell_run", all=True))
    reader = Chat(agent.server, project_id=chat.get()["project_id"], dont_ask=True)
    cite = f"[cell 3]({NAME}#cell-id=c2)"
    reply = f"Not 12.5% but 24.6% ({cite}). The sum is 13,073 ({cite}). The product is 5,535."
    read = tool("cell_read", cell_ids=["c2", "c3"])
    turn(reader, read, run("expr 123 '*' 45"), say(reply), words="Is it 12.5%?")
    assert {text: claim["note"] for text, claim in claims(reader).items()} == {
        "24.6%": "Appears in cell 3's output.",
        "13,073": "Not found in the output of the cell that it cites.",
        "5,535": "Appears in the output of a shell command, but was not found in a cell.",
    }
    assert not any(claim["can_keep"] for claim in claims(reader).values())


def test_the_agents_figures_in_markdown_cells_are_checked_as_it_writes_them(agent):
    agent.write(*CELLS)
    text = "## 2. Findings\n\n24.6% are late, and 3.8% are diverted."
    insert = tool("cell_insert", source=text, cell_type="markdown")
    prompt = turn(agent.chat, tool("cell_run", all=True), insert, say("Done."))
    inserted = results_of(agent.server.model, prompt)[-1].text
    assert "- 3.8% in Markdown cell 5" in inserted
    assert "24.6%" not in inserted
    assert in_markdown(agent) == {"24.6%": "in_cell", "3.8%": "not_found"}
    assert told(agent.chat) == []

    cell_id = saved_cells(agent.file)[-1].id
    (edited,) = agent.succeeds(tool("cell_edit", cell_id=cell_id, old="3.8%", new="4.1%"))
    assert "- 4.1% in Markdown cell 5" in edited
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit(cell_id, text.replace("3.8%", "4.1%") + " My own guess is 41.7%.")
        analyst.edit("c1", LATER)
        analyst.run("c1")
    assert in_markdown(agent) == {"24.6%": "outdated", "4.1%": "not_found"}
    assert told(agent.chat) == ["24.6%"]


def test_a_fork_a_revert_and_a_clear_keep_the_states_and_tell_what_is_remembered(agent):
    chat = agent.chat
    analyse(agent)
    fork = chat.fork()
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit("c1", LATER)
        analyst.run("c1")
    assert states(fork) == AFTER_THE_EDIT
    assert told(fork) == ["24.6%", "75.4%", "3.8%"]

    turn(chat, say("And 55.5% were full."), words="What else?")
    assert states(chat) == AFTER_THE_EDIT | {"55.5%": "not_found"}
    chat.revert("What else?")
    assert states(chat) == AFTER_THE_EDIT
    assert told(chat) == ["24.6%", "75.4%", "3.8%"]
    chat.do("clear")
    assert (told(chat), told(chat), states(chat)) == ([], [], AFTER_THE_EDIT)


def test_states_outlive_a_rename_the_kernel_and_the_server(start_server):
    server = start_server()
    agent = Agent(chat := server.chat(dont_ask=True))
    analyse(agent)
    agent.succeeds(tool("cell_insert", source="Late: 24.6%", cell_type="markdown"))
    server.jupyter("POST", f"kernels/{session_of(server, agent.file)['kernel']['id']}/restart")
    assert states(chat) == AT_FIRST

    file = rename(agent, "flights.ipynb")
    nbformat.write(nbformat.v4.new_notebook(), agent.file)
    for change in (lambda: None, server.restart):
        change()
        assert states(chat) == AT_FIRST
        paths = {claim["path"] for claim in claims(chat).values()}
        assert paths == {f"{agent.folder.name}/{file.name}", None}
        assert in_markdown(agent, file.name) == {"24.6%": "in_cell"}
    assert told(chat) == []

    notebook = nbformat.read(file, as_version=4)
    notebook.cells[1].source = LATER
    nbformat.write(notebook, file)
    assert states(chat) == AFTER_THE_EDIT
    file.unlink()
    assert "in_cell" not in states(chat).values()


def test_a_chat_without_notebooks_gets_no_marks(chat):
    turn(chat, say("Everest is 8,849 m high."))
    assert chat.server.json("GET", f"panel/{chat.path}/evidence") == {"claims": []}
    assert told(chat) == []


def test_a_figure_is_out_of_date_once_its_number_has_moved_to_another_row(agent):
    table = "pd.DataFrame({'late': rates}, index=['AA', 'UA', 'DL'])"
    agent.write("import pandas as pd\nrates = [0.2461, 0.0932, 0.1877]", table, "tuple(rates)")
    reply = "AA has 24.6% late, and DL has 18.8% ([cell 2](#cell-id=c1)). UA has 9.3%."
    turn(agent.chat, tool("cell_run", all=True), say(reply))
    assert set(states(agent.chat).values()) == {"in_cell"}
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit("c0", "import pandas as pd\nrates = [0.0932, 0.2461, 0.1877]")
        analyst.run_stale()
    assert states(agent.chat) == {"24.6%": "outdated", "18.8%": "in_cell", "9.3%": "outdated"}


def test_a_copy_of_the_notebook_does_not_stand_in_for_a_deleted_cell(agent):
    analyse(agent)
    (agent.folder / "copy.ipynb").write_text(agent.file.read_text())
    agent.succeeds(tool("notebook_outline", "copy.ipynb"), tool("cell_delete", cell_id="c2"))
    assert claims(agent.chat)["24.6%"]["note"] == "It came from a cell that has been deleted."


def test_an_output_from_an_earlier_kernel_is_not_passed_off_as_current(agent):
    analyse(agent)
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit("c2", "")
    end_sessions(agent.server)
    found = claims(agent.chat)
    assert found["24.6%"]["state"] == "outdated"
    assert "may be out of date" in found["13,073"]["note"]
