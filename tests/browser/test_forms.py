"""The editors for agents, routines and notes hide neither unsaved changes nor errors."""

import re

from playwright.sync_api import expect

from harness.agents import find_agent, linear, publish
from harness.chat import Chat
from harness.lab import Lab
from harness.look import check_look_in_both_themes
from harness.routines import Routine
from harness.scripts import say
from harness.waiting import until


def project_of(lab):
    return lab.server.json("POST", "projects", {"path": lab.path})["id"]


def open_routine(panel, name):
    panel.log.get_by_role("button", name="Notes and routines").click()
    panel.button("Routines").click()
    panel.button(re.compile(f"^{name}")).click()
    return panel.root.get_by_role("region", name="Routine")


def test_a_new_secret_that_was_dropped_is_asked_for_and_the_chat_takes_the_new_settings(
    server, panel
):
    agent = publish(server, name="Tracker", connections=[linear()])
    panel.pick("Agent", "Tracker")
    panel.button("Edit agent").last.click()
    editor = panel.root.get_by_role("region", name="Agent")
    editor.get_by_label("Access").select_option("plan")
    editor.get_by_label("Engine").select_option("codex")
    editor.get_by_label("Secret").fill("another-secret")
    panel.button("Back to the chat").click()
    panel.button("Edit agent").last.click()
    expect(editor).to_contain_text("Not saved")
    editor.get_by_label("Secret").scroll_into_view_if_needed()
    panel.button("Publish").click()
    expect(editor.get_by_role("alert")).to_contain_text("Type the new secret for KEY again")
    expect(editor.get_by_role("alert")).to_be_in_viewport()
    check_look_in_both_themes(panel)
    assert find_agent(server, agent["id"])["published"]["version"] == 1

    editor.get_by_label("Secret").fill("right-secret")
    editor.get_by_label("Server name").fill("Not Allowed")
    panel.button("Publish").click()
    expect(editor.get_by_role("alert")).to_have_text(re.compile("^connection 1: its name takes"))
    editor.get_by_label("Server name").fill("linear")
    panel.button("Publish").click()
    expect(editor).to_contain_text("Version 2 is published")
    panel.button("Back to the chat").click()
    panel.ask("Planned hello")
    state = panel.chat("Planned hello").get()
    assert (state["access"], state["engine"], state["agent"]["version"]) == ("plan", "codex", 2)


def test_deleting_an_agent_names_its_routines_which_then_show_as_broken(server, lab, panel):
    agent = publish(server, name="Reporter")
    Routine(server, project_id=project_of(lab), agent_id=agent["id"], schedule="@daily")
    panel.pick("Agent", "Reporter")
    panel.button("Edit agent").last.click()
    panel.pick("Agent menu", "Delete")
    expect(panel.dialog).to_contain_text("“Morning run”")
    panel.dialog.get_by_role("button", name="Delete").click()
    editor = open_routine(panel, "Morning run Cannot run. The routine's agent does not exist")
    expect(editor.get_by_role("alert")).to_contain_text("This routine cannot run")
    editor.get_by_label("Agent").select_option("")
    panel.button("Save").click()
    expect(editor.get_by_role("alert")).to_have_count(0)


def test_a_routine_keeps_typed_limits_shows_what_is_unsaved_and_guards_its_webhook(
    server, lab, panel
):
    routine = Routine(server, project_id=project_of(lab), enabled=True)
    key = routine.new_key()
    editor = open_routine(panel, "Morning run")
    editor.get_by_label("Minutes").press_sequentially("1.05")
    editor.get_by_label("MB of text").press_sequentially("0.05")
    editor.get_by_label("Enabled").uncheck()
    panel.button("Back to the routines").click()
    panel.button(re.compile("^Morning run")).click()
    expect(editor.get_by_role("heading")).to_contain_text("Not saved")
    expect(editor.get_by_label("Minutes")).to_have_value("1.05")
    panel.button("Save").click()
    expect(editor.get_by_role("heading")).to_have_text("Routine")
    saved = routine.change()
    assert (saved["limit_seconds"], saved["limit_output_bytes"]) == (63, 50_000)

    panel.button("Replace the address").click()
    panel.dialog.get_by_role("button", name="Cancel").click()
    assert routine.deliver(key).status_code == 409
    assert [run["problem"] for run in routine.runs()] == ["This routine is switched off."]
    panel.button("Replace the address").click()
    panel.dialog.get_by_role("button", name="Replace").click()
    expect(editor.get_by_role("figure", name="Address")).to_be_visible()
    # The dialog closes once the routines have been fetched again, which must precede the deletion.
    expect(panel.dialog).to_have_count(0)
    assert routine.deliver(key).status_code == 403

    server.json("DELETE", routine.path)
    panel.button("Run now").click()
    expect(editor.get_by_role("alert")).to_be_in_viewport()


def test_open_notes_follow_a_sweep_show_a_conflict_and_tell_whose_words_are_whose(
    start_server, model, context
):
    server = start_server("--PaddockApp.sweep_seconds=0", sweep=True)
    lab = Lab(context, server).open()
    chat, panel = Chat(server, project_id=project_of(lab)), lab.sidebar()

    def sweep(overview):
        pause, prompt = model.pause(), model.script(say("Worked."))
        rest = f"{overview}</overview><changelog>- Worked.</changelog>"
        model.one_shot_replies = {prompt: say("<overview>", pause, rest)}
        chat.ask(prompt)
        until(lambda: any(prompt in str(one.body) for one in model.one_shots))
        pause.set()

    panel.log.get_by_role("button", name="Notes and routines").click()
    sweep("## Data\n- sales.csv: 100 rows\n- costs.csv: in dollars")
    swept = panel.root.get_by_role("group", name="Written by the sweep")
    expect(swept).to_contain_text("100 rows")
    panel.button("Edit").click()
    text = panel.root.get_by_role("textbox", name="OVERVIEW.md")
    text.fill(text.input_value().replace("dollars", "euros"))
    panel.button("Save").click()
    own = panel.root.get_by_role("group", name="Your words")
    expect(own.get_by_role("listitem")).to_have_text(["costs.csv: in euros"])

    panel.button("Edit").click()
    text.fill(f"Ask finance.\n\n{text.input_value()}")
    sweep("## Data\n- sales.csv: 120 rows")
    expect(panel.root.get_by_role("figure", name="New lines")).to_contain_text("120 rows")
    expect(panel.button("Save")).to_be_disabled()
    check_look_in_both_themes(panel)
    panel.button("Cancel").click()
    expect(swept.get_by_role("listitem")).to_have_text(["sales.csv: 120 rows"])
    expect(own.get_by_role("listitem")).to_have_text(["costs.csv: in euros"])
