"""Takes the pictures in docs/images. Run: .venv/bin/python tests/screenshots.py"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from harness import flights, variants
from harness.assisted_notebook import AssistedNotebook
from harness.cell_states import CellStates
from harness.chat import Chat
from harness.chromium import chromium
from harness.lab import ChangesTab, Lab
from harness.notebooks import Agent, notebook_of, run_cells, tool, user_at, waits_for
from harness.open_notebook import OpenNotebook
from harness.scripts import Model, say
from harness.server import Server
from harness.stores import store_chats, turn
from paddock_jupyter.demo import project, script

IMAGES = Path(__file__).parents[1] / "docs/images"


def changed_assumption(lab):
    lab.command("docmanager:open", path=f"{lab.path}/{project.NOTEBOOK}")
    lab.command("application:toggle-left-area")
    panel = lab.sidebar()
    panel.send(script.ANALYSE)
    panel.button("Allow once").click()
    expect(panel.button("Rewind step")).to_be_visible()
    assumption = lab.page.get_by_role("textbox").filter(has_text="late_minutes = 15")
    assumption.fill("late_minutes = 60")
    lab.page.keyboard.press("Control+Enter")
    expect(panel.root.get_by_role("note", name="Doubtful figures")).to_be_visible()
    expect(CellStates(lab).count).to_have_text("2 stale")
    lab.page.mouse.move(0, 0)
    lab.page.screenshot(path=IMAGES / "lab.png")
    lab.command("application:toggle-left-area")
    return panel.chat("How many")


def tab(lab, chat):
    server = lab.server
    store_chats(server, [[*turn("Explain a rolling median", "…", 9000)]])
    logs = [turn("Clean the survey export", "…", 172_000), turn("Retention by cohort", "…", 60_000)]
    store_chats(server, logs, server.project("churn")[1])[1].change(starred=True)
    chat.fork().change(title="Without the winter")
    for side in ("left", "right"):
        lab.command(f"application:toggle-{side}-area")
    panel = lab.tab()
    panel.open_chat(chat)
    panel.attach({"targets.csv": b"airport,target"})
    panel.message.fill("Compare these with the targets")
    expect(lab.page.locator(".jp-toast-message")).to_have_count(0)
    lab.page.mouse.move(0, 0)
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

    model.scripts["North sold 18.5"] = [
        tool("cell_edit", cell_id="c0", old="13.5", new="18.5"),
        run_cells("c0", "c1", "c2"),
    ]
    panel.send("North sold 18.5 in February")
    panel.button("Allow for this chat").click()
    panel.wait_until_idle()
    opened.lab.command("application:toggle-left-area")
    panel.button("Changes").last.click()
    changes = ChangesTab(opened.lab, "Changes")
    expect(changes.root.get_by_role("img", name="After")).to_be_visible()
    opened.page.set_viewport_size({"width": 1400, "height": 840})
    changes.root.screenshot(path=IMAGES / "changes.png")


def working_together(context, server, model):
    folder, project_id = server.project("demand")
    agent = Agent(Chat(server, folder=folder, project_id=project_id))
    # The last fold takes until the picture has been taken.
    (folder / "forecast.py").write_text(
        "import time\n\ndef score(days, fold):\n    time.sleep(0.5)\n"
        f"    if fold == 3: exec({waits_for('go')!r})\n    return 9.4 - fold * 0.3\n"
    )
    load = "import pandas as pd\n\ndays = pd.DataFrame({'orders': [112, 98, 131, 140, 127]})"
    agent.write(f"{load}\ndays.describe().T")
    split = "train = days.sample(frac=0.8, random_state=1)\nlen(train)"
    fit = (
        "from forecast import score\nfrom tqdm.auto import tqdm\n\n"
        "for fold in tqdm(range(5), desc='Folds'):\n"
        "    print(f'fold {fold + 1}: error {score(train, fold):.1f}')"
    )
    model.scripts["Forecast the orders"] = [
        run_cells("c0"),
        [
            *say("Cell 1 loads the orders. I will split them and fit a model."),
            *tool("cell_insert", cells=[{"source": split}, {"source": fit}], run=True),
        ],
    ]
    lab = OpenNotebook(context, agent).lab
    lab.command("application:toggle-left-area")
    panel = lab.sidebar()
    panel.send("Forecast the orders")
    panel.button("Allow for this chat").click()
    expect(panel.log.get_by_role("group", name="Running cell")).to_contain_text("3/5")
    expect(lab.page.locator(".jp-Notebook")).to_contain_text(re.compile("3/5.*fold 3", re.S))
    panel.send("Wait, split by time")
    expect(panel.button("Send now")).to_be_visible()
    lab.page.mouse.move(0, 0)
    lab.page.screenshot(path=IMAGES / "working-together.png")
    server.stop_chats()


def stale_cells(context, server, model):
    folder, project_id = server.project("flights")
    agent = Agent(Chat(server, folder=folder, project_id=project_id))
    flights.prepare(agent)
    model.scripts["How often are flights late"] = flights.ANALYSIS
    lab = OpenNotebook(context, agent).lab
    lab.command("application:toggle-left-area")
    panel = lab.sidebar()
    panel.send("How often are flights late?")
    panel.button("Allow for this chat").click()
    panel.wait_until_idle()
    keep_all = lab.page.get_by_role("button", name="Keep all").first
    keep_all.click()
    states = CellStates(lab)
    states.edit(2, flights.LATE.replace("15", "60"))
    states.run(2)
    expect(states.count).to_contain_text("3 stale")
    expect(panel.log).to_contain_text("Out of date: 24.6%")
    lab.page.mouse.move(0, 0)
    lab.page.screenshot(path=IMAGES / "stale.png")


def variables(context, server, model):
    folder, project_id = server.project("survey")
    agent = Agent(Chat(server, folder=folder, project_id=project_id))
    table = "{'age': [31, None, 45], 'score': [7, 9, None]}"
    connect = "import sqlite3\n\ncon = sqlite3.connect(':memory:')"
    agent.write(f"import pandas as pd\n\ndf = pd.DataFrame({table})\nlimit = 40", connect, "df")
    clean = "df = df.dropna()\nlimit = 35\nkept = len(df)"
    model.scripts["Clean the table"] = [
        tool("cell_insert", source=clean, run=True),
        say("I dropped the rows with gaps."),
    ]
    opened = OpenNotebook(context, agent)
    lab, page = opened.lab, opened.page
    lab.command("application:toggle-left-area")
    panel, states = lab.sidebar(), CellStates(lab)
    states.run_all()
    states.shows("No stale cells", {})
    panel.send("Clean the table")
    panel.button("Allow for this chat").click()
    panel.wait_until_idle()
    with user_at(server, agent.file) as user:
        user.run("limit = 50")
    panel.button("Rewind step").click()
    expect(panel.dialog).to_contain_text("changed since")
    panel.dialog.screenshot(path=IMAGES / "rewind-variables.png")
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.get_by_role("button", name="Restore variables")).to_be_visible()
    lab.wait_for_kernel()
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "restore-variables.png", clip=_top_of(states.view, 400))


def compared_variants(context, server):
    folder, project_id = server.project("traffic")
    agent = Agent(Chat(server, folder=folder, project_id=project_id, dont_ask=True))
    noise = "np.random.default_rng(1).normal(0, 9, 120)"
    agent.write(
        f"import numpy as np, pandas as pd\n\nvisits = pd.Series(np.arange(120) / 3 + {noise})",
        "window = 3\ntrend = visits.rolling(window).mean()",
        "trend.plot(figsize=(4, 2.2));",
        "trend.agg(['min', 'max', 'std']).round(1).to_frame('trend').T",
    )
    agent.succeeds(tool("cell_run", all=True))
    for window in ("7", "28"):
        variant = variants.start(agent)
        variant.succeeds(
            variant.tool("cell_edit", cell_id="c1", old="3", new=window),
            variant.tool("cell_run", stale=True),
        )
    opened = OpenNotebook(context, agent)
    opened.lab.sidebar()
    opened.page.get_by_role("tabpanel").get_by_role("button", name="Compare").click()
    for side in ("left", "right"):
        opened.lab.command(f"application:toggle-{side}-area")
    comparison = opened.page.get_by_role("tabpanel", name="Compare work.ipynb")
    expect(comparison.locator("img")).to_have_count(3)
    opened.page.mouse.move(0, 0)
    opened.page.screenshot(path=IMAGES / "variants.png", clip=_top_of(comparison, 640))


def edit_here(context, server, model):
    table = "{'region': ['North', 'South', 'West'], 'total': [9100, 640, 35]}"
    totals = "totals = sales.groupby('region').total.sum()"
    plot = f"{totals}\ntotals.plot.bar(rot=0, figsize=(4.5, 1.8));"
    proposal = plot.replace("rot=0", "rot=0, logy=True, ylabel='Sales'")
    request = "Use a log scale, and label the axis"
    model.one_shot_replies[request] = say(proposal)
    cells = notebook_of(f"import pandas as pd\n\nsales = pd.DataFrame({table})", plot)
    opened = AssistedNotebook(context, server, "Lab", cells)
    opened.lab.command("application:toggle-left-area")
    opened.lab.command("notebook:run-all-cells")
    expect(opened.cell(1).locator("img")).to_be_visible()
    opened.enter(1)
    opened.open_prompt()
    opened.ask(request)
    expect(opened.button("Accept")).to_be_visible()
    opened.cell(1).screenshot(path=IMAGES / "edit-here.png")


def _top_of(locator, height):
    return {**locator.bounding_box(), "height": height}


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
        lab = Lab(context, server, server.root / "flights")
        project.create(lab.folder)
        trust = [sys.executable, "-m", "nbformat.sign", lab.folder / project.NOTEBOOK]
        subprocess.run(trust, env=server.env, check=True)
        script.load(model)
        tab(lab, changed_assumption(lab.open()))
        routine(lab)
        notebook(browser.new_context(viewport={"width": 1400, "height": 820}), server, model)
        variables(browser.new_context(viewport={"width": 1400, "height": 820}), server, model)
        working_together(
            browser.new_context(viewport={"width": 1400, "height": 820}), server, model
        )
        compared_variants(browser.new_context(viewport={"width": 1400, "height": 820}), server)
        edit_here(browser.new_context(viewport={"width": 1000, "height": 820}), server, model)
        stale_cells(browser.new_context(viewport={"width": 1400, "height": 820}), server, model)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Model() as model, chromium() as browser:
        main(Path(name), model, browser)
