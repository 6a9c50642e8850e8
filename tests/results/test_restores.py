"""The states of cells after variables were loaded from a snapshot, on the model alone."""

import asyncio
import json
import os
import time
from pathlib import Path

import pytest

from harness.modelled_notebook import LOAD
from harness.restored_notebook import RestoredNotebook
from paddock_jupyter.notebooks.kernels.listener import Input
from paddock_jupyter.results import record
from paddock_jupyter.results.evidence.lineage import changed_in_kernel
from paddock_jupyter.results.restores import Restore, Restores, RunHistory, add_restore, history_of

pytestmark = pytest.mark.usefixtures("flights_folder")

CONNECT = "import sqlite3\ncon = sqlite3.connect(':memory:')"


def restart_and_restore(notebook, restored, **fields):
    saved = notebook.moment()
    notebook.restart()
    notebook.restore(saved, restored=set(restored.split()), is_whole=True, **fields)


def changed_by_others(before, after, chat_id):
    return asyncio.run(Restores().changed_by_others(before.history, after.history, chat_id))


def test_a_rewind_makes_fresh_what_was_fresh_and_leaves_stale_what_was_stale():
    notebook = RestoredNotebook.ran(LOAD, "df.shape", "late = 15", "late * 2")
    notebook.edit_and_run(3, "late = 60")
    before = notebook.moment()
    notebook.throw_away("df.dropna(inplace=True)\nextra = 1")
    notebook.run(2, 4)
    assert notebook.marks == "SS.."
    notebook.show(before)
    notebook.restore(before, restored={"df"}, removed={"extra"}, unchanged={"late", "pd", "np"})
    assert notebook.marks == "...S"
    assert notebook.run_stale() == [4]


def test_cells_that_stay_when_their_variables_are_rewound_are_stale():
    notebook = RestoredNotebook([LOAD, "df.dropna(inplace=True)", "n = len(df)"])
    notebook.run(1)
    before = notebook.moment()
    notebook.run(2, 3)
    after = notebook.moment()
    notebook.restore(before, restored={"df"}, removed={"n"})
    assert notebook.marks == ".SS"
    assert notebook.reason(2) == "`df` was restored to a value that this cell did not make"
    assert notebook.reason(3) == "`n` was removed when variables were restored"
    notebook.restore(after, restored={"df", "n"})
    assert notebook.marks == "..."


def test_an_unchanged_variable_that_was_written_after_the_turn_keeps_that_writer():
    notebook = RestoredNotebook.ran("a = [1]", "b = [2]", "a", "b")
    before = notebook.moment()
    notebook.run(1, 2)
    after = notebook.moment()
    notebook.throw_away("b.append(3)")
    notebook.show(before)
    notebook.restore(before, unchanged={"a", "b"}, until=after.history)
    assert notebook.marks == ".S.S"


@pytest.mark.parametrize(("sharing", "change"), [("c = a", "c.append(2)"), ("a", "_.append(2)")])
def test_an_unchanged_variable_still_changes_through_a_name_that_stays(sharing, change):
    notebook = RestoredNotebook.ran("a = [1]", "len(a)")
    before = notebook.moment()
    notebook.throw_away(sharing)
    notebook.restore(before, unchanged={"a"}, until=before.history)
    assert notebook.marks == ".."
    notebook.throw_away(change)
    assert notebook.marks == "SS"


def test_a_restored_closure_changes_the_restored_object():
    make = "def adder(rows):\n    return lambda: rows.append(1)\nrows = []\nadd = adder(rows)"
    notebook = RestoredNotebook.ran("other = [[], []]", make, "len(rows)", "len(other)")
    restart_and_restore(notebook, "adder rows add other")
    assert notebook.marks == "...."
    notebook.throw_away("add()")
    assert notebook.marks == ".SS."


def test_the_cell_that_made_a_lost_variable_is_stale_also_after_another_restore():
    notebook = RestoredNotebook.ran(LOAD, CONNECT, "df.shape")
    for lost in ({"con"}, set()):
        restart_and_restore(notebook, "df pd np sqlite3", lost=lost)
        assert notebook.marks == ".S."
        assert notebook.reason(2) == "`con` could not be restored"
    assert notebook.run_stale() == [2]
    assert notebook.marks == "..."


def test_a_rewind_loses_a_variable_only_if_the_turn_touched_it():
    notebook = RestoredNotebook.ran(CONNECT)
    before = notebook.moment()
    notebook.restore(before, lost={"con"})
    assert notebook.marks == "."
    notebook.throw_away("con.close()")
    notebook.restore(before, lost={"con"})
    assert notebook.reason(1) == "`con` could not be restored"


@pytest.mark.parametrize(
    ("setting", "marks"),
    [
        ("pd.set_option('display.max_rows', 5)", "..."),
        ("pd.options.display.max_rows = 5", "..."),
        ("np.set_printoptions(precision=2)", "..."),
        ("import sys\nsys.path.append('..')", "..."),
        ("import warnings\nwarnings.filterwarnings('ignore')", "..."),
        ("import matplotlib.pyplot as plt\nplt.rcParams['font.size'] = 9", "..."),
        ("import seaborn as sns\nsns.set_theme()", "..."),
        ("import plotly.io as pio\npio.templates.default = 'none'", "..."),
        ("%matplotlib inline", "..."),
        ("%matplotlib widget", ".S."),
        ("np.seterr(all='raise')", ".S."),
        ("import os\nos.environ['MODE'] = 'fast'", ".S."),
        ("import duckdb\nduckdb.sql('create table late as select 1')", ".S."),
    ],
)
def test_a_new_kernel_has_only_the_settings_that_snapshots_hold(setting, marks):
    notebook = RestoredNotebook.ran(LOAD, setting, "df.shape")
    restart_and_restore(notebook, "df pd np sys warnings plt sns pio os duckdb")
    assert notebook.marks == marks
    if "S" in marks:
        assert notebook.reason(2).endswith(" could not be restored")
    notebook.run_stale()
    notebook.run(3)
    assert notebook.marks == "..."


@pytest.mark.parametrize(("generators", "marks"), [({"random"}, ".."), (set(), ".S")])
def test_a_draw_after_a_restore_is_fresh_only_if_the_generator_was_put_back(generators, marks):
    notebook = RestoredNotebook(["import random\nrandom.seed(1)", "random.random()"])
    notebook.run(1)
    restart_and_restore(notebook, "random", generators=generators)
    notebook.run(2)
    assert notebook.marks == marks


@pytest.mark.parametrize(("is_changed", "marks"), [(False, "..."), (True, "..S")])
def test_a_file_that_the_old_kernel_wrote_counts_unless_it_changed_since(is_changed, marks):
    notebook = RestoredNotebook.ran(LOAD, "df.to_csv('late.csv')", "pd.read_csv('late.csv')")
    Path("late.csv").touch()
    modified = time.time() + (60 if is_changed else -60)
    os.utime("late.csv", (modified, modified))
    restart_and_restore(notebook, "df pd np")
    notebook.run(3)
    assert notebook.marks == marks


def test_a_cell_that_gets_its_old_count_in_the_new_kernel_shows_the_new_run():
    notebook = RestoredNotebook.ran("rows = [1]", "len(rows)", knows_cell_ids=False)
    notebook.assess()
    restart_and_restore(notebook, "rows")
    notebook.run(1)
    assert notebook.marks == ".S"


def test_adopted_cells_show_the_runs_of_the_variant_although_the_counts_are_the_same():
    original = RestoredNotebook.ran("late = 15", "n = late * 2", "n")
    start, variant = original.moment(), original.copy()
    variant.restore(start, restored={"late", "n"}, is_whole=True)
    assert variant.marks == "..."
    variant.edit(1, "late = 60")
    variant.run(1, 2)
    end = variant.moment()
    original.show(end)
    original.restore(end, restored={"late", "n"}, until=start.history)
    assert original.marks == "..S"
    assert len(original.runs) == 7
    original.show(start)
    original.restore(start, restored={"late", "n"})
    assert original.marks == "..."


def test_a_snapshot_older_than_the_record_brings_its_own_runs(monkeypatch):
    monkeypatch.setattr(record, "_MAX_RUNS", 8)
    notebook = RestoredNotebook.ran("late = 15", "late * 2")
    before = notebook.moment()
    notebook.restore(before, restored={"late"})
    for _ in range(6):
        notebook.throw_away("late += 1")
    assert notebook.marks == "NN"
    notebook.restore(before, restored={"late"})
    assert notebook.marks == ".."
    # Each of these drops more runs, among them some that the restore refers to.
    for _ in range(8):
        notebook.throw_away("late")
        notebook.moment()
        assert notebook.marks in ("..", "NN")


def test_runs_that_were_heard_first_but_came_later_are_placed_after_the_snapshot_and_restore():
    notebook = RestoredNotebook.ran("a = 1", "b = 2")
    history = history_of(notebook.record, notebook, 2, life_id="life", at=time.time())
    assert [(run.code, run.cell_id) for run in history.runs] == [("a = 1", "c1")]
    add_restore(notebook.record, notebook, Restore(history, 2))
    add_restore(notebook.record, notebook, Restore(history, 4))
    notebook.record.hear_input(Input("late message", "c = 3", 3, is_from_paddock=False))
    codes = [entry.run.code for entry in notebook.record.entries]
    assert codes == ["a = 1", "", "b = 2", "c = 3", ""]


def test_a_stored_history_grows_at_its_end_and_survives_new_and_missing_fields():
    notebook = RestoredNotebook.ran("a = 1")
    first = notebook.moment().history.to_json()
    notebook.run(1)
    assert notebook.moment().history.to_json().startswith(first.partition(b"]")[0])
    stored = {"runs": [{"uid": "a", "code": "x = 1", "count": 1, "colour": "red"}], "more": 1}
    (run,) = RunHistory.from_json(json.dumps(stored).encode()).runs
    assert (run.code, run.count, run.restore) == ("x = 1", 1, None)
    for damaged in (b"[]", b"{", b'{"runs": [{"uid": "a", "parent": "gone"}]}'):
        with pytest.raises(ValueError, match=r"history of runs|Expecting"):
            RunHistory.from_json(damaged)


def test_what_others_changed_during_a_turn():
    notebook = RestoredNotebook.ran("a = [1]\nb = a\nc = 1", "b.append(2)", "a = b = d = 0", "c")
    notebook.run(1)
    before = notebook.moment()
    notebook.run(2, 4)
    between = notebook.moment()
    notebook.chat_id = "chat"
    notebook.run(3)
    after = notebook.moment()
    assert changed_by_others(between, after, "chat") == set()
    assert changed_by_others(before, after, "chat") == {"a", "b"}
    assert changed_by_others(before, after, None) == {"a", "b", "d"}
    notebook.restore(before, restored={"c"})
    assert changed_by_others(after, notebook.moment(), "chat") == {"c"}
    notebook.throw_away("%run other.py")
    assert changed_by_others(after, notebook.moment(), None) is None
    notebook.restart()
    notebook.run(1)
    assert changed_by_others(after, notebook.moment(), "chat") == set()
    assert changed_by_others(after, notebook.moment(), "another chat") is None


def test_rerunning_for_a_name_runs_only_what_it_needs_and_spoils_nothing():
    notebook = RestoredNotebook.ran(
        "rows = [1]", "n = len(rows)", "rows.append(2)", "m = n + 1", "other = 1", "print(m)"
    )
    notebook.edit(5, "other = 2")
    assert notebook.run_stale(["m"]) == [4]
    assert notebook.run_stale(["n"]) == [1, 2, 3]
    assert notebook.marks == "....E."
    notebook.edit(2, "n = 7")
    assert notebook.run_stale(["m"]) == [2, 4]
    assert notebook.marks == "....ES"
    assert notebook.run_stale(["unknown"]) == []


def test_a_figure_from_throw_away_code_is_outdated_when_its_input_is_rewound():
    notebook = RestoredNotebook.ran(LOAD)
    before = notebook.moment()
    notebook.throw_away("df.dropna(inplace=True)")
    notebook.throw_away("df.mean()")
    at = notebook.runs[-1].at

    def change():
        actual = notebook.assess().comparison.actual
        return changed_in_kernel("df.mean()", at, notebook.runs, actual)

    restart_and_restore(notebook, "df pd np")
    assert change() == ""
    notebook.restore(before, restored={"df"})
    assert change() == "`df` has been restored to another value since"
