"""Long chats, many chats and large projects, each beside its usual size."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import say
from harness.stores import numbered_turns, store_chats, turn

KEY_GAP_MS = 120

TIME_TO_OPEN = """async ([chatId, words]) => {
  const began = performance.now();
  jupyterapp.commands.execute("paddock:open", { chatId });
  const log = () => document.querySelector("#paddock-sidebar [role=log]");
  while (!log().textContent.includes(words)) await probe.painted();
  return performance.now() - began;
}"""

# How far the turn in view moves while an older page arrives.
JUMP_ON_LOADING = """async log => {
  const [turn, height] = [log.querySelector("article"), log.scrollHeight];
  log.scrollTo(0, 300);
  const place = turn.getBoundingClientRect().top;
  while (log.scrollHeight === height) await probe.painted();
  return Math.abs(turn.getBoundingClientRect().top - place);
}"""


def typed(panel, box, text):
    """Types, and gives each key's time to the next paint, and the time in long tasks."""
    box.focus()
    panel.page.wait_for_timeout(KEY_GAP_MS * 3)  # as between a click and the first key
    panel.page.evaluate("Object.assign(probe, {keyTimes: [], longTasks: 0})")
    box.press_sequentially(text, delay=KEY_GAP_MS)
    return panel.page.evaluate("[probe.keyTimes, probe.longTasks]")


def long_chat(server, context):
    chats = store_chats(server, [numbered_turns(50), numbered_turns(5000)])
    panel, times = Lab(context, server).open().sidebar(), ([], [])
    for _ in range(11):
        for chat, last, taken in zip(chats, (49, 4999), times, strict=True):
            taken.append(panel.page.evaluate(TIME_TO_OPEN, [chat.id, f"Answer {last}."]))
            panel.page.wait_for_timeout(KEY_GAP_MS)
    short, long = (median(taken[1:]) for taken in times)
    jump = max(panel.log.evaluate(JUMP_ON_LOADING) for _ in range(10))
    print(f"opening 10,000 messages: {long / short:.2f} x the {short:.0f} ms of 100 (at most 1.5)")
    print(f"  largest jump over ten older pages: {jump:.1f} px (none)")


def many_chats(server, context):
    stored = 0
    for count in (50, 5000):
        logs = (turn(f"Sales of region {n} " * 10, "Done.") for n in range(stored, count))
        store_chats(server, logs, server.project()[1])
        stored = count
        panel = Lab(context, server).open().tab()
        expect(panel.chats.get_by_role("treeitem").nth(20)).to_be_visible()
        drawn = panel.chats.get_by_role("treeitem").count()
        keys, _ = typed(panel, panel.chats.get_by_role("searchbox"), "sales of region 42")
        print(f"{count} chats, key to filtered list: {median(keys):.0f} ms, slowest", end=" ")
        print(f"{max(keys):.0f} (at most 50); {drawn} rows drawn")
        panel.page.close()


def many_files(server, context):
    for count in (1000, 100_000):
        lab = Lab(context, server)
        for number in range(count):
            folder = lab.folder / f"data/region-{number // 500}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"sales-{number}.csv").touch()
        subprocess.run(["git", "init", "-q"], cwd=lab.folder, env=server.env, check=True)
        panel = lab.open().sidebar()
        panel.ask("warm up")
        panel.message.press_sequentially("@")
        expect(panel.root.get_by_role("option").first).to_be_visible()
        keys, long_tasks = typed(panel, panel.message, "regsal999.csv")
        expect(panel.root.get_by_role("option").first).to_contain_text("sales-999.csv")
        listing = f"panel/chats/{server.json('GET', 'chats')['chats'][0]['id']}/files"
        print(f"@ in {count} files: slowest key {max(keys):.0f} ms,", end=" ")
        print(f"long tasks {long_tasks:.0f} ms (none);", end=" ")
        print(f"Jupyter's slowest reply while listing {slowest_reply(server, listing):.0f} ms")
        panel.page.close()


def slowest_reply(server, listing):
    times = []
    with ThreadPoolExecutor() as thread:
        listed = thread.submit(lambda: [server.json("GET", listing) for _ in range(3)])
        while not listed.done():
            began = time.perf_counter()
            server.http.get(f"{server.url}api")
            times.append((time.perf_counter() - began) * 1000)
        listed.result()
    return max(times)


def typing_while_streaming(panel, model, reply):
    panel.button("New chat").click()
    panel.send(model.script(say(reply, delay=0.002)))
    expect(panel.log).to_contain_text("Quarter")
    text = "and then compare each region with the year before"
    keys, long_tasks = typed(panel, panel.message, text)
    assert panel.button("Stop").is_visible(), "The reply ended before the typing did"
    lost = len(text) - len(panel.message.input_value())
    print(f"typing during a long reply: {lost} keys lost, slowest {max(keys):.0f} ms,", end=" ")
    print(f"long tasks {long_tasks:.0f} ms (none)")
    panel.wait_until_idle()
