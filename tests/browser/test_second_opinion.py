"""Asking for a second opinion, following its findings and sending one to the agent."""

import pytest
from playwright.sync_api import expect

from harness.cell_states import CellStates
from harness.lab import Lab
from harness.look import check_look
from harness.notebooks import NAME, Agent, tool
from harness.opinions import REVIEW_WORDS, finding, report, script_review
from harness.scripts import call, say

SELECTED_TEXT = """() => {
  const { editor } = jupyterapp.shell.currentWidget.content;
  const { start, end } = editor?.getSelection() ?? {};
  return editor?.getLine(start.line).slice(start.column, end.column);
}"""


@pytest.mark.parametrize(("author", "reviewer"), [("claude", "Codex"), ("codex", "Claude Code")])
def test_the_other_engine_reviews_a_turn(context, server, model, author, reviewer):
    agent = Agent(server.chat(engine=author, dont_ask=True))
    agent.write("rows = [1, 2, None]", "mean = 0")
    agent.succeeds(
        tool("cell_edit", cell_id="c1", source="mean = 3 / len(rows)"),
        call("Write", file_path=str(agent.folder / "data.csv"), content="a,b\n1,2\n3,\n"),
    )
    lab = Lab(context, server, agent.folder).open()
    panel = lab.sidebar()
    panel.open_chat(agent.chat)
    card = panel.log.get_by_role("group", name=f"Second opinion from {reviewer}")

    def confirm():
        expect(panel.dialog).to_contain_text(f"{reviewer} will be sent your request")
        panel.button("Ask").click()

    script_review(model, say("It all looks right."))
    panel.button("Second opinion").click()
    expect(panel.dialog).to_contain_text(reviewer)
    check_look(panel)
    assert model.requests_with(REVIEW_WORDS) == []
    confirm()
    expect(card).to_contain_text("The review failed.")
    expect(card).not_to_contain_text("No problems found")

    pause = model.pause()
    in_cell = finding("The mean counts a <b>missing</b> row", path=NAME, cell_id="c1")
    on_line = finding("A value is blank", path="data.csv", line=3)
    script_review(model, say("Looking ", pause) + report(in_cell, on_line))
    panel.button("Ask again").click()
    confirm()
    expect(card).to_contain_text("Reviewing…")
    expect(panel.message).to_be_focused()
    lab.reload()
    panel = lab.sidebar()
    expect(panel.button("Stop review")).to_be_visible()
    panel.ask(model.script(say("A later turn.")))
    pause.set()
    expect(panel.log.get_by_role("article").first).to_contain_text("2 findings")
    expect(card).to_contain_text(in_cell["title"])
    check_look(panel)

    panel.button("data.csv, line 3").click()
    lab.page.wait_for_function(f"({SELECTED_TEXT})() === '3,'")
    panel.button(f"{NAME}, cell 2").click()
    expect(CellStates(lab).cell(2)).to_contain_class("jp-mod-active")

    panel.button("Send to agent").first.click()
    expect(panel.said(in_cell["title"])).to_contain_text(f"found this in {NAME}, cell 2")
    expect(card.get_by_role("listitem").first.get_by_role("button", name="Sent")).to_be_disabled()
    panel.wait_until_idle()

    panel.button("Rewind step").click()
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(card).to_contain_text("data.csv, line 3 (no longer there)")
    expect(panel.button("data.csv, line 3")).to_have_count(0)
