"""The marks of cell states in a notebook that a browser has open."""

from playwright.sync_api import expect

from harness.look import AXE, SERIOUS_FAULTS
from harness.waiting import until

VIEW = "jupyterapp.shell.currentWidget"

# Read from Lab's cells and not from the page, which in a long notebook holds only some of them.
MARKED = f"""() => Object.fromEntries({VIEW}.content.widgets
  .map((cell, index) => [index + 1, cell.node.dataset.paddockState])
  .filter(([, state]) => state))"""


class CellStates:
    """Of the notebook in front. Cells are numbered from 1, as in the marks' reasons."""

    def __init__(self, lab):
        self.lab, self.page = lab, lab.page
        self.view = self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)").first
        self.marks = self.view.locator(".paddock-state")
        self.toolbar = self.view.locator(".paddock-states")
        self.count = self.toolbar.get_by_role("button").first
        self.run_stale = self.toolbar.get_by_role("button", name="Run stale cells")

    def cell(self, number):
        return self.view.locator(f".jp-Cell[data-windowed-list-index='{number - 1}']")

    def shows(self, count, marked):
        expect(self.count).to_have_text(count)
        wanted = {str(number): state for number, state in marked.items()}
        until(lambda: self.page.evaluate(MARKED) == wanted)

    def edit(self, number, source):
        script = f"([index, source]) => {VIEW}.model.cells.get(index).sharedModel.setSource(source)"
        self.page.evaluate(script, [number - 1, source])

    def run(self, number):
        self.lab.wait_for_kernel()
        self.page.evaluate(f"{VIEW}.content.activeCellIndex = {number - 1}")
        self.lab.command("notebook:run-cell")

    def run_all(self):
        self.lab.wait_for_kernel()
        self.lab.command("notebook:run-all-cells")

    def check_accessibility(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.add_script_tag(path=AXE)
        for part in (self.toolbar, *self.marks.all()):
            assert part.evaluate(SERIOUS_FAULTS) == []
