"""Completes a displayed table, of which pandas or Polars showed only the outer columns."""

import re
from contextlib import suppress

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels import variables
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.tables.reports import columns_report

_PANDAS_SHAPE = re.compile(r"\n\[(\d+) rows x (\d+) columns\]")
_POLARS_SHAPE = re.compile(r"shape: \(([\d_]+), ([\d_]+)\)\n┌.*\n(│.*)")
_PANDAS_GAP = re.compile(r" \.\.\.( |$)")
# Only the end of a long text is searched.
_SEARCHED_CHARACTERS = 30_000
# A row of dots stands for hidden rows, so a column of them is looked for in two lines.
_LINES_COMPARED = 2


def shape_if_cut(text: str) -> tuple[int, int] | None:
    """The rows and columns of the last table in the text, if some of its columns are hidden."""
    text = text[-_SEARCHED_CHARACTERS:]
    for found in reversed(list(_POLARS_SHAPE.finditer(text))):
        if "┆ … " in found[3]:
            return int(found[1]), int(found[2])
    for found in list(_PANDAS_SHAPE.finditer(text))[-1:]:
        if _has_column_of_dots(text[: found.start()]):
            return int(found[1]), int(found[2])
    return None


def _has_column_of_dots(table: str) -> bool:
    """pandas wraps a wide table into blocks. One of them then has a column of dots."""
    for block in table.strip("\n").split("\n\n"):
        lines = block.splitlines()[-_LINES_COMPARED:]
        places = [{gap.start() for gap in _PANDAS_GAP.finditer(line)} for line in lines]
        if places and set.intersection(*places):
            return True
    return False


async def hidden_columns(
    channel: Channel | None,
    text: str,
    shape: tuple[int, int],
    execution_count: int | None,
    room: int,
) -> str:
    """A note that gives all the table's columns, if the kernel still has it."""
    if channel:
        with suppress(NotebookError):
            shown = text[-_SEARCHED_CHARACTERS:]
            if found := await variables.displayed_table(channel, execution_count, shape, shown):
                return f"[That display hides some columns. {columns_report(found, room)}]"
    return (
        f"[That display hides some of the {shape[1]:,} columns, and you cannot see them. "
        "kernel_variables shows all the columns of a table that is in a variable.]"
    )
