"""Runs JupyterLab for the demo, in a folder that is deleted afterwards."""

import json
import signal
import subprocess
import sys
import tempfile
import time
import webbrowser
from pathlib import Path

from paddock_jupyter.demo import project
from paddock_jupyter.demo.script import DemoModel


def run(lab_options: list[str], *, open_browser: bool) -> int:
    with tempfile.TemporaryDirectory(prefix="paddock-demo-") as name, DemoModel() as model:
        home, work = Path(name).resolve() / "home", Path(name).resolve() / "flights"
        work.mkdir()
        project.create(work)
        _decline_news(home)
        command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            "--PaddockApp.demo=True",
            f"--PaddockApp.model_server_url={model.url}",
            "--PaddockApp.model_server_models=scripted",
            "--PaddockApp.allowed_engines=claude",
            "--PaddockApp.open_on_load=True",
            f"--LabApp.default_url=/lab/tree/{project.NOTEBOOK}",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *lab_options,
        ]
        # Lab gets none of the user's variables or sign-ins, so no real account can be charged.
        environment = {**model.clean_env(home), "JUPYTER_RUNTIME_DIR": str(home / "runtime")}
        # Lab draws no SVG chart from a notebook that is not trusted.
        trust = [sys.executable, "-m", "nbformat.sign", project.NOTEBOOK]
        subprocess.run(trust, cwd=work, env=environment, capture_output=True, check=True)
        # In a session of its own, Lab does not get the terminal's Ctrl+C as well as the signal from
        # this process, so it shuts down cleanly.
        with subprocess.Popen(command, cwd=work, env=environment, start_new_session=True) as lab:
            for signal_name in ("SIGINT", "SIGTERM", "SIGHUP"):
                if hasattr(signal, signal_name):
                    signal.signal(getattr(signal, signal_name), lambda *_: lab.terminate())
            if open_browser:
                _open_when_ready(lab, home / "runtime")
            return lab.wait()


def _decline_news(home: Path) -> None:
    """Lab would otherwise ask about its news feed, in a box that covers the composer."""
    folder = home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    folder.mkdir(parents=True)
    settings = json.dumps({"fetchNews": "false", "checkForUpdates": False})
    (folder / "notification.jupyterlab-settings").write_text(settings, encoding="utf-8")


def _open_when_ready(lab: subprocess.Popen[bytes], runtime: Path) -> None:
    """Open Lab through its redirect file, which keeps the token off the browser's command line."""
    while lab.poll() is None:
        time.sleep(0.2)
        for page in runtime.glob("jpserver-*-open.html"):
            webbrowser.open(page.as_uri())
            return
