"""A running cell, links to cells, and `@` for cells and variables."""

import re

import pytest
from playwright.sync_api import expect

from harness.hands import Keyboard, Mouse
from harness.lab import Lab
from harness.look import check_look_in_both_themes
from harness.notebooks import NAME, Agent, run_cells, tool, waits_for
from harness.scripts import say

NOTEBOOK = "[...jupyterapp.shell.widgets('main')].find(widget => widget.context)?.content"
BAR = "bar = tqdm(total=8, desc='Fit', mininterval=0)\nfor _ in range(2): bar.update()"
# Both are measured at one moment, since the transcript may scroll.
PIXELS_BELOW = "(one, other) => one.getBoundingClientRect().y - other.getBoundingClientRect().y"
# Each front end gets one engine and one way of working, so that a few pages cover them all.
SETUPS = [("lab", "claude", Mouse), ("notebook 7", "codex", Keyboard)]


def open_notebook(context, agent, front_end):
    lab = Lab(context, agent.server, agent.folder)
    if front_end == "notebook 7":
        return lab.open_notebook_7(NAME)
    lab.open().command("docmanager:open", path=f"{lab.path}/{NAME}")
    return lab


def shows_cell(page, cell_id):
    page.wait_for_function(f"id => {NOTEBOOK}?.activeCell.model.id === id", arg=cell_id)


def test_a_running_cell_shows_with_its_bars_also_after_a_reload(context, agent):
    rows = "print('<b>rows</b>', flush=True)"
    agent.write(
        "1",
        f"from tqdm import tqdm\n{rows}\n{BAR}\n{waits_for('a')}\nbar.close()",
        f"from tqdm.auto import tqdm\n{BAR}\nbar.update(2)\nprint('epoch 1')\n{waits_for('b')}",
    )
    agent.begin(run_cells("c1", "c2"))
    lab = Lab(context, agent.server, agent.folder).open()
    panel = lab.sidebar()
    panel.open_chat(agent.chat)
    panel.button(re.compile("^Working")).click()
    running = panel.log.get_by_role("group", name="Running cell")
    expect(running).to_contain_text("Cell 2 is running", timeout=60_000)
    expect(running).to_contain_text(re.compile(r"1 of 2<b>rows</b>Fit: 25% 2/8 \["))
    expect(running.get_by_role("progressbar")).to_have_attribute("value", "0.25")
    expect(running.get_by_role("timer")).not_to_have_text(re.compile("^0:0[01]$"))
    check_look_in_both_themes(panel)

    lab.reload()
    lab.sidebar()
    expect(running).to_contain_text("Fit: 25% 2/8")
    assert running.get_by_role("timer").inner_text() not in ("0:00", "0:01")

    (agent.folder / "a").touch()
    expect(running).to_contain_text(re.compile(r"Cell 3 is running.*Fit: 50% 4/8.*epoch 1"))
    expect(running.get_by_role("progressbar")).to_have_attribute("value", "0.5")
    expect(running).to_be_in_viewport(ratio=1)
    running.get_by_role("button", name="Cell 3").click()
    lab.page.wait_for_function(f"{NOTEBOOK}?.activeCell?.model.id === 'c2'")
    (agent.folder / "b").touch()
    agent.finish()
    expect(running).to_have_count(0)


@pytest.mark.parametrize(("front_end", "engine", "hands"), SETUPS)
def test_mentions_of_cells_and_variables_go_both_ways(context, server, front_end, engine, hands):
    agent, model = Agent(server.chat(engine=engine, dont_ask=True)), server.model
    agent.write("revenue = [1]", "total = 2", "# the plot", waits_for("go"))
    (agent.folder / "revenue.csv").touch()
    reply = f"Cell 2 adds, cell `c2` draws, [this]({NAME}#cell-id=c0) loads, and cell 9 is none."
    agent.chat.ask(model.script(tool("cell_run", through="c1"), say(reply)))
    lab = open_notebook(context, agent, front_end)
    page, panel = lab.page, lab.sidebar()
    panel.open_chat(agent.chat)
    hands, said = hands(panel), panel.said("adds")
    links = said.get_by_title("Go to this cell")
    expect(links).to_have_text(["Cell 2", "c2", "this"])

    lab.wait_for_kernel()
    page.evaluate(f"{NOTEBOOK}.moveCell(1, 3)")
    for link, cell_id in zip(links.all(), ("c1", "c2", "c0"), strict=True):
        said.focus()
        hands.use(link)
        shows_cell(page, cell_id)

    options = panel.root.get_by_role("option")
    panel.message.press_sequentially("Plot @rev")
    variable = re.compile("^revenue (list|set in cell 1)")
    expect(options).to_have_text([variable, "revenue.csv", "Cell 1 revenue = [1]"])
    check_look_in_both_themes(panel)
    hands.complete(options.first)
    panel.message.press_sequentially("in @cell4")
    expect(options.first).to_have_text("Cell 4 total = 2")
    hands.complete(options.first)
    expect(panel.message).to_have_value("Plot @revenue in @cell-4 ")
    page.evaluate(f"{NOTEBOOK}.moveCell(3, 0)")
    prompt = model.script(say("Understood."))
    panel.message.press_sequentially(f"{prompt}\n")
    expect(panel.said("Understood.")).to_be_visible()
    panel.wait_until_idle()
    sent = f"Plot [revenue]({NAME}#variable=revenue) in [cell 4]({NAME}#cell-id=c1) "
    assert sent in model.heard(prompt)
    expect(panel.said(prompt)).to_contain_text(f"Plot revenue in cell 4 {prompt}")
    mention = panel.said(prompt).get_by_text("revenue", exact=True)
    words = panel.said(prompt).get_by_text("Plot").element_handle()
    assert mention.evaluate(PIXELS_BELOW, words) == pytest.approx(0, abs=6)
    panel.message.press("ArrowUp")
    expect(panel.message).to_have_value(f"Plot @revenue in @cell-4 {prompt}")
    panel.message.press("Escape")
    panel.said(prompt).focus()
    hands.use(panel.said(prompt).get_by_role("button", name="cell 4"))
    shows_cell(page, "c1")

    lab.run_cell(3)
    lab.wait_for_kernel("busy")
    panel.message.press_sequentially("@tot")
    expect(options.first).to_contain_text("total set in cell 1")
    (agent.folder / "go").touch()
    panel.message.clear()

    page.evaluate(f"{NOTEBOOK}.model.sharedModel.deleteCell(0)")
    said.focus()
    hands.use(links.first)
    expect(panel.root.get_by_role("alert")).to_have_text(f"That cell is no longer in {NAME}.")
