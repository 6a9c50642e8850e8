import os
import shutil
import tempfile
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_MICROPHONE = "--use-fake-device-for-media-stream"


@contextmanager
def chromium():
    """The Chromium on PATH or, without one, Playwright's own."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*_OFFLINE, _MICROPHONE],
            env={"HOME": home, "PATH": os.defpath},
        )
        yield browser
        browser.close()
