"""Takes the pictures in docs/images. Run: .venv/bin/python tests/screenshots.py"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from harness.chromium import chromium
from harness.lab import Lab
from harness.scripts import Model
from harness.server import Server
from paddock_jupyter.testing import demo_script

IMAGES = Path(__file__).parents[1] / "docs/images"


def main(folder, model, browser):
    with Server(folder, model) as server:
        context = browser.new_context(viewport={"width": 1400, "height": 820})
        lab = Lab(context, server, server.root / "sales")
        model.otherwise = demo_script.prepare(lab.folder)
        inline = lab.open().inline()
        inline.send("Which region sells most?")
        inline.button("Allow once").click()
        inline.wait_until_idle()

        sidebar = lab.sidebar()
        sidebar.button("New chat").click()
        sidebar.send("Total the revenue")
        expect(sidebar.approval).to_be_visible()
        sidebar.button("Waiting on you").click()
        lab.page.mouse.move(0, 0)
        lab.page.screenshot(path=IMAGES / "lab.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Model() as model, chromium() as browser:
        main(Path(name), model, browser)
