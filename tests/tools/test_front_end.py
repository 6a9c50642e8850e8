"""What the model reads of runs that need a front end: widgets, payloads, late output and input."""

import sys

from harness import asking_kernel
from harness.notebooks import PLOT, run_cells, saved_cells, saved_sources, tool, user_at, waits_for
from harness.server import write_json
from harness.waiting import until


def printed(agent, index):
    return "".join(output.get("text", "") for output in saved_cells(agent.file)[index].outputs)


def test_the_model_reads_widgets_as_they_are_when_the_cell_ends(agent, server):
    agent.write(
        "import ipywidgets as w\nprint('result')\n"
        "@w.interact(n=3, unit=['m', 'km'])\ndef square(n, unit): print(n * n, unit)",
        "from tqdm.auto import tqdm\nfor _ in tqdm(range(40)): pass",
        "out = w.Output()\nwith out: print('first')\nout",
        "with out: print('second')",
        f"out.clear_output()\nwith out:\n    exec({PLOT!r})\n    plt.show()",
        "box = w.VBox()\nbox.children = [box, w.Password(value='secret'), w.Label('end')]\nbox",
    )
    interact, bar, first, second, plot, box, bar_again = agent.does(
        *(run_cells(f"c{n}") for n in range(6)), tool("cell_read", cell_id="c1")
    )
    assert interact.text.endswith("result\n[IntSlider “n”: 3]\n[Dropdown “unit”: m]\n9 m")
    for result in (bar, bar_again):
        assert "100% [FloatProgress: 40 of 40] 40/40" in result.text
    assert first.text.endswith("ran:\nfirst")
    assert second.text.endswith("outside this cell now shows:]\nfirst\nsecond")
    assert "first" not in plot.text
    assert [image["media_type"] for image in plot.images] == ["image/png"]
    assert box.text.endswith("ran:\n[Password]\nend")
    assert saved_cells(agent.file)[3].outputs == []
    with user_at(server, agent.file) as user:
        assert user.run("[sorted(o['data']) for o in out.outputs]") == (
            "[['image/png', 'text/plain']]"
        )

    *_, gone = agent.succeeds(tool("kernel_restart"), tool("cell_read", cell_id="c1"))
    assert "only the user can see. When it was first shown" in gone


def test_a_widget_gets_its_output_though_the_users_cell_runs_next(agent, server):
    agent.write(
        "import ipywidgets\nout = ipywidgets.Output()\nout.append_stdout('first')",
        f"print('begun', flush=True)\n{waits_for('go')}\nwith out: print('second')",
    )
    with user_at(server, agent.file) as user:
        agent.begin(run_cells("c0", "c1"))
        until(lambda: printed(agent, 1), timeout=60)
        user.begin(waits_for("end"))
        (agent.folder / "go").touch()
        agent.finish()
        (agent.folder / "end").touch()
        shown = "''.join(output['text'] for output in out.outputs)"
        until(lambda: user.run(shown) == "'firstsecond\\n'")


def test_the_model_is_told_what_a_reply_asks_of_the_front_end(agent):
    (agent.folder / "loaded.py").write_text("loaded = 1")
    agent.write("%load loaded.py", "get_ipython().set_next_input('x = 1')", "len?", "exit()", "2")
    loaded, edited, offered, page, ended, after = agent.does(
        run_cells("c0"),
        tool("cell_edit", cell_id="c0", source="loaded = 2"),
        run_cells("c1"),
        run_cells("c2"),
        run_cells("c3", "c4"),
        run_cells("c4"),
    )
    assert loaded.text.endswith("which has not run:\n# %load loaded.py\nloaded = 1")
    assert not edited.failed
    assert "added a cell below it" in offered.text
    assert saved_sources(agent.file)[2] == "x = 1"
    assert "Return the number of items" in page.text
    assert "told the kernel to exit" in ended.text
    assert "Not run: c4" in ended.text
    assert after.text.endswith("ran:\n2")


def test_a_threads_output_reaches_its_cell_until_the_user_clears_it(agent, server):
    agent.write(
        "import threading\n"
        f"def work():\n    exec({waits_for('one')!r})\n    print('one', flush=True)\n"
        f"    exec({waits_for('two')!r})\n    print('two', flush=True)\n"
        "    shown.update('done')\n"
        "threading.Thread(target=work).start()",
        "shown = display('working', display_id=True)",
    )
    agent.succeeds(run_cells("c1", "c0"), tool("kernel_variables"))
    # A client that connects sends a request, to which the kernel credits what threads print next.
    with user_at(server, agent.file):
        (agent.folder / "one").touch()
        until(lambda: printed(agent, 0) == "one\n")

    text = agent.file.read_text().replace('"execution_count": 2', '"execution_count": null')
    agent.file.write_text(text)
    (agent.folder / "two").touch()
    until(lambda: saved_cells(agent.file)[1].outputs[0].data["text/plain"] == "'done'")
    assert printed(agent, 0) == "one\n"

    with user_at(server, agent.file) as user:
        user.run("shown.update('by the user')")
    until(lambda: saved_cells(agent.file)[1].outputs[0].data["text/plain"] == "'by the user'")


def test_a_kernel_that_asks_for_input_regardless_fails_clearly_and_is_free_again(agent, server):
    command = [sys.executable, asking_kernel.__file__, "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Asking", "language": "python"}
    write_json(server.data.with_name("kernels") / "asking/kernel.json", spec)
    agent.write("name = 'kept'\nname = input('Name?')", "name", kernel="asking")
    asked, after = agent.does(run_cells("c0", "c1"), run_cells("c1"))
    assert asked.failed
    assert "asked for input, which nobody can type here" in asked.text
    assert "Not run: c1" in asked.text
    assert saved_cells(agent.file)[0].outputs[-1].ename == "InputNotAvailable"
    assert after.text.endswith("'kept'")
