"""The notebook tools, timed from the model's call to its result, with no browser."""

import os
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from statistics import median
from threading import Event

import nbformat
import psutil

from harness.notebooks import (
    Agent,
    end_sessions,
    notebook_of,
    run_cells,
    saved_cells,
    tool,
    user_at,
)
from harness.scripts import say

ROUNDS = 30
RUN_LENGTH = 300
PRINTS_TIME = "import time; print('at', time.time())"
KEEPS_PRINTING = """import time
for _ in range(100):
    print('at', time.time(), flush=True)
    time.sleep(0.1)"""


def call_times(agent, *calls):
    """Milliseconds from each `tool_call` event to its `tool_result`."""
    agent.succeeds(*calls)
    times = [e["at"] for e in agent.events if e["type"] in ("tool_call", "tool_result")]
    return [end - start for start, end in zip(times[::2], times[1::2], strict=True)]


def trivial_cell(server, _context):
    agent, firsts, ours, floor = Agent(server.chat(dont_ask=True)), [], [], []
    agent.write("1 + 1")
    with user_at(server, agent.file) as user:
        for _ in range(3):
            first, *later = call_times(agent, *[run_cells("c0")] * ROUNDS)
            firsts.append(first)
            ours += later
            for _ in range(ROUNDS):
                began = time.perf_counter()
                user.run("1 + 1")
                floor.append((time.perf_counter() - began) * 1000)
    ours, floor = median(ours), median(floor)
    print(
        f"a trivial cell: {ours:.0f} ms, bare {floor:.0f} ms, {ours - floor:+.0f} ms (at most +30)"
    )
    print(f"  a turn's first run, which takes a snapshot: {median(firsts):.0f} ms")


def run_all(server, _context):
    """The cells print the time, so starting the kernel and first reading the file are left out."""
    shapes = {"small": (0, 0), "2,000 cells": (2000 - RUN_LENGTH, 0), "50 MB": (100, 500_000)}
    costs, delays = {name: [] for name in shapes}, {name: [] for name in shapes}
    for _ in range(3):
        for name, (others, size) in shapes.items():
            agent = Agent(server.chat(dont_ask=True))
            write_padded(agent.file, [PRINTS_TIME] * RUN_LENGTH, others, size)
            with watching_saves(agent.file) as saves:
                agent.succeeds(tool("cell_run", through=f"c{RUN_LENGTH - 1}"))
            end_sessions(server)
            cells = saved_cells(agent.file)[:RUN_LENGTH]
            times = [float(cell.outputs[0].text.split()[1]) for cell in cells]
            costs[name].append((times[-1] - times[0]) / (RUN_LENGTH - 1) * 1000)
            delays[name].append(longest_unsaved(times, saves))
    small = median(costs["small"])
    for name in shapes:
        cost = median(costs[name])
        print(
            f"a cell in a run of {RUN_LENGTH}, {name}: {cost:.1f} ms, {cost / small:.2f} x small "
            f"(at most 2); an output is unsaved for up to {max(delays[name]):.1f} s (at most 2)"
        )
    for name, (others, size) in shapes.items():
        agent = Agent(server.chat(dont_ask=True))
        write_padded(agent.file, [KEEPS_PRINTING], others, size)
        with watching_saves(agent.file) as saves:
            agent.succeeds(run_cells("c0"))
        end_sessions(server)
        lines = saved_cells(agent.file)[0].outputs[0].text.splitlines()
        delay = longest_unsaved([float(line.split()[1]) for line in lines], saves)
        print(f"a cell that prints for 10 s, {name}: unsaved for up to {delay:.1f} s (at most 2)")


def write_padded(file, sources, others, size):
    """The sources are followed by other cells, each with a picture of `size` characters."""
    notebook = notebook_of(*sources, *["1"] * others)
    for cell in notebook.cells[len(sources) :]:
        picture = {"image/png": b64encode(os.urandom(size * 3 // 4)).decode()}
        cell.outputs = [nbformat.v4.new_output("display_data", picture)]
    nbformat.write(notebook, file)


def longest_unsaved(times, saves):
    return max(min(at for at, count in saves if count > n) - t for n, t in enumerate(times))


@contextmanager
def watching_saves(file):
    """Gives a list of when each save was seen, and how many of the run's outputs it held."""
    saves, is_over = [], Event()

    def watch():
        seen, is_last = None, False
        while not is_last:
            is_last = is_over.wait(0.02)
            if (modified := file.stat().st_mtime_ns) != seen:
                seen = modified
                with file.open("rb") as stream:
                    saves.append((time.time(), stream.read(1_000_000).count(b'"at ')))

    with ThreadPoolExecutor() as threads:
        watcher = threads.submit(watch)
        try:
            yield saves
        finally:
            is_over.set()
        watcher.result()


def outline(server, _context):
    agent, times = Agent(server.chat()), {}
    for megabytes in (1, 10):
        notebook = notebook_of(*(f"q{n} = sales.mean()\n" * 10 for n in range(100 * megabytes)))
        for cell in notebook.cells:
            cell.outputs = [nbformat.v4.new_output("stream", text=f"{'x' * 88}\n" * 100)]
        nbformat.write(notebook, agent.file)
        times[megabytes] = median(call_times(agent, *[tool("notebook_outline")] * 7))
    size = len(agent.succeeds(tool("notebook_outline"))[0].encode()) / 1000
    print(
        f"the outline of {agent.file.stat().st_size / 1e6:.1f} MB: {size:.1f} KB (under 20),",
        end=" ",
    )
    print(f"in {times[10] / times[1]:.1f} x the {times[1]:.0f} ms of a tenth of it (at most 10)")


def flood(server, _context):
    agent, other = Agent(server.chat(dont_ask=True)), server.chat()
    lines = "import time\nfor _ in range(1000): print('x' * 100_000, flush=True); time.sleep(0.003)"
    agent.write("1", lines, "print('x' * 100_000_000)")
    agent.succeeds(run_cells("c0"))

    def reply_seconds():
        began = time.perf_counter()
        other.ask(server.model.script(say("word " * 200, delay=0.01)))
        return time.perf_counter() - began

    alone, process = min(reply_seconds(), reply_seconds()), psutil.Process(server.process.pid)

    def growth(*jobs):
        """Of the server's memory at its peak, in MB, and then the jobs' results."""
        before = peak = process.memory_info().rss
        with ThreadPoolExecutor() as threads:
            work = [threads.submit(job) for job in jobs]
            while not all(job.done() for job in work):
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.005)
        return (peak - before) / 1e6, *(job.result() for job in work)

    for number, how in ((1, "in lines"), (2, "at once")):
        ours, seconds, _ = growth(reply_seconds, partial(agent.succeeds, run_cells(f"c{number}")))
        print(f"100 MB printed {how}: the server's memory {ours:+.0f} MB at its peak;", end=" ")
        print(f"another chat's reply takes {seconds / alone:.2f} x as long")

    agent.write("1", name="plain.ipynb")
    with user_at(server, agent.folder / "plain.ipynb") as user:
        plain, _ = growth(partial(user.run, "print('x' * 100_000_000)"))
    print(f"  the same at once in a kernel that no agent has used: {plain:+.0f} MB")


def users_cells(server, _context):
    """Two kernels take turns, and Paddock listens to only one of them."""
    agent, process = Agent(server.chat()), psutil.Process(server.process.pid)
    flood = "for _ in range(5000): print('x' * 1000, flush=True)"
    for name in ("heard.ipynb", "plain.ipynb"):
        agent.write("1", name=name)
    with (
        user_at(server, agent.folder / "heard.ipynb") as heard,
        user_at(server, agent.folder / "plain.ipynb") as plain,
    ):
        server.json("GET", f"notebooks/status?path={agent.folder.name}/heard.ipynb")
        trivial, flooding = {heard: [], plain: []}, {heard: 0, plain: 0}
        for _ in range(300):
            for user, times in trivial.items():
                began = time.perf_counter()
                user.run("1 + 1")
                times.append((time.perf_counter() - began) * 1000)
        for _ in range(3):
            for user in flooding:
                before = sum(process.cpu_times()[:2])
                user.run(flood)
                flooding[user] += sum(process.cpu_times()[:2]) - before
    ours, floor = median(trivial[heard]), median(trivial[plain])
    print(f"a user's trivial cell while Paddock listens: {ours:.1f} ms, otherwise {floor:.1f} ms")
    print(f"the server's processor time in a flood: {flooding[heard] / flooding[plain]:.2f} x")
