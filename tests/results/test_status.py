"""The states of cells and Run stale cells, through the HTTP API and real kernels."""

import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from harness import echo_kernel
from harness.analyst import analyst_at
from harness.notebooks import run_cells, saved_cells, session_of, tool, waits_for
from harness.server import write_json
from harness.waiting import until

LOAD = "open('loads', 'a').write('.')\ndelays = [5, 20, 70, 10]\n"
STORY = (LOAD, "late = 15", "rate = sum(d > late for d in delays) / len(delays)", "print(rate)")
ALL = ("c0", "c1", "c2", "c3")
FRESH = "fresh fresh fresh fresh"


@pytest.fixture
def analyst(agent):
    agent.write(*STORY)
    with analyst_at(agent.server, agent.file) as analyst:
        yield analyst


def test_runs_from_before_paddock_listened_count_and_only_what_is_stale_runs_again(analyst):
    analyst.run(*ALL)
    assert analyst.states() == FRESH
    analyst.edit("c1", "late = 60")
    assert analyst.states() == "fresh edited stale stale"
    analyst.run("c1")
    assert analyst.states() == "fresh fresh stale stale"
    assert analyst.status()["cells"][2]["reason"] == "`late` changed in cell 2"

    assert analyst.run_stale() == {"summary": "Ran 2 cells.", "failed_cell_id": None}
    assert analyst.states() == FRESH
    assert saved_cells(analyst.file)[3].outputs[0].text == "0.25\n"
    assert analyst.file.with_name("loads").read_text() == "."
    assert analyst.run_stale()["summary"] == "No cell needed to run."
    # Listening left no trace in the kernel's count or history.
    assert analyst.user.run("len(In), get_ipython().execution_count") == "(9, 9)"


def test_only_the_cells_that_make_named_variables_run_even_if_they_are_fresh(analyst):
    analyst.run(*ALL)
    analyst.edit("c3", "print(rate * 100)")
    assert analyst.try_run_stale(names=["delays"]).json()["summary"] == "Ran 1 cell."
    assert analyst.file.with_name("loads").read_text() == ".."
    assert analyst.states().endswith("edited")
    refused = analyst.try_run_stale(names=["con"])
    assert refused.status_code == 409
    assert "No cell of this notebook makes `con`." in refused.text


def test_a_file_that_changed_after_a_run_but_before_paddock_listened(agent):
    data = agent.folder / "delays.txt"
    data.write_text("5")
    agent.write("print(open('delays.txt').read())")
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.run("c0")
        data.write_text("70")
        assert analyst.states() == "stale"
        assert analyst.status()["cells"][0]["reason"] == "`delays.txt` may have changed on disk"
        analyst.run_stale()
        assert analyst.states() == "fresh"


def test_inputs_that_ipython_leaves_out_of_its_history_do_not_shift_the_others(analyst):
    analyst.user.run("%pwd\npaste = 1")
    analyst.run(*ALL)
    assert analyst.states() == FRESH


def test_consoles_and_throw_away_code_are_runs_but_silent_requests_and_probes_are_not(
    agent, analyst
):
    analyst.run(*ALL)
    assert analyst.states() == FRESH
    analyst.user.run("late = int(15)", silent=True)
    agent.succeeds(tool("kernel_variables"), tool("kernel_run", code="delays[:2]"))
    assert analyst.states() == FRESH
    for change in (
        lambda: analyst.user.run("delays.append(99)"),
        lambda: analyst.user.run("late = 1", store_history=False),
        lambda: agent.succeeds(tool("kernel_run", code="late = 2")),
    ):
        change()
        assert analyst.states().endswith("stale stale")
        analyst.run_stale()
        assert analyst.states() == FRESH
        assert analyst.user.run("late, len(delays)") == "(15, 4)"


def test_a_run_that_was_not_published_is_read_from_the_history(analyst):
    analyst.run(*ALL)
    assert analyst.states() == FRESH
    analyst.user.run("get_ipython().run_cell('late = 3', store_history=True)", silent=True)
    analyst.user.run("1")
    until(lambda: analyst.states() == "fresh stale stale stale")


def test_a_busy_kernel_is_not_waited_for(analyst):
    analyst.run(*ALL)
    analyst.user.begin(f"print('busy', flush=True)\n{waits_for('go')}")
    analyst.user.wait_for_print("busy")
    status = analyst.status()
    assert {cell["state"] for cell in status["cells"]} == {"unknown"}
    assert "busy" in status["note"]
    analyst.file.with_name("go").touch()
    analyst.user.finish()
    assert analyst.states() == FRESH


def test_a_restart_or_a_crash_begins_a_new_record(analyst):
    server, kernel_id = analyst.server, analyst.user.kernel_id
    analyst.run(*ALL)
    assert analyst.states() == FRESH
    server.jupyter("POST", f"kernels/{kernel_id}/restart")
    assert analyst.states() == "not_run not_run not_run not_run"
    assert analyst.run_stale()["summary"] == "Ran 4 cells."
    assert analyst.states() == FRESH

    analyst.user.begin("import os; os._exit(1)")
    until(lambda: analyst.states() == "not_run not_run not_run not_run")
    assert analyst.run_stale()["summary"] == "Ran 4 cells."
    assert analyst.states() == FRESH


def test_a_renamed_notebook_keeps_its_ties_and_a_copy_on_the_same_kernel_has_its_own(
    agent, analyst
):
    agent.succeeds(run_cells(*ALL))
    old_path, analyst.file = analyst.path, analyst.file.with_name("renamed.ipynb")
    agent.server.jupyter("PATCH", f"contents/{old_path}", {"path": analyst.path})
    until(lambda: analyst.states() == FRESH)

    agent.write("other = 1", "late = 60", name="second.ipynb")
    second = agent.folder / "second.ipynb"
    path, kernel_id = second.relative_to(agent.server.root).as_posix(), analyst.user.kernel_id
    session = {"path": path, "type": "notebook", "name": "", "kernel": {"id": kernel_id}}
    agent.server.jupyter("POST", "sessions", session)
    agent.succeeds(run_cells("c0", path=second.name))
    assert analyst.states() == FRESH
    agent.succeeds(run_cells("c1", path=second.name))
    assert analyst.states() == "fresh stale stale stale"
    with analyst_at(agent.server, second, kernel_id) as other:
        assert other.states() == "fresh fresh"


def test_after_a_failure_the_cells_that_need_it_are_skipped_and_the_rest_run(agent):
    agent.write("a = 1 / 0", "print(a)", "b = 2", "print(b)")
    with analyst_at(agent.server, agent.file) as analyst:
        assert analyst.run_stale() == {
            "summary": "Ran 3 cells. Cell 1 failed. Skipped 1 cell that needed a failed cell.",
            "failed_cell_id": "c0",
        }
    assert [cell.execution_count for cell in saved_cells(agent.file)] == [1, None, 2, 3]


@pytest.mark.parametrize("handling", ["raise", "pass"])
def test_it_runs_once_at_a_time_and_an_interrupt_ends_it(agent, handling):
    wait = "import time\ntry:\n    open('begun', 'w').close()\n    time.sleep(600)\n"
    agent.write(f"{wait}except KeyboardInterrupt:\n    {handling}", "after = 1")
    with analyst_at(agent.server, agent.file) as analyst, ThreadPoolExecutor() as pool:
        running = pool.submit(analyst.run_stale)
        until((agent.folder / "begun").exists)
        assert analyst.status()["is_running_stale"]
        assert analyst.try_run_stale().status_code == 409
        analyst.user.interrupt()
        assert running.result()["summary"] == "Stopped after starting 1 of 2 cells."
        assert not analyst.status()["is_running_stale"]
        assert analyst.user.run("'after' in dir()") == "False"


def test_it_goes_on_when_the_browser_has_gone(agent):
    agent.write(waits_for("go"), "print('done')")
    body = {"path": agent.file.relative_to(agent.server.root).as_posix()}
    with pytest.raises(httpx.ReadTimeout):
        agent.server.http.post("notebooks/run-stale", json=body, timeout=1)
    (agent.folder / "go").touch()
    until(lambda: saved_cells(agent.file)[1].outputs)


def test_the_status_starts_no_kernel_and_bad_paths_are_refused(agent):
    server, folder = agent.server, agent.folder.name
    agent.write("1", "", "def (")
    kernels = server.kernel_ids()
    status = server.json("GET", f"notebooks/status?path={folder}/work.ipynb")
    assert [cell["state"] for cell in status["cells"]] == ["not_run", "fresh", "not_run"]
    assert server.kernel_ids() <= kernels

    agent.write("1", name="../../outside.ipynb")
    (agent.folder / "broken.ipynb").write_text("{")
    for path, code in [
        ("", 400),
        ("a.txt", 400),
        ("missing.ipynb", 404),
        ("../outside.ipynb", 404),
        (f"{'long' * 100}.ipynb", 404),
        (f"{folder}/broken.ipynb", 409),
    ]:
        assert server.http.get("notebooks/status", params={"path": path}).status_code == code
        assert server.http.post("notebooks/run-stale", json={"path": path}).status_code == code


def test_another_language_has_edited_and_unrun_cells_and_says_that_the_rest_is_unknown(agent):
    server = agent.server
    command = [sys.executable, echo_kernel.__file__, "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Echo", "language": "echo"}
    write_json(server.data.with_name("kernels") / "echo/kernel.json", spec)
    agent.write("a <- 1", "b <- a", "c <- b", "d <- c", kernel="echo")
    kernel_id = session_of(server, agent.file, "echo")["kernel"]["id"]
    with analyst_at(server, agent.file, kernel_id) as analyst:
        analyst.run("c0")
        # This kernel cannot say what it ran before, so the first cell may well have run.
        assert analyst.states() == "unknown not_run not_run not_run"
        analyst.run("c1", "c2")
        analyst.edit("c1", "b <- 2")
        assert analyst.states() == "unknown edited unknown not_run"
        status = analyst.status()
        assert "only in Python" in status["note"]
        assert not status["can_run_stale"]
        assert analyst.try_run_stale().status_code == 409


def test_a_cell_whose_run_the_history_has_lost_is_unknown_and_can_be_run_again(analyst):
    analyst.run(*ALL)
    analyst.user.run("%reset -f in")
    assert analyst.states() == "unknown unknown unknown unknown"
    assert analyst.run_stale()["summary"] == "Ran 4 cells."
    assert analyst.states() == FRESH


def test_an_older_file_that_is_moved_into_place_has_changed(agent):
    data, download = agent.folder / "delays.txt", agent.folder / "download.txt"
    download.write_text("70")
    data.write_text("5")
    agent.write("print(open('delays.txt').read())")
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.run_stale()
        assert analyst.states() == "fresh"
        download.replace(data)
        assert analyst.states() == "stale"
