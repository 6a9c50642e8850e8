"""Loads a CSV file into DuckDB, and says how it was read. This runs in a worker."""

import re
from pathlib import Path

import duckdb

from paddock_jupyter.notebooks.in_kernel.profile_tables import FIRST_ROWS, sample_size
from paddock_jupyter.notebooks.tables.sql import sql_name, sql_text
from paddock_jupyter.protocol.notebooks import Json

_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_SAMPLE = Path("sample.csv")
_SAMPLE_LAYOUT = "delim = ',', quote = '\"', escape = '\"', header = true, skip = 0"
# DuckDB's name for a column whose header is empty.
_UNNAMED = re.compile(r"column\d+")
_HEADER_ADVICE = "If line {} is not the header, pass `header_line`."
_MAX_QUOTED_CHARACTERS = 200


def load_csv(database: duckdb.DuckDBPyConnection, file: Path, header_line: int | None) -> Json:
    """Make `whole` and `part`, which are both the table or its sample, and `head`."""
    if file.stat().st_size == 0:
        raise ValueError("It is empty.")
    try:
        layout = _read_as_text(database, file, header_line)
        return _give_types(database, layout)
    except duckdb.InvalidInputException as error:
        # What follows the cause is advice on DuckDB's options, which the model cannot set.
        cause = str(error).partition("Possible ")[0].partition("The search space")[0]
        advice = _HEADER_ADVICE.format(header_line or 1)
        raise ValueError(
            f"It is not a regular CSV file. {advice} {' '.join(cause.split())}"
        ) from None


def _read_as_text(database: duckdb.DuckDBPyConnection, file: Path, header_line: int | None) -> Json:
    """Make `lines`, in which every column is text, and return the file's layout."""
    # With `ignore_errors`, a faulty line does not mislead the search for the separator. The lines
    # are read strictly afterwards, so that the fault is reported.
    options = "ignore_errors = true"
    if header_line:
        options += f", header = true, skip = {header_line - 1}"
    layout = _sniff(database, file, options)
    columns = ", ".join(f"{sql_text(column['name'])}: 'VARCHAR'" for column in layout["Columns"])
    quote = "'" if layout["Quote"] == "'" else '"'
    escape = "\\" if layout["Escape"] == "\\" else quote
    database.execute(
        f"CREATE VIEW lines AS FROM read_csv('{file}', auto_detect = false, "
        f"columns = {{{columns}}}, delim = {sql_text(layout['Delimiter'])}, "
        f"quote = {sql_text(quote)}, escape = {sql_text(escape)}, skip = {layout['SkipRows']}, "
        f"header = {layout['HasHeader']}, nullstr = {_MISSING})"
    )
    return layout


def _give_types(database: duckdb.DuckDBPyConnection, layout: Json) -> Json:
    row_count, size = len(database.table("lines")), sample_size(len(layout["Columns"]))
    is_sampled = row_count > size
    # The types are found from every row that is profiled, so those rows are written out again.
    rows = "FROM lines"
    if is_sampled:
        rows += f" USING SAMPLE {100 * size / row_count:.8f} PERCENT (bernoulli, 0)"
    database.execute(f"COPY ({rows}) TO '{_SAMPLE}' (HEADER)")
    typed = _sniff(database, _SAMPLE, f"{_SAMPLE_LAYOUT}, sample_size = -1")
    database.execute(
        f"CREATE TABLE whole AS FROM read_csv('{_SAMPLE}', {_SAMPLE_LAYOUT}, sample_size = -1)"
    )
    notes = _layout_notes(layout, typed) + _convert_decimal_commas(database, typed)
    if layout["Delimiter"] == ";":
        notes += _doubtful_points(database, typed)
    database.execute("CREATE VIEW part AS FROM whole")
    # The first rows of a sample are not the file's, so none are shown.
    database.execute(f"CREATE VIEW head AS FROM whole LIMIT {0 if is_sampled else FIRST_ROWS}")
    found: Json = {"row_count": row_count}
    if is_sampled:
        found |= {"sample_rows": len(database.table("whole")), "is_all_from_sample": True}
    elif row_count:
        notes += _row_notes(database, row_count)
    return found | {"note": "\n".join(notes)}


def _sniff(database: duckdb.DuckDBPyConnection, file: Path, options: str) -> Json:
    found = database.sql(f"FROM sniff_csv('{file}', nullstr = {_MISSING}, {options})")
    return dict(zip(found.columns, found.fetchall()[0], strict=True))


def _layout_notes(layout: Json, typed: Json) -> list[str]:
    missing = f"Empty fields and {', '.join(_MISSING[1:])} count as missing."
    notes = [f"The separator is {layout['Delimiter']!r}. {missing}"]
    first_line = layout["SkipRows"] + 1
    if first_line > 1:
        notes.append(f"The table begins on line {first_line}.")
    if not layout["HasHeader"]:
        notes.append("It seems to have no header. If it has one, pass `header_line`.")
    elif unnamed := sum(bool(_UNNAMED.fullmatch(one["name"])) for one in layout["Columns"]):
        notes.append(f"Columns with no name: {unnamed}. {_HEADER_ADVICE.format(first_line)}")
    for pattern in dict.fromkeys(filter(None, (typed["DateFormat"], typed["TimestampFormat"]))):
        if not pattern.startswith("%Y-%m-%d"):
            notes.append(f"Dates were read as {pattern}: check the order of day and month.")
    return notes


def _row_notes(database: duckdb.DuckDBPyConnection, row_count: int) -> list[str]:
    """A spreadsheet's export may have empty rows, and end with a total."""
    notes = []
    if empty := len(database.sql("FROM whole WHERE COLUMNS(*) IS NULL")):
        notes.append(f"Rows that are wholly empty: {empty:,}.")
    if row_count > FIRST_ROWS:
        last = database.execute(f"FROM lines OFFSET {row_count - 1}").fetchall()[0]
        row = " | ".join("NULL" if value is None else " ".join(value.split()) for value in last)
        notes.append(f"The last row is: {_shortened(row)}")
    return notes


def _convert_decimal_commas(database: duckdb.DuckDBPyConnection, typed: Json) -> list[str]:
    """A column in which every comma may separate thousands, as in 1,234, is left as text."""
    converted = []
    for name in _names_of_type(typed, "VARCHAR"):
        column = sql_name(name)
        is_decimal = rf"bool_and(regexp_full_match({column}, '-?\d+(,\d+)?'))"
        is_clear = rf"bool_or(regexp_full_match({column}, '-?\d+,(\d\d?|\d{{4,}})'))"
        if database.execute(f"SELECT {is_decimal} AND {is_clear} FROM whole").fetchall()[0][0]:
            as_number = f"CAST(replace({column}, ',', '.') AS DOUBLE)"
            database.execute(f"ALTER TABLE whole ALTER {column} TYPE DOUBLE USING {as_number}")
            converted.append(name)
    return ["Some numbers have a decimal comma."] if converted else []


def _doubtful_points(database: duckdb.DuckDBPyConnection, typed: Json) -> list[str]:
    """Where semicolons separate the fields, 1.500 often means fifteen hundred."""
    names = _names_of_type(typed, "DOUBLE")
    if not names:
        return []
    pattern = sql_text(r"-?\d{1,3}(\.\d{3})?")
    tests = [f"bool_and(regexp_full_match({sql_name(name)}, {pattern}))" for name in names]
    answers = database.execute(f"SELECT {', '.join(tests)} FROM lines").fetchall()[0]
    doubtful = ", ".join(name for name, answer in zip(names, answers, strict=True) if answer)
    if not doubtful:
        return []
    return [
        f"In {_shortened(doubtful)}, a point was read as decimal, but it may separate thousands."
    ]


def _names_of_type(typed: Json, kind: str) -> list[str]:
    return [column["name"] for column in typed["Columns"] if column["type"] == kind]


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED_CHARACTERS else f"{text[:_MAX_QUOTED_CHARACTERS]}…"
