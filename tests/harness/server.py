import atexit
import json
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import httpx
import psutil

from harness.chat import Chat
from harness.speech import MODEL
from harness.waiting import is_alive, until

QUIET_LAB = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.expose_app_in_browser=True",
    "--JupyterNotebookApp.expose_app_in_browser=True",
    "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
]
# Looking for language servers starts Node at each start of Jupyter.
NO_LANGUAGE_SERVERS = "--ServerApp.jpserver_extensions=jupyter_lsp=False"
QUICK_START = {"PYTHONPATH": str(Path(__file__).with_name("quick_start"))}
CLEAN_EXIT = {"JUPYTER_CONFIG_PATH": str(Path(__file__).with_name("jupyter_config"))}


def free_port():
    """Reserves a port, so that no other process is given it while a server starts or restarts.

    Linux lets a server listen on a port that is bound but not listening, if both set SO_REUSEADDR.
    """
    reservation = socket.socket()
    atexit.register(reservation.close)
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


class Server:
    """A JupyterLab with a home of its own and an environment built from nothing."""

    def __init__(
        self,
        folder,
        model,
        *options,
        env=None,
        python=sys.executable,
        base_url="/",
        titles=False,
        sweep=False,
        speech_model=MODEL,
        before=(),
    ):
        self.model = model
        self.home, self.root = folder / "home", folder / "root"
        self.root.mkdir(parents=True, exist_ok=True)
        self.data = self.home / ".local/share/jupyter/paddock"
        self.port, self.token = free_port(), secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{self.port}{base_url}"
        self.log_file = folder / f"server-{self.port}.log"
        self.env = model.clean_env(self.home)
        self.env |= {"PATH": f"{Path(python).parent}:/usr/bin:/bin", "JUPYTER_TOKEN": self.token}
        self.env |= CLEAN_EXIT | (env or {})
        self.launcher = [*before, str(python), "-X", "faulthandler", "-m", "jupyterlab"]
        self.options = [f"--ServerApp.base_url={base_url}", *QUIET_LAB, *options]
        self.options += [f"--PaddockApp.speech_model={speech_model}"]
        self.options += [f"--PaddockApp.generate_titles={titles}", f"--PaddockApp.sweep={sweep}"]
        self.http = httpx.Client(
            base_url=f"{self.url}paddock/api/",
            headers={"Authorization": f"token {self.token}"},
            timeout=60,
            trust_env=False,
            verify=False,  # it speaks plain HTTP, and loading certificates takes long
        )
        settings = self.home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        write_json(settings / "notification.jupyterlab-settings", {"fetchNews": "false"})
        self.process = None
        self._strays = set()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            if self.process:
                self.kill()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.http.close()
            for process in self._strays:
                with suppress(psutil.Error):
                    process.kill()

    def start(self):
        command = [*self.launcher, "--no-browser", "--allow-root", "--ip=127.0.0.1"]
        command += [f"--port={self.port}", "--ServerApp.port_retries=0", *self.options]
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        until(self._answers, timeout=60)

    def stop(self):
        if self.process.poll() is None:
            self._strays |= set(self.descendants())
            self.process.terminate()
            try:
                self.process.wait(60)
            except subprocess.TimeoutExpired:
                self.process.send_signal(signal.SIGABRT)  # which logs every thread's stack
                self.process.wait()
                raise AssertionError(f"The server did not stop:\n{self.log()[-9000:]}") from None
            finally:
                self.kill()

    def kill(self):
        if self.process.poll() is None:
            self._strays |= set(self.descendants())
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def engines(self, name="claude"):
        mark = {"claude": "stream-json", "codex": "app-server"}[name]

        def is_engine(process):
            with suppress(psutil.Error):
                return is_alive(process) and mark in process.cmdline()

        return list(filter(is_engine, psutil.Process(self.process.pid).children()))

    def log(self):
        return self.log_file.read_text()

    def json(self, method, path, body=None):
        response = self.http.request(method, path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def log_in(self, password):
        """From now on, requests go by cookie."""
        del self.http.headers["Authorization"]
        self.http.get(f"{self.url}login")
        self.http.headers["X-XSRFToken"] = self.http.cookies["_xsrf"]
        self.http.post(f"{self.url}login", data={"password": password})

    def jupyter(self, method, path, body=None):
        """Jupyter's own API."""
        response = self.http.request(method, f"{self.url}api/{path}", json=body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def upload(self, name, content):
        response = self.http.post("attachments", params={"name": name}, content=content)
        assert response.status_code == 200, response.text
        return response.json()["id"]

    def project(self, name=None):
        """A new folder, and its project's id."""
        folder = self.root / (name or f"project-{uuid4().hex[:6]}")
        folder.mkdir(parents=True, exist_ok=True)
        path = folder.relative_to(self.root).as_posix()
        return folder, self.json("POST", "projects", {"path": path})["id"]

    def chat(self, **settings):
        """A chat, not yet begun, in a project of its own."""
        folder, project_id = self.project()
        return Chat(self, folder=folder, project_id=project_id, **settings)

    def kernel_ids(self):
        return {kernel["id"] for kernel in self.jupyter("GET", "kernels")}

    def stop_chats(self):
        for chat in self.json("GET", "chats")["chats"]:
            if chat["status"] != "idle" or chat["background"]:
                Chat(self, chat["id"]).stop()
        until(lambda: all(chat["status"] == "idle" for chat in self.json("GET", "chats")["chats"]))

    def _answers(self):
        assert self.process.poll() is None, self.log()
        with suppress(httpx.TransportError):
            return self.http.get(f"{self.url}api").status_code == 200
