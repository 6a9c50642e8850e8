"""Profiles a CSV or Parquet file with DuckDB. This runs in a worker, in an empty folder."""

import glob
import gzip
import shutil
from pathlib import Path
from typing import Any

import duckdb

from paddock_jupyter.notebooks.in_kernel.profile_tables import (
    FIRST_ROWS,
    MAX_NAMED_COLUMNS,
    MAX_PROFILED_COLUMNS,
    sample_size,
)
from paddock_jupyter.notebooks.in_kernel.table_readers import FREQUENT_VALUES
from paddock_jupyter.notebooks.in_kernel.value_text import cell_text, column_name
from paddock_jupyter.notebooks.tables.csv_files import load_csv
from paddock_jupyter.notebooks.tables.sql import sql_name
from paddock_jupyter.protocol.notebooks import Json

_SETTINGS: dict[str, Any] = {
    "memory_limit": "1GB",
    "threads": 2,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"ARROW1": "an Arrow or Feather file",
    b"SQLite format": "an SQLite database",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
}
_NUMBERS = ("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal")
_NESTED = ("list", "array", "struct", "map", "union")


def profile_file(path: str, encoding: str, header_line: int | None) -> Json:
    """The fields of `reports.Profile`."""
    with Path(path).open("rb") as file:
        start = file.read(16)
    for mark, what in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise ValueError(f"It is {what}. Load it in a cell, and use kernel_variables.")
    database = duckdb.connect(config=_SETTINGS)
    database.execute("SET enable_progress_bar = false")
    if start.startswith(_PARQUET):
        found = _load_parquet(database, path)
    else:
        copy = _as_utf8(path, encoding, is_gzip=start.startswith(_GZIP))
        found = load_csv(database, copy, header_line)
    table = database.table("whole")
    described = list(zip(table.columns, table.types, strict=True))[:MAX_NAMED_COLUMNS]
    columns = [{"name": column_name(name), "type": str(kind)} for name, kind in described]
    if len(columns) <= MAX_PROFILED_COLUMNS:
        for column, (name, kind) in zip(columns, described, strict=True):
            column.update(_facts(database, name, kind.id))
    return found | {"column_count": len(table.columns), "columns": columns}


def _as_utf8(path: str, encoding: str, *, is_gzip: bool) -> Path:
    """A copy in the one form that the CSV reader is given: UTF-8, no BOM, and `\\n` for a line."""
    copy, opener = Path("table.csv"), gzip.open if is_gzip else open
    try:
        with (
            opener(path, "rt", encoding=encoding) as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except UnicodeError as error:
        raise ValueError(
            f"It is not text in the encoding {encoding.removesuffix('-sig')} ({error}). Pass its "
            "`encoding`: Excel saves cp1252, or utf-16 if the first byte is 0xff."
        ) from None
    return copy


def _load_parquet(database: duckdb.DuckDBPyConnection, path: str) -> Json:
    """Make `whole`, and `part`, which is all of it or a sample."""
    # DuckDB takes a path as a pattern, which could match files that the policy never saw.
    table = database.read_parquet(glob.escape(path), hive_partitioning=False)
    table.create_view("whole")
    database.execute("CREATE VIEW head AS FROM whole")
    row_count, size = len(table), sample_size(len(table.columns))
    if row_count <= size or len(table.columns) > MAX_PROFILED_COLUMNS:
        database.execute("CREATE VIEW part AS FROM whole")
        return {"row_count": row_count}
    sample = f"{100 * size / row_count:.8f} PERCENT (bernoulli, 0)"
    database.execute(f"CREATE TABLE part AS FROM whole USING SAMPLE {sample}")
    return {"row_count": row_count, "sample_rows": len(database.table("part"))}


def _facts(database: duckdb.DuckDBPyConnection, name: str, kind: str) -> Json:
    column = sql_name(name)
    is_number = kind.removeprefix("u") in _NUMBERS

    def rows(query: str) -> list[Any]:
        return database.execute(query).fetchall()

    def fetched(expression: str) -> str:
        # Python would need further packages to hold some of the other types.
        return expression if is_number else f"CAST({expression} AS VARCHAR)"

    def text(value: object) -> str:
        if value is None:
            return "NULL"
        return cell_text(value) if is_number or kind == "varchar" else cell_text(value)[1:-1]

    first = rows(f"SELECT {fetched(column)} FROM head LIMIT {FIRST_ROWS}")
    is_nan = f"isnan({column})" if kind in ("float", "double") else "false"
    totals = [f"count(*) - count({column})", f"count(*) FILTER ({is_nan})"]
    if is_number or kind.startswith(("date", "time", "interval")):
        totals += [fetched(f"{end}({column}) FILTER (NOT {is_nan})") for end in ("min", "max")]
    missing, nan, *ends = rows(f"SELECT {', '.join(totals)} FROM whole")[0]
    facts = {"first": [text(row[0]) for row in first], "missing": missing, "nan": nan}
    if ends:
        facts["range"] = [text(end) for end in ends]
    if kind not in _NESTED:
        counts = f"SELECT {column} AS v, count(*) AS n FROM part WHERE {column} NOTNULL GROUP BY 1"
        most = rows(
            f"SELECT {fetched('v')}, n, count(*) OVER () FROM ({counts}) "
            f"ORDER BY n DESC, v LIMIT {FREQUENT_VALUES}"
        )
        facts["distinct"] = most[0][2] if most else 0
        facts["frequent"] = [(text(value), count) for value, count, _ in most]
    if kind == "varchar":
        facts["remarks"] = _remarks_on_text(database, column, facts["distinct"])
    return facts


def _remarks_on_text(database: duckdb.DuckDBPyConnection, column: str, distinct: int) -> list[str]:
    """The usual signs that a column of text needs cleaning."""
    number = f"TRY_CAST({column} AS DOUBLE)"
    present, numbers, other, spellings = database.execute(
        f"SELECT count({column}), count({number}), min({column}) FILTER ({number} IS NULL), "
        f"count(DISTINCT lower(trim(nfc_normalize({column})))) FROM part"
    ).fetchall()[0]
    remarks = []
    if other is not None and numbers >= present / 2:
        remarks.append(f"it has numbers ({numbers:,}) beside text such as {cell_text(other)}")
    if spellings < distinct:
        remarks.append(f"{spellings:,} distinct apart from case, outer spaces and Unicode form")
    return remarks
