"""Agents, the second engine and dictation, as a user meets them."""

import re
import sys

import pytest
from playwright.sync_api import expect

from harness import mcp_server
from harness.agents import linear, publish
from harness.look import check_look
from harness.microphone import Microphone
from harness.notebooks import PLOT, end_sessions, results_of, run_cells, saved_cells
from harness.scripts import say


@pytest.mark.journey
def test_an_agents_chat_goes_to_codex_and_back_and_takes_dictation(server, model, lab, panel):
    lab.write_notebook(PLOT)
    panel.pick("Agent", "New agent")
    editor = panel.root.get_by_role("region", name="Agent")
    editor.get_by_label("Name", exact=True).fill("Plotter")
    editor.get_by_label("Instructions").fill("Label every axis.")
    panel.button("Add an MCP connection").click()
    editor.get_by_label("Server name").fill("linear")
    editor.get_by_label("Program", exact=True).fill(sys.executable)
    editor.get_by_label("Arguments").fill(f"{mcp_server.__file__}\n--needs-key\n")
    panel.button("Add a secret").click()
    editor.get_by_label("Variable").fill("KEY")
    editor.get_by_label("Secret").fill("wrong-secret")
    panel.button("Publish").click()
    expect(editor).to_contain_text("Build failed")
    check_look(panel)
    editor.get_by_label("Secret").fill("right-secret")
    assert "right-secret" not in lab.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    panel.button("Publish").click()
    panel.button("Start a chat").click()
    panel.ask(first := model.script(say("Ready.")))
    assert "Label every axis." in str(model.requests_with(first)[-1].body["system"])

    panel.pick("Engine", "Codex")
    expect(panel.log).to_contain_text("Engine changed to Codex")
    panel.send(plotting := model.script(run_cells("c0"), say("Plotted.")))
    panel.button("Allow once").click()
    expect(panel.log.locator("img")).to_be_visible()
    panel.button("Rewind step").click()
    assert len(results_of(model, plotting)[0].images) == 1
    assert "Label every axis." in str(model.requests_with(plotting)[-1].body["raw"])
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound 1 file")
    assert saved_cells(lab.folder / "work.ipynb")[0].outputs == []
    end_sessions(server)

    panel.pick("Engine", "Claude Code")
    microphone = Microphone(lab.page)
    panel.message.fill("Next:")
    panel.button("Dictate").click()
    expect(panel.root.get_by_role("alert")).to_contain_text("The microphone was refused")
    lab.page.context.grant_permissions(["microphone"])
    panel.button("Dictate").click()
    expect(panel.root).to_contain_text("Listening…")
    microphone.speak()
    expect(panel.root).to_contain_text(re.compile(r"Listening… (?!0:0[0-3])\d:\d\d of 3:00"))
    check_look(panel)
    panel.button("Finish dictating").click()
    expect(panel.message).to_have_value(re.compile("^Next: .*plot the total", re.I), timeout=60_000)
    assert not microphone.is_on()
    panel.ask(panel.message.input_value() + (last := model.script(say("Heard."))))
    assert model.heard(last).count("Plotted.") == 1
    assert "raw" not in model.requests_with(last)[-1].body

    panel.button("Edit agent").click()
    expect(editor.get_by_label("Secret")).to_have_value("")
    with lab.page.expect_download() as download:
        panel.pick("Agent menu", "Export")
    panel.button("New chat").click()
    with lab.page.expect_file_chooser() as chooser:
        panel.pick("Agent", "Import")
    chooser.value.set_files(download.value.path())
    expect(editor.get_by_label("Instructions")).to_have_value("Label every axis.")

    publish(server, name="Broken one", connections=[linear("bad-secret")])
    publish(server, name="Quick one", model="haiku")
    panel.button("New chat").click()
    panel.button("Agent: Keeper").click()
    lab.page.keyboard.type(" one")
    expect(lab.page.get_by_role("menuitemradio")).to_have_text(
        [re.compile("Broken one Build failed.*is wrong"), "Quick one haiku"]
    )
    lab.page.get_by_role("menuitemradio").last.click()
    panel.pick("Model", "Sonnet")
    panel.pick("Agent:", "Keeper")
    expect(panel.button(re.compile("^Model: Default"))).to_be_visible()
    panel.pick("Agent", "Quick one")
    expect(panel.button(re.compile("^Model: Sonnet"))).to_be_visible()
