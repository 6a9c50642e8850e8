"""Running cells and code on a notebook's kernel, with no browser."""

import sys

import nbformat
import pytest

from harness.chat import of_type, outcomes, statuses
from harness.notebooks import (
    PLOT,
    Agent,
    run_cells,
    saved_cells,
    session_of,
    tool,
    user_at,
    waits_for,
)
from harness.scripts import say
from harness.server import write_json
from harness.waiting import until

BEGINS = "print('begun', flush=True)"


def outputs(agent, index=0):
    return saved_cells(agent.file)[index].outputs


def has_begun(agent):
    return until(lambda: outputs(agent), timeout=60)


def test_the_model_the_transcript_and_the_notebook_get_what_a_person_would_see(agent, server):
    imports = "from IPython.display import clear_output, display\n"
    agent.write(
        PLOT,
        "import pandas as pd\npd.DataFrame({'region': ['North'], 'revenue': [1200]})",
        "for n in range(101): print(f'\\r{n}%', end='', flush=True)",
        f"{imports}print('gone')\nclear_output(wait=True)\nprint('kept')\nclear_output(wait=True)",
        "shown = display('first', display_id=True)\nshown.update('second')",
        "shown.update('third')",
        "print('\\x1b[31mbefore\\x1b[0m')\n1 / 0",
        "never = 'run'",
    )
    plot, table, bar, cleared, updated, _, failed = agent.does(
        *(run_cells(f"c{n}") for n in range(6)), run_cells("c6", "c7")
    )
    assert [image["media_type"] for image in plot.images] == ["image/png"]
    assert "North     1200" in table.text
    assert bar.text.endswith("ran:\n100%")
    assert cleared.text.endswith("ran:\nkept")
    assert updated.text.endswith("ran:\n'second'")
    assert failed.failed
    assert "before\n" in failed.text
    assert "ZeroDivisionError: division by zero" in failed.text
    assert "Not run: c7" in failed.text
    assert "\x1b" not in failed.text

    nbformat.validate(nbformat.read(agent.file, as_version=4))
    cells = saved_cells(agent.file)
    assert [cell.execution_count for cell in cells] == [1, 2, 3, 4, 5, 6, 7, None]
    assert "image/png" in cells[0].outputs[0].data
    assert "<table" in cells[1].outputs[0].data["text/html"]
    assert [output.text for output in cells[2].outputs + cells[3].outputs] == ["100%", "kept\n"]
    assert [output.data["text/plain"] for output in cells[4].outputs] == ["'third'"]
    assert [output.output_type for output in cells[6].outputs] == ["stream", "error"]

    (image,) = of_type(agent.events, "tool_result")[0]["images"]
    assert server.http.get(f"attachments/{image['id']}").content.startswith(b"\x89PNG")
    server.json("DELETE", agent.chat.path)
    assert server.http.get(f"attachments/{image['id']}").status_code == 404


def test_the_kernel_is_the_users_and_throw_away_code_leaves_no_trace(agent, server):
    agent.write("doubled = table * 2")
    with user_at(server, agent.file) as user:
        user.run("import pandas as pd\ntable = pd.DataFrame({'n': range(50)})\nlimit = 3")
        _, total, listing, one, none = agent.succeeds(
            run_cells("c0"),
            tool("kernel_run", code="int(doubled.n.sum())"),
            tool("kernel_variables"),
            tool("kernel_variables", name="doubled"),
            tool("kernel_variables", name="__import__('os').abort()"),
        )
        assert total.endswith("2450")
        assert listing.splitlines()[1:] == [
            "table: DataFrame, shape (50, 1)",
            "limit: int = 3",
            "doubled: DataFrame, shape (50, 1)",
        ]
        assert "n: int64" in one
        assert one.endswith("The first rows:\nn\n0\n2\n4\n6\n8")
        assert none.startswith("There is no variable")
        assert user.run("len(doubled), len(In)") == "(50, 4)"

        interrupted, restarted, gone = agent.succeeds(
            tool("kernel_interrupt"), tool("kernel_restart"), tool("kernel_variables")
        )
    assert ("interrupted" in interrupted, "restarted" in restarted) == (True, True)
    assert gone == "There are no variables yet."


def test_a_browser_that_comes_later_gets_the_agents_kernel(agent, server):
    agent.write("import os\nanswer = os.path.basename(os.getcwd())")
    none, _ = agent.succeeds(tool("kernel_variables"), run_cells("c0"))
    assert "has no kernel" in none
    with user_at(server, agent.file) as user:
        assert user.run("print(answer)") == f"{agent.folder.name}\n"


def test_another_languages_kernel_runs_cells_and_says_that_it_cannot_be_inspected(agent, server):
    command = [sys.executable, "-m", "bash_kernel", "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Bash", "language": "bash"}
    write_json(server.data.with_name("kernels") / "bash/kernel.json", spec)
    agent.write("echo $((6 * 7))", kernel="bash")
    ran, variables = agent.does(run_cells("c0"), tool("kernel_variables"))
    assert ran.text.endswith("42")
    assert outputs(agent)[0].text == "42\n"
    assert "only in Python" in variables.text


def test_input_fails_at_once_and_huge_output_is_cut_for_the_model(agent):
    agent.write("input('Name?')", "print('a' * 1_000_000, 'the end')", "print('b' * 50_000_000)")
    asked, large, huge = agent.does(run_cells("c0"), run_cells("c1"), run_cells("c2"))
    assert "asked for input, which nobody can type here" in asked.text
    for result in (large, huge):
        assert len(result.text) < 17_000
        assert "characters are cut here" in result.text
    assert large.text.endswith("the end")
    assert outputs(agent, 1)[0].text == f"{'a' * 1_000_000} the end\n"
    assert agent.file.stat().st_size < 3_200_000
    assert "were left out" in outputs(agent, 2)[-1].text


def test_a_cell_that_prints_without_end_is_interrupted_while_other_chats_go_on(agent, server):
    agent.write("import time\nwhile True: print('x' * 20_000); time.sleep(0.005)", "'alive'")
    agent.begin(run_cells("c0"), run_cells("c1"))
    has_begun(agent)
    server.chat().exchange("meanwhile")
    endless, after = agent.finish()
    assert "printed without end" in endless.text
    assert after.text.endswith("'alive'")
    assert agent.file.stat().st_size < 2_200_000


def test_the_agent_waits_for_a_cell_beyond_the_engines_limits_on_a_call(start_server, model):
    limits = ("MCP_TOOL_TIMEOUT", "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT")
    agent = Agent(start_server(env=dict.fromkeys(limits, "1000")).chat(dont_ask=True))
    agent.write("import time\ntime.sleep(3)\n'slept'")
    assert agent.succeeds(run_cells("c0"))[0].endswith("'slept'")
    assert len(model.requests_with(agent._prompt)) == 2


def test_stop_interrupts_the_agents_cell_and_keeps_its_outputs(agent):
    agent.write(f"kept = 1\n{BEGINS}\n{waits_for('never')}")
    agent.begin(run_cells("c0"))
    has_begun(agent)
    agent.chat.stop()
    assert outcomes(agent.chat.settle()) == ["stopped"]
    until(lambda: outputs(agent)[-1].get("ename") == "KeyboardInterrupt")
    assert outputs(agent)[0].text == "begun\n"
    assert agent.succeeds(tool("kernel_run", code="kept"))[0].endswith("1")


def test_stop_leaves_the_users_cell_alone_and_the_agents_never_runs(agent, server):
    agent.write("ran = True")
    with user_at(server, agent.file) as user:
        user.begin(f"mine = 5\n{BEGINS}\n{waits_for('go')}\nprint('finished')")
        user.wait_for_print("begun")
        assert "mine: int = 5" in agent.succeeds(tool("kernel_variables"))[0]
        agent.begin(run_cells("c0"))
        until(lambda: len(of_type(agent.chat.events(), "tool_call")) == 2)
        agent.chat.stop()
        assert outcomes(agent.chat.settle())[-1] == "stopped"
        (agent.folder / "go").touch()
        assert user.finish() == "begun\nfinished\n"
        assert user.run("'ran' in dir()") == "False"


@pytest.mark.parametrize("fate", ["died", "was restarted"])
def test_a_kernel_lost_in_mid_cell_is_named_and_the_next_run_works(fate, agent, server):
    agent.write(f"{BEGINS}\n{waits_for('die')}\nos._exit(1)", "'again'")
    agent.begin(run_cells("c0"), run_cells("c1"))
    has_begun(agent)
    if fate == "died":
        (agent.folder / "die").touch()
    else:
        server.jupyter("POST", f"kernels/{session_of(server, agent.file)['kernel']['id']}/restart")
    lost, again = agent.finish()
    assert lost.failed
    assert f"the kernel {fate}" in lost.text
    assert outputs(agent)[0].text == "begun\n"
    assert again.text.endswith("'again'")


def test_a_death_is_named_when_jupyter_notices_it_first(start_server):
    server = start_server("--KernelRestarter.time_to_dead=0.02")
    agent = Agent(server.chat(dont_ask=True))
    agent.write("import os\nos._exit(1)")
    agent.begin(run_cells("c0"))
    (lost,) = agent.finish()
    assert "the kernel died" in lost.text


def test_check_from_the_top_asks_first_and_names_the_faulty_cells(agent):
    agent.write("open('effect', 'a').write('x')", "import os\nos.getpid()", "hidden")
    agent.succeeds(run_cells("c0"), tool("kernel_run", code="hidden = 1"), run_cells("c2"))

    kernels = len(agent.server.jupyter("GET", "kernels"))

    def check():
        before = agent.file.read_bytes()
        agent.begin(tool("notebook_check"))
        assert "happens again" in agent.chat.request()["reason"]
        agent.chat.answer("allow")
        (result,) = agent.finish()
        assert agent.file.read_bytes() == before
        return result.text

    assert check().startswith("Cell 3 fails in a fresh kernel.")
    agent.succeeds(run_cells("c1"))
    both = check()
    assert both.startswith("Cell 3 fails in a fresh kernel.")
    assert "Cell 2 gives another output" in both
    agent.succeeds(tool("cell_delete", cell_id="c1"), tool("cell_delete", cell_id="c2"))
    assert check().startswith("It runs from the top")
    assert (agent.folder / "effect").read_text() == "xxxx"
    assert len(agent.server.jupyter("GET", "kernels")) == kernels


def test_running_asks_and_shows_the_code_and_runs_only_what_was_shown(agent, model):
    agent.chat.settings["dont_ask"] = False
    agent.write("open('shown', 'w')")
    agent.begin(tool("cell_insert", source="1"), run_cells("c0"), run_cells("c0"))
    assert agent.chat.request()["code"] == ["open('shown', 'w')"]
    agent.write("open('swapped', 'w')")
    agent.chat.answer("allow")
    assert agent.chat.request()["code"] == ["open('swapped', 'w')"]
    agent.chat.answer("deny")
    assert "changed while the user was asked" in agent.finish()[1].text
    assert statuses(agent.events) == ["succeeded", "failed", "rejected"]
    assert [file.name for file in agent.folder.glob("s*")] == []

    agent.begin(run_cells("c0"), tool("kernel_run", code="1"))
    agent.chat.answer("allow", scope="chat")
    agent.finish()
    assert statuses(agent.events) == ["succeeded", "succeeded"]


def test_a_notebook_outside_the_project_needs_approval(agent, server):
    other = Agent(server.chat())
    other.write("private")
    agent.begin(tool("cell_edit", f"../{other.folder.name}/work.ipynb", cell_id="c0", source="x"))
    assert "outside" in agent.chat.request()["reason"]
    agent.chat.answer("deny")
    agent.finish()
    assert saved_cells(other.file)[0].source == "private"


def test_the_model_is_told_what_the_user_was_looking_at(agent, model):
    prompt = model.script(say("ok"))
    focus = {"path": f"{agent.folder.name}/a.ipynb", "cell_id": "c3", "selection": "df.mean()"}
    agent.chat.ask(prompt, focus=focus | {"cell_number": 4})
    assert "`a.ipynb` in view, at its cell 4 (id c3)" in model.heard(prompt)
    assert "df.mean()" in model.heard(prompt)


def test_a_kernel_with_encrypted_transport(start_server):
    server = start_server("--MappingKernelManager.transport_encryption=required")
    agent = Agent(server.chat(dont_ask=True))
    agent.write("6 * 7")
    assert agent.succeeds(run_cells("c0"))[0].endswith("42")


def test_a_cells_semicolon_hides_its_own_result_and_not_that_of_throw_away_code(agent):
    agent.write("6 * 7;")
    cell, look, again = agent.succeeds(
        run_cells("c0"), tool("kernel_run", code="6 * 8"), run_cells("c0")
    )
    assert look == "The code ran:\n48"
    assert "no output" in cell
    assert "no output" in again
