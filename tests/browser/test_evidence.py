"""The marks on figures, in the agent's replies and under the Markdown cells that it wrote."""

from playwright.sync_api import expect

from harness.cell_states import CellStates
from harness.look import SERIOUS_FAULTS, check_look
from harness.notebooks import NAME, tool
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.scripts import say

CELLS = (
    "delays = [75] * 93 + [30] * 153 + [2] * 754",
    "late = [delay > 15 for delay in delays]",
    "print(sum(late) / len(late))",
    "sum(delays)",
)
ON_TIME = "1 - sum(late) / len(late)"
REPLY = f"""📈 In 2015, **24.6%** were late, 75.4% on time and 3.8% diverted.

- They lost 13,073 minutes ([cell 4]({NAME}#cell-id=c3))."""


def has_states(place, states):
    for text, state in states.items():
        figure = place.get_by_role("button", name=text, exact=True).first
        expect(figure).to_have_attribute("data-evidence", state)


def test_figures_lead_to_their_runs_and_go_out_of_date(context, agent):
    agent.write(*CELLS)
    notebook = OpenNotebook(context, agent)
    lab, states = notebook.lab, CellStates(notebook.lab)
    agent.succeeds(tool("cell_run", all=True))
    panel = lab.sidebar()
    panel.open_chat(agent.chat)
    summary = tool("cell_insert", cell_type="markdown", source="24.6% are late, and 75.4% are not.")
    panel.ask(agent.server.model.script(tool("kernel_run", code=ON_TIME), summary, say(REPLY)))

    reply = panel.said("diverted")
    doubts = reply.get_by_role("note", name="Doubtful figures")
    line = states.cell(5).get_by_role("note", name="Where the figures came from")
    has_states(reply, {"24.6%": "in_cell", "75.4%": "throwaway", "3.8%": "not_found"})
    expect(reply.get_by_role("button", name="2015")).to_have_count(0)
    expect(doubts.locator("> span")).to_have_text(["No source found: 3.8%", "In no cell: 75.4%"])
    has_states(line, {"24.6%": "in_cell", "75.4%": "throwaway"})
    for name, number in (("24.6%", 3), ("cell 4", 4)):
        reply.get_by_role("button", name=name, exact=True).click()
        expect(states.cell(number)).to_contain_class("jp-mod-active")

    figure = doubts.get_by_role("button", name="75.4%")
    source = reply.get_by_role("group", name="Where 75.4% came from")
    figure.press("Enter")
    expect(source).to_contain_text("0.754")
    check_look(panel)
    assert line.evaluate(SERIOUS_FAULTS) == []
    source.press("Escape")
    expect(figure).to_be_focused()
    figure.press("Enter")
    source.get_by_role("button", name="Keep as cell").click()
    expect(source.get_by_role("status")).to_contain_text("Added as cell 5")
    assert notebook.sources()[4] == ON_TIME
    states.run(5)
    line = states.cell(6).get_by_role("note", name="Where the figures came from")
    for place in (reply, line):
        has_states(place, {"75.4%": "in_cell"})

    states.edit(2, "late = [delay > 60 for delay in delays]")
    states.run(2)
    outdated = {"24.6%": "outdated", "75.4%": "outdated"}
    for place in (reply, line):
        has_states(place, outdated)
    line.get_by_role("button", name="24.6%").click()
    expect(line).to_contain_text("that cell is stale: late changed in cell 2")

    notebook.save()
    with lab.page.expect_response(
        lambda one: f"{agent.chat.id}/evidence" in one.url and "new.ipynb" in one.text()
    ):
        lab.page.evaluate(f"{CONTEXT}.rename('new.ipynb')")
    reply.get_by_role("button", name="13,073").click()
    expect(states.cell(4)).to_contain_class("jp-mod-active")

    lab.reload()
    panel = lab.sidebar()
    panel.open_chat(agent.chat)
    lab.command("docmanager:open", path=f"{lab.path}/new.ipynb")
    has_states(panel.said("diverted"), outdated | {"13,073": "in_cell", "3.8%": "not_found"})
    has_states(line, outdated)
    lab.command("paddock:toggle-cell-states")
    expect(line).to_have_count(0)
