import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
from playwright.sync_api import expect

from harness.server import free_port
from harness.waiting import is_alive, until


def test_the_demo_says_that_it_is_scripted_runs_a_real_command_and_leaves_nothing(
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
            panel.get_by_role("textbox", name="Message").fill("Which region sells most?")
            page.keyboard.press("Enter")
            panel.get_by_role("button", name="Allow once").click()
            expect(panel.get_by_role("cell", name="4,050")).to_be_visible()
            panel.get_by_role("button", name="Worked for").last.click()
            expect(panel.get_by_role("figure", name="Output")).to_contain_text("North 4050 1350")
            processes = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.send_signal(signal.SIGINT)
    assert not any(map(is_alive, processes))
    assert [path for path in home.rglob("*") if path.is_file()] == [home / ".codex/config.toml"]
    assert model.requests_with("Which region sells most?") == []
