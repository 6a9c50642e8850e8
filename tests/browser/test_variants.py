"""Trying, comparing, adopting and discarding variants in Lab."""

import pytest
from playwright.sync_api import expect

from harness import variants
from harness.lab import Lab
from harness.look import check_look
from harness.notebooks import run_cells, saved_sources, tool, user_at
from harness.open_notebook import OpenNotebook
from harness.scripts import say
from harness.waiting import until

LOAD = "open('loads', 'a').write('.')\nimport pandas as pd\ndelays = pd.Series([5, 20, 70, 10, 35])"
CHART = "delays.gt(late).value_counts().plot.bar(figsize=(3, 2));"
TABLE = "delays[delays > late].to_frame('delay')"


@pytest.fixture(autouse=True)
def _end_variants(server):
    """A variant that a failed test leaves would count towards the next test's limit."""
    yield
    variants.discard_all(server)


def ask_for_limit(panel, model, name, late):
    edit = tool("cell_edit", name, cell_id="c1", source=f"late = {late}")
    panel.ask(model.script(edit, run_cells("c1", "c2", "c3", path=name), say(f"Tried {late}.")))


def test_two_variants_are_compared_and_one_is_adopted(context, agent, model):
    agent.write(LOAD, "late = 15", CHART, TABLE, "# Notes")
    agent.succeeds(tool("cell_run", all=True))
    notebook = OpenNotebook(context, agent)
    lab, page = notebook.lab, notebook.page
    panel = lab.sidebar()
    panel.open_chat(agent.chat)
    original = page.get_by_role("tabpanel", name="work.ipynb", exact=True)
    strip = panel.root.get_by_role("note", name="Variants")

    panel.said("Done.").hover()
    panel.button("Try a variant").click()
    expect(panel.dialog).to_contain_text("All other files are shared")
    check_look(panel)
    panel.button("Start variant").click()
    expect(strip).to_contain_text("work-variant-1.ipynb", timeout=60_000)
    ask_for_limit(panel, model, "work-variant-1.ipynb", 30)

    # The second starts from the original's toolbar, and gets the edit that is not yet saved.
    lab.command("docmanager:open", path=f"{lab.path}/work.ipynb")
    notebook.type(4, " of mine")
    original.get_by_role("button", name="Try a variant").click()
    panel.button("Start variant").click()
    expect(strip).to_contain_text("work-variant-2.ipynb", timeout=60_000)
    assert saved_sources(agent.folder / "work-variant-2.ipynb")[4] == "# Notes of mine"
    ask_for_limit(panel, model, "work-variant-2.ipynb", 60)
    check_look(panel)

    strip.get_by_role("button", name="Compare").click()
    comparison = page.get_by_role("tabpanel", name="Compare work.ipynb")
    charts = comparison.locator("img")
    expect(charts).to_have_count(3)
    assert len({chart.get_attribute("src") for chart in charts.all()}) == 3
    # A picture has no size, and so another place, until it has loaded.
    until(lambda: charts.evaluate_all("charts => charts.every(chart => chart.naturalWidth > 0)"))
    assert len({chart.bounding_box()["y"] for chart in charts.all()}) == 1
    rows = [table.locator("tbody tr").count() for table in comparison.get_by_role("table").all()]
    assert rows == [3, 2, 1]

    lab.command("docmanager:open", path=f"{lab.path}/work.ipynb")
    notebook.type(4, ", too")
    original.get_by_role("button", name="Compare").click()
    dialog = page.locator(".jp-Dialog")
    comparison.get_by_role("button", name="Adopt work-variant-1.ipynb").click()
    expect(dialog).to_contain_text("Change cell 2 late = 15")
    dialog.get_by_role("button", name="Adopt").click()
    expect(panel.log).to_contain_text("Adopted 3 cells and 1 variable from work-variant-1.ipynb")
    expect(comparison.get_by_role("group", name="Cell 2 of work.ipynb")).to_contain_text("30")
    expect(strip).to_contain_text("2 variants of work.ipynb")
    original_cells = page.locator(".jp-NotebookPanel").first.locator(".jp-Cell")
    expect(original_cells.nth(1)).to_contain_text("late = 30")
    expect(original_cells.nth(1)).not_to_contain_class("jp-mod-dirty")
    check_look(panel)

    # The other variant now conflicts with what was adopted.
    comparison.get_by_role("button", name="Adopt work-variant-2.ipynb").click()
    expect(dialog.get_by_role("checkbox", checked=False)).to_have_count(4)
    dialog.get_by_role("button", name="Tick all").click()
    expect(dialog.get_by_role("checkbox", checked=True)).to_have_count(4)
    dialog.get_by_role("button", name="Cancel").click()

    comparison.get_by_role("button", name="Discard work-variant-2.ipynb").click()
    dialog.get_by_role("button", name="Discard").click()
    expect(charts).to_have_count(0)
    expect(strip).to_contain_text("1 variant of work.ipynb")
    expect(page.get_by_role("tab", name="work-variant-2.ipynb")).to_have_count(0)
    assert len(variants.session_paths(agent.server)) == 2

    lab.command("docmanager:open", path=f"{lab.path}/work.ipynb")
    notebook.shows(LOAD, "late = 30", CHART, TABLE, "# Notes of mine, too")
    with user_at(agent.server, agent.file) as user:
        assert user.run("late", store_history=False) == "30"
        panel.button("Rewind the adoption").click()
        expect(panel.dialog).to_contain_text("late")
        panel.dialog.get_by_role("button", name="Rewind").click()
        notebook.shows(LOAD, "late = 15", CHART, TABLE, "# Notes of mine, too")
        expect(panel.dialog).to_have_count(0)
        assert user.run("late", store_history=False) == "15"
    notebook.saves_without_a_dialog()
    assert (agent.folder / "loads").read_text() == "."


def test_a_notebook_with_no_chat_gets_a_variant_from_its_toolbar(context, agent):
    agent.write("late = 15", "print(late * 2)")
    notebook = OpenNotebook(context, agent)
    lab, page = notebook.lab, notebook.page
    lab.run_cell(0)
    expect(notebook.cells.first).to_contain_text("[1]")
    page.get_by_role("button", name="Try a variant").click()
    page.get_by_role("button", name="Start variant").click()
    expect(page.get_by_role("tab", name="work-variant-1.ipynb")).to_be_visible(timeout=60_000)
    lab.command("docmanager:open", path=f"{lab.path}/work-variant-1.ipynb")
    lab.run_cell(1)
    copy = page.get_by_role("tabpanel", name="work-variant-1.ipynb")
    expect(copy.locator(".jp-OutputArea-output")).to_have_text("30")
    notebook.save()

    with page.expect_response(lambda reply: "paddock-compare" in (reply.request.post_data or "")):
        copy.get_by_role("button", name="Compare").click()
    lab.reload()
    page.get_by_role("tab", name="Compare work.ipynb").click()
    comparison = page.get_by_role("tabpanel", name="Compare work.ipynb")
    expect(comparison.get_by_role("group", name="Cell 2 of work-variant-1")).to_contain_text("30")
    comparison.get_by_role("button", name="Discard work-variant-1.ipynb").click()
    page.locator(".jp-Dialog").get_by_role("button", name="Discard").click()
    expect(comparison).to_contain_text("no variants now")


def test_notebook_7_compares_adopts_and_discards_and_text_stays_text(context, agent):
    markup = "<img src=x onerror='window.hasRun = true'>"
    agent.write("late = 15", "from IPython.display import HTML\nHTML(f'<b>{late}</b>')")
    agent.succeeds(tool("cell_run", all=True))
    variant = variants.start(agent)
    variant.succeeds(
        variant.tool("cell_edit", cell_id="c0", source=f'late = "{markup}"'),
        variant.tool("cell_run", all=True),
    )
    lab = Lab(context, agent.server, agent.folder).open_notebook_7(agent.file.name)
    page = lab.page
    lab.sidebar()
    page.get_by_role("button", name="Compare").click()
    comparison, dialog = page.locator(".paddock-compare"), page.locator(".jp-Dialog")
    cell = comparison.get_by_role("group", name="Cell 1 of work-variant-1.ipynb")
    expect(cell).to_contain_text(markup)
    expect(cell).to_be_in_viewport()
    expect(comparison.locator("img")).to_have_count(1)
    expect(comparison.locator("[onerror]")).to_have_count(0)

    comparison.get_by_role("button", name="Adopt work-variant-1.ipynb").click()
    expect(dialog).to_contain_text("Change cell 1 late = 15")
    dialog.get_by_role("button", name="Adopt").click()
    expect(page.locator(".jp-Notebook .jp-Cell").first).to_contain_text(markup)
    comparison.get_by_role("button", name="Discard work-variant-1.ipynb").click()
    dialog.get_by_role("button", name="Discard").click()
    expect(comparison).to_contain_text("no variants now")
    assert page.evaluate("window.hasRun") is None
