import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
from playwright.sync_api import expect

from harness.server import free_port
from harness.waiting import is_alive, until
from paddock_jupyter.demo import script


def follow_the_guide(page, panel):
    def press(name):
        panel.get_by_role("button", name=name, exact=True).last.click()

    notebook = page.locator(".jp-Notebook").first
    expect(notebook).to_contain_text("Late flights")
    press(script.ANALYSE)
    rate = panel.get_by_role("button", name="24.6%", exact=True).first
    for figure in ("1,000", "24.6%", "31.5%", "16.8%"):
        linked = panel.get_by_role("button", name=figure, exact=True).first
        expect(linked).to_have_attribute("data-evidence", "in_cell")
    expect(notebook.locator(".jp-RenderedSVG img")).to_be_attached()
    expect(page.get_by_text("Jupyter news")).to_have_count(0)

    notebook.get_by_role("textbox").filter(has_text="late_minutes = 15").fill("late_minutes = 60")
    page.keyboard.press("Control+Enter")
    expect(rate).to_have_attribute("data-evidence", "outdated")
    page.get_by_role("button", name="Run stale cells").click()
    expect(notebook).to_contain_text("9.3% of flights are late")
    expect(page.get_by_role("button", name="Running…")).to_have_count(0)

    press(script.DROP)
    expect(notebook).to_contain_text("93 flights are left")
    expect(panel.get_by_role("button", name=script.DROP)).to_be_enabled()
    press("Rewind step")
    expect(panel.get_by_role("dialog").get_by_text("flights", exact=True)).to_be_visible()
    panel.get_by_role("dialog").get_by_role("button", name="Rewind").click()
    expect(notebook).not_to_contain_text("93 flights are left")

    press(script.TRY_VARIANT)
    press("Allow once")
    expect(panel.get_by_role("log")).to_contain_text("Press Compare")
    press("Compare")
    comparison = page.get_by_role("tabpanel", name="Compare flights.ipynb")
    expect(comparison).to_contain_text('"season"')
    expect(comparison.locator("img")).to_have_count(2)
    expect(comparison.locator("img").last).to_have_attribute("src", re.compile("Winter"))


def test_the_demo_says_that_it_is_scripted_does_what_its_guide_says_and_leaves_nothing(
    tmp_path, context, model
):
    home, opened = tmp_path / "home", tmp_path / "opened"
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    # This account stands for the user's own, which the demo must not touch.
    environment = {**model.clean_env(home), "BROWSER": str(browser)}
    jupyter = Path(sys.executable).with_name("jupyter")
    command = [
        jupyter,
        "paddock",
        "demo",
        "--ip=127.0.0.1",
        f"--port={free_port()}",
    ]

    with subprocess.Popen(command, env=environment, cwd=tmp_path) as demo:
        try:
            page = context.new_page()
            page.goto(until(lambda: opened.exists() and opened.read_text().strip(), timeout=60))
            panel = page.locator("#paddock-sidebar")
            expect(panel).to_contain_text("the replies are scripted", timeout=60_000)
            expect(
                panel.get_by_role("button", name=re.compile("Project: Jupyter root"))
            ).to_be_visible()
            follow_the_guide(page, panel)
            page.close()  # Jupyter cannot exit while it is listing a folder for a page
            processes = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.send_signal(signal.SIGINT)
    assert not any(map(is_alive, processes))
    assert [path for path in home.rglob("*") if path.is_file()] == [home / ".codex/config.toml"]
    assert model.requests_with(script.ANALYSE) == []
