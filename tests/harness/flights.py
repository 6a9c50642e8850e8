"""An analysis of made-up flights, in which the definition of "late" can be changed."""

from harness.notebooks import run_cells, tool
from harness.scripts import say

# Of 1,000 flights, 93 are over an hour late and 246 are over 15 minutes late.
DELAYS = [75] * 93 + [30] * 153 + [2] * 754

LOAD = 'import pandas as pd\nflights = pd.read_csv("flights.csv")'
LATE = "late = flights.delay > 15"
RATE = 'rate = late.mean()\nprint(f"{rate:.1%} of flights are late")'
BY_AIRPORT = "late.groupby(flights.origin).sum()"
CHART = "late.groupby(flights.month).mean().plot(figsize=(4.5, 1.6));"
SIZE = "len(flights)"
CELLS = (LOAD, LATE, RATE, SIZE, BY_AIRPORT, CHART)

ANALYSIS = [
    *(tool("cell_edit", cell_id=f"c{n}", source=source) for n, source in enumerate(CELLS)),
    run_cells(*(f"c{n}" for n in range(len(CELLS)))),
    tool("kernel_run", code="print(flights.delay[late].mean())"),
    say("Of the 1,000 flights, 24.6% arrive late. Those are 47.0 minutes late on average."),
]


def prepare(agent):
    """Writes the data, and a notebook of blank cells for `ANALYSIS` to fill."""
    origins = ("EWR", "JFK", "LGA")
    rows = [f"{origins[n % 7 % 3]},{n % 17 % 12 + 1},{delay}" for n, delay in enumerate(DELAYS)]
    (agent.folder / "flights.csv").write_text("\n".join(["origin,month,delay", *rows]))
    agent.write(*[""] * len(CELLS))
