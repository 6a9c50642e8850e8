import re

import pytest
from playwright.sync_api import expect

from harness.look import check_look
from harness.scripts import PNG, call, run, say


@pytest.mark.parametrize("theme", ["JupyterLab Light", "JupyterLab Dark"])
def test_at_250_pixels_nothing_sticks_out_and_axe_is_content(theme, lab, panel, model):
    lab.command("apputils:change-theme", theme=theme)
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
    lab.wait_until_loaded()
    assert panel.root.bounding_box()["width"] == pytest.approx(250, abs=1)
    check_look(panel)

    long = "unbroken" * 20
    table = f"| {long} | b |\n| - | - |\n| 1 | 2 |\n\n```\n{long}\n```\n\n- [x] `{long}`"
    write = call("Write", file_path=str(lab.folder / f"{long}.txt"), content=long)
    panel.attach({f"{long}.png": PNG})
    panel.send(f"{long} {model.script(say(table) + write, run(f'{long} {long}'))}")
    expect(panel.approval).to_be_visible()
    panel.attach({f"{long}.csv": b"1"})
    panel.send(f"{long}\n{long}")
    expect(panel.button("Remove queued message")).to_be_visible()
    panel.attach({f"{long}.csv": b"1"})
    panel.message.fill("a draft /")
    check_look(panel)

    panel.button("Remove queued message").click()
    panel.button("Stop").click()
    panel.wait_until_idle()
    panel.message.fill("@unb")
    expect(panel.root.get_by_role("option")).to_be_visible()
    panel.said(long).first.hover(position={"x": 5, "y": 5})
    check_look(panel)
    panel.said(long).first.focus()
    panel.button("Revert").click()
    expect(panel.dialog).to_contain_text("will go")
    check_look(panel)
    lab.page.keyboard.press("Escape")
    panel.button("Chat menu").click()
    check_look(panel)
    lab.page.keyboard.press("Escape")

    panel.show_list().get_by_role("searchbox").fill("unbroken")
    expect(panel.chats.locator("mark").first).to_be_visible()
    panel.chats.get_by_role("treeitem", name=re.compile("^unbroken")).first.hover()
    check_look(panel)
