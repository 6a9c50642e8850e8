"""What the rewind's dialog marks, and what the transcript says afterwards."""

from playwright.sync_api import expect

from harness.folders import write
from harness.look import check_look
from harness.notebooks import NAME, run_cells, saved_sources, tool, waits_for
from harness.open_notebook import OpenNotebook
from harness.waiting import until


def open_dialog(notebook, agent):
    panel = notebook.lab.sidebar()
    panel.open_chat(agent.chat)
    panel.button("Rewind step").last.click()
    return panel


def test_a_notebook_that_the_user_only_opened_is_deleted_with_its_turn(context, agent):
    agent.succeeds(tool("notebook_create"), tool("cell_insert", source="x = 1"))
    notebook = OpenNotebook(context, agent)
    panel = open_dialog(notebook, agent)
    expect(panel.dialog.get_by_role("listitem")).to_have_text([f"Delete {NAME}"])
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound 1 file to before the agent's changes")
    assert not agent.file.exists()

    panel.button("Undo the rewind").click()
    panel.dialog.get_by_role("button", name="Undo").click()
    expect(panel.log).to_contain_text("Rewind undone: the agent's changes to 1 file are back")
    assert saved_sources(agent.file) == ["x = 1"]

    for step in (agent.server.data / "checkpoints/steps" / agent.chat.id).iterdir():
        step.unlink()
    notebook.lab.reload()
    expect(panel.log).to_contain_text("This turn can no longer be rewound")
    expect(panel.button("Rewind step")).to_have_count(0)
    check_look(panel)


def test_what_the_user_types_or_saves_while_the_agents_cell_runs_is_marked(context, agent):
    agent.write(f"open('begun', 'w').close()\n{waits_for('../go')}", "mine = 1")
    write(agent.folder, {"notes.md": "old"})
    notebook = OpenNotebook(context, agent)
    agent.begin(run_cells("c0"))
    until((agent.folder / "begun").exists)
    notebook.type(1, " # typed")
    saved = {"type": "file", "format": "text", "content": "mine"}
    agent.server.jupyter("PUT", f"contents/{agent.folder.name}/notes.md", saved)
    (agent.folder.parent / "go").touch()
    agent.finish()

    panel = open_dialog(notebook, agent)
    marked = [f"Restore {name} you changed it during the turn" for name in ("notes.md", NAME)]
    files = panel.dialog.get_by_role("list", name="Files")
    expect(files.get_by_role("listitem")).to_have_text([*marked, "Delete begun"])
    check_look(panel)
    panel.dialog.get_by_role("checkbox", name="Tick all 2 marked files").check()
    panel.dialog.get_by_role("button", name="Rewind").click()
    expect(panel.log).to_contain_text("Rewound 3 files")
    notebook.shows(saved_sources(agent.file)[0], "mine = 1")
    assert (agent.folder / "notes.md").read_text() == "old"
