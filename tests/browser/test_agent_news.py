"""What the agent is told about a notebook that the user works on in Lab."""

from playwright.sync_api import expect

from harness.notebooks import tool
from harness.open_notebook import OpenNotebook
from harness.waiting import until


def test_runs_and_unsaved_edits_in_lab_reach_the_agent_with_the_old_output(new_context, agent):
    agent.write("late = 1", "print(late * 2)")
    notebook = OpenNotebook(new_context(), agent)
    notebook.lab.command("notebook:run-all-cells")
    expect(notebook.cells.nth(1).locator(".jp-OutputArea-output")).to_have_text("2")
    (outline,) = agent.succeeds(tool("notebook_outline"))
    assert outline.count(", fresh") == 2

    notebook.type(0, "00")
    status = f"notebooks/status?path={agent.folder.name}/work.ipynb"
    until(lambda: agent.server.json("GET", status)["cells"][0]["state"] == "edited")
    notebook.page.keyboard.press("Control+Enter")
    expect(notebook.cells.nth(0).locator(".jp-InputPrompt")).to_have_text("[3]:")
    heard = agent.chat.next_request()
    assert "Edited cell 1 (id c0), which now reads:\\n    late = 100\\n- Ran cell 1." in heard
    assert "cell 2 (`late` changed in cell 1)" in heard

    (rerun,) = agent.succeeds(tool("cell_run", stale=True))
    assert "The output of cell 2 changed.\nWas: 2\nNow: 200" in rerun
