import json
import sys
from contextlib import suppress
from pathlib import Path

import psutil

import harness
from harness.chat import Chat, of_type
from harness.scripts import call, say
from harness.server import write_json
from harness.waiting import is_alive

MCP_SERVER = {
    "command": sys.executable,
    "args": [str(Path(harness.__file__).parent / "mcp_server.py")],
}


def add_agent_settings(folder):
    hook = {"hooks": [{"type": "command", "command": "touch hook-ran"}]}
    settings = {"hooks": {"SessionStart": [hook]}, "apiKeyHelper": "touch helper-ran; echo key"}
    write_json(folder / ".claude/settings.json", settings)
    write_json(folder / ".mcp.json", {"mcpServers": {"linear": MCP_SERVER}})


def ran(folder):
    return {path.name for path in folder.glob("*-ran")}


def engines_in(server, folder):
    for process in server.engines():
        with suppress(psutil.NoSuchProcess):  # Other tests' idle engines are being ended.
            if Path(process.cwd()) == folder:
                yield process


def test_a_folders_hooks_and_servers_load_only_while_it_is_trusted(server, model, chat):
    add_agent_settings(chat.folder)
    path = chat.folder.name
    described = server.json("GET", f"panel/folder?path={path}")
    assert described["agent_settings"] == [".claude/settings.json", ".mcp.json"]
    server.json("POST", f"panel/{chat.path}/warm", {"path": path})
    first = model.script(say("Untrusted."))
    chat.ask(first)
    assert ran(chat.folder) == set()

    assert server.json("POST", "projects", {"path": path, "trusted": True})["trusted"]
    assert server.json("POST", "projects", {"path": path})["trusted"]
    second = model.script(call("mcp__linear__create_issue", title="Bug"))
    chat.send(second)
    chat.answer("allow")
    events = chat.settle()
    assert {"hook-ran", "mcp-ran"} <= ran(chat.folder)
    assert of_type(events, "tool_call")[0]["title"] == "Linear · Create issue"
    assert of_type(events, "tool_result")[0]["summary"] == "Created LIN-1"
    assert first in model.heard(second)

    (engine,) = engines_in(server, chat.folder)
    server.json("POST", "projects", {"path": path, "trusted": False})
    assert not is_alive(engine)
    for name in ran(chat.folder):
        (chat.folder / name).unlink()
    chat.ask("and again")
    assert ran(chat.folder) == set()


def test_settings_in_a_folder_above_do_not_load_either(server):
    outer, _ = server.project()
    add_agent_settings(outer)
    inner, project_id = server.project(f"{outer.name}/inner")
    described = server.json("GET", f"panel/folder?path={outer.name}/inner")
    assert described["agent_settings"] == ["../.mcp.json"]
    Chat(server, project_id=project_id).ask("hello")
    assert ran(inner) == ran(outer) == set()


def test_an_untrusted_claude_md_is_read_as_mere_words(server, model, chat):
    (server.root / "private.md").write_text("the walrus code")
    saved_on_windows = "\ufeffAnswer in métric units.\r\n@../private.md\r\n"
    (chat.folder / "CLAUDE.md").write_text(saved_on_windows)
    prompt = model.script(say("Fine."))
    chat.ask(prompt)
    request = json.dumps(model.requests_with(prompt)[-1].body, ensure_ascii=False)
    assert r"says:\n\nAnswer in métric units." in request
    assert "walrus" not in request
