"""What Paddock adds to a notebook, and what the panel knows of one."""

import re
import shutil

from playwright.sync_api import expect

from harness.chat import of_type
from harness.look import SERIOUS_FAULTS, check_look
from harness.notebooks import NAME, run_cells, saved_sources, tool
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.scripts import run, say


def test_a_changed_cell_is_marked_until_it_is_kept_or_undone(context, agent):
    agent.write("a = 1", "b = 1", "c = 1")
    agent.succeeds(
        tool("cell_edit", cell_id="c0", source="a = 2"),
        tool("cell_edit", cell_id="c0", source="a = '<b>3</b>'"),
        tool("cell_edit", cell_id="c1", source="b = 2"),
        tool("cell_edit", cell_id="c2", source="c = 2"),
        tool("cell_insert", source="first new"),
        tool("cell_insert", source="second new"),
    )
    assert "paddock" not in agent.file.read_text()
    notebook = OpenNotebook(context, agent)
    marks = notebook.page.get_by_role("group", name="by Paddock")
    expect(marks).to_have_count(5)
    notebook.button(0, "Diff").click()
    expect(marks.first.locator("[data-mark]")).to_have_text(["-a = 1", "+a = '<b>3</b>'"])
    notebook.button(0, "Show turn").click()
    panel = notebook.lab.sidebar()
    expect(panel.said("prompt-")).to_be_in_viewport()
    check_look(panel)
    assert marks.first.evaluate(SERIOUS_FAULTS) == []

    notebook.button(0, "Undo").click()
    notebook.button(1, "Keep").press("Enter")
    notebook.button(3, "Undo").click()
    notebook.type(2, "0")
    expect(marks.first).to_contain_text("then edited")
    expect(notebook.button(2, "Undo")).to_be_hidden()
    notebook.shows("a = 1", "b = 2", "c = 20", "second new")
    notebook.save()
    notebook.lab.reload()
    expect(marks).to_have_count(2)
    notebook.button(2, "Keep all").click()
    expect(marks).to_have_count(0)


def test_the_chip_fix_ask_and_insert_as_cell(context, agent, model):
    agent.write("total = 1\nmean = 2", "1 / 0")
    notebook = OpenNotebook(context, agent)
    page = notebook.page
    notebook.type(0, "")
    page.keyboard.press("Shift+Home")
    page.locator(".jp-cell-toolbar").get_by_title("Ask Paddock").first.click()
    panel = notebook.lab.sidebar()
    chip = panel.root.get_by_role("listitem").filter(has=page.get_by_label("Remove the notebook"))
    expect(chip).to_have_text(f"{NAME}cell 1, 1 line")
    expect(panel.message).to_be_focused()
    first = model.script(say("Try:\n\n```python\nmedian = 3\n```"))
    panel.ask(first)
    assert "at its cell 1 (id c0)" in model.heard(first)
    assert "<selection>\\nmean = 2\\n</selection>" in model.heard(first)
    expect(panel.said(first)).to_contain_text("cell 1")
    check_look(panel)

    panel.button("Insert as cell").click()
    notebook.shows("total = 1\nmean = 2", "median = 3", "1 / 0")
    expect(chip).to_have_text(f"{NAME}cell 2")
    panel.button("Remove the notebook").click()
    expect(chip).to_be_hidden()
    second = model.script(say("Without it."))
    panel.ask(second)
    assert model.heard(second).count("in view") == 1

    notebook.lab.run_cell(2)
    notebook.type(0, "")
    panel.message.fill("my draft")
    model.scripts["It fails with ZeroDivisionError: division by zero"] = [
        tool("cell_edit", cell_id="c1", source="1 / 1"),
        run_cells("c1"),
    ]
    notebook.button(2, "Fix with Paddock").click()
    panel.button("Allow once").click()
    expect(notebook.cells.nth(2).locator(".jp-OutputArea-output")).to_have_text("1.0")
    expect(notebook.button(2, "Fix with Paddock")).to_be_hidden()
    assert "at its cell 3 (id c1)" in model.heard(first)
    expect(panel.message).to_have_value("my draft")

    # The end of the run changes the notebook again, and Lab would ask before closing it.
    panel.wait_until_idle()
    notebook.save()
    notebook.lab.command("application:close")
    expect(chip).to_be_hidden()
    expect(panel.button("Insert as cell")).to_be_hidden()


def test_the_check_button_asks_first_and_leads_to_the_fault(context, agent, model):
    agent.write("open('effect', 'a').write('x')", "1")
    notebook = OpenNotebook(context, agent)
    page = notebook.page
    dialog = page.locator(".jp-Dialog")

    def check(choice):
        page.get_by_title("Check from the top").first.click()
        expect(dialog).to_contain_text("happens again")
        dialog.get_by_role("button", name=choice).click()

    check("Cancel")
    check("Run the check")
    expect(notebook.toasts.filter(has_text="It runs from the top")).to_be_visible()
    notebook.type(1, " + unsaved")
    check("Run the check")
    expect(notebook.toasts).to_have_text([re.compile("Cell 2 fails")])
    page.get_by_role("button", name="Details").click()
    expect(dialog).to_contain_text("Cell 2 fails in a fresh kernel")
    expect(dialog).to_contain_text("name 'unsaved' is not defined")
    assert (agent.folder / "effect").read_text() == "xx"
    assert notebook.lab.cells()[0][1] is None

    model.scripts["Make this notebook run from the top"] = [say("I will.")]
    dialog.get_by_role("button", name="Fix with Paddock").click()
    expect(notebook.lab.sidebar().log).to_contain_text("I will.")


def test_a_cell_that_asks_shows_a_panel_for_the_approval(context, agent, model):
    prompt = model.script(run("touch ran"), tool("cell_insert", source="added"), say("All done."))
    source = f"from paddock_jupyter import Chat\nChat().ask({prompt!r})"
    agent.write(source)
    notebook = OpenNotebook(context, agent)
    notebook.lab.run_cell(0)
    panel = notebook.lab.inline_panel()
    panel.button("Allow once").click()
    expect(notebook.cells.first).to_contain_text("<Reply: ")
    expect(notebook.cells.first).to_contain_text("All done.")
    expect(panel.root).to_be_hidden()
    assert (agent.folder / "ran").exists()
    assert saved_sources(agent.file) == [source, "added"]


def test_the_tour_runs(context, agent, model, pytestconfig):
    shutil.copy(pytestconfig.rootpath / "notebooks/tour.ipynb", agent.file)
    model.scripts["Clean the table"] = [
        tool("kernel_variables", name="sales"),
        tool("cell_insert", source="sales.dropna().groupby('region').revenue.sum().plot.bar();"),
        say("I added a cell."),
    ]
    model.scripts["Which region"] = [say("North.")]
    notebook = OpenNotebook(context, agent)
    notebook.lab.command("notebook:run-all-cells")
    notebook.lab.wait_for_kernel()
    cells = notebook.page.evaluate(f"{CONTEXT}.model.toJSON().cells")
    code = [cell for cell in cells[:-1] if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert "error" not in [output["output_type"] for cell in code for output in cell["outputs"]]
    assert "revenue: float64" in model.heard("Clean the table")
    agent.succeeds(run_cells(cells[-1]["id"]))
    assert of_type(agent.events, "tool_result")[0]["images"]
