"""A notebook on which a user and an agent take turns, with its rewinds and restores."""

from contextlib import ExitStack

import psutil

from harness.analyst import analyst_at
from harness.chat import of_type
from harness.notebooks import NAME, session_of, tool
from harness.waiting import until


class Session:
    """Use it in `with`. The notebook must exist."""

    def __init__(self, agent, kernel="python3"):
        self.agent, self.chat, self.server = agent, agent.chat, agent.server
        self.path = agent.file.relative_to(agent.server.root).as_posix()
        self._kernel = kernel
        self._connection = ExitStack()

    def __enter__(self):
        self.connect()
        return self

    def __exit__(self, *_):
        self._connection.close()

    def connect(self):
        self._connection.close()
        self.kernel_id = session_of(self.server, self.agent.file, self._kernel)["kernel"]["id"]
        at_work = analyst_at(self.server, self.agent.file, self.kernel_id)
        self.analyst = self._connection.enter_context(at_work)
        self.user = self.analyst.user

    def run(self, code):
        """As the user. It must not fail."""
        shown = self.user.run(code)
        assert not any(message["msg_type"] == "error" for message in self.user.messages), shown
        return shown

    def show(self, expression):
        """The value's repr, by a request that is no run."""
        content = {"silent": True, "user_expressions": {"value": f"repr(({expression}))"}}
        reply = self.user.client.execute("", reply=True, timeout=60, **content)
        value = reply["content"]["user_expressions"]["value"]
        return eval(value["data"]["text/plain"]) if value["status"] == "ok" else value["ename"]

    def failing(self, *checks):
        """Those of the expressions that are not true."""
        return [check for check in checks if self.show(f"bool({check})") != "True"]

    def turn(self, code="pass"):
        """The agent runs throw-away code. Returns the turn's id."""
        self.agent.succeeds(tool("kernel_run", code=code))
        return self.last_turn()

    def last_turn(self):
        return of_type(self.agent.events, "turn_started")[-1]["turn_id"]

    def plan(self, step):
        return self.server.json("GET", f"{self.chat.path}/turns/{step}/rewind")

    def actions(self, step):
        return {one["name"]: one["action"] for one in self.plan(step)["variables"]}

    def doubts(self, step):
        return {one["name"]: one["doubt"] for one in self.plan(step)["variables"] if one["doubt"]}

    def try_rewind(self, step, overwrite=(), keep=(), files_kept=()):
        choice = {
            "keep": list(files_kept),
            "variables": True,
            "overwrite_variables": [{"path": NAME, "name": name} for name in overwrite],
            "keep_variables": [{"path": NAME, "name": name} for name in keep],
        }
        return self.server.http.post(f"{self.chat.path}/turns/{step}/rewind", json=choice)

    def rewind(self, step, **choice):
        """Returns the id of the chat's last rewind."""
        reply = self.try_rewind(step, **choice)
        assert reply.is_success, reply.text
        return next((one["id"] for one in of_type(self.chat.events(), "rewound")[::-1]), None)

    def process(self):
        return psutil.Process(int(self.show("__import__('os').getpid()")))

    def end_kernel(self):
        """As a Hub's culler does."""
        self._connection.close()
        self.server.jupyter("DELETE", f"kernels/{self.kernel_id}")

    def offer(self):
        return self.server.json("GET", f"panel/notebooks/restore?path={self.path}")["offer"]

    def restore(self):
        """Returns the reasons for what was left out."""
        # Connecting asks for the kernel's info, for which IPython draws a random number.
        self.connect()
        done = self.server.json("POST", "notebooks/restore", {"path": self.path})
        return reasons(done)

    def move_to_new_kernel(self):
        self.wait_until_saved(self.turn())
        self.end_kernel()
        return self.restore()

    def wait_until_saved(self, turn):
        """A turn can end before its last snapshot is written."""
        step = self.server.data / "checkpoints/snapshots/steps" / self.chat.id / f"{turn}.json"
        until(lambda: step.exists() and '"after": ""' not in step.read_text(), timeout=90)
        until(lambda: not list(step.parents[2].glob("work/*")), timeout=90)


def reasons(reply):
    return {one["name"]: one["reason"] for one in reply["variables_left_out"]}
