"""Reads pandas, Polars and Arrow tables in one way. This runs inside the user's kernel.

A library is used only when the value belongs to it, so it has been imported already.
"""

from __future__ import annotations

import importlib
import sys
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock_jupyter.notebooks.in_kernel.value_text import (
        cell_text,
        column_name,
        is_plain_type,
    )

FREQUENT_VALUES = 3


class TableReader(ABC):
    row_count: int
    names: list[str]
    types: list[str]
    # What the model should know about the table beside its columns.
    note = ""

    @abstractmethod
    def first_values(self, index: int, count: int) -> list[str]: ...

    @abstractmethod
    def positions(self, rows: list[int]) -> Any:
        """The row numbers, in the form that `facts` takes as its sample."""

    @abstractmethod
    def facts(self, index: int, sample: Any) -> dict[str, Any]:
        """The column's `missing` and, as its type allows, `nan`, `range`, `distinct`, `frequent`.

        The last two are taken from the sample, unless that is None.
        """


def reader_of(value: Any) -> TableReader | None:
    """Tables are read through their library's own class, so a subclass's methods never run."""

    def is_a(library: str, *names: str) -> bool:
        classes = [getattr(sys.modules.get(library), name, None) for name in names]
        return any(kind in classes for kind in type(value).__mro__)

    if is_a("pandas", "DataFrame"):
        return _PandasReader(sys.modules["pandas"].DataFrame(value, copy=False))
    if is_a("pandas", "Series"):
        return _PandasReader(sys.modules["pandas"].Series(value, copy=False).to_frame())
    if is_a("polars", "DataFrame"):
        return _PolarsReader(sys.modules["polars"].DataFrame.get_columns(value))
    if is_a("polars", "Series"):
        return _PolarsReader(sys.modules["polars"].Series.to_frame(value).get_columns())
    if is_a("pyarrow", "Table", "RecordBatch"):
        return _ArrowReader(value)
    if is_a("pyarrow", "Array", "ChunkedArray"):
        return _ArrowReader(sys.modules["pyarrow"].table({"values": value}))
    return None


def _frequent(pairs: Any) -> list[tuple[str, int]]:
    return [(cell_text(value), int(count)) for value, count in pairs if count]


class _PandasReader(TableReader):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.row_count = len(frame)
        self.names = [column_name(name) for name in frame.columns]
        self.types = [str(dtype) for dtype in frame.dtypes]
        index = frame.index
        if type(index).__name__ != "RangeIndex" and len(index):
            names = ", ".join(column_name(name) for name in index.names if name is not None)
            ends = f"first {cell_text(index[0])}, last {cell_text(index[-1])}"
            self.note = f"Its index: {names or 'unnamed'} ({index.dtype}), {ends}."

    def first_values(self, index: int, count: int) -> list[str]:
        return [cell_text(value) for value in self._frame.iloc[:count, index]]

    def positions(self, rows: list[int]) -> Any:
        return sys.modules["numpy"].array(rows)

    def facts(self, index: int, sample: Any) -> dict[str, Any]:
        column = self._frame.iloc[:, index]
        facts: dict[str, Any] = {"missing": int(column.isna().sum())}
        part = column if sample is None else column.take(sample)
        if self.types[index] == "object":
            kinds = set(map(type, part.dropna().to_numpy()))
            facts["holds"] = sorted(kind.__name__ for kind in kinds)[:5]
            if not all(map(is_plain_type, kinds)):
                return facts
            if facts["holds"] in (["date"], ["Decimal"]):
                facts["range"] = self._range(column.dropna())
        elif column.dtype.kind in "iufmM" or self.types[index].startswith("period"):
            facts["range"] = self._range(column)
        counts = part.value_counts(sort=False)
        facts["distinct"] = int((counts > 0).sum())
        facts["frequent"] = _frequent(counts.nlargest(FREQUENT_VALUES).items())
        return facts

    def _range(self, column: Any) -> list[str]:
        return [cell_text(column.min()), cell_text(column.max())]


class _PolarsReader(TableReader):
    def __init__(self, columns: list[Any]) -> None:
        self._columns = columns
        self.row_count = len(columns[0]) if columns else 0
        self.names = [column_name(column.name) for column in columns]
        self.types = [str(column.dtype) for column in columns]

    def first_values(self, index: int, count: int) -> list[str]:
        return [cell_text(value) for value in self._columns[index].head(count).to_list()]

    def positions(self, rows: list[int]) -> Any:
        return sys.modules["polars"].Series(rows)

    def facts(self, index: int, sample: Any) -> dict[str, Any]:
        column = self._columns[index]
        facts: dict[str, Any] = {"missing": column.null_count()}
        if column.dtype.is_nested() or self.types[index] in ("Object", "Null"):
            return facts
        if column.dtype.is_float():
            facts["nan"] = column.is_nan().sum()
        if column.dtype.is_numeric() or column.dtype.is_temporal():
            facts["range"] = [cell_text(column.min()), cell_text(column.max())]
        part = column if sample is None else column.gather(sample)
        counts = part.drop_nulls().alias("value").value_counts(sort=True)
        facts["distinct"] = len(counts)
        facts["frequent"] = _frequent(counts.head(FREQUENT_VALUES).rows())
        return facts


class _ArrowReader(TableReader):
    def __init__(self, table: Any) -> None:
        self._table = table
        self.row_count = table.num_rows
        self.names = [column_name(name) for name in table.schema.names]
        self.types = [str(kind) for kind in table.schema.types]

    def first_values(self, index: int, count: int) -> list[str]:
        return [cell_text(value) for value in self._table.column(index)[:count].to_pylist()]

    def positions(self, rows: list[int]) -> Any:
        return sys.modules["pyarrow"].array(rows)

    def facts(self, index: int, sample: Any) -> dict[str, Any]:
        compute, types = importlib.import_module("pyarrow.compute"), sys.modules["pyarrow"].types
        column = self._table.column(index)
        facts: dict[str, Any] = {"missing": column.null_count}
        if types.is_nested(column.type) or types.is_null(column.type):
            return facts
        if types.is_floating(column.type):
            facts["nan"] = compute.sum(compute.is_nan(column)).as_py()
        # Arrow cannot count a string view, or find the least of durations, without a cast.
        if str(column.type) == "string_view":
            column = column.cast("large_string")
        ordered = (types.is_integer, types.is_floating, types.is_decimal, types.is_temporal)
        if any(is_kind(column.type) for is_kind in ordered):
            ends = compute.min_max(
                column.cast("int64") if types.is_duration(column.type) else column
            )
            facts["range"] = [cell_text(end.cast(column.type).as_py()) for end in ends.values()]
        part = column if sample is None else column.take(sample)
        counts = compute.value_counts(part.drop_null())
        order = compute.array_sort_indices(counts.field("counts"), order="descending")
        most = counts.take(order[:FREQUENT_VALUES]).to_pylist()
        facts["distinct"] = len(counts)
        facts["frequent"] = _frequent((one["values"], one["counts"]) for one in most)
        return facts
