"""`jupyter paddock …`"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
import webbrowser
from pathlib import Path

from paddock_jupyter.testing import demo_script
from paddock_jupyter.testing.scripted_model import ScriptedModel


def main() -> int:
    parser = argparse.ArgumentParser(prog="jupyter paddock")
    commands = parser.add_subparsers(required=True, dest="command")
    demo = commands.add_parser(
        "demo",
        help="try Paddock without an account",
        description="Runs JupyterLab and the real Claude Code against a scripted model, in a "
        "folder that is deleted afterwards. Other options, such as --port, go to JupyterLab.",
    )
    demo.add_argument("--no-browser", action="store_true", help="only print the address")
    commands.add_parser(
        "doctor",
        help="check the installation, the sign-in, the engines and the storage",
        description="Reads Jupyter's configuration, and takes settings such as "
        "--PaddockApp.storage_dir=FOLDER too. Exits with 1 if it finds a fault.",
    )
    arguments, options = parser.parse_known_args()
    if arguments.command == "doctor":
        from paddock_jupyter.doctor import doctor

        return doctor(options)
    return _demo(options, open_browser=not arguments.no_browser)


def _demo(lab_options: list[str], *, open_browser: bool) -> int:
    with tempfile.TemporaryDirectory(prefix="paddock-demo-") as name, ScriptedModel() as model:
        home, work = Path(name).resolve() / "home", Path(name).resolve() / "sales"
        work.mkdir()
        model.otherwise = demo_script.prepare(work)
        model.aside_replies = demo_script.ASIDES
        command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            "--PaddockApp.demo=True",
            "--PaddockApp.open_on_load=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *lab_options,
        ]
        # None of the user's variables or sign-ins reach it, so no real account can be charged.
        environment = {**model.clean_env(home), "JUPYTER_RUNTIME_DIR": str(home / "runtime")}
        # In a session of its own, Lab gets one signal, from us, and shuts down in good order.
        with subprocess.Popen(command, cwd=work, env=environment, start_new_session=True) as lab:
            for signal_name in ("SIGINT", "SIGTERM", "SIGHUP"):
                if hasattr(signal, signal_name):
                    signal.signal(getattr(signal, signal_name), lambda *_: lab.terminate())
            if open_browser:
                _open_when_ready(lab, home / "runtime")
            return lab.wait()


def _open_when_ready(lab: subprocess.Popen[bytes], runtime: Path) -> None:
    """Through Jupyter's redirect file, which keeps the token off the browser's command line."""
    while lab.poll() is None:
        time.sleep(0.2)
        for page in runtime.glob("jpserver-*-open.html"):
            webbrowser.open(page.as_uri())
            return
