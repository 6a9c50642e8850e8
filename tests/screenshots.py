"""Takes the pictures in docs/images. Run: .venv/bin/python tests/screenshots.py"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from harness.chat import Chat
from harness.chromium import chromium
from harness.lab import Lab
from harness.notebooks import Agent, run_cells, tool
from harness.open_notebook import OpenNotebook
from harness.scripts import Model, say
from harness.server import Server
from harness.stores import store_chats, turn
from paddock_jupyter.testing import demo_script

IMAGES = Path(__file__).parents[1] / "docs/images"


def inline_and_sidebar(lab):
    inline = lab.inline()
    inline.send("Which region sells most?")
    inline.button("Allow once").click()
    inline.wait_until_idle()

    sidebar = lab.sidebar()
    sidebar.button("New chat").click()
    sidebar.send("Total the revenue")
    expect(sidebar.approval).to_be_visible()
    sidebar.button("Waiting on you").click()
    lab.page.mouse.move(0, 0)
    lab.page.screenshot(path=IMAGES / "lab.png")
    return inline.chat("Which region")


def tab(lab, chat):
    server = lab.server
    store_chats(server, [[*turn("Explain a rolling median", "…", 9000)]])
    logs = [turn("Clean the survey export", "…", 172_000), turn("Retention by cohort", "…", 60_000)]
    store_chats(server, logs, server.project("churn")[1])[1].change(starred=True)
    chat.fork().change(title="Without February")
    for side in ("left", "right"):
        lab.command(f"application:toggle-{side}-area")
    panel = lab.tab()
    panel.open_chat(chat)
    panel.attach({"targets.csv": b"region,target"})
    panel.message.fill("Compare these with the targets")
    expect(lab.page.locator(".jp-toast-message")).to_have_count(0)
    panel.said("North leads").hover()
    panel.root.screenshot(path=IMAGES / "tab.png")


def notebook(context, server, model):
    folder, project_id = server.project("regions")
    agent = Agent(Chat(server, folder=folder, project_id=project_id))
    table = "{'North': [12, 13.5, 15], 'South': [9.5, None, 11]}, index=['Jan', 'Feb', 'Mar']"
    agent.write(f"import pandas as pd\n\nsales = pd.DataFrame({table})", "sales.sum()", "")
    model.scripts["Fill the gap"] = [
        tool("cell_edit", cell_id="c1", source="sales = sales.interpolate()\nsales.sum()"),
        tool("cell_edit", cell_id="c2", source="sales.plot(marker='o', figsize=(4.5, 2.6));"),
        run_cells("c0", "c1", "c2"),
        say("I interpolated South's February. Both regions grow, and North grows faster."),
    ]
    opened = OpenNotebook(context, agent)
    panel = opened.lab.sidebar()
    panel.send("Fill the gap and plot it")
    panel.button("Allow once").click()
    panel.wait_until_idle()
    opened.button(1, "Diff").click()
    expect(panel.root).to_contain_text("cell 2")
    opened.page.screenshot(path=IMAGES / "notebook.png")

    model.scripts["Use bars"] = [
        tool("cell_edit", cell_id="c2", source="sales.plot.bar(rot=0, figsize=(4.5, 2.6));"),
        run_cells("c2"),
        tool("kernel_run", code="sales.sum().to_csv('totals.csv', header=False)"),
    ]
    panel.send("Use bars, and save the totals")
    panel.button("Allow for this chat").click()
    panel.wait_until_idle()
    for side in ("left", "right"):
        opened.lab.command(f"application:toggle-{side}-area")
    wide = opened.lab.tab()
    wide.open_chat(panel.chat("Fill the gap"))
    wide.button("Changes").last.click()
    expect(wide.root.get_by_role("img", name="After")).to_be_visible()
    wide.root.screenshot(path=IMAGES / "changes.png")


def routine(lab):
    panel = lab.tab()
    panel.button("New chat").click()
    panel.log.get_by_role("button", name="Notes and routines").click()
    panel.button("Routines").click()
    panel.button("New routine").click()
    panel.root.get_by_label("Name").fill("Morning report")
    panel.root.get_by_label("Prompt").fill(
        "Rerun report.ipynb, and say what changed since yesterday."
    )
    panel.root.get_by_label("Schedule").fill("30 7 * * 1-5")
    panel.root.get_by_label("Time zone").fill("Europe/Berlin")
    panel.root.get_by_label("Enabled").check()
    panel.button("Save").click()
    expect(panel.button("Run now")).to_be_visible()
    expect(panel.root).to_contain_text("Friday")
    panel.root.screenshot(path=IMAGES / "routine.png")


def main(folder, model, browser):
    with Server(folder, model) as server:
        context = browser.new_context(viewport={"width": 1400, "height": 820})
        lab = Lab(context, server, server.root / "sales")
        model.otherwise = demo_script.prepare(lab.folder)
        tab(lab, inline_and_sidebar(lab.open()))
        routine(lab)
        notebook(browser.new_context(viewport={"width": 1400, "height": 820}), server, model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Model() as model, chromium() as browser:
        main(Path(name), model, browser)
