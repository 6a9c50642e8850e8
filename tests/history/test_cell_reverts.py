"""How a notebook's changes are told apart, and reverting one cell."""

import json

import nbformat
import pytest
from nbformat.v4 import new_output

from harness.chat import of_type
from harness.folders import repository
from harness.notebooks import NAME, Agent, notebook_of, saved_cells, saved_sources, tool
from paddock_jupyter.projects.comparing_notebooks import notebook_diff


class Changes:
    """The changes of the agent's last turn or, for "review", the uncommitted ones."""

    def __init__(self, agent, kind="turn"):
        self._http, self._query = agent.server.http, {"path": agent.folder.name, "file": NAME}
        self._route = f"panel/{agent.chat.path}/review"
        if kind == "turn":
            turn = of_type(agent.events, "turn_ended")[-1]["turn_id"]
            self._route = f"panel/{agent.chat.path}/turns/{turn}"

    def cells(self):
        cells = self._http.get(f"{self._route}/diff", params=self._query).json()["cells"]
        return {(cell["status"], cell["number"]): cell for cell in cells}

    def plan(self, cell):
        query = self._query | {"key": cell["revert_key"]}
        return self._http.get(f"{self._route}/revert-cell", params=query).json()

    def revert(self, cell, plan=None):
        body = {"file": NAME, "key": cell["revert_key"], "seen": (plan or self.plan(cell))["seen"]}
        response = self._http.post(f"{self._route}/revert-cell", params=self._query, json=body)
        return response.status_code


def printing(*texts):
    notebook = notebook_of(*(f"show({n})" for n in range(len(texts))))
    for cell, text in zip(notebook.cells, texts, strict=True):
        cell.outputs = [new_output("stream", name="stdout", text=text)]
    return notebook


def diff_of(before, after):
    return notebook_diff(*(json.dumps(notebook).encode() for notebook in (before, after)))


def marked(side):
    return [part.text for part in side.parts if part.differs]


def test_only_what_differs_in_an_output_is_marked_even_far_into_a_long_one():
    rows = [f"row {n} is 0.91" for n in range(5000)]
    changed = [*rows[:2500], "row 2500 is 0.93", *rows[2501:]]
    before = printing("mean 1,200.5 of 3\nsame\n", "\n".join(rows), "a\n" * 9000)
    after = printing("mean 1,300.5 of 3\nsame\nmore\n", "\n".join(changed), "b\n" * 9001)
    short, long, unlike = diff_of(before, after).cells
    assert (marked(short.before), marked(short.after)) == (["1,200.5"], ["1,300.5", "more\n"])
    assert "".join(part.text for part in short.after.parts) == "mean 1,300.5 of 3\nsame\nmore\n"
    assert (marked(long.before), marked(long.after)) == (["0.91"], ["0.93"])
    assert "row 2499 is 0.91\nrow 2500 is " in long.after.parts[0].text
    assert len(long.after.parts[0].text) < 200
    assert unlike.after.parts[-1].text == "\n[The rest is left out.]"


def test_many_new_outputs_do_not_crowd_out_a_change_of_code():
    after = printing(*["new"] * 210)
    after.cells[-1].source = "edited()"
    cells = diff_of(printing(*["old"] * 210), after).cells
    assert [cell.number for cell in cells if not cell.is_output_only] == [210]
    assert len(cells) == 200


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_each_kind_of_change_is_reverted_alone_and_the_agent_hears_of_it(server, engine):
    agent = Agent(server.chat(engine=engine, dont_ask=True))
    agent.write("rate = 1\nrate", "rate * 10", "gone = 1", "last = 1")
    agent.succeeds(tool("cell_run", all=True))
    before = saved_cells(agent.file)
    agent.succeeds(
        tool("cell_edit", cell_id="c0", source="rate = 2\nrate"),
        tool("cell_delete", cell_id="c2"),
        tool("cell_insert", source="added = 1"),
        tool("cell_run", through="c1"),
    )
    changes = Changes(agent)
    cells = changes.cells()
    assert {name: cell["is_output_only"] for name, cell in cells.items()} == {
        ("modified", 1): False,
        ("modified", 2): True,
        ("deleted", 3): False,
        ("added", 4): False,
    }
    after = saved_cells(agent.file)
    assert changes.plan(cells["modified", 2])["state"] == "as_shown"
    assert changes.revert(cells["modified", 2]) == 200
    assert saved_cells(agent.file) == [after[0], before[1], *after[2:]]
    assert "Reverted cell 2 to earlier code and outputs" in agent.chat.next_request()

    for name in (("modified", 1), ("deleted", 3), ("added", 4)):
        assert changes.revert(cells[name]) == 200
    assert saved_cells(agent.file) == before
    assert {changes.plan(cell)["state"] for cell in cells.values()} == {"reverted"}
    heard = agent.chat.next_request()
    assert "Edited cell 1 (id c0), which now reads:\\n    rate = 1" in heard
    assert "Reverted cells 1, 3 to" in heard
    assert f"Deleted the cells with these ids: {after[-1].id}" in heard


def test_a_later_edit_is_replaced_only_as_the_user_saw_it(agent):
    agent.write("a = 1", "b = 1")
    agent.succeeds(tool("cell_edit", cell_id="c1", source="b = 2"))
    changes = Changes(agent)
    (cell,) = changes.cells().values()
    before_the_edit = changes.plan(cell)

    agent.write("a = 1 # mine", "b = 2 # mine")
    assert changes.revert(cell, before_the_edit) == 409
    assert saved_sources(agent.file) == ["a = 1 # mine", "b = 2 # mine"]
    plan = changes.plan(cell)
    assert (plan["state"], plan["source"]) == ("changed_since", "b = 2 # mine")
    assert changes.revert(cell, plan) == 200
    assert saved_sources(agent.file) == ["a = 1 # mine", "b = 1"]


def test_the_review_reverts_a_cell_with_no_id_to_the_last_commit(agent):
    def write_old_format(*sources):
        notebook = notebook_of(*sources)
        notebook.nbformat_minor = 4
        for cell in notebook.cells:
            del cell["id"]
        nbformat.write(notebook, agent.file)

    write_old_format("show()", "a = 1", "show()", "b = 1", "show()")
    repository(agent.folder, {})
    write_old_format("show()", "a = 2", "show()", "b = 2", "show()")
    review = Changes(agent, "review")
    first, second = review.cells().values()
    assert review.revert(second) == 200
    assert saved_sources(agent.file) == ["show()", "a = 2", "show()", "b = 1", "show()"]

    plan = review.plan(first)
    write_old_format("show()", "a = 3", "show()", "b = 1", "show()")
    assert review.revert(first, plan) == 409
    assert saved_sources(agent.file)[1] == "a = 3"


def test_a_revert_goes_to_the_renamed_notebook_and_not_to_a_new_one_of_its_name(agent):
    agent.write("a = 1", "b = 1")
    agent.succeeds(tool("cell_delete", cell_id="c1"))
    folder = agent.folder.name
    agent.server.jupyter("PATCH", f"contents/{folder}/{NAME}", {"path": f"{folder}/kept.ipynb"})
    agent.write("unrelated = 1")
    changes = Changes(agent)
    assert changes.revert(changes.cells()["deleted", 2]) == 200
    assert saved_sources(agent.folder / "kept.ipynb") == ["a = 1", "b = 1"]
    assert saved_sources(agent.file) == ["unrelated = 1"]
