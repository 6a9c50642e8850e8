"""A run of many cells saves a closed notebook now and then, and loses nobody's changes."""

import time

import nbformat

from harness.chat import of_type
from harness.notebooks import NAME, Agent, saved_cells, tool, waits_for
from harness.waiting import until

RUN_ALL = tool("cell_run", all=True)
# This code does not name the notebook, since Paddock saves before running code that does.
EDITS_THE_FILE = """
import json, pathlib
file = next(pathlib.Path().glob("work.*"))
notebook = json.loads(file.read_text())
notebook["cells"].insert(0, {"id": "new", "cell_type": "raw", "metadata": {}, "source": "theirs"})
notebook["metadata"]["author"] = "someone else"
file.write_text(json.dumps(notebook));
"""


def printed(file):
    return ["".join(o.text for o in cell.get("outputs", [])) for cell in saved_cells(file)]


def test_a_run_saves_its_cells_together(agent):
    agent.write(*["import glob, os\nprint(os.stat(glob.glob('work.*')[0]).st_mtime_ns)"] * 60)
    began = time.monotonic()
    agent.succeeds(RUN_ALL)
    versions_seen = set(printed(agent.file))
    assert "" not in versions_seen
    assert len(versions_seen) <= 2 + 2 * (time.monotonic() - began)


def test_what_someone_else_writes_during_a_run_is_kept_with_the_outputs(agent):
    counts = f"print(open({NAME!r}).read().count('output' + '_type'))"
    agent.write("print('a')", "print('b')", EDITS_THE_FILE, "print('c')", counts)
    agent.succeeds(RUN_ALL)
    assert printed(agent.file) == ["", "a\n", "b\n", "", "c\n", "3\n"]
    notebook = nbformat.read(agent.file, 4)
    assert (notebook.cells[0].source, notebook.metadata.author) == ("theirs", "someone else")


def test_a_file_that_is_broken_during_a_run_is_left_alone_and_the_model_is_told(agent):
    agent.write("print('a')", "import glob\nopen(glob.glob('work.*')[0], 'w').write('<<<<<<<')")
    (result,) = agent.does(RUN_ALL)
    assert "not valid JSON" in result.text
    assert agent.file.read_text() == "<<<<<<<"


def test_the_checkpoint_holds_all_of_a_runs_outputs(agent):
    agent.write("print('a')", "print('b')")
    before = agent.file.read_bytes()
    agent.succeeds(RUN_ALL)
    agent.chat.do(f"turns/{of_type(agent.events, 'files_changed')[0]['turn_id']}/rewind")
    assert agent.file.read_bytes() == before
    assert agent.succeeds(tool("cell_read", cell_ids=["c1"]))[0].endswith("no outputs.")
    agent.chat.do(f"turns/{of_type(agent.chat.events(), 'rewound')[0]['id']}/rewind")
    assert printed(agent.file) == ["a\n", "b\n"]


def test_outputs_reach_the_file_in_mid_run_and_outlast_a_crash(start_server):
    agent = Agent(start_server().chat(dont_ask=True))
    agent.write("print('a')", f"print('b', flush=True)\n{waits_for('never')}")
    agent.begin(RUN_ALL)
    until(lambda: printed(agent.file) == ["a\n", "b\n"], timeout=60)
    agent.server.kill()
    nbformat.validate(nbformat.read(agent.file, 4))
    assert printed(agent.file) == ["a\n", "b\n"]
