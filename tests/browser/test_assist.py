"""Edit here and inline completion, as a user meets them."""

import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

from harness.assist import responders, scripted, sent_with
from harness.assisted_notebook import AssistedNotebook
from harness.look import AXE, SERIOUS_FAULTS, STICKING_OUT
from harness.notebooks import notebook_of, waits_for
from harness.scripts import say
from harness.waiting import until

FRAME = "import pandas as pd\nsales = pd.DataFrame({'region': ['north'], 'total': [1.5]})"
CELL = "a = 1\nb = 2\nc = 3"


def check_look_in_both_themes(notebook):
    notebook.page.add_script_tag(path=AXE)
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        notebook.lab.command("apputils:change-theme", theme=theme)
        expect(notebook.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        notebook.page.locator("#jupyterlab-splash").wait_for(state="detached")
        assert notebook.box.evaluate(SERIOUS_FAULTS) == []
        assert notebook.box.evaluate(STICKING_OUT) == []


@pytest.mark.parametrize(("app", "engine"), [("Lab", "Claude Code"), ("Notebook 7", "Codex")])
def test_edit_here_by_keyboard_and_by_mouse(context, server, model, app, engine):
    cells = notebook_of(FRAME, CELL, "", waits_for("go"))
    notebook = AssistedNotebook(context, server, app, cells)
    lab, keys = notebook.lab, notebook.keys
    panel = lab.sidebar()
    panel.pick("Engine", engine)
    lab.run_cell(0)
    until(lambda: lab.cells()[0][1] == 1)
    lab.run_cell(3)
    lab.wait_for_kernel("busy")

    # By keyboard, on a selection, with a follow-up, while the kernel is busy.
    notebook.enter(1)
    keys.press("ArrowUp")
    keys.press("Shift+Home")
    notebook.open_prompt()
    expect(notebook.prompt).to_have_attribute("placeholder", "Say how to change the selection")
    pause = model.pause()
    model.one_shot_replies["once more"] = say("b = 200")
    first = scripted(model, say("```python\nb = 20 ", pause, "# twenty\n```"))
    keys.type(first)
    keys.press("Enter")
    expect(notebook.added).to_have_text(["b = 20"])
    expect(notebook.button("Accept")).to_be_hidden()
    keys.press("Control+Enter")
    pause.set()
    expect(notebook.added).to_have_text(["b = 20 # twenty"])
    expect(notebook.removed).to_have_text(["b = 2"])
    expect(notebook.box).to_contain_text(f"{engine} · 1,050 tokens")
    sent = json.dumps(sent_with(model, first))
    assert "<selection>b = 2</selection>" in sent
    assert "total (float64)" in sent
    assert "os.path.exists" in sent
    check_look_in_both_themes(notebook)

    notebook.ask("once more")
    expect(notebook.added).to_have_text(["b = 200"])
    expect(notebook.status).to_contain_text("ready")
    assert "b = 20 # twenty" in json.dumps(sent_with(model, "once more"))
    assert notebook.source(1) == CELL
    keys.press("Control+Enter")
    notebook.shows(1, "a = 1\nb = 200\nc = 3")
    expect(notebook.box).to_have_count(0)
    keys.press("Control+End")
    keys.type("0")
    keys.press("Control+z")
    notebook.shows(1, "a = 1\nb = 200\nc = 3")
    keys.press("Control+z")
    notebook.shows(1, CELL)

    # By mouse, in an empty cell: rejected, and then accepted.
    word = scripted(model, say("sales.plot(logy=True)"))
    for choice, source in [("Reject", ""), ("Accept", "sales.plot(logy=True)")]:
        notebook.enter(2)
        notebook.cell(2).get_by_role("button", name="Edit here").click()
        notebook.prompt.fill(word)
        notebook.button("Send").click()
        expect(notebook.status).to_contain_text("ready")
        notebook.button(choice).click()
        expect(notebook.box).to_have_count(0)
        notebook.shows(2, source)
    (lab.folder / "go").touch()
    until(lambda: lab.cells()[3][1] == 2)
    assert [count for _, count in lab.cells()] == [1, None, None, 2]


def test_edit_here_loses_nothing_of_the_users(context, server, model):
    cells = notebook_of(CELL, *(f"filler = {n}" for n in range(150)))
    cells.cells.insert(1, nbformat.v4.new_markdown_cell("# Sales", id="title"))
    notebook = AssistedNotebook(context, server, "Lab", cells)
    lab, page, keys = notebook.lab, notebook.page, notebook.keys

    # What is typed before the prompt has loaded goes into the prompt.
    notebook.enter(0)
    with lab.holding("**/paddock-jupyter/static/*.js*") as held:
        keys.press("Control+k")
    keys.type("add")
    held[0].continue_()
    expect(notebook.prompt).to_be_focused()
    expect(notebook.prompt).to_have_value("add")

    # Escape goes back to the editor. In command mode, the next keys would be Lab's commands.
    keys.press("Escape")
    keys.type("0")
    notebook.shows(0, f"{CELL}0")
    keys.press("Backspace")
    notebook.open_prompt()

    # Coming back to the prompt has the variables read again, since a cell may have run.
    notebook.enter(0)
    with page.expect_response("**/assist/warm"):
        notebook.prompt.click()

    # A refusal says why, and gives the request back.
    refused = scripted(model, say("CANNOT: There is no plot here."))
    notebook.prompt.fill(refused)
    keys.press("Control+Enter")
    expect(notebook.status).to_contain_text("There is no plot here. The cell is unchanged.")
    expect(notebook.prompt).to_have_value(refused)
    expect(notebook.button("Accept")).to_be_hidden()

    # The user types, moves the cell and scrolls far away while the proposal streams.
    pause = model.pause()
    word = scripted(model, say("a = 10\n", pause, "b = 2\nc = 3"))
    notebook.ask(word)
    expect(notebook.added).to_have_text(["a = 10"])
    notebook.enter(0)
    keys.type(" # mine")
    lab.command("notebook:move-cell-down")
    expect(notebook.cell(1).get_by_role("group", name="Edit here")).to_be_visible()
    notebook.scroll_to(150)
    expect(notebook.box).not_to_be_in_viewport()
    pause.set()
    notebook.scroll_to(1)
    expect(notebook.status).to_contain_text("Your own changes are kept.")

    # A change to the same line cannot be overwritten.
    notebook.set_source(1, "a = 5\nb = 2\nc = 3 # mine")
    expect(notebook.status).to_contain_text("no longer fits")
    notebook.prompt.press("Control+Enter")
    assert notebook.source(1) == "a = 5\nb = 2\nc = 3 # mine"
    model.one_shot_replies[word] = say("a = 50\nb = 2\nc = 3 # mine")
    notebook.button("Ask again").click()
    expect(notebook.status).to_contain_text("ready")
    notebook.set_source(1, "a = 5\nb = 2\nc = 3 # mine\nd = 4")
    notebook.button("Accept").click()
    notebook.shows(1, "a = 50\nb = 2\nc = 3 # mine\nd = 4")

    # A rendered Markdown cell keeps its own fences.
    lab.command("notebook:render-all-markdown")
    notebook.cell(0).get_by_role("heading").click()
    notebook.open_prompt()
    text = "# Sales\n```python\nx = 1\n```"
    notebook.ask(scripted(model, say(f"```markdown\n{text}\n```")))
    notebook.button("Accept").click()
    notebook.shows(0, text)

    # Escape, or deleting the cell, cancels the request.
    for cancel in (lambda: keys.press("Escape"), lambda: lab.command("notebook:delete-cell")):
        notebook.enter(2)
        notebook.open_prompt()
        notebook.ask(scripted(model, say("never = ", model.pause(), "0")))
        expect(notebook.added).to_have_text(["never ="])
        with page.expect_event("requestfailed", lambda request: "assist/edit" in request.url):
            cancel()
        expect(notebook.box).to_have_count(0)
    expect(page.locator(".jp-toast-message")).to_contain_text("its cell was deleted")
    assert notebook.source(2) == "filler = 1"

    # A proposal that would end below the window's edge is scrolled into view.
    notebook.enter(10)
    notebook.open_prompt()
    notebook.ask(scripted(model, say("\n".join(f"line_{n} = 0" for n in range(25)))))
    expect(notebook.added.filter(has_text="line_24")).to_be_in_viewport()
    expect(notebook.button("Accept")).to_be_in_viewport()


@pytest.mark.parametrize(("app", "engine"), [("Lab", "Codex"), ("Notebook 7", "Claude Code")])
def test_completion_is_off_until_it_is_turned_on(context, start_server, model, app, engine):
    server = start_server()
    notebook = AssistedNotebook(context, server, app, notebook_of(FRAME, ""))
    lab, page, keys = notebook.lab, notebook.page, notebook.keys
    ghost, label = page.locator(".jp-GhostText"), page.locator(".paddock-completion")
    requests = []
    page.on("request", lambda request: "/assist/" in request.url and requests.append(request.url))
    lab.sidebar().pick("Engine", engine)
    lab.run_cell(0)
    until(lambda: lab.cells()[0][1] == 1)
    notebook.enter(1)
    keys.type("sales")
    keys.press("Alt+\\")

    page.get_by_role("menuitem", name="Settings").click()
    assert (requests, responders(server), model.one_shots) == ([], [], [])
    with page.expect_response("**/assist/warm"):
        page.get_by_role("menu").get_by_text("Inline Completion by Paddock").click()
        notebook.enter(1)
    expect(label).to_have_text("Completion: 0 tokens")

    pause = model.pause()
    model.one_shot_replies["sales.<cursor/>"] = say("groupby('region') ", pause, ".sum()")
    keys.type(".")
    expect(ghost).to_have_text("groupby('region')")
    pause.set()
    expect(ghost).to_have_text("groupby('region') .sum()")
    expect(label).to_have_text(re.compile(r"Completion: 1,050 tokens"))
    assert ("$" in label.text_content()) == (engine == "Claude Code")
    assert "total (float64)" in json.dumps(sent_with(model, "sales.<cursor/>"))
    assert notebook.source(1) == "sales."
    # Accepting changes the cell, so Lab may ask again.
    model.one_shot_replies["\\n<cursor/>"] = say("slow ", model.pause(), "never")
    model.one_shot_replies["<cursor/>"] = say("CANNOT:")
    keys.press("Tab")
    notebook.shows(1, "sales.groupby('region') .sum()")

    # Lab's own key asks too, and moving the cursor cancels the request.
    keys.press("Enter")
    keys.press("Alt+\\")
    expect(ghost.filter(has_text="slow").first).to_be_visible()
    with page.expect_event("requestfailed", lambda request: "assist/complete" in request.url):
        keys.press("ArrowUp")

    # A problem is told, and the choice is kept in Lab's own settings.
    model.one_shot_replies = {"<cursor/>": {"status": 402, "message": "No credit is left"}}
    keys.press("Alt+\\")
    expect(page.locator(".jp-toast-message").last).to_contain_text("No credit is left")
    lab.command("paddock:toggle-inline-completion")
    expect(label).to_be_hidden()
    saved = server.http.get(
        f"{server.url}lab/api/settings/@jupyterlab/completer-extension:inline-completer"
    )
    assert saved.json()["settings"]["providers"]["paddock"]["enabled"] is False
