import json
import re

import pytest
from jupyter_server.auth import passwd
from playwright.sync_api import expect

from harness.chat import new_id
from harness.lab import SHOW_PANEL, Lab, Panel
from harness.scripts import run, say
from harness.server import write_json
from harness.waiting import until


def test_a_lab_that_never_opens_the_panel_loads_and_starts_nothing(context, start_server):
    server = start_server()
    requested = []
    context.on("request", lambda request: requested.append(request.url))
    lab = Lab(context, server).open()
    expect(lab.page.get_by_role("tab", name="Paddock")).to_be_visible()
    assert [url for url in requested if re.search("paddock/api|static/paddock", url)] == []
    assert (server.engines(), server.data.exists()) == ([], False)


def test_a_link_opens_its_chat_and_the_tab_shows_the_list_beside_it(context, server, model):
    chat, other = server.chat(), server.chat()
    chat.ask(model.script(say("The linked reply.")))
    waiting = model.script(run("true"))
    other.send(waiting)
    lab = Lab(context, server)
    lab.page.goto(f"{server.url}lab?paddock={chat.id}&token={server.token}")
    lab.wait_until_loaded()
    panel = Panel(lab, lab.page.locator("#paddock-sidebar"))
    expect(panel.log).to_contain_text("The linked reply.")
    expect(panel.chats).to_be_hidden()
    panel.pick("Chat menu", "Copy link")
    link = lab.page.evaluate("navigator.clipboard.readText()")
    assert link == f"{server.url}lab?paddock={chat.id}"

    panel.pick("Chat menu", "Open in a tab")
    tab = Panel(lab, lab.page.locator("#paddock-tab"))
    expect(tab.log).to_contain_text("The linked reply.")
    row = tab.row(waiting)
    expect(row).to_have_accessible_description("needs you")
    row.click()
    tab.button("Deny").click()
    expect(row).to_have_accessible_description("now")

    lab.command("paddock:open", chatId=new_id())
    expect(panel.log).to_contain_text("That chat is not on this server")


def test_a_new_chat_belongs_to_the_project_of_what_is_in_view(lab, panel, server, model):
    def project_of(prompt):
        projects = {p["id"]: p["path"] for p in server.json("GET", "projects")["projects"]}
        return projects.get(panel.chat(prompt).get()["project_id"])

    def begin():
        prompt = model.script(say("Here."))
        panel.ask(prompt)
        panel.button("New chat").click()
        return project_of(prompt)

    expect(panel.button(f"Project: {lab.folder.name}")).to_be_visible()
    assert begin() == lab.path

    (lab.folder / "inner").mkdir()
    lab.command("filebrowser:go-to-path", path=f"{lab.path}/inner")
    assert begin() == lab.path
    panel.pick("Project", "becomes a project")
    assert begin() == f"{lab.path}/inner"
    panel.pick("Project", "Scratch")
    assert begin() is None

    expect(panel.button("Project: inner")).to_be_visible()
    lab.notebook("1")
    expect(panel.button(f"Project: {lab.folder.name}")).to_be_visible()


def test_a_folder_with_hooks_asks_for_trust_before_they_run(lab):
    hook = {"hooks": [{"type": "command", "command": "touch hook-ran"}]}
    write_json(lab.folder / ".claude/settings.json", {"hooks": {"SessionStart": [hook]}})
    panel = lab.sidebar()
    trust = panel.root.get_by_role("group", name="Trust")
    expect(trust).to_contain_text(".claude/settings.json")
    panel.ask("hello")
    assert not (lab.folder / "hook-ran").exists()
    panel.button("Trust folder").click()
    expect(trust).to_be_hidden()
    panel.ask("hello again")
    assert (lab.folder / "hook-ran").exists()
    panel.pick("Chat menu", "Stop trusting")
    panel.button("Not now").click()
    expect(trust).to_be_hidden()


def test_the_inline_panel_works_while_its_kernel_is_busy_and_through_its_restart(lab, model):
    panel = lab.inline("import time; time.sleep(300)")
    lab.run_cell(1)
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    lab.page.wait_for_function(f"{kernel}.status === 'busy'")
    panel.send(model.script(run("true"), say("Approved ", model.pause())))
    panel.button("Allow once").click()
    expect(panel.log).to_contain_text("Approved")
    panel.button("Stop").click()
    expect(panel.log).to_contain_text("Stopped")
    assert lab.page.evaluate(f"{kernel}.status") == "busy"

    pause = model.pause()
    prompt = model.script(say("Before ", pause, "and after."))
    panel.send(prompt)
    expect(panel.log).to_contain_text("Before")
    lab.page.evaluate(f"{kernel}.restart()")
    pause.set()
    expect(panel.log).to_contain_text("Before and after.")


def test_keys_in_the_inline_panel_leave_the_notebook_alone_and_save_works(lab, model):
    panel = lab.inline("second = 2")
    panel.ask(model.script(say("Plain words.")))
    keyboard, before = lab.page.keyboard, lab.cells()

    def press_notebook_keys():
        for key in ("a", "d", "d", "x", "Shift+Enter", "Control+z"):
            keyboard.press(key)
        assert lab.cells() == before

    panel.message.click()
    keyboard.type("typed")
    keyboard.press("Control+z")
    expect(panel.message).not_to_have_value("typed")
    press_notebook_keys()
    panel.log.get_by_text("Plain words.").click()
    press_notebook_keys()
    panel.button("Model: Default").click()
    press_notebook_keys()
    keyboard.press("Escape")
    expect(lab.page.get_by_role("menu")).to_be_hidden()
    if not panel.chats.is_visible():
        panel.button(re.compile("^Chat list")).click()
    panel.chats.locator("[aria-selected=true]").focus()
    press_notebook_keys()
    panel.button("New chat").focus()
    press_notebook_keys()

    panel.message.click()
    keyboard.press("Control+s")
    until(lambda: "widget-view" in (lab.folder / "work.ipynb").read_text())
    expect(panel.message).to_be_focused()


def test_ten_saved_panels_are_small_hold_no_chat_and_restyle_nothing(context, start_server, model):
    server = start_server()
    settings = server.home / ".jupyter/lab/user-settings/@jupyter-widgets/jupyterlab-manager"
    write_json(settings / "plugin.jupyterlab-settings", {"saveState": True})
    lab = Lab(context, server).open()
    neighbour = "<p>a <a href=#>b</a> <code>c</code></p><table><tr><td>d</table><button>e</button>"
    lab.notebook(
        f"from IPython.display import HTML\nHTML('<div id=neighbour>{neighbour}</div>')",
        "from paddock_jupyter import ChatPanel\nfor _ in range(10): display(ChatPanel())",
    )
    styles = """() => [...document.querySelectorAll('#neighbour *')].map(element => {
      const style = getComputedStyle(element);
      return [...style].filter(name => !/width|inline-size|origin/.test(name))
        .map(name => `${name}: ${style.getPropertyValue(name)}`);
    })"""
    lab.run_cell(0)
    expect(lab.page.locator("#neighbour")).to_be_visible()
    before = lab.page.evaluate(styles)
    lab.run_cell(1)
    panel = lab.inline_panel()
    panel.ask(model.script(say("Confidential $x$\n\n```python\nprint(1)\n```")))
    expect(panel.log.locator(".katex")).to_be_visible()
    lab.page.mouse.move(0, 0)
    assert lab.page.evaluate(styles) == before

    lab.command("docmanager:save")
    saved = (lab.folder / "work.ipynb").read_text()
    (state,) = json.loads(saved)["metadata"]["widgets"].values()
    assert json.dumps(state).count('panel_id":') >= 10
    assert len(saved) < 100_000
    assert "Confidential" not in saved
    assert server.token not in saved


@pytest.mark.parametrize("host", ["sidebar", "inline"])
def test_notebook_7(host, context, server, model):
    lab = Lab(context, server)
    lab.write_notebook(SHOW_PANEL)
    lab.open_notebook_7("work.ipynb")
    if host == "inline":
        lab.run_cell(0)
    panel = lab.inline_panel() if host == "inline" else lab.sidebar()
    expect(panel.button(f"Project: {lab.folder.name}")).to_be_visible()
    panel.ask(model.script(say("In Notebook.")))
    expect(panel.log).to_contain_text("In Notebook.")
    expect(panel.message).to_be_in_viewport()


def test_a_server_with_only_a_password(context, start_server, model):
    hashed = f"--PasswordIdentityProvider.hashed_password={passwd('sesame')}"
    server = start_server(hashed, "--IdentityProvider.token=")
    lab = Lab(context, server)
    lab.page.goto(f"{server.url}lab")
    lab.page.locator("#password_input").fill("sesame")
    lab.page.keyboard.press("Enter")
    lab.wait_until_loaded()
    panel = lab.sidebar()
    panel.ask(model.script(say("By cookie.")))
    expect(panel.log).to_contain_text("By cookie.")


def test_without_the_server_extension_the_widget_says_what_to_do(context, start_server):
    server = start_server("--ServerApp.jpserver_extensions=paddock_jupyter=False")
    lab = Lab(context, server).open()
    lab.notebook(SHOW_PANEL)
    lab.run_cell(0)
    expect(lab.page.locator(".jp-OutputArea")).to_contain_text("cannot reach its server extension")


def test_a_new_chat_works_after_jupyter_is_started_in_another_folder(context, start_server, model):
    server = start_server()
    lab = Lab(context, server).open()
    lab.sidebar().ask("under the first root")
    lab.page.close()
    server.root = server.root.with_name("another")
    server.root.mkdir()
    server.restart()
    panel = Lab(context, server).open().sidebar()
    panel.ask(model.script(say("Under the second.")))
    expect(panel.log).to_contain_text("Under the second.")


def test_the_inline_panel_comes_back_after_a_reload_on_a_busy_page(lab):
    panel = lab.inline()
    lab.command("docmanager:save")
    # ipywidgets looks for a widget every 100 ms. This makes it miss one that comes in a long pause.
    lab.page.add_init_script(
        """const plainTimeout = window.setTimeout;
        window.setTimeout = (callback, ms, ...rest) => {
          const isLooking = ms === 100 && new Error().stack.includes("get_model");
          return plainTimeout(callback, isLooking ? 10_000 : ms, ...rest);
        };"""
    )
    lab.reload()
    panel.wait_until_ready()
    expect(lab.page.get_by_text("Run this cell to show")).to_be_hidden()
