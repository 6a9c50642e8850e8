"""The keeper's work while nobody watches, and what the user then finds."""

import re
import sqlite3
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from harness.chat import Chat
from harness.lab import Lab
from harness.look import check_look
from harness.notebooks import Agent, run_cells, saved_cells
from harness.routines import Routine, children_of, manage
from harness.scripts import say
from harness.waiting import until

DRAFT = "<overview>## Results\n\nRevenue is 42.</overview><changelog>- Reran it.</changelog>"


@pytest.mark.journey
def test_a_scheduled_run_with_children_is_swept_and_found_later(start_server, model, context):
    options = ("--PaddockApp.self_management=True", "--PaddockApp.chat_input_tokens=50000")
    server = start_server(*options, sweep=True)
    spawns = [
        manage("chat_spawn", text=model.script(say("Ok.")), title=t) for t in ("North", "South")
    ]
    prompt = model.script(run_cells("c0"), *spawns, manage("chats_wait"), say("All rerun."))
    model.one_shot_replies[prompt] = say(DRAFT)
    routine = Routine(server, prompt, schedule="0 6 1 1 *", enabled=True, dont_ask=True)
    notebook = Agent(Chat(server, folder=routine.folder))
    notebook.write("6 * 7")
    server.stop()
    with closing(sqlite3.connect(server.data / "paddock.db")) as database, database:
        database.execute("UPDATE routines SET next_run_at = 1")
    server.start()
    until((server.data / "notes" / routine.project_id / "OVERVIEW.md").exists, timeout=60)
    assert saved_cells(notebook.file)[0].outputs[0]["data"]["text/plain"] == "42"

    panel = Lab(context, server, routine.folder).open().sidebar()
    panel.show_list()
    expect(panel.row("Morning run, unread")).to_contain_text("schedule")
    for child in ("North", "South"):
        expect(panel.row(child)).to_have_attribute("aria-level", "3")
    check_look(panel)
    panel.row("Morning run").click()
    expect(panel.log).to_contain_text("Triggered · Schedule · Morning run")
    expect(panel.root.get_by_title("Routine: Morning run").last).to_have_text("Morning run")
    panel.pick("Chat menu", "Notes and routines")
    expect(panel.root).to_contain_text("Revenue is 42.")
    panel.button("Edit").click()
    panel.page.keyboard.type("Ask finance.\n\n")
    panel.button("Save").click()
    expect(panel.root.get_by_role("paragraph").filter(has_text="Ask finance.")).to_be_visible()
    check_look(panel)

    panel.button("Routines").click()
    panel.button("New routine").click()
    editor = panel.root.get_by_role("region", name="Routine")
    job = manage("chat_spawn", text=model.script(say("Busy ", model.pause(), input_tokens=1)))
    editor.get_by_label("Name").fill("Intake")
    editor.get_by_label("Prompt").fill(model.script(job, manage("chats_wait")))
    editor.get_by_label("Schedule").fill("0 0 30 2 *")
    expect(editor.get_by_role("status")).to_contain_text("never fires")
    editor.get_by_label("Schedule").fill("0 9 1 7 *")
    expect(editor.get_by_role("status")).to_have_text(re.compile("July 1(.*Jul 1, 09:00){3}"))
    editor.get_by_label("Enabled").check()
    panel.button("Save").click()
    panel.button("Make an address").click()
    address = editor.get_by_role("figure", name="Address").inner_text()
    run = Chat(server, httpx.post(address, content=b"hi", trust_env=False).json()["chat_id"])
    check_look(panel)
    panel.button(re.compile("webhook running")).click()
    expect(panel.root).to_contain_text("1 child chat at work")
    panel.button("Stop").click()
    panel.button("Stop them").click()
    until(lambda: children_of(run)[0].get()["last_outcome"] == "stopped")

    panel.ask(model.script(say("Costly.", input_tokens=60_000)))
    panel.send(model.script(say("Going on.")))
    card = panel.root.get_by_role("group", name="Budget")
    expect(card.get_by_role("button")).to_have_text(["Continue"])
    card.get_by_role("button").click()
    expect(panel.log).to_contain_text("Going on.")
