"""Searching, reading and changing several cells or parts of cells in one call."""

import base64
import re

import nbformat
import pytest

from harness.chat import of_type
from harness.folders import write
from harness.notebooks import (
    Agent,
    end_sessions,
    notebook_of,
    saved_cells,
    saved_sources,
    tool,
    waits_for,
)
from harness.scripts import PNG
from harness.waiting import until

LIMIT = 16_000
PICTURE = base64.b64encode(PNG).decode()


@pytest.fixture(params=["claude", "codex"])
def agent_on_each_engine(request, server):
    yield Agent(server.chat(engine=request.param, dont_ask=True))
    end_sessions(server)


def test_part_of_a_cell_is_edited_only_where_the_old_text_is_unambiguous(agent_on_each_engine):
    agent = agent_on_each_engine
    agent.write("a = 1\nb = 1", "x = 1\r\ny = 2\r\n")
    results = agent.does(
        tool("cell_edit", cell_id="c0", old="= 1", new="= 2"),
        tool("cell_edit", cell_id="c0", old="c =", new="d ="),
        tool("cell_edit", cell_id="c0", old="a", new="b", source="c"),
        tool("cell_edit", cell_id="c0", old="b = 1", new=r"b = '\1'"),
        tool("cell_edit", cell_id="c1", old="1\ny", new="1\nz"),
    )
    causes = ["occurs 2 times", "is not in Cell 1", "either old and new", "is edited", "is edited"]
    for cause, result in zip(causes, results, strict=True):
        assert cause in result.text
    assert saved_sources(agent.file) == ["a = 1\nb = '\\1'", "x = 1\r\nz = 2\r\n"]


def test_a_whole_word_replacement_spares_longer_names_and_pasted_pictures(agent):
    picture = f"![](data:image/png;base64,{'A' * 70}+df/AAAA==)"
    notebook = notebook_of("df = df_old; my_df = dfé", "print(df.df)", "locked")
    notebook.cells[2].metadata.editable = False
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"`df` {picture}", id="m"))
    nbformat.write(notebook, agent.file)
    done, missing, locked = agent.does(
        tool("notebook_replace", old="df", new="sales", whole_word=True),
        tool("notebook_replace", old="sale", new="x", whole_word=True),
        tool("notebook_replace", old="l", new="x"),
    )
    assert done.text == "Replaced 4 occurrences in 3 cells: 1 (id c0), 2 (id c1), 4 (id m)."
    assert (missing.failed, locked.failed, "is locked" in locked.text) == (True, True, True)
    assert saved_sources(agent.file) == [
        "sales = df_old; my_df = dfé",
        "print(sales.sales)",
        "locked",
        f"`sales` {picture}",
    ]


def test_a_rename_says_where_it_also_changed_text_in_quotes(agent):
    agent.write('print(f"{late} are late")', 'print(f"{late} later")', "df['late']", "late (")
    (text,) = agent.succeeds(tool("notebook_replace", old="late", new="slow", whole_word=True))
    assert text.endswith("inside quotes changed too, in cells 1, 3. Check that you meant that.")


def test_a_whole_source_is_not_replaced_by_a_model_that_saw_only_part_of_it(agent):
    long = "".join(f"line_{n} = {n}\n" for n in range(1500))
    agent.write("short = 1", long, "needle = 1\nhay = 2")
    rewrite = tool("cell_edit", cell_id="c1", source="new")
    _, after_search, outline, after_outline, start = agent.does(
        tool("notebook_search", pattern="needle"),
        tool("cell_edit", cell_id="c2", source="needle = 2"),
        tool("notebook_outline"),
        rewrite,
        tool("cell_read", cell_id="c1"),
    )
    assert "  short = 1\n" in outline.text
    assert re.search(r"\n  line_(\d+) = \1\n  \[[\d,]+ more lines\]\n", outline.text)
    assert "are cut" in outline.text.partition("\n")[0]
    offset = int(re.search(r"offset=(\d+)", start.text)[1])
    after_start, rest, *allowed = agent.does(
        rewrite,
        tool("cell_read", cell_id="c1", offset=offset),
        rewrite,
        tool("cell_edit", cell_id="c2", source="seen whole in the outline"),
    )
    for refused in (after_search, after_outline, after_start):
        assert "shown only part" in refused.text
    assert "line_1499 = 1499" in rest.text
    assert [result.failed for result in allowed] == [False, False]
    assert max(len(result.text) for result in (outline, start, rest)) <= LIMIT


def test_a_search_covers_sources_and_outputs_of_one_notebook_or_all(agent_on_each_engine, tmp_path):
    agent = agent_on_each_engine
    notebook = notebook_of("import os\nrate = rows[0]", "print(1)")
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="one\nThe Rate is 5\n")]
    nbformat.write(notebook, agent.file)
    write(agent.folder, {".gitignore": "old/", "broken.ipynb": "{", "sub/x": "", "old/x": ""})
    for name in ("sub/other.ipynb", "old/ignored.ipynb", tmp_path / "outside.ipynb"):
        agent.write("rate * 2", name=name)
    (agent.folder / "link.ipynb").symlink_to(tmp_path / "outside.ipynb")
    agent.chat.settings["access"] = "plan"
    one, literal, nothing, everywhere = agent.succeeds(
        tool("notebook_search", pattern="rate"),
        tool("notebook_search", pattern="rows[0]"),
        tool("notebook_search", pattern="RATE("),
        tool("notebook_search", ".", pattern=r"rate \*"),
    )
    assert one.splitlines() == [
        "Found in 2 cells.",
        *("Cell 1 (id c0)", "  line 2: rate = rows[0]"),
        *("Cell 2 (id c1)", "  output line 2: The Rate is 5"),
    ]
    assert "line 2: rate = rows[0]" in literal
    assert nothing == "There is no match in any cell."
    assert everywhere.splitlines() == [
        *("Found in 1 cell of 2 notebooks.", "sub/other.ipynb:", "Cell 1 (id c0)"),
        *("  line 1: rate * 2", "1 notebook could not be read: broken.ipynb"),
    ]


def test_several_cells_are_read_at_once_with_their_markdown_pictures(agent_on_each_engine):
    agent = agent_on_each_engine
    inline = f"![chart](data:image/png;base64,{PICTURE})\nNow plot it by month."
    attached = nbformat.v4.new_markdown_cell("![](attachment:a.png)", id="attached")
    attached.attachments = {"a.png": {"image/png": PICTURE}}
    notebook = notebook_of("x = 1", "y = 2\n" * 3000)
    notebook.cells += [nbformat.v4.new_markdown_cell(inline, id="inline"), attached]
    nbformat.write(notebook, agent.file)
    read, outline, rewrite = agent.does(
        tool("cell_read", cell_ids=["c0", "inline", "attached", "c1"]),
        tool("notebook_outline"),
        tool("cell_edit", cell_id="inline", source="Without the picture"),
    )
    assert len(read.images) == 2
    assert "x = 1" in read.text
    assert "read them in another call: c1" in read.text
    for result in (read, outline):
        assert "Now plot it by month." in result.text
        assert PICTURE[:30] not in result.text
    assert "shown only part" in rewrite.text


def test_a_long_run_reports_briefly_and_no_reply_passes_the_limit(agent):
    loud = "print('word ' * 5000)"
    notebook = notebook_of(*[loud] * 30, "1 / 0", loud, "undefined_name", *["1"] * 20)
    notebook.cells[30].metadata.tags = ["raises-exception"]
    notebook.cells.append(nbformat.v4.new_markdown_cell("# The end"))
    nbformat.write(notebook, agent.file)
    everything, some, both = agent.does(
        tool("cell_run", all=True),
        tool("cell_run", through="c14"),
        tool("cell_run", through="c1", all=True),
    )
    lines = everything.text.splitlines()
    assert [line.split()[:2] for line in lines[:32]] == [["Cell", str(n)] for n in range(1, 33)]
    assert lines[0].startswith("Cell 1 ran: word word")
    assert "Cell 33 (id c32) failed:" in lines
    assert "name 'undefined_name' is not defined" in everything.text
    assert lines[-1] == "Not run: Cell 34 (id c33) and 19 more."
    assert some.text.count("characters are cut here") == 15
    assert max(len(everything.text), len(some.text)) <= LIMIT
    assert "exactly one of" in both.text


def test_one_approval_shows_the_code_of_an_edit_that_runs_and_a_denial_changes_nothing(server):
    agent = Agent(server.chat())
    agent.write("x = 1\nprint(x)")
    cells = [{"source": "# Title", "cell_type": "markdown"}, {"source": "y = 2"}, {"source": "y"}]
    edit = tool("cell_edit", cell_id="c0", old="1", new="5", run=True)
    agent.begin(tool("cell_insert", cells=cells, before="c0", run=True), edit, edit)
    assert agent.chat.request()["code"] == ["y = 2", "y"]
    agent.chat.answer("allow")
    assert agent.chat.request()["code"] == ["x = 5\nprint(x)"]
    agent.chat.answer("deny")
    agent.chat.request()
    notebook = nbformat.read(agent.file, 4)
    notebook.cells[3].source += "\nimport shutil"
    nbformat.write(notebook, agent.file)
    agent.chat.answer("allow")
    added, _, changed = agent.finish()
    end_sessions(server)
    assert added.text.endswith("ran:\n2")
    assert "changed while the user was asked" in changed.text
    assert saved_sources(agent.file) == ["# Title", "y = 2", "y", "x = 1\nprint(x)\nimport shutil"]


def test_an_edit_that_runs_still_asks_if_it_cannot_be_rewound(agent):
    agent.write("1")
    write(agent.folder, {".gitignore": "*.ipynb"})
    agent.begin(tool("cell_insert", source="2", run=True))
    assert "cannot be rewound" in agent.chat.request()["reason"]
    agent.chat.answer("deny")
    agent.finish()


def test_stop_interrupts_the_run_of_new_cells_and_keeps_them_all(agent):
    agent.write()
    waiting = f"open('begun', 'w').close()\n{waits_for('never')}"
    agent.begin(tool("cell_insert", cells=[{"source": waiting}, {"source": "2"}], run=True))
    until((agent.folder / "begun").exists)
    agent.chat.stop()
    until(lambda: saved_cells(agent.file)[0].outputs)
    first, second = saved_cells(agent.file)
    assert (first.outputs[-1].ename, second.execution_count) == ("KeyboardInterrupt", None)
    assert of_type(agent.chat.events(), "turn_ended")[0]["outcome"] == "stopped"
