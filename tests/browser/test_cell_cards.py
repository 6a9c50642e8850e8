"""The approval cards of the calls that reach many cells."""

import nbformat
from playwright.sync_api import expect

from harness.hands import Keyboard
from harness.lab import Lab
from harness.look import check_look_in_both_themes
from harness.notebooks import NAME, Agent, notebook_of, tool

LONG_LINE = "for one in a_name_that_is_longer_than_the_whole_width_of_the_sidebar: print(one)"
BROKEN_WORDS = """figure => {
  const texts = document.createTreeWalker(figure, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def test_a_card_says_how_far_a_run_or_a_replacement_reaches(context, server, tmp_path):
    agent = Agent(server.chat())
    agent.write(*(f"total = {n}\n{LONG_LINE}" for n in range(200)))
    outside = tmp_path / NAME
    nbformat.write(notebook_of("total = 0"), outside)
    agent.begin(
        tool("cell_run", all=True),
        tool("notebook_replace", str(outside), old="total", new="sum_", whole_word=True),
    )
    panel = Lab(context, server).open().sidebar()
    panel.open_chat(agent.chat)
    expect(panel.approval.get_by_text("200 cells, in this order:")).to_be_in_viewport()
    expect(panel.button("Deny")).to_be_in_viewport()
    code = panel.approval.get_by_role("figure", name="Code")
    rows = panel.approval.locator("summary")
    expect(rows).to_have_text([f"Cell {n + 1} total = {n} 2 lines" for n in range(200)])
    expect(code).to_have_count(0)
    rows.nth(1).click()
    Keyboard(panel).use(rows.nth(2))
    assert code.all_inner_texts() == [f"total = {n}\n{LONG_LINE}" for n in (1, 2)]
    expect(code.first.locator(".hljs-keyword")).to_have_text(["for", "in"])
    assert code.first.evaluate(BROKEN_WORDS) == []
    check_look_in_both_themes(panel)
    panel.button("Unfold all").click()
    expect(code).to_have_count(200)
    expect(panel.button("Deny")).to_be_in_viewport()
    panel.button("Deny").click()
    expect(panel.approval).to_contain_text("In every cell, as a whole word only.")
    panel.button("Deny").click()
    agent.finish()
