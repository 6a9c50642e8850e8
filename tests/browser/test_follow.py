"""The view follows the agent's work, and never gets in the user's way."""

import json

import nbformat
import pytest
from playwright.sync_api import expect

from harness.lab import Lab
from harness.look import check_look
from harness.notebooks import NAME, Agent, notebook_of, run_cells, saved_sources, tool, waits_for
from harness.scripts import call, run, say
from harness.server import write_json
from harness.waiting import until

VIEW = "jupyterapp.shell.currentWidget"
CURSOR = f"[{VIEW}.content.activeCellIndex, {VIEW}.content.activeCell.editor.getCursorPosition()]"
LONG = [f"v{n} = {n}" + "\n# more" * (n % 4) for n in range(160)]


class Watcher:
    """A user who watches the agent's chat in a panel, and lets the agent go on step by step."""

    def __init__(self, panel, agent):
        self.panel, self.agent, self.page = panel, agent, panel.page
        self.offer = panel.root.get_by_role("note", name="Where the agent works")
        self._gates = []

    def gate(self):
        """A step of a script at which the agent waits for `go_on`."""
        file = self.agent.folder / f"go-{len(self._gates)}"
        self._gates.append(file)
        return run(f"until [ -e {file} ]; do sleep 0.05; done")

    def go_on(self):
        next(file for file in self._gates if not file.exists()).touch()

    def send(self, *steps):
        self._ending = f"Done with {len(self.agent.chat.events())}."
        self.panel.send(self.agent.server.model.script(*steps, say(self._ending)))

    def finish(self):
        expect(self.panel.log).to_contain_text(self._ending, timeout=120_000)
        self.panel.wait_until_idle()

    def cell(self, index):
        return self.page.locator(f".jp-Notebook:visible [data-windowed-list-index='{index}']")

    def sees(self, index):
        expect(self.cell(index)).to_be_in_viewport(ratio=0.9, timeout=60_000)

    def is_offered(self, words):
        expect(self.offer).to_contain_text(words, timeout=60_000)

    def tab(self, name):
        return self.page.get_by_role("tab", name=name)


def watch(panel, agent):
    agent.succeeds()
    panel.open_chat(agent.chat)
    return Watcher(panel, agent)


def edit(index, path=NAME, **options):
    return tool("cell_edit", path, cell_id=f"c{index}", old="= ", new="= 1 + ", **options)


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_new_notebook_opens_with_one_kernel_and_the_draft_keeps_its_keys(engine, context, server):
    agent = Agent(server.chat(dont_ask=True, engine=engine))
    lab = Lab(context, server, agent.folder).open()
    user = watch(lab.sidebar(), agent)
    cells = [{"source": f"v{n} = {n}\n\n\nv{n}"} for n in range(20)]
    cells[19]["source"] = "import ipywidgets\nipywidgets.Button(description='A live widget')"
    cells.append({"source": f"print('line\\n' * 99 + 'the end', flush=True)\n{waits_for('go')}"})
    user.send(tool("notebook_create"), tool("cell_insert", cells=cells, run=True))
    keys = ""
    while not user.tab(NAME).is_visible() and len(keys) < 2000:
        lab.page.keyboard.type("dd a", delay=50)
        keys += "dd a"
    output = user.cell(20).locator(".jp-OutputArea")
    expect(output).to_contain_text("the end", timeout=120_000)
    until(lambda: sum(map(output.bounding_box().get, ("y", "height"))) < 900)
    expect(output).to_be_in_viewport()
    (agent.folder / "go").touch()
    user.finish()

    expect(user.panel.message).to_have_value(keys)
    expect(user.panel.message).to_be_focused()
    expect(user.offer).to_be_hidden()
    assert saved_sources(agent.file) == [cell["source"] for cell in cells]
    assert lab.page.evaluate(f"{VIEW}.content.activeCellIndex") == 0
    lab.wait_for_kernel()
    assert server.kernel_ids() == {lab.page.evaluate(f"{VIEW}.sessionContext.session.kernel.id")}
    lab.page.evaluate(f"{VIEW}.content.scrollToItem(19)")
    expect(lab.page.get_by_role("button", name="A live widget")).to_be_visible()


@pytest.fixture(params=["full", "contentVisibility"])
def windowing(request, server):
    """For one test only, since the others share the server."""
    settings = server.home / ".jupyter/lab/user-settings/@jupyterlab/notebook-extension"
    file = settings / "tracker.jupyterlab-settings"
    write_json(file, {"windowingMode": request.param})
    yield
    file.unlink()


@pytest.mark.usefixtures("windowing")
def test_following_a_long_notebook_stops_for_the_user(context, server, agent):
    agent.write(*LONG)
    agent.write("v = 0", name="other.ipynb")
    lab = Lab(context, server, agent.folder).open()
    page, user = lab.page, watch(lab.sidebar(), agent)
    steps = [edit(150), user.gate(), run_cells("c40"), user.gate(), edit(100), user.gate()]
    user.send(*steps, edit(10), user.gate(), edit(0, "other.ipynb"), user.gate())
    # Unless it uses full windowing, Lab draws the cells in order, and only while the page is idle.
    expect(user.cell(150)).to_be_attached(timeout=240_000)
    user.sees(150)
    user.go_on()
    user.sees(40)
    expect(user.panel.message).to_be_focused()
    assert page.evaluate(f"{VIEW}.content.activeCellIndex") == 0

    page.mouse.move(700, 400)
    page.mouse.wheel(0, 60)
    user.is_offered("cell 41")
    user.go_on()
    user.is_offered(f"Working in {NAME}, cell 101")
    expect(user.cell(40)).to_be_in_viewport()
    check_look(user.panel)
    user.offer.get_by_role("button", name="Follow").press("Enter")
    user.sees(100)
    expect(user.panel.message).to_be_focused()

    user.cell(101).locator(".cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" one")
    cursor = page.evaluate(CURSOR)
    user.go_on()
    user.is_offered("cell 11")
    user.go_on()
    user.is_offered("other.ipynb")
    expect(user.tab("other.ipynb")).to_have_attribute("aria-selected", "false")
    assert page.evaluate(CURSOR) == cursor
    expect(user.cell(101)).to_be_in_viewport()
    page.keyboard.type(" two")
    expect(user.cell(101)).to_contain_text("more one two")
    user.go_on()
    user.finish()

    user.send(edit(70))
    user.sees(70)
    assert page.evaluate(CURSOR)[0] == 101
    user.finish()


def test_what_is_not_followed(context, server, agent):
    for name in (NAME, "past.ipynb", "off.ipynb"):
        agent.write("v = 0", name=name)
    agent.succeeds(edit(0, "past.ipynb"))
    lab = Lab(context, server, agent.folder).open()
    page, user = lab.page, watch(lab.sidebar(), agent)
    tabs = page.locator("#jp-main-dock-panel").get_by_role("tab")
    background = Agent(server.chat(dont_ask=True))
    background.write("v = 0")
    background.succeeds(edit(0))
    lab.command("paddock:toggle-follow")
    user.send(edit(0, "off.ipynb"))
    user.finish()
    lab.reload()
    user.panel.wait_until_ready()
    expect(user.offer).to_be_hidden()
    page.get_by_role("menuitem", name="View", exact=True).click()
    switch = page.locator("[data-command='paddock:toggle-follow']")
    expect(switch).not_to_contain_class("lm-mod-toggled")
    switch.click()
    page.wait_for_function("jupyterapp.commands.isToggled('paddock:toggle-follow')")

    user.send(edit(0))
    user.sees(0)
    user.finish()
    expect(tabs).to_have_text(["Launcher", NAME])
    lab.command("docmanager:save")
    user.tab(NAME).locator(".lm-TabBar-tabCloseIcon").click()
    expect(tabs).to_have_text(["Launcher"])
    user.send(edit(0))
    user.finish()
    user.is_offered(f"Worked in {NAME}, cell 1")
    expect(tabs).to_have_text(["Launcher"])
    user.offer.get_by_role("button", name="Show").click()
    user.sees(0)

    # The engine's own tools count too. A notebook that opens behind gets none of Lab's commands.
    written = json.dumps(notebook_of("print('written')"))
    user.send(user.gate(), call("Write", file_path=f"{agent.folder}/new.ipynb", content=written))
    user.cell(0).locator(".cm-content").click()
    user.panel.message.click()
    user.go_on()
    user.finish()
    user.is_offered("new.ipynb")
    expect(user.tab("new.ipynb")).to_have_attribute("aria-selected", "false")
    lab.command("notebook:run-all-cells")
    expect(user.cell(0).locator(".jp-InputPrompt")).to_have_text("[1]:")
    user.offer.get_by_role("button", name="Show").click()
    expect(user.cell(0)).to_contain_text("written")
    page.wait_for_function(f"{VIEW}.sessionContext.isReady")
    lab.command("notebook:run-all-cells")
    expect(user.cell(0).locator(".jp-OutputArea")).to_contain_text("written", timeout=60_000)


def test_a_chat_in_a_tab_or_in_a_notebook_stays_in_view(context, server, agent):
    agent.write(*LONG[:40])
    lab = Lab(context, server, agent.folder).open()
    user = watch(lab.tab(), agent)
    user.send(edit(30))
    user.sees(30)
    user.finish()
    expect(user.panel.message).to_be_in_viewport()
    expect(user.panel.message).to_be_focused()

    lab.page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(tab => tab.dispose())")
    show_chat = f"from paddock_jupyter import ChatPanel\nChatPanel({agent.chat.id!r})"
    nbformat.write(notebook_of(show_chat, *LONG[1:40]), agent.folder / "host.ipynb")
    lab.command("docmanager:open", path=f"{lab.path}/host.ipynb")
    lab.run_cell(0)
    user = Watcher(lab.inline_panel(), agent)
    expect(user.panel.log).to_contain_text("Done with")
    user.send(edit(30, "host.ipynb"), user.gate())
    user.is_offered("Working in host.ipynb, cell 31")
    expect(user.panel.log).to_be_in_viewport()
    user.offer.get_by_role("button", name="Follow").click()
    user.sees(30)
    user.go_on()


def test_notebook_7_follows_in_its_page_and_links_to_other_notebooks(new_context, server, agent):
    agent.write(*LONG[:60])
    context = new_context(sidebar_width=None)
    lab = Lab(context, server, agent.folder).open_notebook_7(NAME)
    lab.wait_for_kernel()
    user = watch(lab.sidebar(), agent)
    until(lambda: user.panel.root.bounding_box()["width"] == pytest.approx(380, abs=3))
    other = "a #2.ipynb"
    create = tool("notebook_create", other)
    user.send(edit(50), user.gate(), create, tool("cell_insert", other, source="made = 1"))
    user.sees(50)
    expect(user.panel.message).to_be_focused()
    user.go_on()
    user.finish()
    user.is_offered(f"Worked in {other}, cell 1")
    assert len(context.pages) == 1
    lab.page.keyboard.press("Alt+F5")
    expect(user.cell(50)).to_be_focused()
    with context.expect_page() as opened:
        user.offer.get_by_role("link", name=f"Open {other}").click()
    expect(opened.value.locator(".jp-Cell")).to_contain_text("made = 1", timeout=60_000)
