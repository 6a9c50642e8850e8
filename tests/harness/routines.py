import httpx

from harness.chat import Chat
from harness.scripts import call


def manage(tool, **arguments):
    return call(f"mcp__paddock__{tool}", **arguments)


def children_of(chat):
    listed = chat.server.json("GET", "chats")["chats"]
    return [
        Chat(chat.server, one["id"], chat.folder) for one in listed if one["parent_id"] == chat.id
    ]


class Routine:
    """In a project of its own, unless it is given one."""

    def __init__(self, server, prompt="hello", name="Morning run", **fields):
        self.server, self.folder = server, None
        if "project_id" not in fields:
            self.folder, fields["project_id"] = server.project()
        self.made = server.json("POST", "routines", {"name": name, "prompt": prompt, **fields})
        self.id, self.project_id = self.made["id"], fields["project_id"]
        self.path = f"routines/{self.id}"

    def change(self, **fields):
        return self.server.json("PATCH", self.path, fields)

    def run(self):
        return Chat(self.server, self.server.json("POST", f"{self.path}/run")["id"], self.folder)

    def runs(self):
        return self.server.json("GET", f"{self.path}/runs")["runs"]

    def new_key(self):
        return self.server.json("POST", f"{self.path}/webhook")["key"]

    def deliver(self, key, content=b"", headers=None):
        """As a stranger, with no login."""
        address = f"{self.server.url}paddock/api/hooks/{self.id}?key={key}"
        return httpx.post(address, content=content, headers=headers, trust_env=False, verify=False)
