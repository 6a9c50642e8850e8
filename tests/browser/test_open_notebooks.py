"""The agent at work in a notebook that a browser has open."""

import json
import sys
import sysconfig
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from harness.lab import Lab
from harness.notebooks import (
    NAME,
    PLOT,
    Agent,
    notebook_of,
    results_of,
    run_cells,
    saved_cells,
    saved_sources,
    tool,
    waits_for,
)
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.scripts import call, run, say
from harness.server import CLEAN_EXIT
from harness.waiting import until


@pytest.mark.journey
def test_an_analysis_goes_on_when_the_browser_closes_in_mid_cell(new_context, agent, server, model):
    agent.write("mine = 1", "", "")
    context = new_context()
    notebook = OpenNotebook(context, agent)
    notebook.type(0, " # unsaved")
    slow = f"print('loading', flush=True)\n{waits_for('go')}\n{PLOT}"
    prompt = model.script(
        tool("cell_insert", source="## Revenue", cell_type="markdown", after="c0"),
        tool("cell_edit", cell_id="c1", source=slow),
        tool("cell_edit", cell_id="c2", source="1 / 0"),
        run_cells("c1"),
        run_cells("c2"),
        say("Revenue peaks in the second month."),
    )
    panel = notebook.lab.sidebar()
    panel.send(prompt)
    expect(panel.approval).to_contain_text("plt.plot")
    notebook.shows("mine = 1 # unsaved", "## Revenue", slow, "1 / 0")
    panel.button("Allow for this chat").click()
    expect(notebook.cells.nth(2).locator(".jp-OutputArea")).to_have_text("loading")
    expect(notebook.cells.nth(2).locator(".jp-InputPrompt")).to_have_text("[*]:")
    chat = panel.chat(prompt)
    context.close()

    (agent.folder / "go").touch()
    chat.settle()
    *_, plot, failure = results_of(model, prompt)
    assert [image["media_type"] for image in plot.images] == ["image/png"]
    assert "----> 1 1 / 0\n\nZeroDivisionError: division by zero" in failure.text
    assert "\x1b" not in failure.text

    notebook = OpenNotebook(new_context(), agent)
    notebook.shows("mine = 1 # unsaved", "## Revenue", slow, "1 / 0")
    expect(notebook.cells.nth(2).locator(".jp-OutputArea img")).to_be_visible()
    expect(notebook.cells.nth(3)).to_contain_text("ZeroDivisionError")
    notebook.button(2, "Show turn").click()
    panel = notebook.lab.sidebar()
    expect(panel.log).to_contain_text("Revenue peaks")
    plot = panel.log.get_by_role("img", name="Plot")
    expect(plot).to_have_js_property("complete", True)
    assert plot.evaluate("image => image.naturalWidth") > 100


def test_edits_are_live_beside_the_users_and_undo_takes_back_each_alone(context, agent):
    agent.write("a = 1", "b = 1\nc = 1", "d = 1")
    notebook = OpenNotebook(context, agent)
    agent.succeeds(tool("notebook_outline"))
    notebook.type(0, "0")
    refused, *_ = agent.does(
        tool("cell_edit", cell_id="c0", source="a = 2"),
        tool("cell_edit", cell_id="c1", source="b = '😀'\nc = 1"),
        tool("cell_insert", source="new", before="c0"),
        tool("cell_move", cell_id="c2", after="c0"),
    )
    assert "changed by the user" in refused.text
    notebook.page.keyboard.type("0")
    notebook.shows("new", "a = 100", "d = 1", "b = '😀'\nc = 1")
    notebook.saves_without_a_dialog()

    notebook.type(3, "")
    notebook.page.keyboard.press("Control+z")
    notebook.shows("new", "a = 100", "d = 1", "b = 1\nc = 1")
    expect(notebook.button(3, "Keep")).to_be_hidden()
    agent.succeeds(tool("cell_delete", cell_id="c2"))
    notebook.shows("new", "a = 100", "b = 1\nc = 1")
    notebook.page.keyboard.press("Escape")
    notebook.page.keyboard.press("z")
    notebook.shows("new", "a = 100", "d = 1", "b = 1\nc = 1")


def test_outputs_grow_live_and_a_tab_that_opens_in_mid_cell_gets_them(context, agent):
    second = "print('two', flush=True)\ntime.sleep(0.5)\n'end'"
    agent.write(f"print('one', flush=True)\n{waits_for('go')}\n{second}", "html")
    # This output makes the tab open the notebook as untrusted, and the run then trusts its cell.
    notebook = nbformat.read(agent.file, as_version=4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("display_data", {"text/html": "<b>x</b>"})]
    nbformat.write(notebook, agent.file)
    agent.begin(run_cells("c0"))
    until(lambda: saved_cells(agent.file)[0].outputs)
    lab = Lab(context, agent.server, agent.folder).open()
    lab.command("docmanager:open", path=f"{lab.path}/{NAME}")
    expect(lab.page.locator(".jp-InputPrompt").first).to_have_text("[*]:")
    (agent.folder / "go").touch()
    agent.finish()
    expect(lab.page.locator(".jp-OutputArea-output")).to_have_text(["one\ntwo\n", "'end'", "x"])
    expect(lab.page.locator(".jp-InputPrompt").first).to_have_text("[1]:")
    assert [output.get("text") for output in saved_cells(agent.file)[0].outputs] == [
        "one\ntwo\n",
        None,
    ]
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def test_twenty_cells_and_the_edit_outlast_going_offline_and_a_restart(context, start_server):
    agent = Agent(start_server().chat())
    sources = [f"x = {number}" for number in range(20)]
    agent.write(*sources)
    notebook = OpenNotebook(context, agent)
    agent.succeeds(tool("cell_edit", cell_id="c7", source="edited"))
    context.set_offline(True)
    agent.server.restart()
    agent.succeeds(tool("cell_edit", cell_id="c9", source="edited offline"))
    notebook.lab.dismiss_dialogs()
    context.set_offline(False)
    sources[7], sources[9] = "edited", "edited offline"
    notebook.shows(*sources)
    assert saved_sources(agent.file) == sources


@pytest.mark.parametrize("state", ["clean", "unsaved", "running"])
def test_a_command_changes_the_file_of_an_open_notebook(state, context, agent):
    waiting = f"{waits_for('go')}\nprint('ran')"
    agent.write(waiting, "old")
    notebook = OpenNotebook(context, agent)
    # After the checkpoint, which would save it.
    agent.begin(
        run(f"touch begun; until [ -e ready ]; do sleep 0.05; done; sed -i s/old/new/ {NAME}")
    )
    until((agent.folder / "begun").exists)
    if state == "unsaved":
        notebook.type(0, " # mine")
        waiting += " # mine"
    elif state == "running":
        notebook.lab.run_cell(0)
        notebook.lab.wait_for_kernel("busy")
        notebook.save()
    (agent.folder / "ready").touch()
    agent.finish()
    if state != "clean":
        expect(notebook.toasts.filter(has_text="changed on disk")).to_contain_text(state)
        assert (notebook.sources(), saved_sources(agent.file)[1]) == ([waiting, "old"], "new")
        notebook.page.get_by_role("button", name="Merge", exact=True).click()
    notebook.shows(waiting, "new")
    if state == "running":
        (agent.folder / "go").touch()
        expect(notebook.cells.first.locator(".jp-OutputArea")).to_have_text("ran")
    notebook.saves_without_a_dialog()


def test_the_engines_own_edit_of_the_cell_that_the_user_edits_loses_neither(context, agent):
    agent.write("old")
    notebook = OpenNotebook(context, agent)
    path = str(agent.file)
    agent.begin(
        run("touch begun; until [ -e ready ]; do sleep 0.05; done"),
        call("Read", file_path=path),
        call("NotebookEdit", notebook_path=path, cell_id="c0", new_source="theirs"),
        tool("cell_insert", source="last"),
    )
    until((agent.folder / "begun").exists)
    notebook.type(0, " mine")
    (agent.folder / "ready").touch()
    agent.finish()
    notebook.shows("old mine", "theirs", "last")
    expect(notebook.toasts.filter(has_text="twice")).to_be_visible()
    assert saved_sources(agent.file) == ["old mine", "theirs", "last"]

    agent.succeeds(run(f"echo broken > {NAME}"))
    expect(notebook.toasts.filter(has_text="damaged on disk")).to_be_visible()
    notebook.shows("old mine", "theirs", "last")


def test_two_tabs_both_get_the_edit_and_keep_their_own(context, agent):
    agent.write("a", "b", "c")
    tabs = [OpenNotebook(context, agent)]
    tabs.append(OpenNotebook(context, agent))
    for index, tab in enumerate(tabs):
        tab.type(index, " mine")
    agent.succeeds(tool("cell_edit", cell_id="c2", source="edited"))
    tabs[0].shows("a mine", "b mine", "edited")
    agent.succeeds(tool("cell_insert", source="last"))
    for tab in tabs:
        tab.shows("a mine", "b mine", "edited", "last")
    assert saved_sources(agent.file) == ["a mine", "b mine", "edited", "last"]


def test_a_run_that_moves_to_another_tab_ends_in_both(context, agent):
    agent.write("a", waits_for("go"))
    tabs = [OpenNotebook(context, agent)]
    tabs.append(OpenNotebook(context, agent))
    prompts = [tab.cells.nth(1).locator(".jp-InputPrompt") for tab in tabs]
    tabs[1].type(0, " one")
    agent.begin(run_cells("c1"))
    expect(prompts[1]).to_have_text("[*]:")
    tabs[0].shows("a one", waits_for("go"))
    tabs[0].type(0, " two")
    (agent.folder / "go").touch()
    agent.finish()
    for prompt in prompts:
        expect(prompt).to_have_text("[1]:")


def test_a_tab_that_sleeps_is_passed_over_and_catches_up_when_it_wakes(context, agent):
    agent.write("a", "6 * 7")
    notebook = OpenNotebook(context, agent)
    notebook.type(0, " unsaved")
    debugger = context.new_cdp_session(notebook.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    added, _ = agent.succeeds(tool("cell_insert", source="added"), run_cells("c1"))
    assert "did not answer" in added
    debugger.send("Debugger.disable")
    notebook.shows("a unsaved", "6 * 7", "added")
    expect(notebook.cells.nth(1).locator(".jp-OutputArea-output")).to_have_text("42")
    notebook.saves_without_a_dialog()


def test_the_edit_lands_where_it_was_meant_after_a_switch_and_a_rename(context, agent, model):
    agent.write("meant")
    agent.write("other", name="other.ipynb")
    notebook = OpenNotebook(context, agent)
    notebook.type(0, " unsaved")
    pause = model.pause()
    agent.begin(say("Wait", pause) + tool("cell_insert", source="added"))
    agent.chat.wait_for_text("Wait")
    notebook.page.evaluate(f"{CONTEXT}.rename('renamed.ipynb')")
    notebook.open("other.ipynb")
    pause.set()
    agent.finish()
    assert saved_sources(agent.folder / "renamed.ipynb") == ["meant unsaved", "added"]
    assert notebook.sources() == ["other"]
    assert not agent.file.exists()


def test_an_old_untrusted_notebook_works_open_and_stays_untrusted(context, agent, server):
    old = json.loads(nbformat.writes(notebook_of("'kept'", "x")))
    for cell in old["cells"]:
        del cell["id"]
    script = {"text/html": "<script>window.ran = true</script>hello"}
    old["cells"][0]["outputs"] = [{"output_type": "display_data", "data": script, "metadata": {}}]
    agent.file.write_text(json.dumps(old | {"nbformat_minor": 4}))
    notebook = OpenNotebook(context, agent)
    (outline,) = agent.succeeds(tool("notebook_outline"))
    first, second = (part.split(")")[0] for part in outline.split("(id ")[1:])
    agent.succeeds(tool("cell_edit", cell_id=second, source="6 * 7"), run_cells(first, second))
    expect(notebook.cells.nth(1).locator(".jp-OutputArea-output")).to_have_text("42")
    expect(notebook.button(1, "Undo")).to_be_visible()
    content = server.jupyter("GET", f"contents/{agent.folder.name}/{NAME}")["content"]
    assert content["nbformat_minor"] == 4
    assert [cell["metadata"]["trusted"] for cell in content["cells"]] == [False, False]
    assert notebook.page.evaluate("window.ran") is None


def test_beside_jupyter_collaboration(context, start_server):
    prefix = Path(sys.prefix, "collaboration")
    env = {
        "PYTHONPATH": sysconfig.get_path("purelib", vars={"base": prefix}),
        "JUPYTER_PATH": str(prefix / "share/jupyter"),
        "JUPYTER_CONFIG_PATH": f"{prefix}/etc/jupyter:{CLEAN_EXIT['JUPYTER_CONFIG_PATH']}",
    }
    agent = Agent(start_server(env=env).chat(dont_ask=True))
    agent.write("a", "b")
    notebook = OpenNotebook(context, agent)
    assert notebook.page.evaluate(f"{CONTEXT}.model.collaborative")
    notebook.type(0, " mine")
    agent.succeeds(tool("cell_edit", cell_id="c1", source="print(6 * 7)"), run_cells("c1"))
    expect(notebook.cells.nth(1).locator(".jp-OutputArea-output")).to_have_text(["42"])
    notebook.page.close()
    agent.succeeds(tool("cell_insert", source="closed"))
    notebook = OpenNotebook(context, agent)
    notebook.shows("a mine", "print(6 * 7)", "closed")
    expect(notebook.cells.nth(1).locator(".jp-OutputArea-output")).to_have_text(["42"])
