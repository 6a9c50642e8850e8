"""The profile of a large table, against pandas' own description of it."""

import time

from in_notebooks import call_times

from harness.notebooks import Agent, tool, user_at

TABLE = """
import numpy as np, pandas as pd
rows, random = 10_000_000, np.random.default_rng(0)
words = np.array([f'word {n}' for n in range(1000)], dtype=object)
kinds = {
    'float': (14, lambda: np.where(random.random(rows) < 0.01, np.nan, random.random(rows))),
    'int': (8, lambda: random.integers(0, 1_000_000, rows)),
    'text': (3, lambda: words[random.integers(0, 1000, rows)]),
    'category': (2, lambda: pd.Categorical.from_codes(random.integers(0, 20, rows), words[:20])),
    'time': (2, lambda: random.integers(0, 10**9, rows).astype('datetime64[s]')),
    'flag': (1, lambda: random.random(rows) < 0.5),
}
columns = {f'{kind}{n}': make() for kind, (count, make) in kinds.items() for n in range(count)}
table = pd.DataFrame(columns, copy=False)
table.shape
"""


def profile(server, _context):
    agent, ours, floor = Agent(server.chat()), [], []
    agent.write("1")
    with user_at(server, agent.file) as user:
        assert user.run(TABLE) == "(10000000, 30)"
        for _ in range(2):
            ours += call_times(agent, tool("kernel_variables", name="table"))
            began = time.perf_counter()
            assert user.run("table.describe(include='all').shape[1]") == "30"
            floor.append(time.perf_counter() - began)
    (text,) = (event["output"] for event in agent.events if event["type"] == "tool_result")
    assert text.count(" missing, ") == 30
    ours, floor = min(ours) / 1000, min(floor)
    print(
        f"the profile of 10 million rows by 30 columns: {ours:.1f} s, "
        f"{ours / floor:.2f} x the {floor:.1f} s of pandas' describe (at most 1)"
    )
