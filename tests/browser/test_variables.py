"""An analyst gets variables back after a destructive turn, and after a killed kernel."""

import psutil
from playwright.sync_api import expect

from harness.cell_states import CellStates
from harness.look import SERIOUS_FAULTS, check_look
from harness.notebooks import tool, user_at
from harness.open_notebook import OpenNotebook
from harness.scripts import say

CELLS = (
    "import pandas as pd\ndf = pd.DataFrame({'delay': [5, None, 20]})\n"
    "_ = open('trace', 'a').write('ran')",
    "import sqlite3\ncon = sqlite3.connect(':memory:')",
    "limit = 15",
    "print(len(df), 'rows')",
)
DESTROY = tool("cell_insert", source="df.drop(index=1, inplace=True)\nlimit = 60", run=True)


def test_a_destructive_turn_is_rewound_and_a_killed_kernel_is_restored(context, agent):
    agent.write(*CELLS)
    notebook = OpenNotebook(context, agent)
    lab, page, model = notebook.lab, notebook.page, agent.server.model
    states, panel = CellStates(lab), lab.sidebar()
    states.run_all()
    states.shows("No stale cells", {})

    def in_kernel(code):
        with user_at(agent.server, agent.file) as user:
            return user.run(code, store_history=False)

    panel.send(model.script(DESTROY, say("I dropped the gaps.")))
    panel.button("Allow for this chat").click()
    expect(panel.log).to_contain_text("1 file and 2 variables changed")
    panel.wait_until_idle()
    in_kernel("limit = 30")
    panel.button("Rewind step").click()
    variables = panel.dialog.get_by_role("list", name="Variables of work.ipynb")
    expect(variables.get_by_role("checkbox", name="Restore df")).to_be_checked()
    limit = variables.get_by_role("checkbox", name="Restore limit changed since")
    expect(limit).not_to_be_checked()
    expect(variables).to_contain_text("con cannot be restored: it is or holds a connection")
    check_look(panel)
    limit.check()
    panel.dialog.get_by_role("checkbox", name="Afterwards, rerun the cells").check()
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound 1 file and 2 variables")
    notebook.shows(*CELLS)
    expect(states.cell(2).locator(".jp-InputPrompt")).to_have_text("[6]:")
    states.shows("No stale cells", {})
    assert in_kernel("len(df), limit") == "(3, 15)"

    panel.ask(model.script(tool("kernel_run", code="len(df)"), say("Three.")))
    psutil.Process(int(in_kernel("__import__('os').getpid()"))).kill()
    page.locator(".jp-Dialog").get_by_role("button", name="Ok").click()
    bar = page.get_by_role("region", name="Saved variables")
    expect(bar).to_contain_text("Paddock saved 4 variables")
    assert bar.evaluate(SERIOUS_FAULTS) == []
    assert in_kernel("'df' in dir()") == "False"

    # The offer outlasts a reload, and works for a notebook that has no kernel at all.
    notebook.save()
    lab.reload()
    lab.wait_for_kernel()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    bar.get_by_role("button", name="Restore variables").press("Enter")
    expect(bar).to_contain_text(
        "Restored 4 variables. Not restored: con (it is or holds a connection)."
    )
    states.shows("1 stale", {2: "stale"})
    expect(bar.get_by_role("button", name="Rerun the cells that made them")).to_be_focused()
    page.keyboard.press("Enter")
    states.shows("No stale cells", {})
    expect(bar).to_be_hidden()
    states.run(4)
    expect(states.cell(4).locator(".jp-InputPrompt")).to_have_text("[2]:")
    expect(states.cell(4)).to_contain_text("3 rows")
    assert (agent.folder / "trace").read_text() == "ran"
