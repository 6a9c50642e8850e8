"""The states of cells that read and write files, modules and databases."""

import os
import time
from pathlib import Path

import pytest

from harness.modelled_notebook import LOAD, ModelledNotebook

ran = ModelledNotebook.ran
pytestmark = pytest.mark.usefixtures("flights_folder")


def test_the_rows_of_a_csv_file_can_be_looked_at_twice():
    notebook = ran("import csv\nrows = list(csv.DictReader(open('flights.csv')))", "rows[:5]")
    notebook.run(2)
    assert notebook.marks == ".."


def test_a_query_with_a_parameter_leaves_its_connection_as_it_is():
    notebook = ran("import duckdb\ndb = duckdb.connect()", "db.sql(f'from t limit {1}').df()")
    notebook.run(2)
    assert notebook.marks == ".."


@pytest.mark.parametrize(
    "code",
    [
        "folder = '.'\npd.read_csv(f'{folder}/flights.csv')",
        "from pathlib import Path\npd.read_csv(Path.cwd() / 'flights.csv')",
        "pd.DataFrame().to_csv('clean/flights.csv')\npd.read_csv('flights.csv')",
        "import scipy.io\nscipy.io.loadmat('flights.csv')",
        "!head flights.csv",
        "name = 'flights'\npd.read_csv(f'{name}.csv')",
        "import duckdb\nduckdb.sql(f\"from 'flights.csv' limit {1}\")",
    ],
)
def test_a_file_is_watched_however_it_is_read(code):
    notebook = ran("import pandas as pd", code)
    os.utime("flights.csv", (time.time() + 60,) * 2)
    assert notebook.marks == ".S"


def test_a_file_that_changed_on_disk():
    notebook = ran(LOAD, "df.head()", "1")
    os.utime("flights.csv", (time.time() + 60,) * 2)
    assert notebook.marks == "SS."
    assert notebook.reason(2) == "`flights.csv` changed on disk"


@pytest.mark.parametrize(
    "code",
    [
        "import os\nif os.path.exists('flights.csv'):\n    os.remove('flights.csv')",
        "from pathlib import Path\np = Path('flights.csv')\nif p.exists():\n    p.unlink(True)",
    ],
)
def test_removing_a_file_to_make_it_anew_does_not_stay_stale(code):
    notebook = ran(code, "open('flights.csv', 'w')")
    os.utime("flights.csv", (time.time() + 60,) * 2)
    assert notebook.marks == ".."


def test_a_file_that_is_gone_has_changed():
    notebook = ran("import os\nfound = os.path.exists('flights.csv')", "found", "1")
    assert notebook.marks == "..."
    Path("flights.csv").unlink()
    assert notebook.marks == "SS."
    assert notebook.run_stale() == [1, 2]
    assert notebook.marks == "..."


@pytest.mark.parametrize(
    ("last", "marks"), [("import os\nos.remove('a.csv')", "..SS"), ("1", "....")]
)
def test_a_file_from_deleted_code_counts_only_while_it_is_left_as_it_was(last, marks):
    notebook = ran(LOAD, "df.to_csv('a.csv')", "pd.read_csv('a.csv')", last)
    notebook.edit_and_run(2, "pass")
    assert notebook.marks == marks
    notebook.run_stale()
    assert notebook.marks == "...."


@pytest.mark.parametrize("remedy", ["%autoreload 2", "import importlib\nimportlib.reload(helpers)"])
def test_a_module_that_changed_is_stale_until_it_is_loaded_again(remedy):
    notebook = ran("import helpers, math", "rate = helpers.rate()", "rate", "math.pi")
    Path("helpers.py").touch()
    os.utime("helpers.py", (time.time(),) * 2)
    notebook.run_stale()
    assert notebook.marks == "SSS."
    assert notebook.reason(3).startswith("`helpers.py` changed after it was imported")
    notebook.throw_away(remedy)
    notebook.run_stale()
    assert notebook.marks == "...."


def test_loading_an_unchanged_file_again_leaves_the_other_readers_fresh():
    notebook = ran(LOAD, "df.head()", "df.dropna(inplace=True)", "df")
    notebook.edit(3, "df.fillna(0, inplace=True)")
    assert notebook.run_stale() == [1, 3, 4]
    assert notebook.marks == "...."


def test_asking_a_database_again_renews_all_of_its_readers():
    query = "import sqlite3\nrows = sqlite3.connect('a.db').execute('select 1').fetchall()"
    notebook = ran(query, "len(rows)", "rows.pop()")
    notebook.edit(3, "rows.pop(0)")
    assert notebook.run_stale() == [1, 2, 3]


def test_appending_to_a_log_matters_only_to_the_cells_that_read_it():
    notes = [f"print({step}, file=open('steps.log', 'a'))" for step in (1, 2)]
    notebook = ran(*notes)
    Path("steps.log").touch()
    os.utime("steps.log", (time.time() + 60,) * 2)
    notebook.edit_and_run(2, notes[0])
    assert notebook.marks == ".."
    assert notebook.run_stale() == []
    notebook.insert(3, "open('steps.log').read()")
    notebook.run(3)
    assert notebook.marks == ".SS"


def test_queries_can_be_run_again_and_a_database_may_change_its_own_file():
    notebook = ran(
        "import duckdb\ndb = duckdb.connect('flights.csv')",
        "db.execute('create or replace table t as select 1')",
        "db.execute('select * from t').df()",
        "db.sql('with u as (select 1) from u')",
    )
    os.utime("flights.csv", (time.time() + 60,) * 2)
    notebook.run(4, 3, 3)
    assert notebook.marks == "...."
