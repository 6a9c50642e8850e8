"""The demo's folder, and what its scripted model says about it."""

import shlex
import sys
from pathlib import Path

from paddock_jupyter.testing.scripted_model import Reply

_SALES = """\
month,region,revenue
2026-01,North,1200
2026-01,South,950
2026-02,North,1350
2026-02,South,
2026-03,North,1500
2026-03,South,1100
"""

_PROGRAM = """\
import csv
from collections import defaultdict
from statistics import mean

revenue = defaultdict(list)
with open("sales.csv", newline="") as file:
    for row in csv.DictReader(file):
        if row["revenue"]:
            revenue[row["region"]].append(int(row["revenue"]))

for region, months in revenue.items():
    print(region, sum(months), round(mean(months)))
"""

_SUMMARY = r"""North leads, and has grown every month.

| Region | Total | Monthly mean |
| --- | ---: | ---: |
| North | 4,050 | 1,350 |
| South | 2,050 | 1,025 |

South's February is blank in `sales.csv`, so its mean $\bar{x} = \frac{1}{n}\sum_i x_i$ has $n = 2$.
To run it again:

```python
%run summarise.py
```
"""

_BRIEF = """\
Goal: find which region sells most.

Scope: the months in `sales.csv`, leaving out rows with no revenue.

Expected result: a table of each region's total and monthly mean."""

_NOTES = """\
<overview>
## Purpose

Compare the regions' revenue.

## Data sets

`sales.csv`: three months for two regions. South's February is blank.

## Results

North leads, with 4,050 against 2,050.
</overview>
<changelog>
- Added `summarise.py`, which totals the revenue by region.
</changelog>"""

_WORD_SECONDS = 0.03

ASIDES: dict[str, Reply] = {
    "<activity>": [{"text": _NOTES}],
    "<draft>": [{"text": _BRIEF}],
    "<message>": [{"text": "Revenue by region"}],
}


def prepare(folder: Path) -> list[Reply]:
    """Fill the folder, and return the replies that any message gets."""
    table, program = folder / "sales.csv", folder / "summarise.py"
    table.write_text(_SALES, encoding="utf-8")
    # The demo's PATH begins with this interpreter's folder.
    command = shlex.join([Path(sys.executable).name, program.name])
    thought = "I should look at the table before I compute anything from it."
    return [
        [
            {"thinking": thought, "delay": _WORD_SECONDS},
            {"tool": "Read", "input": {"file_path": str(table)}},
        ],
        [
            {"text": "One value is missing, so I'll leave that row out.", "delay": _WORD_SECONDS},
            {"tool": "Write", "input": {"file_path": str(program), "content": _PROGRAM}},
        ],
        [{"tool": "Bash", "input": {"command": command, "description": "Sum revenue by region"}}],
        [{"text": _SUMMARY, "delay": _WORD_SECONDS, "input_tokens": 24_000}],
    ]
