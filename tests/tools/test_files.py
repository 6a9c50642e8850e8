"""Notebooks as other tools save them, and their trust."""

import difflib
import json
import subprocess
import sys

import nbformat
import pytest

from harness.chat import Chat
from harness.notebooks import (
    NAME,
    Agent,
    end_sessions,
    notebook_of,
    run_cells,
    saved_cells,
    saved_sources,
    tool,
)
from paddock_jupyter.notebooks.documents.cell_ids import digest
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.protocol.notebooks import SetKernel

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


def test_an_edit_keeps_one_line_escapes_and_a_byte_order_mark(agent):
    writers = {
        "one-line.ipynb": lambda notebook: json.dumps(notebook, ensure_ascii=False),
        "packed.ipynb": lambda notebook: json.dumps(notebook, separators=(",", ":")),
        "escaped.ipynb": lambda notebook: json.dumps(notebook, indent="\t"),
        "marked.ipynb": lambda notebook: f"\ufeff{dumped(notebook)}",
    }
    expected = clean()
    for name, write in writers.items():
        (agent.folder / name).write_bytes(write(expected).encode())
    agent.succeeds(*(tool("cell_edit", name, cell_id="c1", source="'é'\n1") for name in writers))
    expected["cells"][1]["source"] = ["'é'\n", "1"]
    for name, write in writers.items():
        assert (agent.folder / name).read_bytes().decode() == write(expected)

    agent.succeeds(*(tool("cell_insert", name, source="new", before="c0") for name in writers))
    for name, write in writers.items():
        content = (agent.folder / name).read_bytes()
        cells = [json.loads(content)["cells"][0], *expected["cells"]]
        assert cells[0]["source"] == ["new"]
        assert content.decode() == write(expected | {"cells": cells})


@pytest.mark.parametrize("metadata", [{"z": "é", "kernelspec": {"name": "old"}, "a": 1}, {}])
def test_a_new_kernel_changes_only_its_own_metadata(metadata):
    notebook = clean() | {"metadata": metadata}
    fields = {"kernelspec": {"name": "new"}, "language_info": {"name": "python"}}
    stored = StoredNotebook(json.dumps(notebook, indent=2), NAME)
    changed = stored.changed(SetKernel(kernel_id="unused", **fields))
    assert changed.text() == json.dumps(notebook | {"metadata": metadata | fields}, indent=2)


def test_parts_that_are_unknown_or_break_the_schema_work_and_are_kept(agent):
    code = {"cell_type": "code", "source": "1", "metadata": {}, "execution_count": 1}
    outputs = [
        {"output_type": "hologram", "depth": 3},
        {"output_type": "display_data", "data": {"application/x-new": [1]}, "metadata": {}},
        {"output_type": "display_data", "data": {"text/plain": 5}},
        {"output_type": "stream", "text": ["no name"]},
        {"output_type": "error", "ename": "Lost", "traceback": None},
    ]
    odd_cells = [
        {"cell_type": "sql", "source": "select 1", "metadata": {}, "connection": "main"},
        code | {"outputs": outputs},
        code | {"outputs": None, "execution_count": "7", "metadata": {"tags": "one"}},
        {"cell_type": "markdown", "source": "half \ud83d", "metadata": {}, "attachments": None},
        {"cell_type": "code"},
    ]
    odd_cells = [cell | {"id": f"odd{n}"} for n, cell in enumerate(odd_cells)]
    target = {"id": "c0", "cell_type": "code", "source": "0", "metadata": {}, "pinned": True}
    rest = {"metadata": {"kernelspec": None}, "nbformat": 4, "nbformat_minor": 99, "new": [1.5]}
    agent.file.write_text(json.dumps({"cells": [*odd_cells, target], **rest}, indent=1))
    outline, read, found, _, ran = agent.succeeds(
        tool("notebook_outline"),
        tool("cell_read", cell_ids=[cell["id"] for cell in odd_cells]),
        tool("notebook_search", pattern="no name"),
        tool("cell_edit", cell_id="c0", source="6 * 7"),
        run_cells("c0"),
    )
    assert "select 1" in outline
    assert "Lost" in read
    assert "odd1" in found
    assert ran.endswith("42")
    saved = json.loads(agent.file.read_bytes())
    *kept, edited = saved.pop("cells")
    assert (kept, saved) == (odd_cells, rest)
    assert (edited["pinned"], edited["outputs"][0]["data"]) == (True, {"text/plain": ["42"]})


def test_a_project_in_a_hidden_folder_works(server):
    folder, project_id = server.project(".hidden/project")
    agent = Agent(Chat(server, folder=folder, project_id=project_id, dont_ask=True))
    code = "import os\nprint(os.getcwd())"
    _, ran = agent.succeeds(tool("notebook_create"), tool("cell_insert", source=code, run=True))
    end_sessions(server)
    assert ran.endswith(str(folder))
    assert saved_cells(agent.file)[-1].outputs[0].text == f"{folder}\n"


def test_without_jupytext_its_settings_change_nothing(agent):
    notebook = notebook_of("old")
    notebook.metadata.jupytext = {"formats": "ipynb,md"}
    nbformat.write(notebook, agent.file)
    (agent.folder / "jupytext.toml").write_text('formats = "ipynb,py"')
    agent.succeeds(tool("cell_edit", cell_id="c0", source="print(1)", run=True))
    assert saved_cells(agent.file)[0].outputs[0].text == "1\n"
    assert nbformat.read(agent.file, 4).metadata == notebook.metadata
    assert list(agent.folder.glob("work.*")) == [agent.file]


def test_format_3_is_read(agent):
    code = {"cell_type": "code", "input": ["a = 1"], "language": "python", "metadata": {}}
    sheet = {"cells": [code | {"outputs": []}], "metadata": {}}
    third = {"metadata": {"name": ""}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [sheet]}
    agent.file.write_text(dumped(third))
    agent.succeeds(tool("cell_insert", source="new", after=digest("a = 1")[:8]))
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
