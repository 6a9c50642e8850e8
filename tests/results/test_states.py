"""Which cells are marked, with what reason, and which of them Run stale cells runs."""

from dataclasses import replace

import pytest

from harness.modelled_notebook import LOAD, ModelledNotebook
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.states import assess_without_dependencies

ran = ModelledNotebook.ran
pytestmark = pytest.mark.usefixtures("flights_folder")
SEEDED = f"{LOAD}\nimport seaborn as sns\nnp.random.seed(1)"
READ_TABLE = "pd.read_sql('select * from t', db)"


@pytest.mark.parametrize("knows_cell_ids", [True, False])
def test_a_new_definition_marks_what_follows_from_it_and_spares_the_load(knows_cell_ids):
    notebook = ran(
        LOAD,
        "late = 15",
        "df['late'] = df.delay > late",
        "rate = df['late'].mean()",
        "df.groupby('carrier')['late'].mean()",
        "print(f'{rate:.1%}')",
        "df['delay'].max(), len(df)",
        "df.head()",
        knows_cell_ids=knows_cell_ids,
    )
    assert notebook.marks == "........"
    assert notebook.run_stale() == []
    notebook.edit(2, "late = 60")
    assert notebook.marks == ".ESSSS.S"
    notebook.run(2)
    assert notebook.marks == "..SSSS.S"
    assert {notebook.reason(number) for number in (3, 4, 6)} == {"`late` changed in cell 2"}
    assert notebook.run_stale() == [3, 4, 5, 6, 8]
    assert notebook.marks == "........"


def test_a_column_that_is_set_again_needs_no_new_load():
    notebook = ran(LOAD, "df['late'] = df['delay'] > 15", "df['far'] = df.km > 9", "df.late.sum()")
    notebook.edit_and_run(2, "df['late'] = df['delay'] > 60")
    assert notebook.marks == "...S"
    assert notebook.run_stale() == [4]


@pytest.mark.parametrize(
    "code",
    [
        "df.head()",
        "df.describe().T",
        "print(len(df), df.shape, sorted(df.columns))",
        "df.dropna().sort_values('a').plot()",
        "other = df.copy()\nother['a'] = 1",
        "some = df[df.a > 1]\nsome['b'] = 2",
        "mask = df.a.isna()\nsome = df[~mask]\nsome.dropna(inplace=True)",
        "df.drop(columns='a', inplace=False)",
        "df.haed()",
        "df.to_csv('copy.csv')",
        "def peek(table):\n    return table.head()\npeek(df)",
        "%timeit df.sum()",
        "df.head(",
        "n = df.shape[0]\nn += 1",
        "import statsmodels.api as sm\nsm.OLS(df.a, df).fit().summary()",
        "df.style.format('{}').set_caption('Late').to_html()",
        "import seaborn as sns\nsns.FacetGrid(df).map(sns.histplot).add_legend()",
        "import altair as alt\nalt.Chart(df).transform_filter('a').facet('b').save('a.html')",
        "import plotly.graph_objects as go\ngo.Figure(go.Bar(x=df.a)).update_layout(title='a')",
        "import statsmodels.api as sm\nsm.OLS(df.a, df).fit().t_test('a')",
        "features = ['a']\nsome = df[features]\nsome['b'] = 2",
        "some = df[[name for name in df if name != 'a']]\nsome['b'] = 2",
        "df.sort('delay', descending=True)",
    ],
)
def test_looking_changes_nothing(code):
    notebook = ran(LOAD, "df.sum()")
    notebook.throw_away(code)
    assert notebook.marks == ".."


COUNTER = "def make():\n    n = []\n    def count(): {}; return n\n    return count\ncount = make()"
DEQUE = "from collections import deque\nrow, queue = [], deque()\nqueue.appendleft(row)"
CHANGES = [
    (LOAD, "df.dropna(inplace=True)", "df"),
    (LOAD, "df['a'] = 0", "df"),
    (LOAD, "df.loc[df.a < 0, 'a'] = 0", "df.a"),
    (LOAD, "df['a'] += 1", "df['a']"),
    (LOAD, "del df['a']", "df"),
    (LOAD, "df.columns = ['a']", "df"),
    (LOAD, "df.insert(0, 'b', 1)", "df"),
    (LOAD, "same = df\nsame['a'] = 1", "df['a']"),
    (LOAD, "column = df['a']\ncolumn['x'] = 1", "df['a']"),
    (LOAD, "for table in [df]:\n    table.fillna(0, inplace=True)", "df"),
    (LOAD, "def clean(table):\n    table['a'] = 0\nclean(df)", "df"),
    (LOAD, "def clean():\n    global df\n    df = df.dropna()\nclean()", "df"),
    (LOAD, "from cleaning import tidy\ntidy(df)", "df"),
    (LOAD, "df.pipe(lambda table: table.dropna(inplace=True))", "df"),
    (LOAD, "%time df.dropna(inplace=True)", "df"),
    (LOAD, "%%capture\ndf = df.head()", "df"),
    (LOAD, "exec('df = 1')", "df"),
    (LOAD, "%run cleaning.py", "df"),
    (LOAD, "del df", "df"),
    ("rows = []", "rows.append(1)", "rows"),
    ("rows = []", "add = rows.append\nadd(1)", "rows"),
    ("rows = []\nboth = {'a': rows}", "both['a'].append(1)", "rows"),
    ("rows = []\nboth = {'a': rows}", "rows += [1]", "both"),
    ("rows = [2, 1]", "import random\nrandom.shuffle(rows)", "rows"),
    ("import numpy as np\na = np.ones(3)", "view = a[:2]\nview[0] = 5", "a"),
    ("import numpy as np\na = np.ones(3)", "np.add(a, 1, out=a)", "a"),
    ("import numpy as np\na = np.ones(3)", "np.add(a, 1, a)", "a"),
    ("import numpy as np\na = np.ones(3)", "np.sqrt(a, a)", "a"),
    ("import numpy as np\na = np.ones(3)", "a.sort()", "a"),
    ("last = 0", "[last := n for n in [1]]", "last"),
    (DEQUE, "queue[0].append(1)", "row"),
    ("from sklearn.svm import SVC\nmodel = SVC()", "model.fit(1, 2)", "model.coef_"),
    ("class Box:\n    size = 1\nbox = Box()", "box.size = 2", "box.size"),
    ("class Box:\n    def grow(self):\n        self.n = 2\nbox = Box()", "box.grow()", "box.n"),
    ("lines = iter([1, 2])", "next(lines)", "list(lines)"),
    ("import numpy as np\nrng = np.random.default_rng(1)", "rng.normal()", "rng.normal()"),
    ("import numpy as np\nnp.random.seed(1)", "np.random.rand()", "np.random.rand()"),
    ("import random\nrandom.seed(1)", "random.random()", "random.random()"),
    (LOAD, "pd.options.display.max_rows = 3", "df"),
    (LOAD, "df.to_csv('clean.csv')", "pd.read_csv('clean.csv')"),
    ("name = 'a.txt'", "with open(name, 'w') as f:\n    f.write('1')", "open('a.txt').read()"),
    ("pass", "%%writefile a.txt\n1", "!cat a.txt"),
    (LOAD, "options = {'inplace': True}\ndf.dropna(**options)", "df.a"),
    (LOAD, "pd.DataFrame.dropna(df, inplace=True)", "df"),
    (LOAD, "np.nan_to_num(df, copy=False)", "df"),
    (LOAD, "tables = dict(x=df)\ntables.get('x')['a'] = 1", "df"),
    (LOAD, "last = {}\nfor table in [df, df]:\n    last['a'] = 1\n    last = table", "df"),
    (LOAD + "\ndf", "_['a'] = 1", "df"),
    (LOAD, "vars()['df'] = 1", "df"),
    (LOAD, "import __main__\n__main__.df = 1", "df"),
    ("rows = []", "list.append(rows, 1)", "rows"),
    ("rows = []", "list(map(rows.append, [1]))", "rows"),
    ("from collections import defaultdict\nseen = defaultdict(list)", "seen['a']", "seen"),
    (COUNTER.format("nonlocal n; n = n + [1]"), "count()", "count()"),
    (COUNTER.format("n.append(1)"), "count()", "count()"),
    ("class Box:\n    size = 1\nbox = Box()", "Box.size = 2", "box.size"),
    ("import networkx as nx\ngraph = nx.Graph()", "nx.add_path(graph, [1, 2])", "graph"),
    ("from config import CARRIERS", "CARRIERS.append('UA')", "CARRIERS"),
    (LOAD + "\ndb = 1", "df.to_sql('Flights', db)", "pd.read_sql('select * from flights', db)"),
    ("from duckdb import sql", "sql('CREATE OR REPLACE TABLE t AS FROM u')", "sql('from t')"),
    ("from duckdb import sql", "sql('delete from main.t')", "sql(f'from {\"t\"}')"),
    (LOAD + "\nimport duckdb", "df.to_csv('a.csv')", "duckdb.sql(\"from 'a.csv'\")"),
    (LOAD + "\nimport helpers", "df.to_csv('a.csv')", "helpers.summary('a.csv')"),
    (LOAD + "\nimport helpers", "helpers.export('a.csv')", "pd.read_csv('a.csv')"),
    ("import IPython, pylab", "pylab.savefig('a.png')", "IPython.display.Image('a.png')"),
    (LOAD + "\ndb = 1", "df.to_sql(name='t', con=db)", READ_TABLE),
    (LOAD + "\ndb = 1", "for name in 'tu':\n    df.to_sql(name, db)", READ_TABLE),
    ("from duckdb import sql", "sql(f'create table t as select {1}')", "sql('from t')"),
    ("from duckdb import sql", "sql(f'drop table t{1}')", "sql('from t1')"),
    (LOAD, "with open(input(), 'w') as f:\n    f.write('1')", "open('a.txt').read()"),
    (LOAD, "df.to_excel(pd.ExcelWriter('a.xlsx'), 'Late')", "pd.read_excel('a.xlsx')"),
    (LOAD + "\nimport zipfile", "zipfile.ZipFile('a.zip').extractall()", "pd.read_csv('a.csv')"),
    (LOAD + "\nstyled = df.style.hide()", "styled.format(precision=1)", "styled"),
    ("import seaborn as sns\nax = sns.histplot([1])", "ax.plot([1])", "ax.figure"),
    ("import seaborn as sns\ngrid = sns.FacetGrid(1)", "grid.map(sns.histplot)", "grid.figure"),
    ("import folium\nworld = folium.Map()", "folium.Marker([1, 2]).add_to(world)", "world"),
    ("from sklearn import svm, pipeline\nm = svm.SVC()", "pipeline.make_pipeline(m).fit(1)", "m"),
    (SEEDED, "np.random.rand()", "df.sample(random_state=None)"),
    (SEEDED, "sns.stripplot(df)", "np.random.rand()"),
    (LOAD, "from cleaning import mark_late\nmark_late(df)", "df"),
    (LOAD, "from cleaning import transform_dates\ntransform_dates(df)", "df"),
]


@pytest.mark.parametrize(("first", "change", "reader"), CHANGES)
def test_a_change_in_place_reaches_its_readers(first, change, reader):
    notebook = ran(first, reader)
    notebook.insert(2, change)
    notebook.run(2)
    assert notebook.marks[2] == "S"
    assert 3 in notebook.run_stale()
    assert notebook.marks == "..."


@pytest.mark.parametrize(
    "cells",
    [
        ["def is_late(d):\n    return d > late", "is_late(3)"],
        ["def inner():\n    return late\ndef outer():\n    return inner()", "outer()"],
        ["is_late = lambda d: d > late", "list(map(is_late, [1]))"],
        ["class Rule:\n    def test(self):\n        return late", "rule = Rule()", "rule.test()"],
        ["class Rule:\n    def __repr__(self):\n        return str(late)", "r = Rule()", "r"],
        [LOAD, "df.query('delay > @late')"],
        ["import duckdb", "duckdb.sql('select * from late')"],
        ["import duckdb", "duckdb.sql(f'select * from late limit {1}')"],
        ["import duckdb", "duckdb.sql('select * from late limit {}'.format(1))"],
        ["import duckdb", "duckdb.sql('select * from late limit %d' % 1)"],
        ["import duckdb", "query = 'from late limit '\nquery += str(1)", "duckdb.sql(query)"],
        [LOAD, "df.query(f'{df.columns[0]} > @late')"],
        ["import statsmodels.formula.api as smf", "smf.poisson('a ~ I(b > late)', 1)"],
        ["pass", "!echo {late}"],
        ["pass", "%%time\nlate + 1"],
        ["pass", "[late for _ in range(2)]"],
    ],
)
def test_a_variable_is_followed_wherever_it_is_used(cells):
    notebook = ran(cells[0], "late = 15", *cells[1:])
    notebook.edit_and_run(2, "late = 60")
    assert notebook.marks[0] == "."
    assert notebook.marks[-1] == "S"
    notebook.delete(2)
    notebook.run(len(notebook.cells))
    assert notebook.marks[-1] == "S"


def test_a_reused_name_is_followed_to_the_definition_that_reaches_the_cell():
    notebook = ran("df = [1]", "df", "df = [2]", "df")
    notebook.edit_and_run(1, "df = [5]")
    assert notebook.marks == ".S.."
    assert notebook.run_stale() == [2, 3]
    notebook.run(2)
    assert notebook.reason(2) == "`df` came from cell 3, further down"
    assert notebook.run_stale() == [1, 2, 3]
    assert notebook.marks == "...."


def test_a_cell_that_ran_twice_starts_again_from_further_up():
    notebook = ran(LOAD, "rows = []", "rows.append(len(df))", "rows")
    notebook.run(3)
    assert notebook.marks == "..SS"
    assert notebook.reason(4) == "`rows` changed in cell 3"
    notebook.run(4)
    assert notebook.reason(4) == "`rows` was already changed by an earlier run of cell 3"
    assert notebook.run_stale() == [2, 3, 4]


def test_running_a_cell_again_marks_its_readers_but_not_for_an_import():
    notebook = ran("import math", "a = 1", "math.sqrt(a)", "math.pi")
    notebook.edit_and_run(1, "import math, json")
    assert notebook.marks == "...."
    notebook.run(2)
    assert notebook.marks == "..S."


def test_deleted_and_moved_cells():
    notebook = ran("a = 1", "a", "a = 2", "a + 1", "b = 3")
    notebook.move(5, 1)
    assert notebook.marks == "....."
    notebook.move(4, 5)
    assert notebook.marks == "...S."
    notebook.delete(5)
    assert notebook.marks == ".S.S"
    assert notebook.reason(4) == "`a` was changed by a cell that has been deleted"
    assert notebook.run_stale() == [2, 4]
    assert notebook.marks == "...."


def test_throw_away_code_that_changes_a_variable():
    notebook = ran(LOAD, "late = 15", "n = late + 1", "n", "df.head()")
    notebook.throw_away("late = 60")
    assert notebook.marks == ".SSS."
    assert notebook.reason(4) == "`late` was changed by throw-away code"
    assert notebook.run_stale() == [2, 3, 4]
    assert notebook.marks == "....."


def test_runs_that_were_not_seen_put_the_variables_in_doubt():
    notebook = ran("a = 1", "a")
    notebook.runs.append(Run(code=None))
    assert notebook.marks == "SS"
    assert notebook.run_stale() == [1, 2]
    assert notebook.marks == ".."


def test_the_reason_names_the_variable_if_its_stale_cell_has_run_again():
    notebook = ran("import random\nrandom.seed(1)", "x = random.random()", "x")
    notebook.run(2)
    assert notebook.marks == ".SS"
    assert notebook.reason(3) == "`x` changed in cell 2"


def test_a_syntax_error_breaks_nothing():
    notebook = ran("a = 1", "a", "b = 2", "b")
    notebook.edit(1, "a = (")
    assert notebook.marks == "ES.."
    notebook.edit(1, "a = 1\n")
    assert notebook.marks == "...."


def test_a_failure_skips_only_the_cells_that_need_it():
    notebook = ModelledNotebook(["a = 1 / 0", "a", "b = 2"], execute=exec)
    assert notebook.run_stale() == [1, 3]
    assert notebook.marks == "SN."
    notebook.change(1, tags=("raises-exception",))
    assert notebook.marks == ".N."


def test_counts_from_another_kernel_and_copies_of_a_cell_are_not_runs():
    notebook = ModelledNotebook(["a = 1", "b = 2", "", "c = 3"], knows_cell_ids=False)
    notebook.change(2, execution_count=1)
    notebook.change(4, tags=("skip-execution",))
    notebook.run(1)
    notebook.insert(2, "a = 1")
    notebook.change(2, execution_count=1)
    assert notebook.marks == ".NN.N"
    assert notebook.run_stale() == [2, 3]


def test_clearing_an_output_leaves_the_readers_fresh():
    notebook = ran(LOAD, "df.head()")
    notebook.change(1, execution_count=None)
    assert notebook.marks == "N."


def test_the_names_that_a_cell_defines():
    notebook = ran("import os\nfor i in [1]:\n    total = i\ndef f(): pass")
    assert notebook.assess().states[0].defines == ("os", "total", "f")


def test_another_language_is_never_called_fresh():
    notebook = ModelledNotebook(["a <- 1", "a", "b <- 2"])
    notebook.run(1, 2)
    notebook.edit(1, "a <- 2")
    states = assess_without_dependencies(notebook.cells, notebook.runs)
    assert [state.state for state in states] == ["edited", "unknown", "not_run"]


def test_an_emptied_cell_that_still_shows_an_earlier_kernels_output_is_not_fresh():
    notebook = ModelledNotebook(["", ""])
    notebook.change(1, execution_count=3)
    assert notebook.marks == "E."


def test_a_run_that_failed_may_not_have_reached_its_seed():
    notebook = ModelledNotebook.ran("import random\nrandom.seed(1)", "random.random()")
    notebook.throw_away("1 / 0\nrandom.seed(1)")
    notebook.run(2)
    assert notebook.marks == ".."
    notebook.runs[2] = replace(notebook.runs[2], has_failed=True)
    assert notebook.marks == ".S"
