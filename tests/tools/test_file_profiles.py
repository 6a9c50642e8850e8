"""Profiles of CSV and Parquet files that no kernel has loaded."""

import gzip

import polars as pl
import pytest

from harness.chat import of_type
from harness.notebooks import Agent, tool

SALES = """\
day,region,units,price
2024-01-05,North,3,1250.5
2024-01-17,Süd,12,19.99
2024-02-03,North,,7.25
2024-02-28,"East, far",1500,-3.5
"""
FACTS = """\
day: DATE, 0 missing, 4 distinct, from 2024-01-05 to 2024-02-28
region: VARCHAR, 0 missing, 3 distinct, most often 'North' (2), 'East, far' (1), 'Süd' (1)
units: BIGINT, 1 missing, 3 distinct, from 3 to 1500
price: DOUBLE, 0 missing, 4 distinct, from -3.5 to 1250.5
The first rows:
day | region | units | price
2024-01-05 | 'North' | 3 | 1250.5
"""


def profile(path, **arguments):
    return tool("table_profile", path, **arguments)


def profiles_of(agent, files):
    """Writes the files, and returns the result for each by its name."""
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        (agent.folder / name).write_bytes(data)
    return dict(zip(files, agent.does(*map(profile, files)), strict=True))


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_plan_profiles_a_file_unasked_and_with_no_kernel(server, engine):
    agent = Agent(server.chat(engine=engine, access="plan"))
    (agent.folder / "sales.csv").write_text(SALES)
    table = pl.read_csv(agent.folder / "sales.csv", try_parse_dates=True)
    # As a pattern, the first name would match the second file.
    table.write_parquet(agent.folder / "it's [1].parquet")
    table.head(1).write_parquet(agent.folder / "it's 1.parquet")
    before = sorted(agent.folder.iterdir())
    kernels = server.kernel_ids()
    for text in agent.succeeds(
        profile("sales.csv"),
        profile("it's [1].parquet"),
        tool("kernel_variables", name="sales.csv"),
    ):
        assert "4 rows x 4 columns" in text
        assert FACTS in text
    assert of_type(agent.events, "request_opened") == []
    assert server.kernel_ids() <= kernels
    assert sorted(agent.folder.iterdir()) == before


def test_a_file_outside_the_folder_asks_first_by_any_route(agent, tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_text(SALES)
    (agent.folder / "link.csv").symlink_to(outside)
    agent.begin(
        profile("link.csv"), tool("kernel_variables", name=str(outside)), profile(str(outside))
    )
    for decision in ("deny", "deny", "allow"):
        assert agent.chat.request()["reason"] == "This is outside the chat's folder."
        agent.chat.answer(decision)
    linked, named, allowed = agent.finish()
    assert "North" not in linked.text + named.text
    assert FACTS in allowed.text


def test_a_csv_gives_the_same_facts_however_it_was_saved(agent):
    semicolons = SALES.replace(",", ";").replace("; far", ", far")
    files = {
        "excel.csv": "\ufeff" + SALES.replace("\n", "\r\n"),
        "german.csv": semicolons.replace(".", ","),
        "tabs.tsv": semicolons.replace(";", "\t").replace("\t\t", "\tN/A\t"),
        "packed.csv.gz": gzip.compress(SALES.encode()),
    }
    for name, result in profiles_of(agent, files).items():
        assert "4 rows x 4 columns" in result.text, name
        assert FACTS in result.text, name


def test_what_is_untidy_or_ambiguous_in_a_csv_is_named(agent):
    files = {
        "title.csv": "Sales report,,,\n,,,\n" + SALES,
        "comments.csv": "# Exported today\n# By the shop\n" + SALES,
        "total.csv": SALES.replace("Süd", "north ") + ",,,\nTotal,,1515,#DIV/0!\n",
        "ambiguous.csv": "day;units;cost\n01/02/2024;1.500;1,250\n03/04/2024;12;7\n",
    }
    title, comments, total, ambiguous = (one.text for one in profiles_of(agent, files).values())
    assert "Columns with no name: 3. If line 1 is not the header, pass `header_line`" in title
    assert "If line 1 is not the header, pass `header_line`" in comments
    assert "The last row is: Total | NULL | 1515 | #DIV/0!" in total
    assert "Rows that are wholly empty: 1." in total
    assert "it has numbers (4) beside text such as '#DIV/0!'" in total
    assert "2 distinct apart from case" in total
    assert "check the order of day and month" in ambiguous
    assert "In units, a point was read as decimal, but it may separate thousands" in ambiguous
    assert "it has numbers (1) beside text such as '1,250'" in ambiguous
    for text in agent.succeeds(*(profile(name, header_line=3) for name in list(files)[:2])):
        assert FACTS in text


def test_a_file_that_cannot_be_read_fails_with_the_cause(agent):
    files = {
        "windows.csv": SALES.encode("cp1252"),
        "ragged.csv": SALES.replace("19.99", "19.99,extra"),
        "empty.csv": "",
        "book.xlsx": b"PK\x03\x04",
        "cut.parquet": b"PAR1 and no more",
    }
    causes = ["cp1252", "Line: 3", "It is empty", "Excel workbook", "magic bytes"]
    for result, cause in zip(profiles_of(agent, files).values(), causes, strict=True):
        assert result.failed
        assert cause in result.text
    decoded, unknown, absent, folder = agent.does(
        profile("windows.csv", encoding="cp1252"),
        profile("windows.csv", encoding="klingon"),
        profile("absent.csv"),
        profile("."),
    )
    assert FACTS in decoded.text
    assert "unknown encoding: klingon" in unknown.text
    assert "There is no file “absent.csv”" in absent.text
    assert "is a folder" in folder.text


def test_a_large_file_is_sampled_and_a_wide_one_keeps_its_columns(agent):
    large = pl.select(n=pl.int_range(1_200_000))
    large.write_csv(agent.folder / "large.csv")
    large.write_parquet(agent.folder / "large.parquet")
    pl.DataFrame({f"c{n}_": [n, None] for n in range(300)}).write_csv(agent.folder / "wide.csv")
    csv, parquet, wide = agent.succeeds(*map(profile, ["large.csv", "large.parquet", "wide.csv"]))
    for text in (csv, parquet):
        assert "1,200,000 rows x 1 column" in text
        assert "a random sample of" in text
    assert "from 0 to 1199999" in parquet
    assert [n for n in range(300) if f"c{n}_|BIGINT|1|1|{n} to {n}" not in wide] == []
