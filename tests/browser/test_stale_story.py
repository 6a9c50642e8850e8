"""An analyst changes the definition of a late flight, and ends with a report that is true."""

from playwright.sync_api import expect

from harness import flights
from harness.cell_states import CellStates
from harness.look import check_look
from harness.open_notebook import OpenNotebook
from harness.scripts import say


def test_a_changed_definition_reaches_the_cells_the_reply_the_agent_and_the_report(
    context, new_context, agent
):
    flights.prepare(agent)
    notebook = OpenNotebook(context, agent)
    lab, page, model = notebook.lab, notebook.page, agent.server.model
    states, panel = CellStates(lab), lab.sidebar()
    panel.send(model.script(*flights.ANALYSIS))
    panel.button("Allow for this chat").click()
    reply = panel.said("arrive late")
    rate = reply.get_by_role("button", name="24.6%", exact=True).first
    minutes = reply.get_by_role("button", name="47.0", exact=True).first
    size = reply.get_by_role("button", name="1,000", exact=True).first
    expect(rate).to_have_attribute("data-evidence", "in_cell")
    expect(minutes).to_have_attribute("data-evidence", "throwaway")
    states.shows("No stale cells", {})

    notebook.type(1, "")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.keyboard.type("60")
    page.keyboard.press("Control+Enter")
    states.shows("3 stale", {3: "stale", 5: "stale", 6: "stale"})
    expect(states.marks).to_have_text(["Stale: late changed in cell 2"] * 3)
    expect(rate).to_have_attribute("data-evidence", "outdated")
    expect(minutes).to_have_attribute("data-evidence", "outdated")
    expect(size).to_have_attribute("data-evidence", "in_cell")
    expect(reply.get_by_role("note", name="Doubtful figures")).to_contain_text("Out of date: 24.6%")
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        lab.command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        lab.wait_until_loaded()
        states.check_accessibility()
        check_look(panel)

    question = model.script(say("No, the definition has changed."))
    panel.ask(question)
    heard = model.heard(question)
    assert "Edited cell 2 (id c1), which now reads:\\n    late = flights.delay > 60" in heard
    assert "cells 3, 5, 6 (`late` changed in cell 2)" in heard

    states.run_stale.click()
    expect(notebook.toasts.filter(has_text="Ran 3 cells.")).to_be_visible()
    states.shows("No stale cells", {})
    expect(states.cell(3)).to_contain_text("9.3% of flights are late")
    # The load and the cell that only counts the flights still show their first runs.
    assert [count for _, count in lab.cells()] == [1, 7, 8, 4, 9, 10]
    # The cell is fresh again, but it now gives another value than the reply.
    expect(rate).to_have_attribute("data-evidence", "outdated")

    page.get_by_role("menuitem", name="File").click()
    page.get_by_role("menuitem", name="Share as a Report").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    sent = agent.folder / "received" / download.value.suggested_filename
    download.value.save_as(sent)
    reader = new_context()
    reader.set_offline(True)
    report = reader.new_page()
    report.goto(sent.as_uri())
    expect(report.get_by_text("9.3% of flights are late")).to_be_visible()
    expect(report.locator("body")).not_to_contain_text("24.6%")
    expect(report.locator(".report-warning")).to_have_count(0)
    assert report.locator("#cell-6 img").evaluate("image => image.naturalWidth") > 0
