"""A real JupyterHub on loopback, with the configuration from the docs, its proxy and its culler."""

import secrets
import select
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil

from harness.server import CLEAN_EXIT, QUICK_START, QUIET_LAB, Server, free_port, write_json
from harness.waiting import until

CHECKOUT = Path(__file__).parents[2]
BASE_URL = "/hub-x/"
USERS = ["a@b", "bob", "visitor"]
SETTINGS = """
exec(open({documented!r}).read())
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}{base_url}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.ConfigurableHTTPProxy.command = {proxy!r}
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allowed_users = set({users!r})
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.JupyterHub.allow_named_servers = True
c.JupyterHub.last_activity_interval = 1
c.Spawner.http_timeout = 90
c.Spawner.notebook_dir = "~/work"
c.Spawner.environment |= {environment!r}
c.Spawner.args += {arguments!r}
c.JupyterHub.services += [dict(name="tests", api_token={token!r})]
c.JupyterHub.load_roles += [
    dict(name="tests", scopes=["admin:users", "admin:servers", "tokens"], services=["tests"]),
    dict(name="visitor", scopes=["access:servers!user=a@b"], users=["visitor"]),
]
"""


class UserServer(Server):
    """One user's server as some user reaches it. The Hub starts it and ends it."""

    def __init__(self, hub, owner, name="", visitor=None):
        self.model, self.home = hub.model, hub.folder / owner
        self.root = self.home / "work"
        self.url = f"{hub.url}user/{quote(owner, safe='@')}/{name}".rstrip("/") + "/"
        self.token = hub.api("POST", f"users/{visitor or owner}/tokens")["token"]
        self.http = hub.client(f"{self.url}paddock/api/", self.token)


class Hub:
    def __init__(self, folder, model, idle_seconds=3600):
        self.folder, self.model, self._clients = folder, model, []
        ports, token = [free_port() for _ in range(3)], secrets.token_hex(16)
        self.port, self.url = ports[0], f"http://127.0.0.1:{ports[0]}{BASE_URL}"
        self._http = self.client(f"{self.url}hub/api/", token)
        self._env = model.clean_env(folder / "hub") | {"IDLE_SECONDS": str(idle_seconds)}
        quiet = {
            "JUPYTERHUB_ACTIVITY_INTERVAL": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        proxy = CHECKOUT / "js/node_modules/configurable-http-proxy/bin/configurable-http-proxy"
        settings = SETTINGS.format(
            documented=str(CHECKOUT / "docs/jupyterhub_config.py"),
            ports=ports,
            base_url=BASE_URL,
            proxy=[str(Path(sys.executable).with_name("node")), str(proxy)],
            users=USERS,
            homes=f"{folder}/{{username}}",
            environment=QUICK_START | CLEAN_EXIT | quiet,
            arguments=[
                "--allow-root",
                "--PaddockApp.sweep=False",
                "--PaddockApp.generate_titles=False",
                *QUIET_LAB,
            ],
            token=token,
        )
        (folder / "hub/jupyterhub_config.py").write_text(settings)

    def __enter__(self):
        with (self.folder / "hub.log").open("w") as log:
            command = [sys.executable, "-m", "jupyterhub"]
            options = {"cwd": self.folder / "hub", "env": self._env, "stdout": log, "stderr": log}
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)

        def answers():
            assert self._process.poll() is None, self.log()
            with suppress(httpx.TransportError):
                return self._http.get("users").status_code == 200

        until(answers, timeout=60)
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        started = psutil.Process(self._process.pid).children(recursive=True)
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(20)
        for process in (self._process, *started):
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        print(self.log()[-20_000:])

    def log(self):
        return (self.folder / "hub.log").read_text()

    def client(self, base_url, token):
        headers = {"Authorization": f"token {token}"}
        options = {"timeout": 60, "trust_env": False, "verify": False}
        self._clients.append(httpx.Client(base_url=base_url, headers=headers, **options))
        return self._clients[-1]

    def api(self, method, path):
        response = self._http.request(method, path)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def servers_of(self, user):
        return self.api("GET", f"users/{user}")["servers"]

    def start(self, user, name=""):
        server = UserServer(self, user, name)
        server.root.mkdir(parents=True, exist_ok=True)
        settings = server.home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        write_json(settings / "notification.jupyterlab-settings", {"fetchNews": "false"})
        self.api("POST", f"users/{user}/servers/{name}" if name else f"users/{user}/server")
        until(lambda: self.servers_of(user).get(name, {}).get("ready"), timeout=90)
        return server


@contextmanager
def impatient_proxy(port, idle_seconds, is_patient):
    """Gives its own port. Until `is_patient` is set, it drops links that are idle for that long."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as onward, suppress(OSError):
                other = {self.request: onward, onward: self.request}
                while True:
                    ready = select.select(list(other), [], [], idle_seconds)[0]
                    if not ready and is_patient.is_set():
                        continue
                    if not ready or not (data := ready[0].recv(1 << 16)):
                        return
                    other[ready[0]].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()
