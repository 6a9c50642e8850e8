"""A checkpoint beside `git status`, and what it costs a turn's first word."""

import random
import subprocess
import time
from statistics import median

from harness.chat import Chat
from harness.checkpoints import Folder, open_store
from harness.folders import repository, write
from harness.scripts import say

ROUNDS = 15


def milliseconds(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def first_word(chat):
    events = chat.ask(chat.server.model.script(say("word " * 10, delay=0.02)))
    return next(event["at"] for event in events if event["type"] == "text") - events[0]["at"]


def checkpoints(server, _context):
    for count in (1000, 10_000):
        measure(server, count)
    measure_growth(Folder(server.home))


def measure_growth(folder):
    chance = random.Random(0)
    rows = [f"{n},{chance.random()},{chance.choice('ABCDE')}\n" for n in range(690_000)]
    table = "".join(rows)
    write(folder.path, {"table.csv": table})
    folder.checkpoint()
    for where, text in (("start", f"a,b,c\n{table}"), ("end", f"a,b,c\n{table}1,2,3\n")):
        before = folder.stored_bytes()
        folder.step(lambda text=text: write(folder.path, {"table.csv": text}))
        more = (folder.stored_bytes() - before) / 1e6
        print(f"a line at the {where} of {len(table) / 1e6:.0f} MB: +{more:.2f} MB (under 1)")


def measure(server, count):
    (folder, project_id), chance = server.project(), random.Random(0)
    names = [f"part-{number // 50}/file-{number}.py" for number in range(count)]
    repository(folder, {name: f"value = {name!r}\n" * 40 for name in names})
    store = open_store(server.home / f"store-{count}", files=10**6)

    def checkpoint():
        with store.locked(folder) as take:
            take()

    def status():
        subprocess.run(
            ["git", "status", "--short"], cwd=folder, env=server.env, capture_output=True
        )

    time.sleep(1.1)  # until then, git reads every new file again
    first, ours, floor = milliseconds(checkpoint), [], []
    for number in range(ROUNDS):
        changed = [*chance.sample(names, 3), f"new-{number}.py"]
        write(folder, dict.fromkeys(changed, f"changed = {number}"))
        floor.append(milliseconds(status))
        ours.append(milliseconds(checkpoint))
    ours, floor = median(ours), median(floor)
    print(f"{count} files: a checkpoint takes {ours / floor:.1f} x the {floor:.0f} ms of", end=" ")
    print(f"git status (at most 3); the first one {first / floor:.0f} x")

    chats = [Chat(server, project_id=project_id, access=access) for access in ("edit", "plan")]
    times = [[first_word(chat) for chat in chats] for _ in range(ROUNDS + 1)][1:]
    edit, plan = map(median, zip(*times, strict=True))
    print(f"  first word in Edit: {edit - plan:+.0f} ms beside the {plan:.0f} ms in Plan (none)")
