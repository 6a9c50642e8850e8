"""What the demo's model says and does. The panel's `DemoGuide` offers the same prompts."""

import json
import re

from paddock_jupyter.demo.project import NOTEBOOK
from paddock_jupyter.testing.messages_api import Json
from paddock_jupyter.testing.scripted_model import Reply, ScriptedModel

ANALYSE = "How many flights are late, and where?"
DROP = "Keep only the late flights"
TRY_VARIANT = "Try it by season, in a variant"

_BY_SEASON = "Group the flights by season instead of airport"
_VARIANT_NOTEBOOK = re.compile(r"Work in the notebook `([^`]+)`")
_WORD_SECONDS = 0.03

_CELLS = (
    """\
import csv
from charts import BarChart

with open("flights.csv", newline="") as file:
    flights = list(csv.DictReader(file))
print(f"{len(flights):,} flights")""",
    "late_minutes = 15",
    """\
def percent_late(some):
    return 100 * sum(int(f["delay"]) > late_minutes for f in some) / len(some)

print(f"{percent_late(flights):.1f}% of flights are late")""",
    """\
column = "airport"
names = sorted({f[column] for f in flights})
groups = {name: [f for f in flights if f[column] == name] for name in names}
BarChart({name: percent_late(group) for name, group in groups.items()})""",
)
_DROPPING_CELL = """\
flights[:] = [f for f in flights if int(f["delay"]) > late_minutes]
print(len(flights), "flights are left")"""

_SUMMARY = (
    "Of the 1,000 flights, 24.6% are late. Eastport is the worst airport, at 31.5%, and Lakeview "
    "is the best, at 16.8%."
)
_DROPPED = (
    "I removed the other flights from `flights`, in place. They are gone from the kernel, so "
    "deleting the cell would not bring them back. **Rewind** does."
)
_ONLY_SCRIPTED = (
    "This demo has no real model, so I can answer only the prompts at the top of the panel. "
    "Start Paddock with your own account to ask anything else."
)
_NOTES = """\
<overview>
## Purpose

Find out how many flights are late, and where.

## Data sets

`flights.csv`: made-up flights, each with its airport, season and delay in minutes.
</overview>
<changelog>
- Worked on the late flights in `flights.ipynb`.
</changelog>"""
_BRIEF = f"""\
{ANALYSE}

Use `flights.csv`, and say which delay counts as late. Give the rate, and a chart by airport."""
_REVIEW = {
    "summary": "This second opinion is scripted, like the rest of the demo.",
    "findings": [
        {
            "title": "The airports differ in size",
            "detail": "The chart shows only rates. A reader cannot tell how many flights each "
            "rate rests on.",
            "path": NOTEBOOK,
        }
    ],
}


def _say(text: str) -> list[Json]:
    return [{"text": text, "delay": _WORD_SECONDS}]


def _call(tool: str, **arguments: object) -> list[Json]:
    return [{"tool": f"mcp__paddock__{tool}", "input": arguments}]


def load(model: ScriptedModel) -> None:
    cells = [{"source": source} for source in _CELLS]
    model.otherwise = [_say(_ONLY_SCRIPTED)]
    model.scripts = {
        ANALYSE: [
            _say("I'll load the flights, define what counts as late, and chart it by airport.")
            + _call("cell_insert", path=NOTEBOOK, cells=cells, run=True),
            _say(_SUMMARY),
        ],
        DROP: [
            _call("cell_insert", path=NOTEBOOK, source=_DROPPING_CELL, run=True),
            _say(_DROPPED),
        ],
        TRY_VARIANT: [
            _call("notebook_variant", path=NOTEBOOK, text=_BY_SEASON),
            _say("The variant works in a copy of the notebook and its kernel. Press **Compare**."),
        ],
        # Every request for a second opinion names this tool.
        "report_findings": [_call("report_findings", **_REVIEW)],
    }
    model.one_shot_replies = {
        "<activity>": [{"text": _NOTES}],
        "<draft>": [{"text": _BRIEF}],
        "<message>": [{"text": "Late flights"}],
    }


class DemoModel(ScriptedModel):
    def __init__(self) -> None:
        super().__init__()
        load(self)

    def reply_to(self, messages: list[Json]) -> Reply:
        """Each variant has a notebook of its own, which is named in its first message."""
        if copies := _VARIANT_NOTEBOOK.findall(json.dumps(messages)):
            self.scripts[_BY_SEASON] = [
                _call("notebook_replace", path=copies[-1], old='"airport"', new='"season"'),
                _call("cell_run", path=copies[-1], stale=True),
                _say("The chart in the copy is now by season."),
            ]
        return super().reply_to(messages)
