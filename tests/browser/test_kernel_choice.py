"""The user approves a switch of kernel and an installation, and the open notebook follows."""

import nbformat
from playwright.sync_api import expect

from harness.environments import installed_kernel, make_wheel, new_environment, only_from
from harness.look import check_look
from harness.notebooks import tool
from harness.open_notebook import OpenNotebook


def test_an_open_notebook_shows_and_uses_the_new_kernel(new_context, agent, server, tmp_path):
    agent.write("import sys, tides; print(sys.prefix, tides.VERSION, chosen)")
    make_wheel(tmp_path, "tides", "1.0")
    python = new_environment(tmp_path / "lean")
    with installed_kernel(server, "lean", python, env=only_from(tmp_path)):
        notebook = OpenNotebook(new_context(), agent)
        notebook.type(0, " # unsaved")
        agent.begin(
            tool("kernel_choose", name="lean"),
            tool("kernel_install", packages=["tides>=1"]),
            tool("kernel_run", code="chosen = 'yes'"),
        )
        panel = notebook.lab.sidebar()
        panel.open_chat(agent.chat)
        for words in ("its variables are lost", "pip install 'tides>=1'"):
            expect(panel.approval).to_contain_text(words)
            expect(panel.button("Allow for this chat")).to_have_count(0)
            check_look(panel)
            panel.button("Allow once").click()
        assert [result.failed for result in agent.finish()] == [False, False, False]
        expect(notebook.page.locator(".jp-Toolbar-kernelName")).to_have_text("Lean")
        saved = nbformat.read(agent.file, 4)
        assert saved.metadata.kernelspec.name == "lean"
        assert saved.cells[0].source.endswith("# unsaved")
        notebook.lab.run_cell(0)
        expect(notebook.cells.first).to_contain_text(f"{tmp_path / 'lean'} 1.0 yes")
        notebook.saves_without_a_dialog()
    sessions = [s for s in server.jupyter("GET", "sessions") if agent.folder.name in s["path"]]
    assert [session["kernel"]["name"] for session in sessions] == ["lean"]
