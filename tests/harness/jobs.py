"""Three everyday jobs, each scripted with the fewest calls that the tools allow."""

import json
from dataclasses import dataclass

import nbformat

from harness.chat import of_type, outcomes
from harness.notebooks import Agent, notebook_of, results_of, saved_cells, tool
from harness.scripts import say

ANALYSIS = [
    "import pandas as pd\nimport matplotlib.pyplot as plt",
    "sales = pd.read_csv('sales.csv')\nsales.shape",
    "sales.isna().sum()",
    "sales = sales.dropna()\nlen(sales)",
    "managers = pd.DataFrame({'region': ['north', 'south'], 'manager': ['A', 'B']})",
    "joined = sales.merge(managers, how='left')\nlen(sales), len(joined)",
    "by_region = joined.groupby('region').amount.sum()\nby_region",
    "by_region / by_region.sum()",
    "by_region.plot.bar(figsize=(3, 2));",
    "print(f'Total: {by_region.sum():,.0f}')",
]


@dataclass
class Cost:
    requests: int
    approvals: int
    characters_sent: int
    results: list

    @property
    def characters_received(self):
        return sum(len(result.text) for result in self.results)


def carry_out(agent: Agent, *calls):
    """Allows whatever asks, and counts what the turn cost."""
    chat, model = agent.chat, agent.server.model
    prompt = model.script(*calls, say("Done."))
    before = chat.send(prompt)["seq"]
    url = f"{chat.path}/events?after={before}&follow=1"
    with agent.server.http.stream("GET", url) as stream:
        events = []
        for line in stream.iter_lines():
            events.append(json.loads(line))
            if events[-1]["type"] == "request_opened":
                chat.answer("allow")
    assert outcomes(events) == ["completed"]
    results = results_of(model, prompt)
    assert [result.text for result in results if result.failed] == []
    sent = sum(len(json.dumps(event["input"])) for event in of_type(events, "tool_call"))
    approvals = len(of_type(events, "request_opened"))
    return Cost(len(model.requests_with(prompt)), approvals, sent, results)


def rename_a_variable(agent):
    """It is used in 20 of 230 cells, the last of which is c209."""
    sources = [f"rate_{n} = {n}\nprint('step', {n}, 'of the analysis is done')" for n in range(230)]
    sources[0] = "rate = 0"
    for n in range(11, 210, 11):
        sources[n] = "rate = rate + 1\nprint('the value is now', rate)"
    agent.write(*sources)
    cost = carry_out(
        agent,
        tool("notebook_search", pattern=r"\brate\b"),
        tool("notebook_replace", old="rate", new="share", whole_word=True),
        tool("cell_run", through="c209"),
    )
    cells = saved_cells(agent.file)
    assert cells[209].outputs[0].text == "the value is now 19\n"
    assert sum("share" in cell.source for cell in cells) == 20
    assert cells[210].execution_count is None
    return cost


def build_an_analysis(agent):
    rows = (f"{['north', 'south'][n % 2]},{n if n % 10 else ''}\n" for n in range(100))
    (agent.folder / "sales.csv").write_text("region,amount\n" + "".join(rows))
    cost = carry_out(
        agent,
        tool("table_profile", "sales.csv"),
        tool("notebook_create"),
        tool("cell_insert", cells=[{"source": source} for source in ANALYSIS], run=True),
    )
    assert "Total: 4,500" in cost.results[-1].text
    assert len(cost.results[-1].images) == 1
    assert [cell.execution_count for cell in saved_cells(agent.file)] == list(range(1, 11))
    return cost


def mend_a_cell(agent):
    nbformat.write(notebook_of("prices = [3, 4]\nprint(sum(price))"), agent.file)
    cost = carry_out(
        agent, tool("cell_edit", cell_id="c0", old="(price)", new="(prices)", run=True)
    )
    assert cost.results[0].text.endswith("ran:\n7")
    return cost
