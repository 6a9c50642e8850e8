"""The tools that read and change a closed notebook."""

import base64
import json

import nbformat

from harness.chat import Chat, of_type, statuses
from harness.notebooks import NAME, Agent, notebook_of, run_cells, saved_cells, saved_sources, tool
from harness.scripts import PNG, say
from paddock_jupyter.tools.families import NOTEBOOK_TOOLS


def test_the_model_is_offered_every_tool_in_full_and_told_to_prefer_them(chat, model):
    prompt = model.script(say("ok"))
    chat.ask(prompt)
    body = model.requests_with(prompt)[-1].body
    offered = {tool["name"]: tool for tool in body["tools"]}
    for spec in (definition.spec() for definition in NOTEBOOK_TOOLS):
        assert offered[f"mcp__paddock__{spec.name}"]["description"] == spec.description
    contract = {
        "notebook_outline": {"path"},
        "cell_read": {"path"},
        "cell_insert": {"path"},
        "cell_edit": {"path", "cell_id"},
        "cell_run": {"path"},
        "notebook_replace": {"path", "old", "new"},
        "notebook_search": {"pattern"},
        "kernel_run": {"path", "code"},
        "kernel_variables": {"path"},
    }
    for name, required in contract.items():
        assert set(offered[f"mcp__paddock__{name}"]["input_schema"]["required"]) == required
    own = [offered[name] for name in offered if name.startswith("mcp__paddock__")]
    assert len(json.dumps(own, separators=(",", ":"))) < 12_000
    assert "Work on .ipynb files only with" in json.dumps(body["system"])


def test_a_new_notebook_is_valid_and_never_replaces_a_file(agent):
    path = "results/première.ipynb"
    agent.succeeds(
        tool("notebook_create", path),
        tool("cell_insert", path, source="# Title", cell_type="markdown"),
        tool("cell_insert", path, source="x = 1\ny = 2"),
    )
    (again,) = agent.does(tool("notebook_create", path))
    assert again.failed
    assert "exists already" in again.text
    notebook = nbformat.read(agent.folder / path, as_version=4)
    nbformat.validate(notebook)
    assert [(cell.cell_type, cell.source) for cell in notebook.cells] == [
        ("markdown", "# Title"),
        ("code", "x = 1\ny = 2"),
    ]
    assert notebook.metadata.kernelspec.name == "python3"


def test_cells_are_inserted_edited_moved_and_deleted_by_id(agent):
    agent.write("a", "b", "c")
    agent.succeeds(
        tool("cell_insert", source="last"),
        tool("cell_insert", source="first", before="c0"),
        tool("cell_insert", source="after a", after="c0"),
        tool("cell_edit", cell_id="c1", source="B"),
        tool("cell_move", cell_id="c0", after="c1"),
        tool("cell_move", cell_id="c2", before="c1"),
    )
    assert saved_sources(agent.file) == ["first", "after a", "c", "B", "a", "last"]
    assert of_type(agent.events, "tool_result")[3]["diff"] == ["-b", "+B"]
    agent.succeeds(tool("cell_move", cell_id="c2"), tool("cell_delete", cell_id="c1"))
    assert saved_sources(agent.file) == ["first", "after a", "a", "last", "c"]


def test_a_wrong_call_names_its_cause_and_changes_nothing(agent):
    locked = notebook_of("a", "b")
    locked.cells[1].metadata.editable = False
    nbformat.write(locked, agent.file)
    agent.write("a", name="read-only.ipynb")
    (agent.folder / "read-only.ipynb").chmod(0o444)
    (agent.folder / "broken.ipynb").write_text('{"cells": [')
    (agent.folder / "other.ipynb").write_text("[1, 2]")
    agent.write("a", name="julia.ipynb", kernel="julia-1.11")
    before = {file: file.read_bytes() for file in agent.folder.iterdir()}
    causes = [
        ("no cell with the id “7”", tool("cell_edit", cell_id="7", source="x")),
        ("notebook_outline lists", tool("cell_insert", source="x", after="7")),
        ("no cell with the id “7”", run_cells("c0", "7")),
        ("not both", tool("cell_move", cell_id="c0", after="c1", before="c1")),
        ("locked", tool("cell_delete", cell_id="c1")),
        ("position", tool("cell_insert", source="x", position=0)),
        ("must end in .ipynb", tool("notebook_outline", "notes.txt")),
        ("There is no file", tool("kernel_run", "missing.ipynb", code="1")),
        ("read-only", tool("cell_insert", "read-only.ipynb", source="x")),
        ("read-only", run_cells("c0", path="read-only.ipynb")),
        ("not valid JSON", tool("cell_insert", "broken.ipynb", source="x")),
        ("is not a notebook", tool("notebook_outline", "other.ipynb")),
        ("“julia-1.11” is not installed. These are: ", run_cells("c0", path="julia.ipynb")),
        ("“R” is not installed", tool("notebook_create", "new.ipynb", kernel="R")),
    ]
    results = agent.does(*(call for _, call in causes))
    for (cause, _), result in zip(causes, results, strict=True):
        assert cause in result.text
    assert set(statuses(agent.events)) == {"failed"}
    assert {file: file.read_bytes() for file in agent.folder.iterdir()} == before


def test_a_cell_that_the_user_changed_since_it_was_read_is_left_alone(agent):
    agent.write("a = 1", "b = 1")
    agent.succeeds(tool("notebook_outline"))
    agent.write("a = 'theirs'", "b = 1")
    edit = tool("cell_edit", cell_id="c0", source="a = 2")
    for refused in agent.does(edit, tool("cell_delete", cell_id="c0")):
        assert refused.failed
        assert "changed by the user since you read it" in refused.text
    assert saved_sources(agent.file) == ["a = 'theirs'", "b = 1"]

    read, _ = agent.succeeds(tool("cell_read", cell_id="c0"), edit)
    assert "a = 'theirs'" in read
    assert saved_sources(agent.file) == ["a = 2", "b = 1"]


def test_the_outline_of_a_large_notebook_is_small_and_goes_on_in_pages(agent):
    notebook = notebook_of(*(f"value_{n} = {'é' * 500!r}" for n in range(1000)))
    for cell in notebook.cells:
        cell.outputs = [nbformat.v4.new_output("stream", text="x" * 10_000)]
    nbformat.write(notebook, agent.file)
    assert agent.file.stat().st_size > 10_000_000
    first, last = agent.succeeds(tool("notebook_outline"), tool("notebook_outline", start=999))
    assert len(first.encode()) < 20_000
    assert first.startswith("1,000 cells")
    assert "call notebook_outline with start=" in first
    assert "Cell 1000 (id c999)" in last


def test_reading_a_cell_gives_its_saved_plot(agent):
    notebook, picture = notebook_of("plot()"), base64.b64encode(PNG).decode()
    notebook.cells[0].outputs = [nbformat.v4.new_output("display_data", {"image/png": picture})]
    nbformat.write(notebook, agent.file)
    (result,) = agent.does(tool("cell_read", cell_id="c0"))
    assert [image["media_type"] for image in result.images] == ["image/png"]


def test_an_edit_follows_a_notebook_that_is_renamed_in_mid_turn(agent, server, model):
    agent.write("meant")
    pause = model.pause()
    agent.begin(say("Wait", pause) + tool("cell_edit", cell_id="c0", source="edited"))
    agent.chat.wait_for_text("Wait")
    folder = agent.folder.name
    server.jupyter("PATCH", f"contents/{folder}/{NAME}", {"path": f"{folder}/renamed.ipynb"})
    agent.write("another of the same name")
    pause.set()
    (result,) = agent.finish()
    assert "Its path is now renamed.ipynb" in result.text
    assert saved_sources(agent.folder / "renamed.ipynb") == ["edited"]
    assert saved_sources(agent.file) == ["another of the same name"]


def test_a_scratch_chat_has_notebooks_too(server):
    chat = Chat(server, dont_ask=True)
    chat.folder = server.data / "scratch" / chat.id
    agent = Agent(chat)
    agent.succeeds(tool("notebook_create"), tool("cell_insert", source="x = 6 * 7"))
    *_, answer = agent.succeeds(
        run_cells(saved_cells(agent.file)[0].id), tool("kernel_run", code="x")
    )
    assert answer.endswith("42")
