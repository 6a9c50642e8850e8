"""Open editors, marks and typing, across rewinds, undos and a closed page."""

import re

import pytest
from playwright.sync_api import expect

from harness.chat import of_type
from harness.folders import repository
from harness.lab import ChangesTab, Lab
from harness.notebooks import run_cells, saved_cells, saved_sources, tool, waits_for
from harness.open_notebook import CONTEXT, OpenNotebook
from harness.scripts import run
from harness.waiting import until


class Editor:
    """A text file of the agent's folder, open in a tab whose panel is never opened."""

    def __init__(self, context, agent, name):
        self.lab = Lab(context, agent.server, agent.folder)
        self.page, self.reports = self.lab.page, []
        self.page.on("websocket", self._listen)
        self.lab.open()
        self.text = self.page.locator(".jp-FileEditor:visible .cm-content")
        self.open(name)

    def _listen(self, socket):
        if socket.url.endswith("panel/notebooks"):
            socket.on("framesent", lambda frame: self.reports.append(frame))

    def _wait_for_report(self, words):
        until(lambda: self.page.evaluate("1") and any(words in sent for sent in self.reports))

    def open(self, name):
        self.reports.clear()
        self.lab.command("docmanager:open", path=f"{self.lab.path}/{name}")
        self._wait_for_report(name)

    def type(self, text):
        self.reports.clear()
        self.text.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)
        self._wait_for_report('"dirty":true')


def last_turn(agent):
    return of_type(agent.chat.events(), "turn_ended")[-1]["turn_id"]


def rewind(agent, step_id, **choice):
    """Rewinds over HTTP, and returns the id that undoes the rewind."""
    agent.chat.do(f"turns/{step_id}/rewind", **choice)
    return of_type(agent.chat.events(), "rewound")[-1]["id"]


def test_typing_in_a_text_file_is_marked_and_the_editor_follows_the_rewind(context, agent):
    file = agent.folder / "notes.txt"
    file.write_text("")
    editor = Editor(context, agent, file.name)
    agent.succeeds(run("printf agent > notes.txt"))
    expect(editor.text).to_have_text("agent")
    editor.type(" and me")

    turn = last_turn(agent)
    plan = agent.server.json("GET", f"{agent.chat.path}/turns/{turn}/rewind")
    assert [(one["path"], bool(one["doubt"])) for one in plan["files"]] == [(file.name, True)]
    undo = rewind(agent, turn, overwrite=[file.name])
    expect(editor.text).to_have_text("")
    rewind(agent, undo)
    expect(editor.text).to_have_text("agent and me")
    assert not editor.page.evaluate(f"{CONTEXT}.model.dirty")


def test_a_discard_reloads_an_editor_and_a_rewind_closes_deleted_files(context, agent):
    repository(agent.folder, {"a.txt": "committed"})
    agent.succeeds(run("printf agent | tee a.txt > new.txt"))
    turn = last_turn(agent)
    editor = Editor(context, agent, "a.txt")
    editor.type(" and me")
    panel = editor.lab.sidebar()
    panel.open_chat(agent.chat)
    panel.button("Review 2").click()
    review = ChangesTab(editor.lab, "Review")
    review.button("Discard a.txt").click()
    review.button("Discard").click()
    expect(review.dialog).to_have_count(0)
    review.close()
    expect(editor.text).to_have_text("committed")

    editor.open("new.txt")
    rewind(agent, turn)
    expect(editor.page.get_by_role("tab", name="new.txt")).to_be_hidden()


def test_unsaved_text_never_overwrites_a_change_on_disk(context, agent):
    file = agent.folder / "notes.txt"
    file.write_text("old")
    editor = Editor(context, agent, file.name)
    agent.begin(run("touch began; until [ -e go ]; do sleep 0.05; done; printf agent > notes.txt"))
    until((agent.folder / "began").exists)
    editor.type(" and me")
    (agent.folder / "go").touch()
    agent.finish()
    agent.succeeds(run("touch more"))
    expect(editor.page.locator(".jp-toast-message")).to_contain_text("notes.txt changed on disk")
    expect(editor.page.locator(".jp-Dialog")).to_have_count(0)
    expect(editor.text).to_have_text("old and me")
    assert file.read_text() == "agent"
    editor.page.get_by_role("button", name="Discard my edits").click()
    expect(editor.text).to_have_text("agent")


def test_a_reload_keeps_the_cursor_and_never_costs_the_user_an_edit(context, agent):
    file = agent.folder / "notes.txt"
    file.write_bytes(b"one\r\ntwo\r\nthree")
    editor = Editor(context, agent, file.name)
    page, lines = editor.page, editor.text.locator(".cm-line")
    toasts = page.locator(".jp-toast-message")
    editor.lab.keep_toasts()
    editor.type(" and me")
    agent.succeeds(run("sed -i s/one/first/ notes.txt"))
    expect(lines).to_have_text(["first", "two", "three and me"])
    expect(toasts).to_contain_text("Your edits were saved first")
    page.keyboard.type("!")
    expect(lines.last).to_have_text("three and me!")
    until(lambda: page.evaluate("1") and '"dirty":true' in editor.reports[-1])

    agent.succeeds(run("cp notes.txt saved; printf replaced > notes.txt"))
    assert (agent.folder / "saved").read_bytes() == b"first\r\ntwo\r\nthree and me!"
    expect(editor.text).to_have_text("replaced")
    expect(toasts.filter(has_text="no longer has all of your recent edits")).to_be_visible()
    page.get_by_role("button", name="Save my version as a copy").click()
    expect(toasts.filter(has_text="notes-Copy1.txt")).to_be_visible()
    assert (agent.folder / "notes-Copy1.txt").read_text() == "first\ntwo\nthree and me!"

    # The user starts to type while the new text is on its way.
    with editor.lab.holding(re.compile(r"notes\.txt\?.*content=1")) as held:
        agent.succeeds(run("printf again > notes.txt"))
    editor.type(" by me")
    held[0].continue_()
    page.get_by_role("button", name="Keep both").press("Enter")
    expect(editor.text).to_have_text("again")
    assert (agent.folder / "notes-Copy2.txt").read_text() == "replaced by me"
    assert not page.evaluate(f"{CONTEXT}.model.dirty")


@pytest.mark.parametrize("is_open", [True, False], ids=["open", "closed"])
def test_marks_follow_a_rewind_and_its_undo(context, agent, is_open):
    agent.write("a = 1", "b = 1")
    notebook = OpenNotebook(context, agent)
    marks = notebook.page.get_by_role("group", name="by Paddock")
    agent.succeeds(tool("cell_edit", cell_id="c0", source="a = 2"))
    agent.succeeds(
        tool("cell_edit", cell_id="c0", source="a = 3"),
        tool("cell_edit", cell_id="c1", source="b = 2"),
        tool("cell_insert", source="new"),
    )
    expect(marks).to_have_count(3)

    def rewind_notebook(step_id):
        if not is_open:
            notebook.save()
            notebook.lab.command("application:close")
        undo = rewind(agent, step_id, overwrite=[agent.file.name])
        if not is_open:
            notebook.open(agent.file.name)
        return undo

    undo = rewind_notebook(last_turn(agent))
    notebook.shows("a = 2", "b = 1")
    # The later turn's mark, which has no Undo now, may still be there and about to be replaced.
    expect(marks.get_by_role("button", name="Undo")).to_have_count(1)
    expect(marks).to_have_count(1)
    notebook.button(0, "Diff").click()
    expect(marks.locator("[data-mark]")).to_have_text(["-a = 1", "+a = 2"])

    rewind_notebook(undo)
    notebook.shows("a = 3", "b = 2", "new")
    expect(marks.get_by_role("button", name="Undo")).to_have_count(3)
    notebook.lab.reload()
    expect(marks.get_by_role("button", name="Undo")).to_have_count(3)


def test_undo_on_a_mark_saves_and_keeps_only_the_old_codes_output(context, agent):
    agent.write("print('old')", "print('kept')")
    agent.succeeds(run_cells("c0", "c1"))
    notebook = OpenNotebook(context, agent)
    agent.succeeds(
        tool("cell_edit", cell_id="c0", source="print('new')"),
        tool("cell_edit", cell_id="c1", source="print('never run')"),
        tool("cell_insert", source="added"),
        run_cells("c0"),
    )
    for index in range(3):
        notebook.button(index, "Undo").click()
    until(lambda: saved_sources(agent.file) == ["print('old')", "print('kept')"])
    outputs = [[output.text for output in cell.outputs] for cell in saved_cells(agent.file)]
    assert outputs == [[], ["kept\n"]]
    notebook.lab.reload()
    expect(notebook.page.locator(".jp-OutputArea-output")).to_have_text(["kept"])
    expect(notebook.page.get_by_role("group", name="by Paddock")).to_have_count(0)


def test_typing_while_the_agents_cell_runs_survives_closing_the_page(context, agent):
    slow = f"{waits_for('go')}\nprint('done')"
    agent.write("mine = 1", "")
    notebook = OpenNotebook(context, agent)
    agent.begin(tool("cell_edit", cell_id="c1", source=slow), run_cells("c1"))
    expect(notebook.cells.nth(1).locator(".jp-InputPrompt")).to_have_text("[*]:")
    notebook.button(1, "Undo").click()
    expect(notebook.toasts).to_contain_text("still running")
    notebook.type(0, " # typed")
    until(lambda: saved_sources(agent.file)[0] == "mine = 1 # typed")
    notebook.page.close()
    (agent.folder / "go").touch()
    agent.finish()
    assert saved_sources(agent.file) == ["mine = 1 # typed", slow]
    assert saved_cells(agent.file)[1].outputs[0].text == "done\n"
