"""What the panel is told of a cell before and while the agent runs it."""

from contextlib import closing

import pytest

from harness.notebooks import NAME, Agent, run_cells, tool, user_at, waits_for
from harness.viewer import Viewer
from harness.waiting import until

BAR = "bar = tqdm(total=8, desc='Fit', mininterval=0)\nfor _ in range(2): bar.update()"
TEXT_BAR = f"from tqdm import tqdm\nfor n in range(50_000): print('row', n)\n{BAR}"
WIDGET_BAR = f"""\
from tqdm.auto import tqdm
{BAR}
endless = tqdm(desc='Read', mininterval=0)
endless.update(5)
for n in range(30): print('epoch', n, flush=True)"""
METERING = {"usage", "context"}


def shown_when(viewer, chat, is_wanted):
    return until(lambda: next(filter(is_wanted, viewer.running.get(chat.id, [])), None), timeout=90)


def has_bar_at(progress):
    return lambda cell: any(line["progress"] == progress for line in cell["lines"])


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_running_cell_shows_its_last_lines_and_bars_and_none_of_it_is_stored(server, engine):
    agent = Agent(server.chat(engine=engine, dont_ask=True))
    chat = agent.chat
    agent.write(
        "1", f"{TEXT_BAR}\n{waits_for('a')}\nbar.close()", f"{WIDGET_BAR}\n{waits_for('b')}"
    )
    with closing(Viewer(server).connect([chat])) as viewer:
        agent.begin(run_cells("c1", "c2"))
        cell = shown_when(viewer, chat, has_bar_at(0.25))
        assert (cell["number"], cell["cell_id"], cell["position"], cell["total"]) == (2, "c1", 1, 2)
        *printed, bar = cell["lines"]
        assert [line["text"] for line in printed] == [f"row {n}" for n in range(49_996, 50_000)]
        assert bar["text"].startswith("Fit: 25% 2/8 [")
        stored = chat.get()["seq"]

        with closing(Viewer(server).connect([chat])) as after_reload:
            assert shown_when(after_reload, chat, bool) == cell

        (agent.folder / "a").touch()
        cell = shown_when(viewer, chat, lambda cell: "epoch 29" in str(cell["lines"]))
        bar, endless, *printed = cell["lines"]
        assert (cell["number"], cell["position"], bar["progress"]) == (3, 2, 0.25)
        assert bar["text"].startswith("Fit: 25% 2/8 [")
        assert (endless["text"][:7], endless["progress"]) == ("Read: 5", None)
        assert [line["text"] for line in printed] == [f"epoch {n}" for n in range(25, 30)]
        # The engine reports what the request cost whenever it gets to that.
        assert {event["type"] for event in chat.events(after=stored)} <= METERING

        (agent.folder / "b").touch()
        agent.finish()
        until(lambda: viewer.running[chat.id] == [])


def test_a_wait_for_the_users_cell_throw_away_code_and_a_check_show_until_stop(agent, server):
    chat = agent.chat
    agent.write("x = 1", f"print('checking', flush=True)\n{waits_for('never')}")
    with user_at(server, agent.file) as user, closing(Viewer(server).connect([chat])) as viewer:
        user.begin(f"print('begun', flush=True)\n{waits_for('a')}")
        user.wait_for_print("begun")
        code = f"print('looking', flush=True)\n{waits_for('b')}"
        agent.begin(run_cells("c0"), tool("kernel_run", code=code), tool("notebook_check"))
        cell = shown_when(viewer, chat, bool)
        assert (cell["number"], cell["is_waiting"], cell["lines"]) == (1, True, [])

        (agent.folder / "a").touch()
        cell = shown_when(viewer, chat, lambda cell: "looking" in str(cell["lines"]))
        assert (cell["number"], cell["is_waiting"], cell["notebook"]) == (None, False, NAME)

        (agent.folder / "b").touch()
        chat.answer("allow")
        assert (
            shown_when(viewer, chat, lambda cell: "checking" in str(cell["lines"]))["number"] == 2
        )
        chat.stop()
        until(lambda: viewer.running[chat.id] == [])


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_an_approval_has_the_number_of_each_cell_that_would_run(server, engine):
    agent = Agent(server.chat(engine=engine))
    agent.write("a = 1", "", "b = 2")
    new_cells = [{"source": "# Title", "cell_type": "markdown"}, {"source": "c = 3"}]
    agent.begin(
        tool("cell_run", all=True),
        run_cells("c2", "c0"),
        tool("cell_insert", cells=new_cells, after="c0", run=True),
        tool("cell_edit", cell_id="c2", source="b = 4", run=True),
        tool("kernel_run", code="a"),
    )
    asked = []
    for _ in range(5):
        request = agent.chat.request()
        asked.append((request["cell_numbers"], request["code"], request["language"]))
        agent.chat.answer("deny")
    agent.finish()
    assert asked == [
        ([1, 3], ["a = 1", "b = 2"], "python"),
        ([3, 1], ["b = 2", "a = 1"], "python"),
        ([3], ["c = 3"], "python"),
        ([3], ["b = 4"], "python"),
        ([], ["a"], ""),
    ]
