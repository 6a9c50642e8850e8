"""JupyterLab in a browser, and the panel in it."""

import json
import re
from contextlib import contextmanager
from uuid import uuid4

import nbformat
from playwright.sync_api import expect

from harness.chat import Chat
from harness.notebooks import notebook_of
from harness.waiting import until

expect.set_options(timeout=45_000)

SHOW_PANEL = "from paddock_jupyter import ChatPanel\nChatPanel()"
# How Lab's names for the sidebar and the current notebook begin, if they show. A notebook's path is
# left out, since Lab does not store its layout again after a rename.
SHOWING = """() => {
  const path = jupyterapp.shell.currentWidget?.sessionContext?.path;
  const sidebar = document.getElementById("paddock-sidebar");
  return [
    sidebar?.checkVisibility() && "paddock-sidebar",
    path?.endsWith(".ipynb") && "notebook:",
  ].filter(Boolean);
}"""


class Lab:
    """One tab, in a workspace and a folder of its own."""

    def __init__(self, context, server, folder=None):
        self.server, self.page = server, context.new_page()
        self.folder = folder or server.root / f"folder-{uuid4().hex[:6]}"
        self.folder.mkdir(exist_ok=True)
        self.path = self.folder.relative_to(server.root).as_posix()

    def open(self, query=""):
        address = f"{self.server.url}lab/workspaces/{uuid4().hex[:8]}"
        self.page.goto(f"{address}?token={self.server.token}{query}")
        self.wait_until_loaded()
        self.command("filebrowser:go-to-path", path=self.path)
        return self

    def open_notebook_7(self, name):
        self.page.goto(f"{self.server.url}notebooks/{self.path}/{name}?token={self.server.token}")
        self.wait_until_loaded()
        return self

    def wait_until_stored(self, words):
        """Lab stores its workspace a moment after each change, and a reload restores only that."""
        name = re.search(r"/workspaces/(\w+)", self.page.url)[1]
        address = f"{self.server.url}lab/api/workspaces/{name}"

        def stored():
            return json.dumps(self.server.http.get(address).json(), separators=(",", ":"))

        until(lambda: words in stored())

    def wait_until_loaded(self):
        self.page.wait_for_function("window.jupyterapp", timeout=60_000)
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def reload(self):
        if "/workspaces/" in self.page.url:
            for name in self.page.evaluate(SHOWING):
                self.wait_until_stored(f'"current":"{name}')
        self.page.reload()
        self.wait_until_loaded()
        # Lab may not have stored where its file browser was.
        self.command("filebrowser:go-to-path", path=self.path)

    def dismiss_dialogs(self):
        """From now on. Lab complains in its own time of a server that was away."""
        dialog = self.page.locator(".jp-Dialog").first
        self.page.add_locator_handler(dialog, lambda: dialog.press("Escape"), no_wait_after=True)

    def keep_toasts(self):
        """A toast closes when its bar has run out, which may be before a slow test gets to it."""
        paused = ".Toastify__progress-bar { animation-play-state: paused !important }"
        self.page.add_style_tag(content=paused)

    @contextmanager
    def holding(self, pattern):
        """Holds back the next request that matches. On leaving, the list has its route."""
        held = []
        self.page.route(pattern, lambda route: held.append(route), times=1)
        yield held
        # Playwright runs handlers only during one of its own calls.
        until(lambda: self.page.evaluate("1") and held)

    def command(self, name, **arguments):
        script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => null)"
        self.page.evaluate(script, [name, arguments])

    def sidebar(self):
        self.command("paddock:open")
        return Panel(self, self.page.locator("#paddock-sidebar"))

    def tab(self):
        self.command("paddock:open-tab")
        return Panel(self, self.page.locator("#paddock-tab"))

    def write_notebook(self, *sources):
        nbformat.write(notebook_of(*sources), self.folder / "work.ipynb")
        return f"{self.path}/work.ipynb"

    def notebook(self, *sources):
        self.command("docmanager:open", path=self.write_notebook(*sources))

    def wait_for_kernel(self, status="idle"):
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        self.page.wait_for_function(f"{kernel}.status === '{status}'")

    def run_cell(self, index):
        self.wait_for_kernel()
        self.page.evaluate(
            """index => {
              jupyterapp.shell.currentWidget.content.activeCellIndex = index;
              jupyterapp.commands.execute('notebook:run-cell');
            }""",
            index,
        )

    def cells(self):
        """(source, execution count) of each cell of the open notebook."""
        model = self.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON()")
        return [(cell["source"], cell.get("execution_count")) for cell in model["cells"]]

    def inline(self, *more_cells):
        self.notebook(SHOW_PANEL, *more_cells)
        self.run_cell(0)
        return self.inline_panel()

    def inline_panel(self):
        return Panel(self, self.page.locator(".jp-OutputArea section[aria-label=Paddock]").first)


class Panel:
    def __init__(self, lab, root):
        self.lab, self.page, self.root = lab, lab.page, root
        self.message = root.get_by_role("textbox", name="Message", exact=True)
        self.log = root.get_by_role("log")
        self.chats = root.get_by_role("navigation", name="Chats")
        self.approval = root.get_by_role("group", name="Approval")
        self.dialog = root.get_by_role("dialog")
        self.wait_until_ready()

    def wait_until_ready(self):
        expect(self.log).to_be_visible(timeout=60_000)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=isinstance(name, str))

    def show_list(self):
        if not self.chats.is_visible():
            self.button(re.compile("^Chat list")).click()
        return self.chats

    def row(self, title):
        literal = re.escape(title).replace("/", r"\/")
        return self.chats.get_by_role("treeitem", name=re.compile(f"^{literal}(,|$)"))

    def open_chat(self, chat):
        is_tab = self.root.get_attribute("id") == "paddock-tab"
        self.lab.command("paddock:open-tab" if is_tab else "paddock:open", chatId=chat.id)
        expect(self.root.get_by_role("heading", level=2)).to_have_text(chat.get()["title"])

    def said(self, words):
        """The message, the user's or the agent's, that holds the words."""
        return self.log.get_by_role(
            "group", name=re.compile("^(You|You, during the turn|Agent)$")
        ).filter(has_text=words)

    def attach(self, files):
        """Picks files, given as names and bytes, and waits until they are uploaded."""
        with self.page.expect_file_chooser() as chooser:
            self.button("Attach files").click()
        kind = "application/octet-stream"
        picked = [{"name": name, "mimeType": kind, "buffer": data} for name, data in files.items()]
        chooser.value.set_files(picked)
        expect(self.button(f"Remove {next(iter(files))}")).to_be_visible()
        expect(self.root.get_by_role("progressbar")).to_have_count(0)

    def send(self, text):
        self.message.fill(text)
        self.message.press("Enter")

    def ask(self, text):
        """Sends, and waits for the turn's end."""
        turns = self.log.get_by_role("article").count()
        self.send(text)
        expect(self.log.get_by_role("article").nth(turns)).to_be_attached()
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.button("Send")).to_be_visible()

    def pick(self, picker, option):
        self.root.get_by_role("button", name=picker).click()
        self.page.get_by_role("menu").get_by_text(option).first.click()
        expect(self.page.get_by_role("menu")).to_be_hidden()

    def chat(self, title):
        """The same chat, through the API."""
        server = self.lab.server

        def find():
            return [c for c in server.json("GET", "chats")["chats"] if c["title"].startswith(title)]

        return Chat(server, until(find)[0]["id"], self.lab.folder)


class ChangesTab:
    """The tab "Changes" or "Review", which a narrow panel opens."""

    def __init__(self, lab, title):
        self.lab, self.page = lab, lab.page
        self.root = lab.page.locator(f"#paddock-{title.lower()}")
        self.dialog = self.root.get_by_role("dialog")
        self.files = self.root.get_by_role("region", name=title, exact=True).get_by_role("article")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def group(self, name):
        return self.root.get_by_role("group", name=name)

    def close(self):
        self.page.locator(
            f"[data-id={self.root.get_attribute('id')}] .lm-TabBar-tabCloseIcon"
        ).click()
        expect(self.root).to_have_count(0)
