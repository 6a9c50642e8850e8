import sys

from harness import mcp_server
from harness.chat import new_id
from harness.waiting import until


def linear(key="right-secret"):
    arguments = [mcp_server.__file__, "--needs-key"]
    return {"name": "linear", "command": sys.executable, "args": arguments, "secrets": {"KEY": key}}


def find_agent(server, agent_id):
    return next(one for one in server.json("GET", "agents")["agents"] if one["id"] == agent_id)


def publish(server, agent_id=None, name="Analyst", **definition):
    """Saves a draft, and returns the agent once it is built or has failed."""
    agent_id = agent_id or new_id()
    server.json("PUT", f"agents/{agent_id}", {"name": name, **definition})
    server.json("POST", f"agents/{agent_id}/publish")
    until(lambda: not find_agent(server, agent_id)["is_building"])
    return find_agent(server, agent_id)
