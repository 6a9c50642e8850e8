"""Changed cells leave a notebook readable, and the sidebar has a comfortable width."""

import pytest
from playwright.sync_api import expect

from harness.cell_states import VIEW, CellStates
from harness.lab import Lab
from harness.look import AXE, SERIOUS_FAULTS
from harness.notebooks import tool
from harness.open_notebook import OpenNotebook
from harness.waiting import until

POSITIONS = (
    f"{VIEW}.content.widgets.slice(0, 6).map(({{node}}) => [node.offsetTop, node.offsetHeight])"
)
SHOWN_BUTTONS = """[...document.querySelectorAll('.paddock-change button')]
  .filter(button => button.checkVisibility({opacityProperty: true})).length"""


def test_twenty_changed_cells_are_quiet_and_keys_go_from_one_to_the_next(context, agent):
    agent.write("limit = 15", "last = 0")
    cells = [{"source": f"v{n} = limit + {n}"} for n in range(20)]
    agent.succeeds(tool("cell_insert", cells=cells, after="c0"), tool("cell_run", all=True))
    notebook = OpenNotebook(context, agent)
    lab, page = notebook.lab, notebook.page
    panel, states = lab.sidebar(), CellStates(lab)
    marks = page.get_by_role("group", name="Added by Paddock")
    expect(marks.nth(5)).to_be_attached()
    states.edit(1, "limit = 60")
    states.run(1)
    expect(states.count).to_have_text("20 stale")
    assert page.evaluate(SHOWN_BUTTONS) == 0
    assert states.cell(2).bounding_box()["height"] <= states.cell(1).bounding_box()["height"] + 10

    positions = page.evaluate(POSITIONS)
    states.cell(3).hover()
    assert page.evaluate(SHOWN_BUTTONS) == 5
    assert page.evaluate(POSITIONS) == positions
    buttons = states.cell(3).locator(".paddock-change-actions").bounding_box()
    stale = states.cell(3).locator(".paddock-state").bounding_box()
    assert buttons["x"] + buttons["width"] <= stale["x"]
    page.add_script_tag(path=AXE)
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        lab.command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        lab.wait_until_loaded()
        states.cell(3).hover()
        assert marks.nth(1).evaluate(SERIOUS_FAULTS) == []
    page.mouse.move(0, 0)

    panel.message.focus()
    for keys, number in [("Alt+F5", 2), ("Alt+Shift+F5", 21), ("Alt+F5", 2), ("Alt+F5", 3)]:
        page.keyboard.press(keys)
        expect(states.cell(number)).to_be_focused()
        expect(states.cell(number)).to_be_in_viewport()
    keep_all = notebook.button(2, "Keep all")
    for _ in range(20):
        page.keyboard.press("Tab")
        if keep_all.evaluate("button => button === document.activeElement"):
            break
    assert page.evaluate(SHOWN_BUTTONS) == 5
    page.keyboard.press("Enter")
    expect(marks).to_have_count(0)
    lab.command("paddock:next-changed-cell")
    expect(notebook.toasts.filter(has_text="is marked as changed")).to_be_visible()


def test_the_sidebar_opens_wide_and_then_keeps_the_users_width(new_context, server):
    lab = Lab(new_context(sidebar_width=None), server).open()
    page, panel = lab.page, lab.sidebar()

    def has_width(pixels):
        until(lambda: panel.root.bounding_box()["width"] == pytest.approx(pixels, abs=3))

    has_width(380)
    handle = page.locator("#jp-main-split-panel > .lm-SplitPanel-handle:visible").last
    handle.hover()
    page.mouse.down()
    page.mouse.move(handle.bounding_box()["x"] + 80, 400)
    page.mouse.up()
    has_width(300)
    lab.command("application:toggle-right-area")
    lab.sidebar()
    has_width(300)

    # A new workspace has no layout, just as Lab keeps no width for a side that is closed.
    lab.open().sidebar()
    has_width(300)
