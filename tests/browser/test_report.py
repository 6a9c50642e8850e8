"""Share as a report, from Lab's menu to a browser that is offline."""

import nbformat
from playwright.sync_api import expect

from harness.cell_states import CellStates
from harness.notebooks import PLOT
from harness.open_notebook import OpenNotebook
from harness.pictures import PLOTLY_BARS

TABLE = "import pandas as pd\npd.DataFrame({'<i>minutes</i>': [late * 2]})"
SCRIPT = "from IPython.display import HTML\nHTML('<script>document.body.dataset.ran = 1</script>')"


def test_a_report_offers_to_run_stale_cells_and_opens_offline(context, new_context, agent):
    agent.write("late = 15", TABLE, PLOT, PLOTLY_BARS, SCRIPT)
    stored = nbformat.read(agent.file, 4)
    stored.cells.append(nbformat.v4.new_markdown_cell("# Delays\n\nThe rate is $\\frac{a}{n}$."))
    nbformat.write(stored, agent.file)
    notebook = OpenNotebook(context, agent)
    page = notebook.page
    dialog = page.locator(".jp-Dialog")
    file = agent.folder / "work.report.html"

    def share(doubt, choice):
        page.get_by_role("menuitem", name="File").click()
        page.get_by_role("menuitem", name="Share as a Report").click()
        expect(dialog).to_contain_text(doubt)
        dialog.get_by_role("button", name=choice).click()

    # The dialog counts the cells once, as it opens, so every run must have ended by then.
    for number in range(1, 6):
        CellStates(notebook.lab).run(number)
    notebook.type(0, "0")
    share("2 cells are stale or edited", "Cancel")
    assert not file.exists()
    share("2 cells are stale or edited", "Share as it is")
    expect(notebook.toasts.filter(has_text="some results are in doubt")).to_be_visible()
    with context.expect_page() as opened:
        page.get_by_role("button", name="Open", exact=True).click()
    expect(opened.value.locator("header")).to_contain_text("other results: cell 2.")
    expect(opened.value.locator(".report-plotly .bars .point")).to_have_count(20)
    opened.value.close()
    page.get_by_role("button", name="Download", exact=True).click()
    expect(notebook.toasts).to_have_count(0)

    share("2 cells are stale or edited", "Run stale cells first")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == file.name
    assert download.value.path().read_bytes() == file.read_bytes()

    reader = new_context()
    reader.set_offline(True)
    report, requests, errors = reader.new_page(), [], []
    report.on("request", lambda request: requests.append(request.url))
    report.on("console", lambda message: message.type == "error" and errors.append(message.text))
    report.goto(file.as_uri())
    expect(report.locator("header")).to_contain_text("Not checked from the top.")
    expect(report.locator(".report-warning")).to_have_count(0)
    expect(report.get_by_role("cell", name="300")).to_be_visible()
    expect(report.get_by_text("<i>minutes</i>", exact=True)).to_be_visible()
    expect(report.locator("mfrac")).to_be_visible()
    expect(report.locator(".report-plotly .bars .point")).to_have_count(20)
    assert report.locator("#cell-3 img").evaluate("image => image.naturalWidth") > 0
    expect(report.get_by_text("late = 150")).to_be_hidden()
    report.get_by_text("Code of cell 1").click()
    expect(report.get_by_text("late = 150")).to_be_visible()
    # The user ran every cell and saved, so Jupyter trusts the notebook.
    assert report.evaluate("document.body.dataset.ran") == "1"
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [file.as_uri()]

    from_elsewhere = nbformat.read(agent.file, 4)
    from_elsewhere.metadata.author = "someone else"
    nbformat.write(from_elsewhere, agent.folder / "sent.ipynb")
    agent.server.json("POST", "notebooks/report", {"path": f"{notebook.lab.path}/sent.ipynb"})
    report.goto((agent.folder / "sent.report.html").as_uri())
    expect(report.locator(".report-plotly .bars .point")).to_have_count(20)
    assert report.evaluate("document.body.dataset.ran") is None
    assert errors == []
