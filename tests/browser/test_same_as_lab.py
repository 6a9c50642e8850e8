"""The same cells, run by a user in Lab and by the agent, give the same notebook and screen."""

import json
import re

import nbformat
from playwright.sync_api import expect

from harness.notebooks import NAME, Agent, saved_cells, tool
from harness.open_notebook import OpenNotebook
from harness.waiting import until

CELLS = {
    "imports": """
import os, sys, threading, time
import ipywidgets as widgets
from IPython.display import HTML, JSON, Markdown, clear_output, display, update_display
""",
    "streams": """
for text, file in [('a', None), ('b\\n', None), ('c\\n', sys.stderr), ('d', None)]:
    print(text, end='', file=file, flush=True)
6 * 7
""",
    "cursor": """
for text in ['long line\\rshort', '\\nabc\\b\\bX\\n', 'crlf\\r\\n', '10%\\r', '100%\\r', '\\n😀é']:
    print(text, end='', flush=True)
""",
    "clear": "print('gone')\nclear_output()\nprint('kept')",
    "clear-later": "print('gone')\nclear_output(wait=True)\nprint('kept')\nclear_output(wait=True)",
    "rich": """
display(HTML('<b>bold</b>'), Markdown('*slanted*'), JSON({'list': [1, None]}))
display({'application/x-unknown+json': {'a': 1}, 'text/plain': 'odd'}, raw=True, metadata={'m': 1})
""",
    "displays": """
display('first', display_id='one')
display('old', display_id='two')
display('first again', display_id='one');
""",
    "updates": """
update_display(HTML('<i>updated</i>'), display_id='one')
update_display('nowhere', display_id='unknown')
display('new', display_id='two');
""",
    "page": "len?",
    "load": "%load loaded.py",
    "next-input": "get_ipython().set_next_input('offered = 1')",
    "error": "print('before')\n1 / 0",
    "interact": """
print('the result')
@widgets.interact(n=3)
def square(n):
    print('squared:', n * n)
""",
    "output": """
print('outside')
out = widgets.Output()
display(out)
with out:
    print('erased')
    clear_output()
    print('captured')
print('outside again')
""",
    "older-output": "with out:\n    display(Markdown('added later'))",
    "nested": """
outer, inner = widgets.Output(), widgets.Output()
with outer:
    print('in outer')
    with inner:
        print('in inner')
    raise ValueError('caught by the widget')
widgets.VBox([inner, outer])
""",
    "tqdm": """
from tqdm.auto import tqdm
for _ in tqdm(range(40), bar_format='{l_bar}{bar}{n_fmt}/{total_fmt}'):
    pass
""",
    "polars": "import polars as pl\ntable = pl.DataFrame({'x': [1, 2], 'y': [3, 5]})\ntable",
    "altair": "import altair as alt\nalt.Chart(table).mark_bar().encode(x='x', y='y')",
    "plotly": "import plotly.graph_objects as go\ngo.Figure(go.Bar(x=[1, 2], y=[3, 5]))",
    "thread": """
def print_later():
    while not os.path.exists('go'):
        time.sleep(0.02)
    print('late', flush=True)
    update_display('updated late', display_id='two')
threading.Thread(target=print_later).start()
print('early')
""",
}
WIDGET_TEXTS = {
    "interact": r"^the result\s*n\s*3\s*squared: 9\s*$",
    "output": r"^outside\s*captured\s*added later\s*outside again\s*$",
    "nested": r"in inner\s*in outer.*ValueError: caught by the widget",
    "tqdm": r"^100%\s*40/40\s*$",
}
# Widgets and Altair's charts have random ids.
RANDOM_ID = re.compile(r"\b[0-9a-f]{32}\b")
NOTEBOOK = "jupyterapp.shell.currentWidget.content"


def new_agent(server):
    agent = Agent(server.chat(dont_ask=True))
    cells = [nbformat.v4.new_code_cell(code.strip(), id=name) for name, code in CELLS.items()]
    cells[list(CELLS).index("error")].metadata.tags = ["raises-exception"]
    kernelspec = {"name": "python3", "display_name": "Python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})
    nbformat.write(notebook, agent.file)
    (agent.folder / "loaded.py").write_text("loaded = 1\n")
    return agent


def select(notebook, cell_id):
    script = f"""id => {{
      const index = {NOTEBOOK}.widgets.findIndex(cell => cell.model.id === id);
      {NOTEBOOK}.activeCellIndex = index;
      return {NOTEBOOK}.scrollToItem(index).then(() => null);
    }}"""
    notebook.page.evaluate(script, cell_id)


def check_widgets_on_screen(notebook):
    for cell_id, text in WIDGET_TEXTS.items():
        select(notebook, cell_id)
        area = notebook.page.locator(".jp-Cell.jp-mod-active .jp-Cell-outputArea")
        expect(area).to_have_text(re.compile(text, re.DOTALL))


def has_late_outputs(cells):
    outputs = json.dumps([cell["outputs"] for cell in cells])
    return "late\\n" in outputs and outputs.count("updated late") == 2


def finished_cells(agent, notebook=None):
    """Lets the thread print, and returns the saved cells once they have what it printed."""
    (agent.folder / "go").touch()
    if notebook:
        until(lambda: has_late_outputs(notebook.page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")))
        notebook.save()
    until(lambda: has_late_outputs(saved_cells(agent.file)))
    saved = saved_cells(agent.file)
    # Plotly's extension adds a picture to the output, some time after a tab has drawn it.
    (plotly,) = (cell for cell in saved if cell.id == "plotly")
    plotly.outputs[0].data.pop("image/png", None)
    cells = [[cell.source, cell.execution_count, cell.outputs] for cell in saved]
    return json.loads(RANDOM_ID.sub("id", json.dumps(cells)))


def test_the_agents_run_gives_what_the_users_does_in_an_open_or_closed_notebook(context, server):
    user = new_agent(server)
    notebook = OpenNotebook(context, user)
    for cell_id in CELLS:
        select(notebook, cell_id)
        notebook.lab.command("notebook:run-cell")
    expected = finished_cells(user, notebook)
    check_widgets_on_screen(notebook)
    sources = [source for source, _, _ in expected]
    assert {"# %load loaded.py\nloaded = 1\n", "offered = 1"} <= set(sources)
    notebook.page.close()

    agent = new_agent(server)
    notebook = OpenNotebook(context, agent)
    agent.succeeds(tool("cell_run", all=True))
    assert finished_cells(agent, notebook) == expected
    check_widgets_on_screen(notebook)
    notebook.page.close()

    agent = new_agent(server)
    agent.succeeds(tool("cell_run", all=True))
    assert finished_cells(agent) == expected
    # Paddock never signs a notebook, and Lab draws no widget from a file that is not signed.
    server.jupyter("POST", f"contents/{agent.folder.name}/{NAME}/trust")
    check_widgets_on_screen(OpenNotebook(context, agent))
