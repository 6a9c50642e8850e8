"""A Plotly chart that a tab draws."""

from playwright.sync_api import expect

from harness.notebooks import run_cells, tool
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.pictures import BLUE, PLOTLY_BARS, RED, share_of

FIRST_OUTPUT = f"{CONTEXT}.model.cells.get(0).outputs.get(0)"


def test_the_model_gets_the_picture_that_the_tab_drew(context, agent):
    agent.write(PLOTLY_BARS)
    notebook = OpenNotebook(context, agent)
    # The first chart makes the tab load Plotly, which may take longer than a run waits.
    notebook.lab.run_cell(0)
    notebook.page.wait_for_function(f"{FIRST_OUTPUT}?.data['image/png']")
    read, _, ran = agent.does(
        tool("cell_read", cell_id="c0"),
        tool("cell_edit", cell_id="c0", old="'red'", new="'blue'"),
        run_cells("c0"),
    )
    assert share_of(RED, read.images[0]) > 0.05
    assert share_of(BLUE, ran.images[0]) > 0.05


def test_a_chart_that_the_tab_has_drawn_is_the_same_in_a_check_until_its_data_changes(
    context, agent
):
    agent.write("import plotly.express as px\nys = [1, 2]", "px.line(y=ys)", PLOTLY_BARS)
    notebook = OpenNotebook(context, agent)
    page = notebook.page

    def check():
        page.get_by_title("Check from the top").first.click()
        page.get_by_role("button", name="Run the check").click()

    for index in range(3):
        notebook.lab.run_cell(index)
    for index in (1, 2):
        outputs = f"{CONTEXT}.model.cells.get({index}).outputs"
        page.wait_for_function(f"{outputs}.toJSON().some(one => one.data['image/png'])")
    check()
    expect(notebook.toasts.filter(has_text="no saved output differs")).to_be_visible()
    notebook.type(0, "\nys = [900, -5]")
    check()
    expect(notebook.toasts.filter(has_text="Cell 2 gives another output")).to_be_visible()
