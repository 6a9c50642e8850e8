"""Check from the top, through the agent's tool."""

import re

import nbformat

from harness.notebooks import run_cells, tool
from harness.scripts import say

ALTAIR = (
    "import altair as alt\n"
    "alt.Chart(alt.Data(values=[{{'a': a}} for a in {}])).mark_bar().encode(x='a:Q').interactive()"
)
PLOTLY = "import plotly.graph_objects as go\ngo.Figure(go.Bar(y={}))"


def check(agent):
    agent.begin(tool("notebook_check"))
    agent.chat.request()
    agent.chat.answer("allow")
    (result,) = agent.finish()
    return result.text


def findings(text):
    return re.findall(r"^Cell (\d+) (.+?)(?: in a fresh kernel)?\. Its id", text, re.MULTILINE)


def test_a_check_goes_through_the_whole_notebook_and_lists_failures_first(agent):
    agent.write(
        "%%time\nsum(range(1000))",
        "%timeit -n 3 -r 2 sum(range(9))\nfrom tqdm import tqdm\nlist(tqdm(range(3))), object()",
        ALTAIR.format([1, 2]),
        PLOTLY.format([1, 2]),
        ALTAIR.format([3, 4]),
        PLOTLY.format([3, 4]),
        "import ipywidgets\nipywidgets.IntSlider()",
        "handle = display('early', display_id=True)",
        "handle.update('late')",
        "total = hidden + 1",
        "total",
    )
    agent.succeeds(tool("kernel_run", code="hidden = 1"), tool("cell_run", all=True))
    notebook = nbformat.read(agent.file, 4)
    notebook.cells[2].source = ALTAIR.format([900, -5])
    notebook.cells[3].source = PLOTLY.format([900, -5])
    nbformat.write(notebook, agent.file)

    text = check(agent)
    assert findings(text) == [
        ("10", "fails"),
        ("11", "fails"),
        ("3", "gives another output"),
        ("4", "gives another output"),
        ("7", "was not compared"),
    ]
    assert text.startswith(
        "Cell 10 fails in a fresh kernel. In all, 2 cells fail, 2 cells give other outputs and "
        "1 cell was not compared."
    )
    assert "It needs total from cell 10, which failed." in text
    assert text.count("900, -5") == 2


def test_a_check_never_sends_a_message_and_lists_what_it_skipped(agent, model):
    prompt = model.script(say("Paid for."))
    program = f"from paddock_jupyter import Chat; Chat().ask({prompt!r})"
    agent.write(
        f"from paddock_jupyter import Chat\ndef helper(): return Chat().ask({prompt!r})",
        "reply = helper()",
        "print(reply.text)",
        f"%%paddock\n{prompt}",
        "try: helper()\nexcept Exception: print('caught')",
        f"import subprocess, sys\nprint(subprocess.run([sys.executable, '-c', {program!r}],"
        " capture_output=True, text=True).stderr)",
        "1 / 0",
        "1 / 0",
    )
    notebook = nbformat.read(agent.file, 4)
    notebook.cells[6].metadata.tags = ["skip-execution"]
    notebook.cells[7].metadata.tags = ["raises-exception"]
    nbformat.write(notebook, agent.file)

    text = check(agent)
    assert findings(text) == [
        ("8", "was not compared"),
        *((str(number), "was skipped") for number in range(2, 8)),
    ]
    assert "It needs reply from cell 2, which was skipped." in text
    assert "no saved output differs" not in text
    assert model.requests_with(prompt) == []


def test_the_cells_after_a_kernel_has_died_are_listed_as_skipped(agent):
    agent.write("x = 1", "import os\nos._exit(1)", "x")
    agent.succeeds(run_cells("c0"))
    assert findings(check(agent)) == [("2", "fails"), ("3", "was skipped")]


def test_an_output_whose_code_was_deleted_is_a_difference(agent):
    agent.write("1 + 1", "2 + 2")
    agent.succeeds(tool("cell_run", all=True))
    notebook = nbformat.read(agent.file, 4)
    notebook.cells[1].source = ""
    nbformat.write(notebook, agent.file)
    assert findings(check(agent)) == [("2", "gives another output")]
