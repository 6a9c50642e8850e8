import json
import sys
from contextlib import suppress

import psutil
import pytest

from harness.agents import find_agent, linear, publish
from harness.chat import new_id, of_type, statuses
from harness.mcp_server import over_http
from harness.scripts import call, run, say
from harness.waiting import is_alive, process_with, until


def request_of(chat):
    prompt = chat.server.model.script(say("ok"))
    chat.ask(prompt)
    return json.dumps(chat.server.model.requests_with(prompt)[-1].body)


def command_lines(server):
    found = []
    for process in server.descendants():
        with suppress(psutil.NoSuchProcess):
            found.append(process.cmdline())
    return found


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_chat_keeps_its_versions_instructions_and_tools(server, model, engine):
    first = publish(server, instructions="Speak of walruses.", engine=engine, access="plan")
    old = server.chat(agent_id=first["id"])
    assert "walruses" in request_of(old)
    assert (old.get()["engine"], old.get()["access"]) == (engine, "plan")

    publish(server, first["id"], instructions="Speak of otters.", engine=engine, tools=["files"])
    new = server.chat(agent_id=first["id"], dont_ask=True)
    heard = request_of(new)
    assert ("otters" in heard, "walruses" in heard, "cell_run" in heard) == (True, False, False)
    new.ask(model.script(run("touch ran")))
    assert not (new.folder / "ran").exists()

    server.json("DELETE", f"agents/{first['id']}")
    heard = request_of(old.fork())
    assert ("otters" in heard, "walruses" in heard, "cell_run" in heard) == (False, True, True)
    assert [chat.get()["agent"]["version"] for chat in (old, new)] == [1, 2]


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_connections_are_called_with_their_secrets_which_are_never_shown(server, model, engine):
    with over_http("header-secret") as url:
        remote = {"name": "remote", "url": url, "secrets": {"X-Key": "header-secret"}}
        agent = publish(server, engine=engine, connections=[linear(), remote])
        assert agent["failure"] == ""
        # As the editor sends it back, with blanks in place of the secrets.
        again = publish(server, agent["id"], **agent["draft"])
        assert again["published"]["version"] == 2
        chat = server.chat(agent_id=agent["id"])
        chat.send(model.script(*(call(f"mcp__{n}__create_issue") for n in ("linear", "remote"))))
        chat.answer("allow")
        commands = command_lines(server)
        chat.answer("allow")
        events = chat.settle()
    assert statuses(events) == ["succeeded"] * 2
    later = server.chat(agent_id=agent["id"])
    until(lambda: "remote" in [call["subject"] for call in of_type(later.ask("hi"), "tool_call")])
    assert [(e["title"], e["description"]) for e in of_type(events, "tool_call")] == [
        ("Linear · Create issue", "Files a ticket."),
        ("Remote · Create issue", "Files a ticket."),
    ]
    exported = server.json("GET", f"agents/{agent['id']}/export")
    shown = json.dumps([agent, events, exported, commands, server.log()])
    assert "right-secret" not in shown
    assert "header-secret" not in shown


def test_a_connection_that_does_not_work_fails_the_build_with_the_reason(server):
    failed = publish(server, connections=[linear("wrong-secret")])
    assert failed["failure"].endswith("The key … is wrong")
    refused = server.chat(agent_id=failed["id"]).try_send("hello")
    assert (refused.status_code, "not published" in refused.text) == (409, True)
    assert (
        "No such file" in publish(server, connections=[{"name": "a", "command": "nil"}])["failure"]
    )
    with over_http("key") as url:
        assert "HTTP 403" in publish(server, connections=[{"name": "a", "url": url}])["failure"]
    assert "wrong-secret" not in server.log()


def test_a_connection_that_hangs_is_ended_and_the_published_version_stays(start_server):
    server = start_server("--PaddockApp.connection_seconds=3")
    agent_id = publish(server)["id"]
    hanging = {"name": "slow", "command": sys.executable, "args": ["-c", "input(); input()"]}
    server.json("PUT", f"agents/{agent_id}", {"name": "Slow", "connections": [hanging]})
    assert server.json("POST", f"agents/{agent_id}/publish")["is_building"]
    process = process_with(server, "input(); input()")
    assert "no answer in 3 s" in until(lambda: find_agent(server, agent_id)["failure"])
    assert not is_alive(process)
    assert find_agent(server, agent_id)["published"]["name"] == "Analyst"


def test_an_exported_agent_is_imported_as_a_draft_that_lacks_only_its_secrets(server):
    agent = publish(server, name="Prüfer", instructions="Check.\nTwice.", connections=[linear()])
    file = server.http.get(f"agents/{agent['id']}/export").content
    for content in (file, b"\xef\xbb\xbf" + file.replace(b"\n", b"\r\n")):
        copy = server.http.post("agents/import", content=content).json()
        assert (copy["draft"], copy["published"]) == (agent["draft"], None)
    assert "no value for KEY" in server.http.post(f"agents/{copy['id']}/publish").text
    for content in (b"{}", file[:-9], file.decode().encode("utf-16")):
        refused = server.http.post("agents/import", content=content)
        assert (refused.status_code, "not an agent's file" in refused.text) == (400, True)
    refused = server.http.post("agents/import", content=file.replace(b"{", b'{"colour": 1,', 1))
    assert "colour: Paddock knows no such field" in refused.text
    assert server.chat(agent_id=new_id()).try_send("hello").status_code == 404
