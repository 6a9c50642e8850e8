"""Writes a data folder with everything that this version can store, for later versions to open.

Run once for each new format: PYTHONPATH=tests .venv/bin/python -m harness.frozen_store
"""

import json
import shutil
import tarfile
from pathlib import Path
from typing import get_args

from harness import variants
from harness.agents import publish
from harness.notebooks import PLOT, Agent, run_cells, tool
from harness.routines import Routine, manage
from harness.scripts import PNG, Model, call, run, say
from harness.server import Server
from harness.stores import store_chats, turn
from harness.waiting import until
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.opinions import Finding, Reviewer
from paddock_jupyter.storage.migrations import MIGRATIONS

STORES = Path(__file__).parents[1] / "storage/formats"
# A store names its projects by their absolute paths.
WRITTEN_IN = Path("/tmp/paddock-store")
DATA = "home/.local/share/jupyter/paddock"
NOTES = "<overview>North leads.</overview><changelog>- Plotted.</changelog>"
MENTION = events.CellMention(start=0, text="Some", path="a.ipynb", cell_id="c0")
STEERING_ID = "00000000-0000-4000-8000-000000000001"
REVIEWER = Reviewer(engine="codex", model="default", name="Codex")
FINDING = Finding(title="Wrong", detail="It is off by one.", path="a.py", line=1)
# Without this function the module search path is not saved, which has this machine's folders.
HIDE_THE_PATH = "import site; del site.getusersitepackages, site"
VARIABLES = """
import functools, json, numpy as np, pandas as pd
from random import random
base = np.arange(6).reshape(2, 3)
row, matrix, masked = base[0], base.view(np.recarray), np.ma.masked_array(base[1], [0, 1, 0])
table = pd.DataFrame({'n': [1, 2]}); tables = [table, table.copy(deep=False)]
class Shop:
    def total(self): return super().__sizeof__() and rate
shop, rate = Shop(), 2
@functools.lru_cache
def cached(): return rate
"""


def rare_events():
    """Those that take a fault, a sub-agent or a change of settings."""
    *opening, ending = turn("Rare things", "Some words.")
    return [
        *opening,
        events.Withdrawn(message_id=opening[2].message_id),
        events.Retrying(attempt=1, max_attempts=3, cause="Busy"),
        events.SilenceBegan(seconds=30),
        events.SilenceEnded(),
        events.LimitNear(percent_used=90, resets_at=1_800_000_000_000),
        events.ToolCall(call_id="a", name="Agent", kind="agent", title="Agent", input={}),
        events.ToolBackgrounded(call_id="a"),
        events.SubagentNote(parent_call_id="a", thinking=False, text="Looking."),
        events.ToolResult(call_id="a", status="succeeded"),
        events.SteeringMessage(message_id=STEERING_ID, turn_id=ending.turn_id, text="Wait."),
        events.Marker(kind="compacted"),
        events.CellsMentioned(message_id=opening[2].message_id, mentions=[MENTION]),
        events.Unprotected(reason="Too large."),
        events.VariablesNotSaved(turn_id=ending.turn_id, notebook="a.ipynb", reason="it is R"),
        ending,
        events.OpinionStarted(opinion_id="o", turn_id=ending.turn_id, reviewer=REVIEWER),
        events.OpinionEnded(opinion_id="o", outcome="completed", findings=[FINDING]),
        events.Adopted(
            id=ending.turn_id,
            notebook="work.ipynb",
            variant="work-variant-1.ipynb",
            cells=1,
            variables=["df"],
            kept_cells=[2],
            kept_variables=["limit"],
        ),
    ]


def fill(server):
    model = server.model
    analyst = publish(server, instructions="Be brief.")
    agent = Agent(server.chat(agent_id=analyst["id"], attachments=[server.upload("é.png", PNG)]))
    chat, plot = agent.chat, tool("cell_edit", cell_id="c0", source=PLOT)
    agent.write("1")
    startup = server.home / ".ipython/profile_default/startup"
    startup.mkdir(parents=True)
    (startup / "hide_the_path.py").write_text(HIDE_THE_PATH)
    # It is large enough to be stored in chunks.
    (chat.folder / "table.csv").write_text("".join(f"{n},{n * n}\n" for n in range(9000)))
    model.one_shot_replies["<activity>"] = say(NOTES)
    agent.begin([{"thinking": "Hm."}, *plot], run_cells("c0"), manage("chat_spawn", text="hello"))
    chat.send("queued")
    chat.answer("allow", scope="chat")
    chat.settle()
    chat.ask(model.script(tool("kernel_run", code="6 * 7"), say("It is 42.")))
    chat.ask(model.script(tool("kernel_run", code=VARIABLES)))
    variants.start(agent)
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
