"""Writes a data folder with everything that this version can store, for later versions to open.

Run once for each new format: PYTHONPATH=tests .venv/bin/python -m harness.frozen_store
"""

import json
import shutil
import tarfile
from pathlib import Path
from typing import get_args

from harness.agents import publish
from harness.notebooks import PLOT, Agent, run_cells, tool
from harness.routines import Routine, manage
from harness.scripts import PNG, Model, call, run, say
from harness.server import Server
from harness.stores import store_chats, turn
from harness.waiting import until
from paddock_jupyter.protocol import events
from paddock_jupyter.storage.migrations import MIGRATIONS

STORES = Path(__file__).parents[1] / "storage/formats"
# A store names its projects by their absolute paths.
WRITTEN_IN = Path("/tmp/paddock-store")
DATA = "home/.local/share/jupyter/paddock"
NOTES = "<overview>North leads.</overview><changelog>- Plotted.</changelog>"


def rare_events():
    """Those that take a fault, a sub-agent or a change of settings."""
    *opening, ending = turn("Rare things", "Some words.")
    return [
        *opening,
        events.Withdrawn(message_id=opening[2].message_id),
        events.Retrying(attempt=1, max_attempts=3, cause="Busy"),
        events.ToolCall(call_id="a", name="Agent", kind="agent", title="Agent", input={}),
        events.ToolBackgrounded(call_id="a"),
        events.SubagentNote(parent_call_id="a", thinking=False, text="Looking."),
        events.ToolResult(call_id="a", status="succeeded"),
        events.Marker(kind="compacted"),
        events.Unprotected(reason="Too large."),
        ending,
    ]


def fill(server):
    model = server.model
    analyst = publish(server, instructions="Be brief.")
    agent = Agent(server.chat(agent_id=analyst["id"], attachments=[server.upload("é.png", PNG)]))
    chat, plot = agent.chat, tool("cell_edit", cell_id="c0", source=PLOT)
    agent.write("1")
    model.aside_replies["<activity>"] = say(NOTES)
    agent.begin([{"thinking": "Hm."}, *plot], run_cells("c0"), manage("chat_spawn", text="hello"))
    chat.send("queued")
    chat.answer("allow", scope="chat")
    chat.settle()
    chat.exchange("a", "b")
    chat.revert("asked-b")
    for text in ("one", "two"):
        chat.ask(model.script(call("Write", file_path=str(chat.folder / text), content=text)))
        if text == "one":
            step = [e for e in chat.events() if e["type"] == "files_changed"][-1]["turn_id"]
            chat.do(f"turns/{step}/rewind")
    fork = chat.fork()
    fork.change(engine="codex", model="a", effort="low", access="plan", dont_ask=True)
    fork.change(title="Named", starred=True, archived=True)
    fork.do("clear")
    fork.do("reset")
    store_chats(server, [rare_events()])[0].do("promote", path="promoted")
    project_id = chat.get()["project_id"]
    routine = Routine(server, model.script(run("true")), project_id=project_id, schedule="@daily")
    routine.new_key()
    (stopped := routine.run()).send("held")
    stopped.stop()
    until(lambda: server.json("GET", f"projects/{project_id}/notes")["notes"][0]["text"])
    return chat


def replies(server):
    """By path, all that the public routes give."""
    found = {path: server.json("GET", path) for path in ("chats", "projects", "agents", "routines")}
    paths = [f"projects/{one['id']}/notes" for one in found["projects"]["projects"]]
    paths += [f"routines/{one['id']}/runs" for one in found["routines"]["routines"]]
    found |= {path: server.json("GET", path) for path in [*paths, "search?q=said-a"]}
    for chat in found["chats"]["chats"]:
        lines = server.http.get(path := f"chats/{chat['id']}/events").content.splitlines()
        found[path] = list(map(json.loads, lines))
    return found


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    WRITTEN_IN.mkdir()
    option = "--PaddockApp.self_management=True"
    with Model() as model, Server(WRITTEN_IN, model, option, sweep=True) as server:
        chat = fill(server)
        server.restart()
        expected = {"chat": chat.id, "replies": replies(server)}
    logs = [log for path, log in expected["replies"].items() if path.endswith("events")]
    kinds = {kind.model_fields["type"].default for kind in get_args(get_args(events.Event)[0])}
    assert kinds == {event["type"] for log in logs for event in log}
    (WRITTEN_IN / "expected.json").write_text(json.dumps(expected))
    STORES.mkdir(exist_ok=True)
    with tarfile.open(STORES / f"{len(MIGRATIONS)}.tar.xz", "w:xz") as archive:
        for name in (DATA, "root", "expected.json"):
            archive.add(WRITTEN_IN / name, name, filter=anonymous)
    shutil.rmtree(WRITTEN_IN)


if __name__ == "__main__":
    main()
