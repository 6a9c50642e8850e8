"""A notebook that is open in a browser."""

from contextlib import suppress

from playwright.sync_api import expect

from harness.lab import Lab
from harness.notebooks import NAME
from harness.waiting import until

CONTEXT = "jupyterapp.shell.currentWidget.context"
START_SAVE = f"""() => {{
  const context = {CONTEXT};
  window.isCleanAfterSave = false;
  context.model.dirty = true;
  context.save().then(() => window.isCleanAfterSave = !context.model.dirty);
}}"""


class OpenNotebook:
    """The agent's notebook in a new tab, saved, with its kernel idle and the server aware of it."""

    def __init__(self, context, agent, name=NAME):
        self.lab = lab = Lab(context, agent.server, agent.folder)
        self.page, self.frames = lab.page, []
        self.page.on("websocket", self._listen)
        lab.open()
        self.cells = self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell")
        self.toasts = self.page.locator(".jp-toast-message")
        self.open(name)

    def open(self, name):
        self.frames.clear()
        self.lab.command("docmanager:open", path=f"{self.lab.path}/{name}")
        self.lab.wait_for_kernel()
        # Lab copies both the kernel's language and its name into the notebook, in either order.
        self.page.wait_for_function(f"{CONTEXT}.model.getMetadata('language_info').version")
        self.page.evaluate(f"{CONTEXT}.sessionContext.session.kernel.spec")
        self.save()
        self.wait_for_frame('"type":"work"')

    def _listen(self, socket):
        if socket.url.endswith("panel/notebooks"):
            socket.on("framereceived", lambda frame: self.frames.append(frame))

    def wait_for_frame(self, words):
        until(lambda: self.page.evaluate("1") and any(words in frame for frame in self.frames))

    def save(self):
        self.page.evaluate(f"{CONTEXT}.model.collaborative || {CONTEXT}.save()")

    def is_dirty(self):
        return self.page.evaluate(f"{CONTEXT}.model.dirty")

    def sources(self):
        return [source for source, _ in self.lab.cells()]

    def shows(self, *sources):
        with suppress(AssertionError):
            until(lambda: self.sources() == list(sources))
        assert self.sources() == list(sources), self.sources()

    def type(self, index, text):
        """At the end of the cell."""
        self.cells.nth(index).locator(".cm-content").click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)

    def button(self, index, name):
        return self.cells.nth(index).get_by_role("button", name=name, exact=True)

    def saves_without_a_dialog(self):
        """Looks just as the save ends, since a running cell may change the notebook again."""
        self.page.evaluate(START_SAVE)
        self.page.wait_for_function("window.isCleanAfterSave")
        expect(self.page.locator(".jp-Dialog")).to_have_count(0)
