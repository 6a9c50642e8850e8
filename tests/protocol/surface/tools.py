"""The agent's tools, as real engines offer them to the model and as MCP clients see them."""

from harness.scripts import say
from protocol.surface import schemas

SERVER_OPTIONS = ("--PaddockApp.self_management=True", "--PaddockApp.serve_mcp=True")

_CLAUDE_PREFIX = "mcp__paddock__"


def tool_surface(server):
    """The server must have been started with SERVER_OPTIONS."""
    # Codex rewrites schemas, so it is only the source for the tools that Claude Code lacks.
    offered = _codex_tools(server) | _claude_tools(server)
    surface = {}
    for name, schema in offered.items():
        surface |= schemas.describe(f"tool {name}", schema, is_input=True)
    listing = server.json("POST", "mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    for tool in listing["result"]["tools"]:
        surface |= schemas.describe(f"mcp {tool['name']}", tool["inputSchema"], is_input=True)
    return surface


def _offered(server, engine):
    prompt = server.model.script(say("ok"))
    server.chat(engine=engine).ask(prompt)
    return server.model.requests_with(prompt)[-1].body["tools"]


def _claude_tools(server):
    return {
        tool["name"].removeprefix(_CLAUDE_PREFIX): tool["input_schema"]
        for tool in _offered(server, "claude")
        if tool["name"].startswith(_CLAUDE_PREFIX)
    }


def _codex_tools(server):
    [namespace] = [tool for tool in _offered(server, "codex") if tool.get("name") == "paddock"]
    return {tool["name"]: tool["parameters"] for tool in namespace["tools"]}
