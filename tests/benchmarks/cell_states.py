"""How the time for new cell states grows with the notebook, and whether Jupyter has to wait."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from harness.analyst import analyst_at
from harness.notebooks import Agent

ROUNDS = 7
# The cells depend on each other within a section, and every section on the first cell.
SECTION = (
    "df = pd.DataFrame({{'delay': range({n}, {n} + 50)}})",
    "df['late'] = df.delay > late",
    "df.dropna(inplace=True)",
    "def rate_{n}(table):\n    return table.late.mean()",
    "rates.append(rate_{n}(df))",
    "top = df.sort_values('delay').tail(3)",
    "for row in top.itertuples():\n    worst = row.delay",
    "total_{n} = worst + len(rates)",
    "print(total_{n})",
    "len(top)",
)


def first_cell(late):
    return f"import pandas as pd\nlate = {late}\nrates = []"


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - began) * 1000


def after_edits(server, size):
    """The median time for new states, and Jupyter's slowest other reply meanwhile."""
    agent, times, replies = Agent(server.chat()), [], []
    sections = [line.format(n=n) for n in range(size // len(SECTION)) for line in SECTION]
    agent.write(first_cell(15), *sections)
    with analyst_at(server, agent.file) as analyst, ThreadPoolExecutor() as pool:
        analyst.run_stale()
        assert set(analyst.states().split()) == {"fresh"}
        for late in range(ROUNDS):
            analyst.edit("c0", first_cell(late))
            status = pool.submit(timed, analyst.status)
            while not status.done():
                replies.append(timed(server.jupyter, "GET", "status"))
                time.sleep(0.02)
            times.append(status.result())
        assert analyst.states().count("stale") > size / 2
    return median(times), max(replies)


def cell_states(server, _context):
    (small, small_wait), (large, large_wait) = (after_edits(server, n) for n in (200, 2000))
    print(f"new states: {large:.0f} ms at 2,000 cells, {large / small:.1f} x that at 200 (aim 12)")
    print(f"  Jupyter's slowest reply meanwhile: {large_wait:.0f} ms, and {small_wait:.0f} at 200")
