"""The marks on stale cells, the count in the toolbar and the Run stale cells button."""

import json
import sys

import nbformat
from playwright.sync_api import expect

from harness.cell_states import VIEW, CellStates
from harness.lab import Lab
from harness.notebooks import NAME, notebook_of, user_at, waits_for
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.scripts import run
from harness.server import write_json

CELLS = ("limit = 15", "double = limit * 2", "print(double)", "print('alone')", "")
STATUS = "**/paddock/api/notebooks/status*"

PADDOCK_JAVASCRIPT = """performance.getEntriesByType('resource')
  .filter(resource => resource.name.includes('paddock-jupyter/static'))
  .reduce((sum, resource) => sum + resource.decodedBodySize, 0)"""
LISTEN = """() => {
  window.changed = [];
  addEventListener('paddock:results-changed', event => changed.push(event.detail.path));
}"""
SAVE_TEXT = """path => jupyterapp.serviceManager.contents
  .save(path, {type: 'file', format: 'text', content: '2'})"""
POSITIONS = f"{VIEW}.content.widgets.map(cell => cell.node.getBoundingClientRect().toJSON())"


def status_requests(page):
    requests = []
    page.on("request", lambda request: "notebooks/status" in request.url and requests.append(1))
    return requests


def test_marks_appear_once_paddock_is_opened_and_follow_what_happens(context, agent):
    agent.write(*CELLS)
    notebook = OpenNotebook(context, agent)
    lab, page = notebook.lab, notebook.page
    states, requests = CellStates(lab), status_requests(page)
    states.run_all()
    states.edit(1, "limit = 60")
    states.run(1)
    notebook.save()
    saved = agent.file.read_bytes()
    assert (requests, states.toolbar.count()) == ([], 0)
    assert 0 < page.evaluate(PADDOCK_JAVASCRIPT) < 50_000

    lab.sidebar()
    states.shows("2 stale", {2: "stale", 3: "stale"})
    expect(states.cell(2)).to_have_accessible_description("Stale: limit changed in cell 1")
    expect(states.marks.first.locator("code")).to_have_text("limit")
    assert not notebook.is_dirty()
    notebook.save()
    assert agent.file.read_bytes() == saved
    states.count.press("Enter")
    expect(states.cell(2)).to_contain_class("jp-mod-active")

    states.run_stale.press("Enter")
    states.shows("No stale cells", {})
    expect(states.cell(3).locator(".jp-OutputArea-output")).to_have_text("120")
    expect(states.run_stale).to_be_hidden()

    notebook.type(0, "")
    positions = page.evaluate(POSITIONS)
    page.keyboard.type("0")
    states.shows("3 stale", {1: "edited", 2: "stale", 3: "stale"})
    assert page.evaluate(POSITIONS) == positions
    page.keyboard.press("Backspace")
    states.shows("No stale cells", {})

    page.evaluate(LISTEN)
    with user_at(agent.server, agent.file) as console:
        console.run("double = 0")
    expect(states.cell(3)).to_have_attribute("data-paddock-state", "stale")
    assert set(page.evaluate("changed")) == {f"{lab.path}/{NAME}"}

    lab.command("paddock:toggle-cell-states")
    expect(states.toolbar).to_be_hidden()
    expect(states.marks).to_have_count(0)
    requests.clear()
    page.evaluate("changed.length = 0")
    states.edit(1, "limit = 1")
    page.wait_for_function("changed.length > 0")
    lab.command("paddock:run-stale-cells")
    expect(states.cell(3).locator(".jp-OutputArea-output")).to_have_text("2")
    assert requests == []
    lab.command("paddock:toggle-cell-states")
    states.shows("No stale cells", {})


def test_failures_are_shown_and_never_look_like_a_fresh_notebook(context, agent):
    agent.write("n = 1", f"{waits_for('go')}\nprint(1 / n)")
    (agent.folder / "go").touch()
    notebook = OpenNotebook(context, agent)
    page, states = notebook.page, CellStates(notebook.lab)
    notebook.lab.sidebar()
    states.shows("Not run yet", {})
    states.run_all()
    states.shows("No stale cells", {})

    page.route(STATUS, lambda route: route.abort())
    states.edit(1, "n = 0")
    states.shows("Cell states unknown", {})
    page.unroute(STATUS)
    with notebook.lab.holding(STATUS) as held:
        states.count.click()
    expect(notebook.toasts).to_contain_text("The Jupyter server cannot be reached")
    expect(states.count).to_have_text("Checking…")
    held[0].continue_()
    states.shows("2 stale", {1: "edited", 2: "stale"})

    (agent.folder / "go").unlink()
    states.run_stale.click()
    expect(states.cell(2).locator(".jp-InputPrompt")).to_have_text("[*]:")
    expect(states.toolbar.get_by_role("button", name="Running…")).to_be_disabled()
    page.evaluate(f"{VIEW}.content.activeCellIndex = 0")
    (agent.folder / "go").touch()
    page.get_by_role("button", name="Go to the cell").click()
    expect(states.cell(2)).to_contain_class("jp-mod-active")
    expect(states.cell(2)).to_contain_text("ZeroDivisionError")
    states.shows("1 stale", {2: "stale"})

    # With no kernel, the button starts one, and the tab connects to it.
    page.evaluate(f"{CONTEXT}.sessionContext.shutdown()")
    states.edit(1, "n = 2")
    states.shows("Not run yet", {})
    states.run_stale.click()
    states.shows("No stale cells", {})
    notebook.lab.wait_for_kernel()
    expect(notebook.toasts.filter(has_text="failed")).to_have_count(0)

    (agent.folder / "go").unlink()
    notebook.lab.run_cell(1)
    states.shows("1 running", {})
    expect(states.run_stale).to_be_hidden()


def test_files_that_change_make_cells_stale_and_marks_never_merge_the_notebook(context, agent):
    (agent.folder / "data.txt").write_text("1")
    agent.write("text = open('data.txt').read()", "print(text)")
    notebook = OpenNotebook(context, agent)
    lab, page, states = notebook.lab, notebook.page, CellStates(notebook.lab)
    lab.sidebar()
    states.run_all()
    states.shows("No stale cells", {})

    page.evaluate(SAVE_TEXT, f"{lab.path}/data.txt")
    states.shows("2 stale", {1: "stale", 2: "stale"})
    states.run_stale.click()
    states.shows("No stale cells", {})
    agent.succeeds(run("echo 3 > data.txt"))
    states.shows("2 stale", {1: "stale", 2: "stale"})

    # A cell whose code is collapsed has its mark too.
    page.evaluate(f"{VIEW}.content.widgets[1].inputHidden = true")
    agent.write("from_another_branch = True")
    states.edit(1, "text = '4'")
    states.shows("2 stale", {1: "edited", 2: "stale"})
    expect(states.marks.last).to_have_text("Stale: text changed in cell 1")
    assert notebook.sources() == ["text = '4'", "print(text)"]


def test_an_old_notebook_through_moves_a_rename_two_views_two_tabs_and_a_restart(context, agent):
    old = notebook_of(*CELLS)
    for cell in old.cells:
        del cell["id"]
    agent.file.write_text(json.dumps(old | {"nbformat_minor": 4}))
    notebook = OpenNotebook(context, agent)
    lab, page, states = notebook.lab, notebook.page, CellStates(notebook.lab)
    lab.sidebar()
    states.run_all()
    states.edit(1, "limit = 60")
    states.run(1)
    states.shows("2 stale", {2: "stale", 3: "stale"})

    page.evaluate(f"{VIEW}.content.moveCell(3, 0)")
    states.shows("2 stale", {3: "stale", 4: "stale"})
    expect(states.marks.first).to_contain_text("changed in cell 2")
    page.evaluate(f"{CONTEXT}.rename('renamed.ipynb')")
    states.run(3)
    states.shows("1 stale", {4: "stale"})
    notebook.save()

    # The marks come back although the sidebar is closed.
    lab.command("application:toggle-right-area")
    lab.reload()
    lab.command("docmanager:open", path=f"{lab.path}/renamed.ipynb")
    states.shows("1 stale", {4: "stale"})

    other = OpenNotebook(context, agent, "renamed.ipynb")
    other_states = CellStates(other.lab)
    other_states.shows("1 stale", {4: "stale"})
    other_states.run(4)
    other_states.shows("No stale cells", {})
    # The first tab still shows the old output.
    states.shows("Cell states unknown", {})
    other.save()
    other.page.close()
    page.evaluate(f"{CONTEXT}.revert()")
    states.shows("No stale cells", {})

    lab.command("docmanager:clone")
    page.evaluate(f"{VIEW}.model.sharedModel.deleteCell(1)")
    expect(page.locator(".paddock-state[data-icon=stale]")).to_have_count(4)
    page.evaluate(f"{VIEW}.close()")
    states.shows("2 stale", {2: "stale", 3: "stale"})

    page.evaluate(f"{CONTEXT}.sessionContext.restartKernel()")
    states.shows("Not run yet", {})
    states.run(1)
    states.shows("2 not run", {2: "not_run", 3: "not_run"})


def test_marks_reach_the_end_of_a_long_windowed_notebook(context, start_server):
    server = start_server()
    settings = server.home / ".jupyter/lab/user-settings/@jupyterlab/notebook-extension"
    write_json(settings / "tracker.jupyterlab-settings", {"windowingMode": "full"})
    lab = Lab(context, server).open()
    lab.sidebar()
    lab.notebook("limit = 15", *(f"v{n} = {n}" for n in range(298)), "print(limit)")
    states = CellStates(lab)
    states.run(1)
    states.run(300)
    states.edit(1, "limit = 60")
    states.run(1)
    expect(states.count).to_have_text("1 stale")
    expect(states.cell(300)).to_be_hidden()
    states.count.click()
    expect(states.cell(300).get_by_role("note")).to_be_in_viewport()
    expect(states.cell(300).get_by_role("note")).to_have_text("Stale: limit changed in cell 1")


def test_notebook_7_with_another_language_and_then_another_kernel(context, server):
    argv = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Bash", "language": "bash"}
    write_json(server.data.with_name("kernels") / "bash/kernel.json", spec)
    lab = Lab(context, server)
    nbformat.write(notebook_of("a=1", "echo $a", kernel="bash"), lab.folder / NAME)
    lab.open_notebook_7(NAME).wait_for_kernel()
    lab.sidebar()
    states = CellStates(lab)
    # This kernel keeps no history, so Paddock must be listening before the cells run.
    states.shows("Not run yet", {})
    states.run(1)
    states.run(2)
    states.shows("Cell states unknown", {})
    states.edit(1, "a=2")
    states.shows("1 edited, the rest unknown", {1: "edited"})
    assert "Python" in states.count.get_attribute("title")
    lab.page.get_by_role("menuitem", name="Run", exact=True).click()
    expect(lab.page.get_by_role("menuitem", name="Run Stale Cells")).to_be_visible()
    lab.page.keyboard.press("Escape")

    lab.page.evaluate(
        f"{CONTEXT}.sessionContext.changeKernel({{name: 'python3'}}).then(() => null)"
    )
    states.shows("Not run yet", {})
