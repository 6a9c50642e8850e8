"""Variables survive their kernel and their server, but come back only when asked for."""

import stat

from harness.chat import of_type
from harness.environments import installed_kernel
from harness.folders import paths_under
from harness.notebooks import Agent, run_cells, tool
from harness.snapshots import Session, reasons
from harness.waiting import until
from paddock_jupyter.checkpoints.snapshot_records import SnapshotRecords

CELLS = (
    "import sqlite3\nrate = 2\nopen('trace', 'a').write('ran');",
    "con = sqlite3.connect(':memory:')",
    "total = rate * 10",
    "total",
)


def test_a_restarted_server_restores_the_variables_and_the_cells_states(start_server):
    server = start_server()
    agent = Agent(server.chat(dont_ask=True))
    agent.write(*CELLS)
    with Session(agent) as session:
        agent.succeeds(run_cells("c0", "c1", "c2", "c3"))
        assert session.offer() is None
        session.analyst.edit("c3", "total + 1")
    files = paths_under(server.data, "*.raw")
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    server.stop()

    agent.server = agent.chat.server = start_server()
    with Session(agent) as session:
        offer = session.offer()
        assert (offer["variables"], offer["replaces"]) == (["rate", "sqlite3", "total"], [])
        assert reasons(offer) == {"con": "it is or holds a connection"}
        assert session.show("total") == "NameError"
        session.end_kernel()

        done = agent.server.json("POST", "notebooks/restore", {"path": session.path})
        assert (done["variables"], reasons(done)) == (offer["variables"], reasons(offer))
        session.connect()
        assert session.show("total, len(In)") == "(20, 1)"
        assert session.analyst.states() == "fresh stale fresh edited"
        assert session.offer() is None
        session.analyst.run_stale()
        assert session.analyst.states() == "fresh fresh fresh fresh"
        assert (agent.folder / "trace").read_text() == "ran"


def test_the_agent_restores_after_a_crash_if_the_user_agrees(agent):
    agent.write("model = 'took an hour'", "other = 1")
    with Session(agent) as session:
        (nothing,) = agent.does(tool("kernel_restore"))
        assert nothing.failed
        assert "No variables are saved" in nothing.text
        session.analyst.run("c0")
        crashed, _ = agent.does(tool("kernel_run", code="import os; os._exit(1)"), run_cells("c1"))
        assert crashed.failed
        # A later turn in the new kernel does not cost the user the offer.
        session.connect()
        session.turn("more = 2")
        assert session.offer()["variables"] == ["model"]

        agent.begin(tool("kernel_restore"))
        assert agent.chat.request()["grant"] is None
        assert session.show("model") == "NameError"
        agent.chat.answer("allow")
        assert agent.finish()[0].text.startswith("Restored: model.")
        assert session.show("model, other, more") == "('took an hour', 1, 2)"
        assert session.analyst.states() == "fresh fresh"
        assert session.actions(session.last_turn()) == {"model": "delete"}


def test_snapshots_follow_a_rename_and_a_rewind_and_go_with_their_notebook(session, agent, server):
    session.run("x = 1")
    turn = session.turn("x = 2")
    renamed = session.path.replace("work", "renamed")
    server.jupyter("PATCH", f"contents/{session.path}", {"path": renamed})
    session.path, agent.file = renamed, agent.file.with_name("renamed.ipynb")
    until(lambda: [one["path"] for one in session.plan(turn)["variables"]] == ["renamed.ipynb"])
    latest = SnapshotRecords(server.data / "checkpoints/snapshots").latest
    before_rewind = until(lambda: latest(agent.file))
    session.rewind(turn)
    until(lambda: latest(agent.file) != before_rewind)
    session.end_kernel()
    session.restore()
    assert session.show("x") == "1"
    # A restore ends with a snapshot of the new kernel, which is recorded after the reply.
    until(lambda: len(latest(agent.file)) == 2)

    server.jupyter("DELETE", f"contents/{renamed}")
    agent.write("x", name="renamed.ipynb")
    until(lambda: not latest(agent.file))
    assert session.offer() is None
    assert server.http.post("notebooks/restore", json={"path": renamed}).status_code == 404


def test_other_languages_are_told_that_it_is_for_python(agent, server):
    agent.write("echo one", kernel="bash")
    with installed_kernel(server, "bash", server.launcher[0], language="bash"):
        agent.succeeds(run_cells("c0"))
    (event,) = of_type(agent.events, "variables_not_saved")
    assert event["reason"] == "that works only in Python, and this kernel runs bash"
    assert of_type(agent.events, "variables_changed") == []


def test_a_setting_turns_snapshots_off(start_server):
    server = start_server("--PaddockApp.kernel_snapshots=False")
    agent = Agent(server.chat(dont_ask=True))
    agent.write("x = 1")
    with Session(agent) as session:
        agent.succeeds(run_cells("c0"))
        assert not [event for event in agent.events if event["type"].startswith("variables_")]
        assert session.show("'_paddock_snapshots' in __import__('sys').modules") == "False"
        session.rewind(session.last_turn())
        assert session.show("x") == "1"
        refused = server.http.post("notebooks/restore", json={"path": session.path})
        assert "kernel_snapshots" in refused.text
    assert not paths_under(server.data, "*.raw")
