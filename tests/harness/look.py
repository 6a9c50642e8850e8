"""Checks of how the panel looks, for any state that a test has brought it to."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "js/node_modules/axe-core/axe.min.js"

# Whatever sticks out of the panel, other than inside something that scrolls or clips it.
STICKING_OUT = """root => {
  const edge = root.getBoundingClientRect().right;
  const isContained = element => element && element.role !== "log" && element.tagName !== "SECTION"
    && (getComputedStyle(element).overflowX !== "visible" || isContained(element.parentElement));
  return [...root.querySelectorAll("*")]
    .filter(element => element.getBoundingClientRect().right > edge + 0.5)
    .filter(element => !isContained(element.parentElement) && !element.closest("dialog"))
    .map(element => element.outerHTML.slice(0, 120));
}"""

SERIOUS_FAULTS = """async root => (await axe.run(root)).violations
  .filter(violation => ["serious", "critical"].includes(violation.impact))
  .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html.slice(0, 120)}`))"""


def check_look(panel):
    """Nothing sticks out, and axe finds nothing serious in the panel or in its open menu."""
    if not panel.page.evaluate("'axe' in window"):
        panel.page.add_script_tag(path=AXE)
    assert panel.root.evaluate(STICKING_OUT) == []
    for part in (panel.root, *panel.page.get_by_role("menu").all()):
        assert part.evaluate(SERIOUS_FAULTS) == []


def check_look_in_both_themes(panel):
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        panel.lab.command("apputils:change-theme", theme=theme)
        panel.page.wait_for_function(
            "name => document.body.dataset.jpThemeName === name", arg=theme
        )
        panel.page.locator("#jupyterlab-splash").wait_for(state="detached")
        check_look(panel)
