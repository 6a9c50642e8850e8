"""Profiles of tables that are loaded in a kernel."""

import sys
from pathlib import Path

import pytest

from harness.chat import of_type
from harness.notebooks import Agent, end_sessions, run_cells, tool, user_at
from harness.server import write_json
from paddock_jupyter.tools.base import MAX_REPLY_CHARACTERS

SALES = """
import datetime, pandas as pd
columns = {
    'day': [datetime.datetime(2024, 1, day) for day in (5, 17, 9, 30)],
    'region': ['North', 'North ', None, 'North'],
    'price': [2.5, None, -1.0, 40.0],
    'wait': [datetime.timedelta(days) for days in (3, 1, 2, 4)],
    'tags': [['a'], [], ['b'], None],
}
sales = pd.DataFrame(columns)
"""
LAZY = """
import duckdb, polars as pl, pyarrow as pa
polar, arrow = pl.DataFrame(columns), pa.table(columns)
calls = []
lazy = polar.lazy().map_batches(lambda batch: calls.append('polars') or batch)
relation = duckdb.sql("SELECT error('the job ran')")
batches = (calls.append('arrow') or batch for batch in arrow.to_batches())
stream = pa.RecordBatchReader.from_batches(arrow.schema, batches)
held = {'relation': relation}
class Loud:
    def __repr__(self):
        calls.append('repr')
        return 'a loud one'
loud = Loud()
"""
LARGE_AND_WIDE = """
import numpy as np, pandas as pd, polars as pl, pyarrow as pa
values = np.arange(1_200_000.0) % 7
values[[11, 500_000]], values[777_777] = np.nan, 99
large = pd.DataFrame({'value': values})
polar, arrow = pl.from_pandas(large), pa.Table.from_pandas(large)
def table(width):
    return pd.DataFrame(np.eye(3, width), columns=[f'c{n}_' for n in range(width)])
wide, wider, widest = table(300), table(1500), table(6000)
"""


def profile(name):
    return tool("kernel_variables", name=name)


def facts(text, column):
    """What the profile says about a column, after its type."""
    line = next(line for line in text.splitlines() if line.startswith(f"{column}: "))
    return line[line.rindex(", ", 0, line.index(" missing")) + 2 :]


def check_sales(text):
    assert "4 rows x 5 columns" in text
    days = "from 2024-01-05 00:00:00 to 2024-01-30 00:00:00"
    assert facts(text, "day") == f"0 missing, 4 distinct, {days}"
    assert facts(text, "region") == "1 missing, 2 distinct, most often 'North' (2), 'North ' (1)"
    assert facts(text, "price") == "1 missing, 3 distinct, from -1 to 40"
    assert facts(text, "wait").startswith("0 missing, 4 distinct, from 1 day")
    assert facts(text, "tags") == "1 missing"
    assert "2024-01-05 00:00:00 | 'North' | 2.5 | 3 days" in text
    assert "sample" not in text


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_plan_profiles_tables_unasked_and_runs_none_of_the_users_code(server, engine):
    agent = Agent(server.chat(engine=engine, access="plan"))
    agent.write("1")
    with user_at(server, agent.file) as user:
        assert user.run(SALES + LAZY) == ""
        names = user.run("sorted(name for name in globals() if name[0] != '_')")
        asked = ["sales", "polar", "arrow", "lazy", "relation", "stream", "held", "loud", None]
        *tables, lazy, relation, stream, held, loud, listing = agent.succeeds(*map(profile, asked))
        assert of_type(agent.events, "request_opened") == []
        for text, kind in zip(tables, ["float64", "Float64", "double"], strict=True):
            check_sales(text)
            assert f"\nprice: {kind}, " in text
        for text in (lazy, relation, stream):
            assert "nothing was computed" in text
        assert "{'relation': <DuckDBPyRelation>}" in held
        assert "__repr__ is not called" in loud
        assert "lazy: LazyFrame\n" in listing
        assert "arrow: Table, shape (4, 5)\n" in listing
        assert user.run("calls") == "[]"
        assert user.run("sorted(name for name in globals() if name[0] != '_')") == names

        agent.chat.change(access="edit")
        loud, held = agent.succeeds(profile("loud"), profile("held"))
        assert "a loud one" in loud
        assert "<DuckDBPyRelation>" in held
    end_sessions(server)


def test_a_large_table_is_sampled_and_a_wide_one_keeps_its_columns(agent):
    agent.write(LARGE_AND_WIDE, "table(40).head(2)", "print(wide)")
    _, *large, wide, wider, widest, result, printed = agent.succeeds(
        run_cells("c0"),
        *map(profile, ["large", "polar", "arrow", "wide", "wider", "widest"]),
        run_cells("c1"),
        run_cells("c2"),
    )
    for text in large:
        assert "1,200,000 rows x 1 column" in text
        assert "a random sample of 1,000,000 rows" in text
        assert facts(text, "value").startswith("2 missing, ")
        assert "from 0 to 99" in text
    assert "c0_|float64|0|2|0 to 1\n" in wide
    for text, width in ((wide, 300), (wider, 1500), (result, 40), (printed, 300)):
        assert [n for n in range(width) if f"c{n}_" not in text] == []
    assert "c20_: 0, 0\n" in result
    assert f"The last {6000 - widest.count('_'):,} columns do not fit." in widest
    assert max(map(len, [wide, wider, widest, printed])) <= MAX_REPLY_CHARACTERS


def test_a_kernel_with_only_pandas_profiles_its_tables_however_odd(agent, server):
    python = Path(sys.prefix, "other-kernel/bin/python")
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Pandas", "language": "python"}
    write_json(server.data.with_name("kernels") / "only-pandas/kernel.json", spec)
    odd = (
        "mixed = pd.DataFrame([[1, 'a', 'x'], ['1', 'b', None]], columns=['id', 'id', 7])\n"
        "grouped = sales.groupby('region').agg({'price': ['min', 'max']})\n"
        "empty, prices = sales.iloc[:0], sales.price\n"
        "from importlib.util import find_spec\n"
        "[name for name in ('paddock_jupyter', 'pyarrow', 'polars') if find_spec(name)]"
    )
    agent.write(SALES + odd, kernel="only-pandas")
    ran, sales, mixed, grouped, empty, prices = agent.succeeds(
        run_cells("c0"), *map(profile, ["sales", "mixed", "grouped", "empty", "prices"])
    )
    assert ran.endswith("[]")
    check_sales(sales)
    assert "id: object (int, str), 0 missing, 2 distinct" in mixed
    assert facts(mixed, "7") == "1 missing, 1 distinct, such as 'x'"
    assert "Its index: region" in grouped
    assert facts(grouped, "price / max") == "1 missing, 1 distinct, from 40 to 40"
    assert facts(empty, "price") == "0 missing, 0 distinct"
    assert facts(prices, "price") == facts(sales, "price")
