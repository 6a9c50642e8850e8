"""Real objects come back in a new kernel as they were, or are named as not restorable."""

import pytest

from harness.environments import OTHER_ENVIRONMENT, installed_kernel
from harness.snapshots import Session

PLAIN_PYTHON = """
import collections, dataclasses, enum, functools, os.path, random, xml.dom.minidom
from random import random as uniform
rate = 1
def scale(x, by=2): return x * by * rate
def make_counter():
    count = 0
    def up():
        nonlocal count
        count += 1
    return up, lambda: count
up, read = make_counter(); up()
@functools.lru_cache(maxsize=4)
def cached(x): return x * rate
def logged(f):
    @functools.wraps(f)
    def wrapper(*a): return f(*a) + rate
    return wrapper
@logged
def double(x): return 2 * x
class Colour(enum.Enum):
    RED = 1
@dataclasses.dataclass
class Base:
    items: list = dataclasses.field(default_factory=list)
    def size(self): return len(self.items) * rate
class Child(Base):
    colour = Colour.RED
    def size(self): return super().size() + 1
    @property
    def twice(self): return 2 * self.size()
Point = collections.namedtuple('Point', 'x y')
rows = [1]; child = Child(rows); point = Point(1, rows); method = child.size
class Old: pass
old, older = Old(), Old()
class Old: pass
loop = []; loop.append(loop)
pair = (1, 2); same_pair = pair
MISSING = object(); options = {'default': MISSING}
steps = iter([1, 2, 3]); next(steps)
counts = collections.defaultdict(lambda: rate)
_private = 'secret'
class Planet(enum.Enum):
    EARTH = HOME = (6, 'blue')
    def __init__(self, mass, colour): self.mass = mass
class Refused(Exception):
    def __init__(self, code): super().__init__(f'code {code}')
refusal = Refused(3)
def normalised(text): return text.lower()
class Tag:
    def __init__(self, text): self.text = text
    def __hash__(self): return hash(normalised(self.text))
a_set = {Tag('A')}
class Slotted:
    __slots__ = ('x', '__hidden')
slotted = Slotted(); slotted.x = rows
read_only = __import__('types').MappingProxyType(options)
open('script.py', 'w').write('n = 0\\ndef bump(): global n; n += 1\\ndef peek(): return n')
%run script.py
random.seed(3); expected = random.Random(3).random()
"""
PLAIN_CHECKS = [
    "slotted.x is rows and not hasattr(slotted, '__dict__')",
    "not options.update(added=1) and read_only['added'] == 1",
    "scale(1) == 10 and cached(1) == 5 and double(1) == 7 and counts['new'] == 5",
    "(up(), read())[1] == 2",
    "child.items is rows is point.y and type(point) is Point",
    "isinstance(child, Base) and child.twice == 12 and method.__self__ is child",
    "child.colour is Colour.RED and dataclasses.asdict(Base()) == {'items': []}",
    "type(old) is type(older) is not Old",
    "loop[0] is loop and same_pair is pair and options['default'] is MISSING",
    "next(steps) == 2 and _private == 'secret'",
    "Planet.HOME.mass == 6 and str(refusal) == 'code 3' and len(a_set) == 1",
    "(bump(), peek())[1] == 1",
    "uniform() == expected and xml.dom.minidom.parseString",
]

TABLES = """
import numpy as np, pandas as pd
base = np.arange(40_000.0).reshape(200, 200)
row, corner, flipped, as_bytes = base[1], base[:2, :2], base.T[::-1], base.view('uint8')
turned = np.arange(24).reshape(2, 3, 4).transpose(1, 0, 2) + 0; inner = turned[1, :, ::2]
things = np.array([[1], 'b', None], dtype=object); tail = things[1:]
days = np.arange('2024-01', '2024-02', dtype='datetime64[D]'); week = days[:7]
masked = np.ma.masked_array(row, row > 201)
windows = np.lib.stride_tricks.sliding_window_view(np.arange(300_000.0), 100_000)
records = base.view(np.recarray)
frozen = np.ones(3); frozen.flags.writeable = False
df = pd.DataFrame({'n': np.arange(20_000), 's': 'text', 'c': pd.Categorical(['a', 'b'] * 10_000)})
df['t'] = pd.Timestamp('2024-01-01', tz='UTC'); df.attrs['source'] = 'made up'
alias, box, head, groups = df, {'d': df}, df.head(), df.groupby('c')
shallow = [df.copy(deep=False), df]
total = df.n.sum(); df.title = 'sales'
pd.set_option('display.float_format', lambda x: f'{x:.1f}'); np.set_printoptions(precision=2)
"""
TABLE_WRITES = (
    "base[1, 1] = -1; turned[1, 0, 2] = -1; things[1] = 'c'; days[0] = days[9]; df.loc[0, 'n'] = -1"
)
TABLE_CHECKS = [
    "type(records) is np.recarray and records[1, 1] == -1",
    "row[1] == corner[1, 1] == flipped[198, 1] == masked[1] == -1 and row.base is corner.base",
    "np.shares_memory(as_bytes, base) and masked.count() == 2",
    "inner.tolist() == [[4, -1], [16, 18]] and tail[0] == 'c' and week[0] == days[9]",
    "windows[5, 1] == 6 and not frozen.flags.writeable",
    "alias is df is box['d'] is shallow[1] is groups.obj",
    "head.n[0] == 0 and shallow[0].n[0] == 0 and df.n.sum() == total - 1",
    "df.attrs == {'source': 'made up'} and str(df.t.dt.tz) == 'UTC' and df.c.dtype == 'category'",
    "df.title == 'sales'",
    "'0.3' in repr(pd.Series([1 / 3])) and repr(np.array([1 / 3])) == 'array([0.33])'",
]

LIBRARIES = """
import matplotlib.pyplot as plt, polars as pl, pyarrow as pa
from scipy import sparse, stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
frame = pl.DataFrame({'k': [1, 1, 2] * 50_000}); sums = frame.group_by('k').len().sort('k')
lazy = frame.lazy().filter(pl.col('k') > 1)
chunked = pl.concat([frame, frame], rechunk=False)
arrow = pa.table({'n': range(50_000)})
forest = RandomForestRegressor(3)
model = make_pipeline(FunctionTransformer(lambda x: x * 2), forest).fit(base[:, :2], base[:, 0])
predicted = model.predict(base[5:9, :2])
matrix = sparse.eye(3, format='csr')
plt.rcParams['lines.linewidth'] = 7
fig, ax = plt.subplots(); (line,) = ax.plot([1, 3, 2])
normal = stats.norm(); np.random.seed(4); next_draw = np.random.RandomState(4).normal()
"""
LIBRARY_CHECKS = [
    "sums['len'].to_list() == [100_000, 50_000] and lazy.collect().height == 50_000",
    "chunked.height == 300_000",
    "arrow['n'][49_999].as_py() == 49_999 and matrix.sum() == 3",
    "model[-1] is forest and (model.predict(base[5:9, :2]) == predicted).all()",
    "fig.axes == [ax] and ax.lines[0] is line and not fig.savefig(__import__('io').BytesIO())",
    "plt.rcParams['lines.linewidth'] == 7 and normal.rvs() == next_draw",
]

TIED_TO_THE_KERNEL = """
import sqlite3, tempfile, threading, duckdb, ipywidgets
duck = duckdb.connect(); relation = duck.sql('select 1'); lite = sqlite3.connect(':memory:')
numbers = (n for n in range(3))
open('data.txt', 'w').write('text'); file = open('data.txt')
holder = {'df': df, 'file': file}
folder = tempfile.TemporaryDirectory()
keys = box.keys()
record = np.zeros(2, [('n', int)])[0]
mapped = np.memmap('mapped.bin', mode='w+', shape=3)
memory = bytearray(8); over_memory = np.frombuffer(memory, 'uint8')
slider = ipywidgets.IntSlider()
class Refuses:
    def __reduce__(self): raise ValueError('not me')
class Exits:
    def __reduce__(self): raise SystemExit
class Fragile:
    def __reduce__(self): return int, ('x',)
class Locked:
    lock = threading.Lock()
class Plugin:
    def __init_subclass__(cls): print(cls)
class Registered(Plugin): pass
query = lazy.map_batches(lambda table: table.head(rate))
refuses, exits, fragile, locked = Refuses(), Exits(), Fragile(), Locked()
open('helper.py', 'w').write('CONFIG = {}; STEADY = [1]')
from helper import CONFIG, STEADY
import helper
CONFIG['changed'] = True
"""
REASONS = {
    "duck": "it is or holds a connection",
    "lite": "it is or holds a connection",
    "relation": "it is or holds a connection",
    "numbers": "it is or holds a generator",
    "file": "it is or holds a file object",
    "holder": "it is or holds a file object",
    "folder": "it is or holds something temporary, such as a temporary folder",
    "keys": "it is or holds a live view of another object",
    "record": "it is or holds a live view of another object",
    "mapped": "it is or holds an array that is mapped to a file",
    "over_memory": "it shares its memory with another object in a way that cannot be saved",
    "slider": "it is or holds a widget, which is tied to the browser",
    "refuses": "saving it failed (ValueError: not me)",
    "exits": "saving it failed (SystemExit)",
    "fragile": "loading it failed (ValueError: invalid literal for int() with base 10: 'x')",
    "Locked": "it is or holds a lock",
    "locked": "it needs `Locked`, which cannot be restored",
    "Registered": "it is or holds a class whose base class has its own `__init_subclass__`",
    "query": "it is or holds a Polars query that calls a Python function",
    "CONFIG": "it belongs to a module, where it now has another value",
}


def test_each_object_is_restored_or_named(session):
    for code in (PLAIN_PYTHON, TABLES, LIBRARIES, TIED_TO_THE_KERNEL):
        session.run(code)
    session.run("random.seed(3)")
    turn = session.turn(
        "df.describe(); df.t.dt.year; repr(df); model.predict(base[:2, :2]); made = 1"
    )
    assert session.actions(turn) == {"made": "delete"}

    assert session.move_to_new_kernel() == REASONS
    assert session.show(f"[name for name in {list(REASONS)} if name in globals()]") == "[]"
    session.run(f"rate = 5; {TABLE_WRITES}")
    checks = [*PLAIN_CHECKS, *TABLE_CHECKS, *LIBRARY_CHECKS, "STEADY is helper.STEADY"]
    assert session.failing(*checks) == []


def test_a_kernel_in_another_environment_keeps_its_own_libraries(agent, server):
    agent.write("", kernel="other")
    with (
        installed_kernel(server, "other", OTHER_ENVIRONMENT / "bin/python"),
        Session(agent, "other") as session,
    ):
        session.wait_until_saved(session.turn("import sys; sys.path.append('../lib')"))
        session.end_kernel()
    with Session(agent) as session:
        own_path = eval(session.show("__import__('sys').path"))
        assert session.restore() == {}
        assert eval(session.show("sys.path")) == [*own_path, "../lib"]


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_kernel_with_only_ipykernel_and_pandas(agent, server, can_fork):
    agent.write("", kernel="other")
    with (
        installed_kernel(server, "other", OTHER_ENVIRONMENT / "bin/python"),
        Session(agent, "other") as session,
    ):
        assert session.show("__import__('cloudpickle')") == "ModuleNotFoundError"
        session.run("import os" if can_fork else "import os; del os.fork")
        session.run(
            "class Witness:\n"
            "    def __reduce__(self): return int, (os.getpid(),)\n"
            "witness, kernel = Witness(), os.getpid()"
        )
        session.run(PLAIN_PYTHON)
        session.run(TABLES)
        session.rewind(session.turn(f"{TABLE_WRITES}; rows.clear(); up(); random.random()"))
        assert session.move_to_new_kernel() == {}
        session.run(f"rate = 5; {TABLE_WRITES}")
        assert session.failing(*PLAIN_CHECKS, *TABLE_CHECKS) == []
        assert session.show("witness != kernel") == str(can_fork)
