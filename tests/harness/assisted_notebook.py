"""An open notebook, with the controls of Edit here."""

import nbformat
from playwright.sync_api import expect

from harness.lab import Lab
from harness.waiting import until

SET_CELL = """([index, text]) => jupyterapp.shell.currentWidget.content.widgets[index]
  .model.sharedModel.setSource(text)"""
# Lab scrolls back to the active cell a moment after a command, so the cell is made active too.
SCROLL_TO = """index => {
  const notebook = jupyterapp.shell.currentWidget.content;
  notebook.activeCellIndex = index;
  return notebook.scrollToItem(index);
}"""


class AssistedNotebook:
    def __init__(self, context, server, app, notebook):
        self.lab = lab = Lab(context, server)
        self.page, self.keys = lab.page, lab.page.keyboard
        nbformat.write(notebook, lab.folder / "work.ipynb")
        if app == "Notebook 7":
            lab.open_notebook_7("work.ipynb")
        else:
            lab.open().command("docmanager:open", path=f"{lab.path}/work.ipynb")
        lab.wait_for_kernel()
        self.box = self.page.get_by_role("group", name="Edit here")
        self.prompt = self.box.get_by_role("textbox", name="What to change")
        self.status = self.box.get_by_role("status")
        self.added = self.box.locator(".cm-changedLine")
        self.removed = self.box.locator(".cm-deletedLine")

    def cell(self, index):
        return self.page.locator(f".jp-Cell[data-windowed-list-index='{index}']")

    def enter(self, index):
        editor = self.cell(index).locator(".jp-InputArea .cm-content")
        editor.click()
        expect(editor).to_be_focused()
        self.keys.press("Control+End")

    def open_prompt(self):
        """Waits until the process is warm and the kernel's variables are read."""
        with self.page.expect_response("**/assist/warm"):
            self.keys.press("Control+k")
        expect(self.prompt).to_be_focused()

    def ask(self, instruction):
        self.prompt.fill(instruction)
        self.prompt.press("Enter")

    def button(self, name):
        return self.box.get_by_role("button", name=name, exact=True)

    def source(self, index):
        return self.lab.cells()[index][0]

    def shows(self, index, source):
        until(lambda: self.source(index) == source)

    def set_source(self, index, source):
        self.page.evaluate(SET_CELL, [index, source])

    def scroll_to(self, index):
        self.page.evaluate(SCROLL_TO, index)
