"""Gathers the facts of a table's profile. This runs inside the user's kernel."""

from __future__ import annotations

import random
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock_jupyter.notebooks.in_kernel.table_readers import TableReader, reader_of

FIRST_ROWS = 5
# No reply has room for facts about more columns than the first, or for more names than the second.
MAX_PROFILED_COLUMNS = 500
MAX_NAMED_COLUMNS = 5000
_SAMPLE_CELLS = 10_000_000
_MAX_SAMPLE_ROWS = 1_000_000
_MAX_DISPLAYED_ROWS = 10


def sample_size(column_count: int) -> int:
    profiled = min(max(column_count, 1), MAX_PROFILED_COLUMNS)
    return min(_SAMPLE_CELLS // profiled, _MAX_SAMPLE_ROWS)


def profile(table: TableReader) -> dict[str, Any]:
    """The fields of `tables.reports.Profile`."""
    found = _outline(table, FIRST_ROWS)
    if len(table.names) > MAX_PROFILED_COLUMNS:
        return found
    size, sample = sample_size(len(table.names)), None
    if table.row_count > size:
        # A generator of its own leaves the user's random numbers as they were.
        sample = table.positions(random.Random(0).sample(range(table.row_count), size))
        found["sample_rows"] = size
    for index, column in enumerate(found["columns"]):
        # A library cannot count every type. The report says which columns have no facts.
        with suppress(Exception):
            column.update(table.facts(index, sample))
    return found


def displayed_table(
    namespace: dict[str, Any], execution_count: int | None, shape: list[int], text: str
) -> dict[str, Any] | None:
    """Find the table that was displayed as `text`, and give all its columns.

    IPython keeps a cell's result. For a table that was printed or passed to `display`, a variable
    with the same columns is the best there is, so its name is given and its rows are not.
    """
    result = reader_of(namespace.get("_oh", {}).get(execution_count))
    if result and result.row_count == shape[0] and _has_columns(result, shape[1], text):
        is_short = result.row_count <= _MAX_DISPLAYED_ROWS
        return _outline(result, _MAX_DISPLAYED_ROWS if is_short else FIRST_ROWS)
    for name, value in reversed(list(namespace.items())):
        table = None if name.startswith("_") else reader_of(value)
        if table and _has_columns(table, shape[1], text):
            return {**_outline(table, 0), "variable": name}
    return None


def _has_columns(table: TableReader, count: int, text: str) -> bool:
    if len(table.names) != count:
        return False
    # A display may shorten or wrap a long name.
    return all(name.partition(" / ")[0][:6] in text for name in (table.names[0], table.names[-1]))


def _outline(table: TableReader, rows: int) -> dict[str, Any]:
    columns: list[dict[str, Any]] = []
    for index, name in enumerate(table.names[:MAX_NAMED_COLUMNS]):
        columns.append({"name": name, "type": table.types[index]})
        if rows and len(table.names) <= MAX_PROFILED_COLUMNS:
            with suppress(Exception):
                columns[-1]["first"] = table.first_values(index, rows)
    return {
        "row_count": table.row_count,
        "column_count": len(table.names),
        "columns": columns,
        "note": table.note,
    }
