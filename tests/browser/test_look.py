import re

import pytest
from playwright.sync_api import expect

from harness.scripts import call, run, say

# Whatever sticks out of the panel, other than inside something that scrolls or clips it.
STICKING_OUT = """root => {
  const edge = root.getBoundingClientRect().right;
  const isContained = element => element && element.role !== "log" && element.tagName !== "SECTION"
    && (getComputedStyle(element).overflowX !== "visible" || isContained(element.parentElement));
  return [...root.querySelectorAll("*")]
    .filter(element => element.getBoundingClientRect().right > edge + 0.5)
    .filter(element => !isContained(element.parentElement))
    .map(element => element.outerHTML.slice(0, 120));
}"""

SERIOUS_FAULTS = """async root => (await axe.run(root)).violations
  .filter(violation => ["serious", "critical"].includes(violation.impact))
  .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html.slice(0, 120)}`))"""


@pytest.mark.parametrize("theme", ["JupyterLab Light", "JupyterLab Dark"])
def test_at_250_pixels_nothing_sticks_out_and_axe_is_content(
    theme, lab, panel, model, pytestconfig
):
    lab.command("apputils:change-theme", theme=theme)
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
    lab.wait_until_loaded()
    lab.page.add_script_tag(path=pytestconfig.rootpath / "js/node_modules/axe-core/axe.min.js")

    def check():
        assert panel.root.bounding_box()["width"] == pytest.approx(250, abs=1)
        assert panel.root.evaluate(STICKING_OUT) == []
        assert panel.root.evaluate(SERIOUS_FAULTS) == []

    check()
    long = "unbroken" * 20
    table = f"| {long} | b |\n| - | - |\n| 1 | 2 |\n\n```\n{long}\n```\n\n- [x] `{long}`"
    write = call("Write", file_path=str(lab.folder / f"{long}.txt"), content=long)
    panel.send(f"{long} {model.script(say(table) + write, run(f'{long} {long}'))}")
    expect(panel.approval).to_be_visible()
    panel.send(f"{long}\n{long}")
    expect(panel.button("Remove queued message")).to_be_visible()
    panel.message.fill("a draft")
    check()
    panel.button(re.compile("^Chat list")).click()
    check()
