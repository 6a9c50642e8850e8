"""Changes and Review in a place of their own, and reverting one cell there."""

import pytest
from playwright.sync_api import expect

from harness.folders import repository
from harness.hands import Keyboard, Mouse
from harness.lab import ChangesTab, Lab
from harness.look import check_look_in_both_themes
from harness.notebooks import NAME, saved_sources, tool
from harness.waiting import until

CHART = "import matplotlib.pyplot as plt\nplt.figure(figsize=(3, 2))\nplt.plot([1, rate, 2]);"
PANEL = "[...jupyterapp.shell.widgets('main')].find(widget => widget.context)"


@pytest.fixture
def changed(agent):
    """An agent whose last turn edited the first cell, and so changed the others' outputs."""
    agent.write("rate = 1", "print('mean', rate * 1.25, 'of 3 rows')", CHART)
    agent.succeeds(tool("cell_run", all=True))
    repository(agent.folder, {})
    agent.succeeds(tool("cell_edit", cell_id="c0", source="rate = 3"), tool("cell_run", all=True))
    return agent


def test_a_narrow_panel_opens_changes_in_a_tab_that_reverts_a_cell(context, changed):
    lab = Lab(context, changed.server, changed.folder).open()
    page, panel = lab.page, lab.sidebar()
    panel.open_chat(changed.chat)
    lab.command("docmanager:open", path=f"{lab.path}/{NAME}")
    lab.wait_for_kernel()
    panel.button("Changes").last.click()
    tab = ChangesTab(lab, "Changes")
    expect(page.locator("#jp-main-dock-panel #paddock-changes")).to_be_visible()
    expect(tab.group("Code changed")).to_contain_text("+rate = 3")
    rerun = tab.group("Only the output changed")
    expect(rerun.get_by_role("deletion")).to_have_text(["1.25"])
    expect(rerun.get_by_role("insertion")).to_have_text(["3.75"])
    tab.button("Where the pictures differ").click()
    expect(rerun.get_by_role("img", name="Only what differs")).to_be_visible()
    check_look_in_both_themes(tab)

    tab.button("Revert cell 2").click()
    expect(tab.dialog).to_contain_text("the code and outputs that it had before this turn")
    tab.button("Revert").click()
    expect(rerun.get_by_role("status").first).to_have_text("Reverted")
    cell = f"{PANEL}.content.model.cells.get"
    page.wait_for_function(f"String({cell}(1).outputs.toJSON()[0]?.text).includes('1.25')")

    page.evaluate(f"{cell}(0).sharedModel.setSource('rate = 3 # unsaved')")
    tab.button("Revert cell 1").click()
    expect(tab.dialog.get_by_role("figure", name="The cell now")).to_have_text("rate = 3 # unsaved")
    check_look_in_both_themes(tab)
    page.evaluate(f"{cell}(0).sharedModel.setSource('rate = 3 # unseen')")
    tab.button("Revert anyway").click()
    expect(tab.dialog).to_contain_text("has changed since you were asked")
    expect(tab.dialog.get_by_role("figure", name="The cell now")).to_have_text("rate = 3 # unseen")
    tab.button("Revert anyway").click()
    page.wait_for_function(f"{cell}(0).sharedModel.getSource() === 'rate = 1'")

    tab.root.get_by_role("checkbox", name="Hide output-only changes").check()
    expect(rerun).to_have_text("Only the output changed 2 cells, hidden")
    lab.wait_until_stored('"current":"paddock-changes:paddock-changes"')
    lab.reload()
    expect(rerun).to_have_text("Only the output changed 2 cells, hidden")
    changed.server.json("DELETE", changed.chat.path)
    expect(tab.root).to_contain_text("This chat was deleted")


def test_notebook_7_reviews_below_the_notebook_by_keyboard(context, changed, model):
    lab = Lab(context, changed.server, changed.folder).open_notebook_7(NAME)
    panel = lab.sidebar()
    panel.pick("Access", "Plan")
    expect(panel.button("Review 1")).to_be_visible()
    Keyboard(panel).use(panel.button("Review 1"))
    tab = ChangesTab(lab, "Review")
    keys = Keyboard(tab)
    expect(tab.group("Code changed")).to_be_in_viewport()
    assert tab.root.bounding_box()["width"] > 700
    until(lambda: tab.root.bounding_box()["height"] > 350)
    keys.reach(tab.root.get_by_role("checkbox"))
    lab.page.keyboard.press("Space")
    expect(tab.group("Only the output changed")).to_contain_text("hidden")

    keys.use(tab.button("Comment on cell 1"))
    lab.page.keyboard.type("Why three?\n")
    expect(panel.said("Why three?")).to_be_visible()
    panel.wait_until_idle()
    assert "This chat is in Plan" in model.heard("Why three?")

    keys.use(tab.button("Revert cell 1"))
    keys.use(tab.button("Revert"))
    expect(tab.group("Code changed")).to_have_count(0)
    until(lambda: lab.cells()[0][0] == "rate = 1")
    assert saved_sources(changed.file)[0] == "rate = 1"


def test_a_wide_panel_shows_changes_in_place(context, changed):
    lab = Lab(context, changed.server, changed.folder).open()
    panel = lab.tab()
    panel.open_chat(changed.chat)
    # A plot that arrived later would push the message away from the pointer.
    for turn in (0, 1):
        expect(panel.log.get_by_role("img", name="Plot").nth(turn)).to_be_visible()
    panel.log.get_by_role("group", name="Agent").last.hover()
    fork, rewind = (panel.button(name).last.bounding_box() for name in ("Fork", "Rewind step"))
    assert fork["y"] + fork["height"] <= rewind["y"]
    Mouse(panel).use(panel.button("Changes").last)
    expect(panel.root.get_by_role("region", name="Changes")).to_contain_text("+rate = 3")
    expect(lab.page.locator("#paddock-changes")).to_have_count(0)
    panel.button("Back to the chat").click()
    expect(panel.log).to_be_visible()
