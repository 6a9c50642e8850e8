"""The server with many routines, many children and many clients."""

import time
from functools import partial
from statistics import median, quantiles

import psutil

from harness.crowd import crowd
from harness.routines import Routine, children_of, manage
from harness.scripts import say
from harness.speech import CLIP

OPTIONS = {
    "memory": ["--PaddockApp.max_idle_engines=4"],
    "idle-routines": ["--debug"],
    "children": ["--PaddockApp.self_management=True"],
}
WATCHED_SECONDS = 125


def idle_routines(server, _context):
    _, project_id = server.project()
    for minute in range(100):
        Routine(server, project_id=project_id, schedule=f"{minute % 60} 3 29 2 *", enabled=True)
    time.sleep(1)
    before = server.log().count("Looking for routines")
    time.sleep(WATCHED_SECONDS)
    wakes = server.log().count("Looking for routines") - before
    print(f"100 routines, none due: {wakes} wakes in {WATCHED_SECONDS} s,", end=" ")
    print(f"{len(server.descendants())} child processes")


def children(server, _context):
    def api_times(chat):
        """The median and the 95th percentile, for as long as the chat works."""
        times = []
        while chat.get()["status"] != "idle":
            began = time.perf_counter()
            server.jupyter("GET", "contents")
            times.append((time.perf_counter() - began) * 1000)
            time.sleep(0.05)
        return median(times), quantiles(times, n=20)[-1]

    model, one, keeper = server.model, server.chat(), server.chat()
    one.ask("warm up")
    one.send(model.script(say("word " * 500, delay=0.02)))
    alone = api_times(one)
    spawn = manage("chat_spawn", text=model.script(say("word " * 250, delay=0.02)))
    keeper.send(model.script(spawn * 20, manage("chats_wait")))
    beside = api_times(keeper)
    assert [child.get()["last_outcome"] for child in children_of(keeper)] == ["completed"] * 20
    for name, ours, floor in zip(("median", "95th percentile"), beside, alone, strict=True):
        print(f"Jupyter's API beside 20 children, {name}: {ours / floor:.2f} x", end=" ")
        print(f"the {floor:.1f} ms beside one chat (at most 2)")


def crowded(server, _context):
    process = psutil.Process(server.process.pid)
    for kilobytes in (10, 400, 1600):
        before = process.memory_info().rss
        with crowd(server, kilobytes):
            grown = (process.memory_info().rss - before) / 1e6
        print(f"20 replies of {kilobytes} KB to 5 clients, one stalled: memory {grown:+.0f} MB")


def memory(server, _context):
    """Proportional set sizes, which count shared pages once."""

    def megabytes(*processes):
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    def step(name, work):
        before = megabytes(jupyter, *server.descendants())
        work()
        time.sleep(2)
        print(f"{name}: {megabytes(jupyter, *server.descendants()) - before:+.0f} MB")

    jupyter = psutil.Process(server.process.pid)
    step("the list of chats", lambda: server.json("GET", "chats"))
    for engine in ("claude", "codex"):
        for which in ("first", "second"):
            step(f"the {which} chat on {engine}", partial(server.chat(engine=engine).ask, "hello"))
    step("dictation", partial(server.http.post, "panel/speech", content=CLIP.read_bytes()))
