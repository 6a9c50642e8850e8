import re

import pytest
from playwright.sync_api import expect

from harness.folders import git, repository, state_of, write
from harness.lab import ChangesTab
from harness.look import check_look
from harness.notebooks import PLOT, run_cells, tool
from harness.open_notebook import OpenNotebook
from harness.scripts import call, run, say


def work_of(folder):
    return {path: state for path, state in state_of(folder).items() if ".git" not in path}


@pytest.mark.journey
def test_a_guided_turn_is_planned_read_commented_on_and_rewound(context, agent, model):
    agent.write("mine = 1", "print('old')")
    repository(agent.folder, {"clean.py": "rate = 1\n"})
    notebook = OpenNotebook(context, agent)
    notebook.type(0, " # unsaved")
    cells, panel = notebook.lab.cells(), notebook.lab.sidebar()
    panel.pick("Access", "Guided")
    script = str(agent.folder / "clean.py")
    panel.send(
        model.script(
            call("Read", file_path=script),
            call("mcp__paddock__propose_plan", plan="1. Drop the **rate**"),
            call("mcp__paddock__propose_plan", plan="1. Raise the **rate**\n2. Plot it"),
            call("Edit", file_path=script, old_string="1", new_string="2"),
            tool("cell_edit", cell_id="c1", source=PLOT),
            run_cells("c1"),
            run("echo 42 > total.txt"),
            say("All three are done."),
        )
    )
    plan = panel.root.get_by_role("group", name="Plan")
    expect(plan).to_contain_text("Drop the rate")
    panel.button("Change plan").click()
    notebook.page.keyboard.type("Raise it instead\n")
    expect(plan).to_contain_text("Raise the rate")
    check_look(panel)
    notebook.save()
    before = work_of(agent.folder)
    panel.button("Approve & implement").click()
    expect(panel.approval).to_contain_text("plt.plot")
    panel.button("Allow once").click()
    # The plot moves the next card when it arrives, which must not happen during a click.
    expect(panel.log.get_by_role("img", name="Plot")).to_be_visible()
    expect(panel.approval).to_contain_text("echo 42")
    panel.button("Allow once").click()
    expect(panel.log).to_contain_text("3 files and 1 variable changed")
    expect(notebook.cells.nth(1).locator(".jp-OutputArea img")).to_be_visible()

    panel.button("Changes").click()
    changes = ChangesTab(notebook.lab, "Changes")
    expect(changes.files).to_contain_text(["-rate = 1", "+42", "-print('old')"])
    expect(changes.files.last.get_by_role("img", name="After")).to_be_visible()
    check_look(changes)
    changes.close()

    panel.button("Review 3").click()
    review = ChangesTab(notebook.lab, "Review")
    reviewed = review.files
    for file, name, words in [(0, "line 1", "Why two?"), (2, "cell 2", "Label it")]:
        reviewed.nth(file).get_by_role("button", name=f"Comment on {name}", exact=True).click()
        notebook.page.keyboard.type(f"{words}\n")
        expect(reviewed.nth(file)).to_contain_text(f"Sent to the agent: {words}")
    review.close()
    expect(panel.said("Label it")).to_be_visible()
    panel.wait_until_idle()
    assert "`clean.py`, line 1:\\n> rate = 2\\n\\nWhy two?" in model.heard("Label it")
    assert "`work.ipynb`, cell 2 (id c1):\\n\\nLabel it" in model.heard("Label it")

    panel.button("Rewind step").click()
    listed = ["Restore clean.py", "Delete total.txt", "Restore work.ipynb"]
    files = panel.dialog.get_by_role("list", name="Files")
    expect(files.get_by_role("listitem")).to_have_text(listed)
    check_look(panel)
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound 3 files")
    notebook.shows(*(source for source, _ in cells))
    expect(notebook.page.locator(".jp-OutputArea img")).to_have_count(0)
    assert (work_of(agent.folder), notebook.lab.cells(), notebook.is_dirty()) == (
        before,
        cells,
        False,
    )

    notebook.type(1, " # later")
    panel.button("Undo the rewind").click()
    expect(panel.dialog.get_by_role("checkbox", name="changed since")).not_to_be_checked()
    panel.dialog.get_by_role("button", name="Undo").click()
    expect(panel.log).to_contain_text(
        "Rewind undone: the agent's changes to 2 files and 1 variable"
    )
    notebook.shows("mine = 1 # unsaved", "print('old') # later")
    assert (agent.folder / "total.txt").read_text() == "42\n"


def test_a_worktree_discarding_reverting_with_files_and_the_pull_request_dialog(lab, model):
    repository(lab.folder, {"a.txt": "one"})
    panel = lab.sidebar()
    panel.button("Chat with its own worktree").click()
    lab.page.keyboard.type("two words")
    prompt = model.script(say("Begun."))
    panel.send(prompt)
    expect(panel.root).to_contain_text("git does not take “two words”")
    panel.root.get_by_role("textbox", name="Branch").fill("experiment")
    panel.button("Send").click()
    expect(panel.log).to_contain_text("Begun.")
    expect(panel.root).to_contain_text(f"experiment · {lab.folder.name}")
    worktree = lab.server.root / f"paddock-worktrees/{lab.folder.name}-experiment"

    made = model.script(call("Write", file_path=str(worktree / "made.txt"), content="x"))
    panel.ask(made)
    expect(panel.button("Review 1")).to_be_visible()
    lab.command("docmanager:open", path=f"paddock-worktrees/{worktree.name}/made.txt")
    panel.said(made).hover()
    panel.button("Revert").click()
    panel.dialog.get_by_role("checkbox", name="Also restore").check()
    expect(panel.dialog).to_contain_text("Delete made.txt")
    panel.dialog.get_by_role("button", name="Revert").click()
    expect(lab.page.get_by_role("tab", name="made.txt")).to_be_hidden()
    assert not (worktree / "made.txt").exists()
    expect(panel.button("Review 0")).to_be_visible()

    write(worktree, {"a.txt": "two", "kept.txt": "x"})
    panel.button(re.compile("^Review")).click()
    review = ChangesTab(lab, "Review")
    review.button("Discard a.txt").click()
    review.dialog.get_by_role("button", name="Discard").click()
    expect(panel.button("Review 1")).to_be_visible()
    review.button("Pull request…").click()
    expect(review.dialog).to_contain_text("has no remote")
    review.dialog.get_by_role("button", name="Copy").click()
    expect(review.button("Copied")).to_be_visible()
    assert lab.page.evaluate("navigator.clipboard.readText()") == "gh pr create --draft --fill"
    lab.page.keyboard.press("Escape")

    panel.show_list().get_by_role("searchbox").fill("experiment")
    expect(panel.row(prompt).get_by_role("img", name="Branch experiment")).to_be_visible()
    panel.row(prompt).press("Delete")
    expect(panel.dialog).to_contain_text("stay, with 1 uncommitted file")
    panel.dialog.get_by_role("button", name="Delete").click()
    expect(panel.row(prompt)).to_be_hidden()
    assert git(worktree, "status", "--short", "*.txt").endswith("?? kept.txt")
