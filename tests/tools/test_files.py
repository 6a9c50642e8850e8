"""Notebooks as other tools save them, and their trust."""

import difflib
import json
import subprocess
import sys

import nbformat
import pytest

from harness.notebooks import NAME, notebook_of, run_cells, saved_cells, saved_sources, tool
from paddock_jupyter.notebooks.cell_ids import digest

SOURCES = ["name = 'Zoë'\nkept = 1", "print(\n  'old')", "untouched = True"]


def clean():
    notebook = notebook_of(*SOURCES)
    notebook.cells[2].metadata.tags = ["keep"]
    notebook.cells[2].execution_count = 7
    notebook.cells[2].outputs = [nbformat.v4.new_output("stream", text="a\nb\n")]
    return json.loads(nbformat.writes(notebook))


def dumped(notebook, indent=1, ending="\n"):
    return json.dumps(notebook, indent=indent, ensure_ascii=False) + ending


def with_cells(notebook, change):
    return notebook | {"cells": [change(dict(cell)) for cell in notebook["cells"]]}


def without_id(cell):
    return {key: value for key, value in cell.items() if key != "id"}


def old(notebook):
    return with_cells(notebook, without_id) | {"nbformat_minor": 2}


def colab(notebook):
    moved = with_cells(notebook, lambda cell: without_id(cell) | {"metadata": {"id": cell["id"]}})
    return dict(reversed((moved | {"nbformat_minor": 0}).items()))


def vs_code(notebook):
    return notebook | {"metadata": {"language_info": {"name": "python"}}}


def stripped(cell):
    return cell | {"id": cell["id"][1:], "outputs": [], "execution_count": None}


def joined(cell):
    return cell | {"source": "".join(cell["source"])}


WRITERS = {
    "jupyter": dumped,
    "format 4.2": lambda notebook: dumped(old(notebook)),
    "colab": lambda notebook: dumped(colab(notebook), indent=2, ending=""),
    "vs code": lambda notebook: dumped(vs_code(notebook)),
    "nbstripout": lambda notebook: dumped(with_cells(notebook, stripped)),
    "windows": lambda notebook: dumped(notebook).replace("\n", "\r\n"),
    "one string": lambda notebook: dumped(with_cells(notebook, joined)),
    "repeated ids": lambda notebook: dumped(with_cells(notebook, lambda c: c | {"id": "same"})),
}


def ids_in(outline):
    return [line.split("(id ")[1].split(")")[0] for line in outline.splitlines() if "(id " in line]


@pytest.mark.parametrize("writer", WRITERS)
def test_any_tools_file_works_and_differs_only_by_the_edit(writer, agent):
    name = "données 数据.ipynb"
    file, before = agent.folder / name, WRITERS[writer](clean())
    file.write_bytes(before.encode())
    (outline,) = agent.succeeds(tool("notebook_outline", name))
    first, second, _ = ids_in(outline)
    agent.succeeds(tool("cell_edit", name, cell_id=second, source="print(\n  name)"))
    lines = (text.splitlines(keepends=True) for text in (before, file.read_bytes().decode()))
    changed = [line for line in difflib.ndiff(*lines) if line[0] in "+-"]
    assert [line for line in changed if "'old')" not in line and "name)" not in line] == []

    (ran,) = agent.succeeds(run_cells(first, second, path=name))
    assert ran.endswith("Zoë")
    assert saved_cells(file)[1].outputs[0].text == "Zoë\n"
    assert json.loads(file.read_bytes())["cells"][2] == json.loads(before)["cells"][2]


def test_a_byte_order_mark_and_format_3_are_read(agent):
    (agent.folder / "marked.ipynb").write_text(dumped(clean()), encoding="utf-8-sig")
    code = {"cell_type": "code", "input": ["a = 1"], "language": "python", "metadata": {}}
    sheet = {"cells": [code | {"outputs": []}], "metadata": {}}
    third = {"metadata": {"name": ""}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [sheet]}
    agent.file.write_text(dumped(third))
    agent.succeeds(
        tool("cell_insert", "marked.ipynb", source="new"),
        tool("cell_insert", source="new", after=digest("a = 1")[:8]),
    )
    assert saved_sources(agent.folder / "marked.ipynb") == [*SOURCES, "new"]
    assert saved_sources(agent.file) == ["a = 1", "new"]


def test_a_cell_added_to_an_old_file_gets_no_id_and_can_be_run(agent):
    agent.file.write_text(dumped(old(clean())))
    (added,) = agent.succeeds(tool("cell_insert", source="6 * 7"))
    (ran,) = agent.succeeds(run_cells(*ids_in(added)))
    assert ran.endswith("42")
    notebook = json.loads(agent.file.read_bytes())
    assert notebook["nbformat_minor"] == 2
    nbformat.validate(notebook)


@pytest.mark.parametrize("trusted", [False, True])
def test_saving_neither_gives_trust_nor_takes_it(trusted, agent, server):
    agent.write(f"from IPython.display import HTML\nHTML('<b>{agent.chat.id}</b>')")
    if trusted:
        command = [sys.executable, "-m", "jupyter", "trust", str(agent.file)]
        subprocess.run(command, env=server.env, check=True, capture_output=True)
    for call in (tool("cell_insert", source="1"), run_cells("c0")):
        agent.succeeds(call)
        notebook = server.jupyter("GET", f"contents/{agent.folder.name}/{NAME}")["content"]
        assert {cell["metadata"]["trusted"] for cell in notebook["cells"]} == {trusted}
