"""Rewind restores variables, marks those that are the user's, and can be undone."""

import random

import nbformat
import pytest

from harness.chat import Chat, of_type
from harness.notebooks import NAME, Agent, end_sessions, run_cells, tool, waits_for
from harness.scripts import say
from harness.snapshots import Session, reasons

LOAD = (
    "import pandas as pd\ndf = pd.DataFrame({'a': [1, None, 3]})\nopen('trace', 'a').write('ran');"
)


def test_a_destructive_turn_is_rewound_and_undone_without_running_a_cell(agent):
    agent.write(LOAD, "alias = df\nrate = 2", "len(df) * rate")
    with Session(agent) as session:
        session.analyst.run("c0", "c1", "c2")
        traces = session.show("sorted(globals()), len(In)")
        session.turn()
        assert session.show("sorted(globals()), len(In)") == traces
        source = "df.dropna(inplace=True)\nmade = 1\ndel rate"
        agent.succeeds(tool("cell_insert", source=source, run=True))
        turn = session.last_turn()
        (changed,) = of_type(agent.events, "variables_changed")
        assert (changed["count"], changed["names"]) == (4, ["alias", "df", "made", "rate"])
        plan = session.plan(turn)
        assert [one["path"] for one in plan["files"]] == [NAME]
        assert [(v["path"], v["name"], v["action"], v["doubt"]) for v in plan["variables"]] == [
            (NAME, "alias", "restore", ""),
            (NAME, "df", "restore", ""),
            (NAME, "made", "delete", ""),
            (NAME, "rate", "bring back", ""),
        ]

        rewind = session.rewind(turn)
        assert session.show("len(df), alias is df, rate, 'made' in dir()") == "(3, True, 2, False)"
        assert (agent.folder / "trace").read_text() == "ran"
        assert session.show("len(In)") == "5"
        assert set(session.analyst.states().split()) == {"fresh"}
        assert session.actions(turn) == {}

        assert session.doubts(rewind) == {}
        undo = session.rewind(rewind)
        assert session.show("len(df), alias is df, made, 'rate' in dir()") == "(2, True, 1, False)"
        assert of_type(agent.chat.events(), "rewound")[-1]["brings_back"]
        session.rewind(undo)
        assert session.show("len(df)") == "3"


def test_without_the_flag_the_kernel_is_left_alone(agent):
    agent.write("x = 1", "x")
    with Session(agent) as session:
        session.analyst.run("c0", "c1")
        agent.succeeds(tool("cell_edit", cell_id="c0", source="x = 2", run=True))
        agent.chat.do(f"turns/{session.last_turn()}/rewind")
        assert nbformat.read(agent.file, 4).cells[0].source == "x = 1"
        assert session.show("x") == "2"
        assert session.analyst.states().startswith("stale")
        session.rewind(session.last_turn())
        assert session.show("x") == "1"
        assert set(session.analyst.states().split()) == {"fresh"}


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_turns_that_changed_only_variables_are_rewound_one_by_one_or_by_a_revert(server, engine):
    chat = server.chat(dont_ask=True, engine=engine)
    agent = Agent(chat)
    agent.write("")

    def turn(code, reply):
        agent.events = chat.ask(server.model.script(tool("kernel_run", code=code), say(reply)))
        return session.last_turn()

    with Session(agent) as session:
        session.run("words = {'b', 'a', 'c'}; rows = [{'k': 'k'}]")
        first, second = turn("rows.append(1)", "One."), turn("rows.append(2); words = 0", "Two.")
        assert of_type(agent.events, "files_changed") == []
        assert session.plan(second)["files"] == []
        assert session.doubts(first) == {"rows": "changed since"}
        session.rewind(second)
        assert session.doubts(first) == {}
        session.rewind(first)
        assert session.show("rows, sorted(words)") == "([{'k': 'k'}], ['a', 'b', 'c'])"

        turn("rows.append(3); third = 3", "Three.")
        turn("rows.append(4)", "Four.")
        chat.do("revert", message_id=chat.message_id("One."), rewind={"variables": True})
        assert session.show("rows, len(words), 'third' in dir()") == "([{'k': 'k'}, 1], 3, False)"
        assert "Restored these variables from a snapshot" in chat.next_request()
    end_sessions(server)


def test_what_the_user_changed_since_is_marked_and_stays_unless_ticked(session):
    session.run("mine = ticked = kept = plain = 0; shared = [0]")
    turn = session.turn("mine = ticked = kept = plain = made = 1; shared.append(1)")
    session.run("mine = ticked = made = 2; later = {'list': shared}; untouched = 5")
    assert session.doubts(turn) == {
        "made": "changed since",
        "mine": "changed since",
        "shared": "`later` uses its present value, and would keep that",
        "ticked": "changed since",
    }
    session.rewind(turn, overwrite=["ticked"], keep=["kept"])
    assert session.show("mine, ticked, kept, plain, made, untouched") == "(2, 0, 1, 0, 2, 5)"
    assert session.show("later['list'] is shared") == "True"


def test_what_the_user_ran_during_the_turn_is_marked(session, agent, model):
    session.run("theirs = 0; rows = []; ours = 0")
    pause = model.pause()
    agent.begin(
        tool("kernel_run", code="ours = 1"), say("Halfway", pause) + tool("kernel_variables")
    )
    agent.chat.wait_for_text("Halfway")
    session.run("theirs = 1; rows.append(1)")
    pause.set()
    agent.finish()
    assert session.doubts(session.last_turn()).keys() == {"theirs", "rows"}
    session.rewind(session.last_turn())
    assert session.show("ours, theirs, rows") == "(0, 1, [1])"


def test_turns_in_two_notebooks_on_one_kernel_are_reverted_together(session, agent, server):
    (agent.folder / "second.ipynb").write_bytes(agent.file.read_bytes())
    second = {"path": session.path.replace(NAME, "second.ipynb"), "type": "notebook"}
    server.jupyter("POST", "sessions", second | {"kernel": {"id": session.kernel_id}})
    session.run("x = 1")
    agent.chat.ask(server.model.script(say("Ready.")))
    session.turn("x = 2")
    agent.succeeds(tool("kernel_run", code="x = 3", path="second.ipynb"))
    ready = agent.chat.message_id("Ready.")
    agent.chat.do("revert", message_id=ready, rewind={"variables": True})
    assert session.show("x") == "1"


def test_only_what_the_turn_touched_is_replaced(session):
    session.run("a, b, same = [1], [2], [3]; twin = same; keep = id(a), id(b)")
    turn = session.turn("both = [a, b]; twin = list(twin)")
    assert session.actions(turn) == {"both": "delete", "same": "restore", "twin": "restore"}
    session.rewind(turn)
    assert session.failing("keep == (id(a), id(b))", "twin is same") == []


def test_classes_functions_and_their_instances_stay_together(session):
    session.run(
        "class Shop:\n    tax = 1\n    def total(self): return rate + self.tax\n"
        "class Other: pass\nshop, other, rate = Shop(), Other(), 10\nother.n = 1\nfirst = id(Other)"
    )
    turn = session.turn("Shop.tax = 2; other.n = 2")
    assert session.actions(turn).keys() == {"Shop", "shop", "other"}
    session.rewind(turn)
    session.run("rate = 20")
    checks = ["shop.total() == 21", "type(shop) is Shop", "type(other) is Other", "other.n == 1"]
    assert session.failing(*checks, "id(Other) == first") == []


def test_generators_and_settings_go_back_too(session):
    session.run(
        "import random, numpy as np, pandas as pd\nrandom.seed(1); np.random.seed(1)\n"
        "rng = np.random.default_rng(1)\n"
        "def draw(): return random.random(), np.random.rand(), rng.random()"
    )
    turn = session.turn("print(draw()); pd.set_option('display.max_rows', 3)")
    drawn = session.agent.events
    assert [one["name"] for one in session.plan(turn)["kernel_settings"]] == [
        "the options of pandas",
        "Python's random generator",
        "NumPy's random generator",
    ]
    session.rewind(turn)
    assert session.show("draw()") in of_type(drawn, "tool_result")[0]["output"]
    assert session.show("pd.get_option('display.max_rows')") == "60"


def test_what_cannot_be_restored_is_named_and_its_cell_can_be_run_again(agent):
    agent.write(
        "numbers = (n for n in range(9))", "import sqlite3\ncon = sqlite3.connect(':memory:')"
    )
    with Session(agent) as session:
        session.analyst.run("c0", "c1")
        turn = session.turn("x = next(numbers)")
        assert reasons(session.plan(turn)) == {
            "con": "it is or holds a connection",
            "numbers": "it is or holds a generator",
        }
        session.rewind(turn)
        assert session.analyst.states() == "stale fresh"
        body = {"path": session.path, "names": ["numbers"]}
        session.server.json("POST", "notebooks/run-stale", body)
        assert session.show("next(numbers)") == "0"

        # No snapshot can see this change, and the turn makes no other.
        agent.succeeds(tool("cell_insert", source="next(numbers)", run=True))
        assert of_type(agent.events, "variables_changed") == []
        assert "numbers" in reasons(session.plan(session.last_turn()))


def test_a_turn_that_restarted_the_kernel_is_rewound(agent):
    agent.write("import json\nmodel = {'weights': [1, 2]}")
    with Session(agent) as session:
        session.analyst.run("c0")
        agent.succeeds(tool("kernel_restart"), tool("kernel_run", code="other = 1"))
        session.connect()
        session.rewind(session.last_turn())
        assert (
            session.show("json.dumps(model), 'other' in dir()")
            == """('{"weights": [1, 2]}', False)"""
        )
        assert session.analyst.states() == "fresh"


def test_a_busy_or_missing_kernel_is_named_and_nothing_is_half_rewound(agent):
    agent.write("x = 1")
    with Session(agent) as session:
        agent.succeeds(run_cells("c0"))
        turn, saved = session.last_turn(), agent.file.read_bytes()
        session.user.begin(f"print('begun')\n{waits_for('go')}")
        session.user.wait_for_print("begun")
        refused = session.try_rewind(turn)
        assert refused.status_code == 409
        assert "Nothing was rewound, because the kernel is running a cell" in refused.text
        assert agent.file.read_bytes() == saved
        (agent.folder / "go").touch()
        session.user.finish()

        session.end_kernel()
        assert session.plan(turn)["variable_notes"] == [
            f"{NAME} has no kernel now, and so no variables."
        ]
        session.rewind(turn)
        assert agent.file.read_bytes() != saved


def test_neither_snapshots_nor_waiting_for_the_kernel_draw_the_users_random_numbers(session, agent):
    session.run("import random; random.seed(1)")
    session.turn("first = random.random()")
    session.turn("second = random.random()")
    expected = random.Random(1)
    assert session.show("first, second") == repr((expected.random(), expected.random()))


def test_a_fork_rewinds_an_inherited_turn_and_another_chats_work_is_marked(session, agent):
    session.run("ours = shared = 0")
    turn = session.turn("ours = shared = 1")
    other = Agent(
        Chat(
            session.server,
            project_id=agent.chat.get()["project_id"],
            dont_ask=True,
            folder=agent.folder,
        )
    )
    other.succeeds(tool("kernel_run", code="shared = 2"))
    session.chat = agent.chat.fork()
    assert session.server.http.delete(agent.chat.path).is_success
    assert session.doubts(turn) == {"shared": "changed since"}
    session.rewind(turn)
    assert session.show("ours, shared") == "(0, 2)"


def test_a_scratch_chats_variables_are_rewound_also_after_it_is_promoted(server):
    chat = Chat(server, dont_ask=True)

    def run(code, *first):
        events = chat.ask(server.model.script(*first, tool("kernel_run", code=code), say("Done.")))
        return events[-1]["turn_id"], of_type(events, "tool_result")[-1]["output"]

    run("x = 1", tool("notebook_create"))
    (second, _), (third, _) = run("x = 2"), run("x = 3")
    chat.do(f"turns/{third}/rewind", variables=True)
    chat.do("promote", path=f"promoted-{chat.id}")
    chat.do(f"turns/{second}/rewind", variables=True)
    assert run("print('x is', x)")[1].startswith("The code ran:\nx is 1")
