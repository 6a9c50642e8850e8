"""The notebook tools, timed from the model's call to its result, with no browser."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import nbformat
import psutil

from harness.notebooks import Agent, notebook_of, run_cells, tool, user_at
from harness.scripts import say

ROUNDS = 30


def call_times(agent, *calls):
    """Milliseconds from each `tool_call` event to its `tool_result`."""
    agent.succeeds(*calls)
    times = [e["at"] for e in agent.events if e["type"] in ("tool_call", "tool_result")]
    return [end - start for start, end in zip(times[::2], times[1::2], strict=True)]


def trivial_cell(server, _context):
    agent, ours, floor = Agent(server.chat(dont_ask=True)), [], []
    agent.write("1 + 1")
    with user_at(server, agent.file) as user:
        for _ in range(3):
            ours += call_times(agent, *[run_cells("c0")] * ROUNDS)[1:]
            for _ in range(ROUNDS):
                began = time.perf_counter()
                user.run("1 + 1")
                floor.append((time.perf_counter() - began) * 1000)
    ours, floor = median(ours), median(floor)
    print(
        f"a trivial cell: {ours:.0f} ms, bare {floor:.0f} ms, {ours - floor:+.0f} ms (at most +30)"
    )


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
