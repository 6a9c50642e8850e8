"""Links from a reply to cells, and what `@` offers of a notebook."""

import nbformat
import pytest

from harness.chat import of_type
from harness.notebooks import NAME, notebook_of, tool, user_at, waits_for
from harness.scripts import say
from harness.waiting import until
from paddock_jupyter.results.mentions.numbering import Numbering
from paddock_jupyter.results.mentions.phrases import phrases_in
from paddock_jupyter.results.mentions.resolving import KnownNotebook, resolve

UUID = "0b9f6c1e-7d52-4a3b-9c11-5e8f2a6d4c70"
SALES = KnownNotebook("p/sales.ipynb", ["5f2c9a1e", "c1", "plot", UUID, "e"], is_in_hand=True)
OTHER = KnownNotebook("p/other.ipynb", ["x1", "x2"], is_in_hand=False)


def linked(text, notebooks=(SALES, OTHER)):
    mentions = resolve(text, phrases_in(text), notebooks, Numbering())
    assert all(text[one.start :].startswith(one.text) for one in mentions)
    return [(one.text, one.cell_id) for one in mentions]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("🎉 See **Cell 2**, then cell #3.", [("Cell 2", "c1"), ("cell #3", "plot")]),
        ("In cell 2, 4 rows were dropped.", [("cell 2", "c1")]),
        ("Ran cells 2, 3 and 5, 4 times.", [("cells 2", "c1"), ("3", "plot"), ("5", "e")]),
        ("Cells 2-3 and `cell 5`", [("Cells 2", "c1"), ("3", "plot"), ("cell 5", "e")]),
        (f"In 5f2c9a1e and `{UUID}`.", [("5f2c9a1e", "5f2c9a1e"), (UUID, UUID)]),
        ("See cell c1, and the plot in cell `plot`.", [("c1", "c1"), ("plot", "plot")]),
        ("Cell 4 (id `c1`) moved.", [("Cell 4", "c1"), ("c1", "c1")]),
        ("It is cell 2 of `other.ipynb`.", [("cell 2", "x2")]),
    ],
)
def test_the_ways_in_which_a_model_names_a_cell(text, links):
    assert linked(text) == links


@pytest.mark.parametrize(
    "text",
    [
        "There is no cell 6, cell 0 or deadbeef.",
        "[cell 2](sales.ipynb#cell-id=5f2c9a1e) and https://example.org/5f2c9a1e",
        "```\n# cell 2\n```\n`print('cell 2')`",
        "Code cell 2 ran each cell 3 times, and cell 1,200 or cell 2.5 is a grid cell 4.",
        "In those cells 3 values are missing. The cell plot is made of c1.",
        "I will add it as cell 3. What was cell 2 is gone.",
        "See cell 2 of third.ipynb, or of my_sales.ipynb.",
        "Compare cell 2 of sales.ipynb with cell 1 of other.ipynb.",
        "About other.ipynb:\n\n- cell 2 is slow.",
    ],
)
def test_what_may_mean_something_else_stays_text(text):
    assert linked(text) == []


def test_a_number_stays_text_between_two_notebooks_and_where_ids_are_numbers():
    assert linked("cell 1", [SALES, KnownNotebook("b.ipynb", [], is_in_hand=True)]) == []
    assert linked("cell 1", [KnownNotebook("a.ipynb", ["0", "1"], is_in_hand=True)]) == []


def mentions_in(log):
    events = of_type(log, "cells_mentioned")
    return [[(one["text"], one["cell_id"]) for one in event["mentions"]] for event in events]


def path_of(file, server):
    return file.relative_to(server.root).as_posix()


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_mention_is_tied_to_the_cell_that_had_the_number_when_it_was_written(server, engine):
    chat, model = server.chat(engine=engine), server.model
    file = chat.folder / NAME
    nbformat.write(notebook_of("a = 1", "b = 2", "c = 3"), file)
    script = model.script(
        tool("cell_read", cell_id="c1"),
        say("Moving ", "cell", " 3 up.") + tool("cell_move", cell_id="c2", before="c0"),
        # To the agent, cell 2 may still be the one that it read, and cell 3 the one that it moved.
        say("It is now cell 1. I read cell 2, and moved cell 3."),
    )
    assert mentions_in(chat.ask(script)) == [[("cell 3", "c2")], [("cell 1", "c2")]]
    assert mentions_in(chat.fork("It is now").events()) == mentions_in(chat.events())

    script = model.script(tool("notebook_outline"), say("Cell 2 sets a."))
    assert mentions_in(chat.ask(script)) == [[("Cell 2", "c0")]]

    def find(cell_id):
        query = {"path": f"{chat.folder.name}/{NAME}", "id": cell_id}
        return server.http.get("panel/notebooks/cell", params=query).json()

    renamed = f"{chat.folder.name}/renamed.ipynb"
    server.jupyter("PATCH", f"contents/{path_of(file, server)}", {"path": renamed})
    until(lambda: find("c1") == {"path": renamed, "id": "c1", "number": 3})
    assert server.json("POST", f"panel/{chat.path}/locate", {"names": [NAME]})["paths"] == {
        NAME: renamed
    }
    assert find("c9")["message"] == "That cell is no longer in renamed.ipynb."


def test_without_tools_a_number_means_the_notebook_in_view(chat, server, model):
    for name in (NAME, "other.ipynb"):
        nbformat.write(notebook_of("a = 1", "b = 2"), chat.folder / name)
    assert mentions_in(chat.ask(model.script(say("Try cell 2.")))) == []
    focus = {"path": path_of(chat.folder / NAME, server)}
    (event,) = of_type(chat.ask(model.script(say("Try cell 2.")), focus=focus), "cells_mentioned")
    assert event["mentions"] == [{"start": 4, "text": "cell 2", "cell_id": "c1"} | focus]

    chat.ask(model.script(tool("notebook_outline", "other.ipynb"), say("Read.")))
    assert mentions_in(chat.ask(model.script(say("Try cell 2.")), focus=focus)) == []


def test_completion_starts_no_kernel_and_leaves_a_busy_one_alone(agent, server):
    agent.write(
        "%matplotlib inline\nrate, n = 1, 2\ndef f(): inner = 1", "\n  squares = [", "t = 1"
    )

    def choices():
        query = {"path": agent.folder.name, "notebook": path_of(agent.file, server)}
        found = server.http.get(f"panel/{agent.chat.path}/notebook-choices", params=query).json()
        return found, {one["name"]: one["detail"] for one in found["variables"]}

    kernels = server.kernel_ids()
    found, from_code = choices()
    assert from_code == {"rate": "set in cell 1", "n": "set in cell 1", "t": "set in cell 3"}
    assert found["cells"][1] == {"id": "c1", "number": 2, "first_line": "squares = ["}
    assert (found["path"], server.kernel_ids()) == (NAME, kernels)

    with user_at(server, agent.file) as user:
        user.run("import os\nrate = 0.5\n_hidden = live = [1]\n7")
        until(lambda: choices()[1] == {"rate": "float", "live": "list"})
        assert user.run("(_, len(In))") == "(7, 3)"

        user.begin(f"print('begun', flush=True)\n{waits_for('go')}\nprint('ended')")
        user.wait_for_print("begun")
        assert choices()[1] == from_code
        (agent.folder / "go").touch()
        assert user.finish() == "begun\nended\n"
