"""Variants, through the HTTP API."""

from harness.analyst import Analyst
from harness.chat import Chat
from harness.notebooks import NAME, Agent, User, tool


def try_start(agent, name=NAME, **body):
    path = (agent.folder / name).relative_to(agent.server.root).as_posix()
    return agent.server.http.post(f"{agent.chat.path}/variants", json={"path": path, **body})


def start(agent, name=NAME, **body):
    response = try_start(agent, name, **body)
    assert response.status_code == 200, response.text
    reply = response.json()
    return Variant(Chat(agent.server, reply["chat"]["id"], agent.folder), reply["path"], reply)


def listed(server):
    return server.json("GET", "panel/variants")["variants"]


def discard_all(server):
    for variant in listed(server):
        server.json("DELETE", f"panel/variants/{variant['id']}")


def session_paths(server):
    return sorted(session["path"] for session in server.jupyter("GET", "sessions"))


def files_in(folder):
    """Jupyter makes its folder of checkpoints whenever it deletes a file."""
    return sorted(file.name for file in folder.iterdir() if file.name != ".ipynb_checkpoints")


def states_of(server, file):
    return Analyst(User(server, None, None), file).states()


class Variant(Agent):
    """A variant's agent. `file` is the copy."""

    def __init__(self, chat, path, reply=None):
        super().__init__(chat)
        self.path, self.file, self.reply = path, self.server.root / path, reply
        self.route = f"panel/variants/{chat.id}"

    def tool(self, name, /, **arguments):
        return tool(name, self.file.name, **arguments)

    def compare(self):
        (own,) = (one for one in listed(self.server) if one["id"] == self.chat.id)
        return self.server.json("GET", f"panel/variant-groups/{own['group_id']}")

    def plan(self):
        return self.server.json("GET", f"{self.route}/adopt")

    def try_adopt(self, **choice):
        return self.server.http.post(f"{self.route}/adopt", json=choice)

    def adopt(self, **choice):
        """Returns the event in the original's chat."""
        chat = self.server.json("POST", f"{self.route}/adopt", choice)
        return Chat(self.server, chat["id"]).events()[-1]

    def discard(self):
        return self.server.json("DELETE", self.route)
