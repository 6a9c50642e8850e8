"""What is stored of an agent's runs, and for how long."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

from harness.chat import of_type
from harness.notebooks import PLOT, tool
from harness.waiting import until
from paddock_jupyter.results.agent_runs import AgentRuns
from paddock_jupyter.storage.database import Database
from paddock_jupyter.storage.result_tables import ResultTables, RunRow


def stored_runs(server, turn_id):
    async def read():
        database = Database(server.data / "paddock.db")
        try:
            return await AgentRuns(ResultTables(database)).of_turns([turn_id])
        finally:
            await database.close()

    return asyncio.run(read())


def test_runs_keep_their_outputs_follow_a_rename_and_go_with_the_last_chat(agent):
    server = agent.server
    huge = "from IPython.display import HTML\nprint('x' * 10**6)\nHTML('y' * 3 * 10**6)"
    agent.write("print(6 * 7)", PLOT, huge)
    agent.does(tool("cell_run", all=True), tool("kernel_run", code="1 / 0"))
    turn_id = of_type(agent.events, "turn_started")[0]["turn_id"]
    until(lambda: len(stored_runs(server, turn_id)) == 4)

    runs = answer, plot, large, failed = stored_runs(server, turn_id)
    assert [(run.cell_id, run.count, run.has_failed) for run in runs] == [
        ("c0", 1, False),
        ("c1", 2, False),
        ("c2", 3, False),
        (None, None, True),
    ]
    calls = [event["call_id"] for event in of_type(agent.events, "tool_call")]
    assert [answer.call_id, failed.call_id] == calls
    assert (answer.code, answer.text, answer.file) == ("print(6 * 7)", "42", agent.file)
    assert "image/png" in plot.outputs[0]["data"]
    assert len(str(large)) < 100_000
    assert "too large" in large.outputs[-1]["text"]
    assert "ZeroDivisionError" in failed.text

    folder = agent.folder.name
    server.jupyter("PATCH", f"contents/{folder}/work.ipynb", {"path": f"{folder}/new.ipynb"})
    until(lambda: stored_runs(server, turn_id)[0].file.name == "new.ipynb")
    fork = agent.chat.fork()
    assert server.http.delete(agent.chat.path).is_success
    assert len(stored_runs(server, turn_id)) == 4
    assert server.http.delete(fork.path).is_success
    assert stored_runs(server, turn_id) == []


async def test_past_the_limit_the_oldest_runs_go_and_those_of_no_chat_are_not_kept(tmp_path):
    database = Database(tmp_path / "paddock.db")
    await database.open()
    with closing(sqlite3.connect(tmp_path / "paddock.db")) as connection, connection:
        connection.execute("INSERT INTO chat_turns VALUES ('chat', 'turn')")
    tables, file = ResultTables(database, max_run_bytes=25), Path("/work.ipynb")
    await tables.add_runs([RunRow("turn", file, letter * 10) for letter in "abc"])
    await tables.add_runs([RunRow("deleted", file, "d")])
    assert [row.body[0] for row in await tables.runs(["turn", "deleted"])] == ["b", "c"]
    await database.close()
