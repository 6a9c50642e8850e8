"""A turn, as the page and the model saw it."""

import time
from pathlib import Path
from uuid import uuid4

from harness.scripts import say

HERE = Path(__file__).parent
# So that one measurement's trailing work is not counted in the next.
QUIET_MS = 400
LOADED_JAVASCRIPT = """performance.getEntriesByType('resource')
  .filter(resource => new URL(resource.name).pathname.endsWith('.js'))
  .reduce((sum, resource) => sum + resource.decodedBodySize, 0)"""


def long_reply(words=5000):
    sentence = "The **mean** of `sales` grows in every quarter, while its *variance* stays low. "
    code = "\n".join(f"q{n} = sales.resample('QE').mean() * {n}" for n in range(8))
    section = (
        f"\n\n## Quarter\n\n{sentence * 6}\n\n- one finding here\n- another finding there\n\n"
        f"| quarter | mean |\n|---|---|\n| first | 12 |\n\n```python\n{code}\n```"
    )
    return section * round(words / len(section.split()))


def timed_turn(panel, model, body, delay):
    page, first, last = panel.page, f"first{uuid4().hex[:6]}", f"last{uuid4().hex[:6]}"
    prompt = model.script(say(f"{first} {body}\n\n{last}", delay=delay))
    panel.message.fill(prompt)
    page.wait_for_timeout(QUIET_MS)
    page.evaluate(
        "watch => Object.assign(probe, {watch, longTasks: 0, socketBytes: 0})", [first, last]
    )
    page.keyboard.press("Enter")
    time.sleep(QUIET_MS / 1000)  # Playwright's own work would compete with the first word
    page.wait_for_function("word => probe.seen[word]", arg=last, polling=200, timeout=300_000)
    page.wait_for_timeout(QUIET_MS)
    probe, request = page.evaluate("probe"), model.requests_with(prompt)[0]
    model_ms = (request.ended - request.began) * 1000
    return {
        "first_ms": probe["seen"][first] - probe["enter"],
        "request_ms": request.began * 1000 - probe["enter"],
        "long_tasks_s": probe["longTasks"] / 1000,
        "model_s": model_ms / 1000,
        "on_screen": (probe["seen"][last] - probe["enter"]) / model_ms,
        "long_tasks": probe["longTasks"] / model_ms * 100,
        "socket": probe["socketBytes"] / len(body.encode()),
    }


def new_context(browser):
    context = browser.new_context(viewport={"width": 1500, "height": 950})
    context.add_init_script(path=HERE / "probe.js")
    return context
