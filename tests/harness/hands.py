"""Two ways of working the panel, so that one test can show both."""

import re

from playwright.sync_api import expect

DIRECTION = """target => target === document.activeElement ? null
  : target.compareDocumentPosition(document.activeElement) & 2 ? 'on' : 'back'"""

COUNT_VISIT = """visits => visits
  .set(document.activeElement, (visits.get(document.activeElement) ?? 0) + 1)
  .get(document.activeElement)"""
# The focus may rightly return to an element when the panel redraws during a walk.
MAX_VISITS = 10


class Mouse:
    def __init__(self, panel):
        self.panel, self.page = panel, panel.page

    def reach(self, target):
        target.hover()

    def reach_row(self, row):
        row.hover()

    def use(self, control):
        control.click()

    def use_row(self, row):
        row.click()

    def fold(self, row):
        row.get_by_title(re.compile("^(Fold|Unfold)$")).click()

    def complete(self, option):
        option.click()

    def choose(self, menu_button, label):
        self.use(menu_button)
        menu = self.page.get_by_role("menu")
        self._choose(menu.locator("[role^=menuitem]", has_text=label).first)
        expect(menu).to_be_hidden()

    def _choose(self, item):
        item.click()


class Keyboard(Mouse):
    def reach(self, target):
        self._walk(target, on="Tab", back="Shift+Tab")

    def reach_row(self, row):
        self.reach(self.panel.chats.locator("[role=treeitem][tabindex='0']"))
        self._walk(row, on="ArrowDown", back="ArrowUp")

    def use(self, control):
        expect(control).to_be_enabled()
        self.reach(control)
        self.page.keyboard.press("Enter")

    def use_row(self, row):
        self.reach_row(row)
        self.page.keyboard.press("Enter")

    def fold(self, row):
        self.reach_row(row)
        is_open = row.get_attribute("aria-expanded") == "true"
        self.page.keyboard.press("ArrowLeft" if is_open else "ArrowRight")

    def complete(self, option):
        expect(option).to_have_attribute("aria-selected", "true")
        self.page.keyboard.press("Enter")

    def _choose(self, item):
        expect(self.page.get_by_role("menu").locator(":focus")).to_be_visible()
        self._walk(item, on="ArrowDown", back="ArrowUp")
        self.page.keyboard.press("Enter")

    def _walk(self, target, **keys):
        """Presses keys until the target has the focus. Fails if the focus sticks or circles."""
        expect(target).to_be_attached()
        visits = self.page.evaluate_handle("new Map()")
        while direction := target.evaluate(DIRECTION):
            assert visits.evaluate(COUNT_VISIT) <= MAX_VISITS, f"The keys do not lead to {target}"
            self.page.keyboard.press(keys[direction])
