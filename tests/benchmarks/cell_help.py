"""How quickly Edit here and completion answer, and how much completion sends."""

import os
import time
from statistics import median
from uuid import uuid4

from playwright.sync_api import expect
from probing import QUIET_MS

from harness.assist import request_bytes, scripted
from harness.assisted_notebook import AssistedNotebook
from harness.notebooks import notebook_of
from harness.scripts import say
from harness.waiting import until

ROUNDS = 15
KEY_MS = 120
TYPED = ("total = sales.region.size + wide.column_1.sum() " * 5)[:200]
VARIABLES = """import pandas as pd
sales = pd.DataFrame({'region': ['north'], 'total': [1.5]})
wide = pd.DataFrame({f'column_{n}': [n] for n in range(500)})
globals().update({f'figure_{n}': n for n in range(300)})"""
NEIGHBOUR = "\n".join(f"part_{n} = sales.groupby('region').total.sum() * {n}" for n in range(8))
NEIGHBOURS = 12
MEASURED_CELL = NEIGHBOURS + 1
NOTE_LAST_KEY = """addEventListener('keydown', event => {
  probe.lastKey = performance.timeOrigin + event.timeStamp;
}, true)"""


class Moment:
    """For a text's parts: notes when the model has sent the text before it."""

    def wait(self):
        self.at = time.time()


def timed_request(notebook, model, prepare, key):
    """The milliseconds from the key to the first text, less the model's own, and to the model."""
    page, first, moment = notebook.page, f"first{uuid4().hex[:6]}", Moment()
    word = scripted(model, say(f"{first} ", moment, "= sales + wide + 1"))
    prepare(word)
    page.wait_for_timeout(QUIET_MS)
    page.evaluate("watch => Object.assign(probe, {watch})", [first])
    page.keyboard.press(key)
    time.sleep(2 * QUIET_MS / 1000)  # Playwright's own work would compete with the first text
    page.wait_for_function("word => probe.seen[word]", arg=first, polling=200)
    probe, request = page.evaluate("probe"), model.one_shots[-1]
    del model.one_shot_replies[word]
    page.keyboard.press("Escape")
    model_ms = (moment.at - request.began) * 1000
    pressed = probe["lastKey"]
    return probe["seen"][first] - pressed - model_ms, request.began * 1000 - pressed


def report_first_text(name, notebook, model, prepare, key):
    # The first request is the one that warms the engine.
    rounds = [timed_request(notebook, model, prepare, key) for _ in range(ROUNDS + 1)][1:]
    on_screen, at_model = map(median, zip(*rounds, strict=True))
    print(f"  {name}: first text {on_screen:+.0f} ms (at most +60),", end=" ")
    print(f"of which {at_model:.0f} ms before the model has the request")


def edit_here(notebook, model):
    def prepare(word):
        notebook.enter(MEASURED_CELL)
        notebook.open_prompt()
        notebook.prompt.fill(word)

    report_first_text("Edit here", notebook, model, prepare, "Enter")


def completion(notebook, model):
    def prepare(word):
        # Without the focus, a change of the cell does not make Lab ask for a completion.
        notebook.page.evaluate("document.activeElement.blur()")
        notebook.set_source(MEASURED_CELL, f"{NEIGHBOUR * 3}\n# {word}\n")
        notebook.page.wait_for_timeout(2 * QUIET_MS)
        notebook.enter(MEASURED_CELL)

    before = len(model.one_shots)
    report_first_text("completion", notebook, model, prepare, "Alt+\\")
    largest = max(request_bytes(r.body.get("raw", r.body)) for r in model.one_shots[before:])
    print(f"  the largest request for a completion: {largest / 1000:.1f} KB (under 6)")


def long_tasks_while_typing(notebook):
    page = notebook.page
    page.evaluate("document.activeElement.blur()")
    notebook.set_source(MEASURED_CELL, "")
    page.wait_for_timeout(2 * QUIET_MS)
    notebook.enter(MEASURED_CELL)
    page.wait_for_timeout(QUIET_MS)
    page.evaluate("probe.longTasks = 0")
    page.keyboard.type(TYPED, delay=KEY_MS)
    page.wait_for_timeout(3 * QUIET_MS)
    return page.evaluate("probe.longTasks")


def typing(notebook, model):
    """It begins with completion on, and leaves it off."""
    before = len(model.one_shots)
    model.one_shot_replies["<cursor/>"] = say("suggested")
    with_completion = long_tasks_while_typing(notebook)
    expect(notebook.page.locator(".jp-GhostText")).to_have_text("suggested")
    requests = len(model.one_shots) - before
    del model.one_shot_replies["<cursor/>"]
    notebook.lab.command("paddock:toggle-inline-completion")
    without = long_tasks_while_typing(notebook)
    print(f"  typing {len(TYPED)} characters: {requests} requests (at most 2),", end=" ")
    print(f"long tasks {with_completion:.0f} ms (none), and {without:.0f} ms with completion off")


def cell_help(server, context):
    cells = notebook_of(VARIABLES, *[NEIGHBOUR] * NEIGHBOURS, "", *[NEIGHBOUR] * 4)
    notebook = AssistedNotebook(context, server, "Lab", cells)
    lab = notebook.lab
    lab.run_cell(0)
    until(lambda: lab.cells()[0][1] == 1)
    lab.page.evaluate(NOTE_LAST_KEY)
    panel = lab.sidebar()
    for engine in ("Claude Code", "Codex"):
        panel.pick("Engine", engine)
        print(f"help inside a cell on {engine}, at a load of {os.getloadavg()[0]:.1f}:")
        notebook.set_source(MEASURED_CELL, NEIGHBOUR)
        notebook.scroll_to(MEASURED_CELL)
        edit_here(notebook, server.model)
        lab.command("paddock:toggle-inline-completion")
        completion(notebook, server.model)
        typing(notebook, server.model)
