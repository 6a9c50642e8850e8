"""A notebook file's text, cut into cells, so that a change rewrites only what it changes."""

import copy
import json
from contextlib import suppress
from dataclasses import dataclass

import nbformat
from nbformat import NotebookNode, v4

from paddock_jupyter.notebooks.documents.json_text import Layout, Span, members
from paddock_jupyter.notebooks.documents.readable import as_object, readable_cell
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.notebooks import Json

_FIRST_MINOR_WITH_IDS = 5
_BYTE_ORDER_MARK = "\ufeff"
_CELL_DEPTH = 2
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, nbformat.ValidationError)


@dataclass(frozen=True)
class _StoredCell:
    # The white space between the cell and a comma before it.
    gap: str
    text: str
    node: NotebookNode

    @classmethod
    def parse(cls, gap: str, text: str) -> "_StoredCell":
        return cls(gap, text, _as_jupyter_reads(json.loads(text)))


class StoredNotebook:
    """A parsed notebook file. It is never modified: a change gives a new one. Every method blocks.

    The two share their other cells, so the cost of a change does not depend on those.
    """

    def __init__(self, text: str, name: str) -> None:
        self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        try:
            self._parse(text.removeprefix(_BYTE_ORDER_MARK))
        except (*_MALFORMED, RecursionError) as error:
            is_json = not isinstance(error, json.JSONDecodeError)
            fault = f"is not a notebook ({error!r})" if is_json else f"is not valid JSON ({error})"
            raise NotebookError(f"“{name}” {fault}. It was left as it is.") from None

    @property
    def notebook(self) -> NotebookNode:
        """The notebook as Jupyter reads it. Its cells and metadata must not be modified."""
        return NotebookNode({**self._fields, "cells": [cell.node for cell in self._cells]})

    @property
    def metadata(self) -> Json:
        return as_object(self._fields["metadata"])

    @property
    def has_cell_ids(self) -> bool:
        minor = self._fields.get("nbformat_minor")
        return isinstance(minor, int) and minor >= _FIRST_MINOR_WITH_IDS

    def cell(self, index: int) -> Json:
        return self._cells[index].node

    def text(self) -> str:
        start, end = self._frame[: self._cells_at], self._frame[self._cells_at :]
        parts = [self._mark, start]
        for cell in self._cells:
            parts += [cell.gap, cell.text, ","]
        if self._cells:
            parts[2] = self._before_cells
            parts[-1] = self._after_cells
        return "".join([*parts, end])

    def changed(self, change: wire.Change) -> "StoredNotebook":
        cells = list(self._cells)
        match change:
            case wire.InsertCell():
                cells.insert(change.index, self._new_cell(self._fields_of(change)))
            case wire.EditCell():
                cell, lines = cells[change.index], change.source.splitlines(keepends=True)
                is_one_string = isinstance(json.loads(cell.text).get("source"), str)
                source = change.source if is_one_string else lines
                cells[change.index] = self._with_fields(cell, {"source": source})
            case wire.MoveCell():
                cells.insert(change.to, cells.pop(change.index))
            case wire.DeleteCell():
                del cells[change.index]
            case wire.SetKernel():
                return self._with_kernel(change)
            case wire.SetOutputs():
                ran = _as_jupyter_writes({"cell_type": "code", "outputs": change.outputs})
                fields = {"execution_count": change.execution_count, "outputs": ran["outputs"]}
                cells[change.index] = self._with_fields(cells[change.index], fields)
        return self._with(cells)

    def with_cells(self, nodes: list[Json]) -> "StoredNotebook":
        """The notebook with these cells. Those that it has already keep their text."""
        known = {(str(cell.node.get("id")), cell.node.source): cell for cell in self._cells}
        cells = []
        for node in nodes:
            cell = known.get((str(node.get("id")), node["source"]))
            cells.append(cell if cell and cell.node == node else self._new_cell(node))
        return self._with(cells)

    def with_metadata(self, metadata: Json) -> "StoredNotebook":
        changed = copy.copy(self)
        changed._set_frame(self._layout.with_members(self._frame, {"metadata": metadata}, 0))
        return changed

    def _with_kernel(self, change: wire.SetKernel) -> "StoredNotebook":
        fields = {"kernelspec": dict(sorted(change.kernelspec.items()))}
        if change.language_info:
            fields["language_info"] = change.language_info
        old = members(self._frame).get("metadata")
        if old is None or not old.value or not isinstance(old.value, dict):
            return self.with_metadata(fields)
        written = self._layout.with_members(self._frame[old.start : old.end], fields, 1)
        changed = copy.copy(self)
        changed._set_frame(self._frame[: old.start] + written + self._frame[old.end :])
        return changed

    def _parse(self, text: str) -> None:
        found = members(text, split="cells")
        if found["nbformat"].value < v4.nbformat:
            text = _upgraded(text)
            found = members(text, split="cells")
        array = found["cells"]
        if not isinstance(array.value, list):
            raise TypeError("its cells must be a list")
        items: list[Span] = array.value
        self._layout = Layout.of(text)
        self._cells = []
        for item in items:
            gap = self._layout.before_item(_CELL_DEPTH)
            if item is not items[0]:
                gap = text[text.rindex(",", 0, item.start) + 1 : item.start]
            node = _as_jupyter_reads(item.value)
            self._cells.append(_StoredCell(gap, text[item.start : item.end], node))
        self._before_cells = self._layout.line_break(_CELL_DEPTH)
        self._after_cells = self._layout.line_break(1)
        if items:
            self._before_cells = text[array.start + 1 : items[0].start]
            self._after_cells = text[items[-1].end : array.end - 1]
        self._set_frame(f"{text[: array.start]}[]{text[array.end :]}")

    def _set_frame(self, frame: str) -> None:
        """The frame is the file's text with an empty list of cells."""
        found = members(frame)
        fields = {key: span.value for key, span in found.items()}
        self._frame = frame
        self._cells_at = found["cells"].start + 1
        self._fields = v4.to_notebook(fields | {"metadata": as_object(fields.get("metadata"))})

    def _with(self, cells: list[_StoredCell]) -> "StoredNotebook":
        changed = copy.copy(self)
        changed._cells = cells
        return changed

    def _with_fields(self, cell: _StoredCell, fields: Json) -> _StoredCell:
        return _StoredCell.parse(
            cell.gap, self._layout.with_members(cell.text, fields, _CELL_DEPTH)
        )

    def _new_cell(self, fields: Json) -> _StoredCell:
        written = self._layout.dump(_as_jupyter_writes(fields), _CELL_DEPTH)
        return _StoredCell.parse(self._layout.before_item(_CELL_DEPTH), written)

    def _fields_of(self, change: wire.InsertCell) -> Json:
        cell: Json = {"cell_type": change.cell_type, "source": change.source}
        if self.has_cell_ids:
            cell["id"] = change.cell_id
        if change.cell_type == "code":
            cell |= {"execution_count": None, "outputs": []}
        return cell


def empty_notebook(kernelspec: Json) -> str:
    return f"{v4.writes(v4.new_notebook(metadata={'kernelspec': kernelspec}))}\n"


def _upgraded(text: str) -> str:
    """Upgrade an old format as Jupyter does on opening it.

    The random cell ids are dropped, since they would differ at each reading.
    """
    upgraded = nbformat.reads(text, as_version=v4.nbformat)
    upgraded.nbformat_minor = _FIRST_MINOR_WITH_IDS - 1
    for cell in upgraded.cells:
        cell.pop("id", None)
    return f"{v4.writes(upgraded)}\n"


def _as_jupyter_reads(cell: Json) -> NotebookNode:
    """A notebook's signature covers exactly this form, if Jupyter can read the cell at all."""
    node: NotebookNode
    with suppress(*_MALFORMED):
        node = v4.to_notebook({"metadata": {}, "cells": [cell]}).cells[0]
        if isinstance(node["source"], str) and isinstance(node["cell_type"], str):
            return node
    node = nbformat.from_dict(readable_cell(cell))
    return node


def _as_jupyter_writes(fields: Json) -> Json:
    """A cell's fields, with their keys sorted and their text as lists of lines."""
    holder = nbformat.from_dict({"metadata": {}, "cells": [{"metadata": {}, **fields}]})
    cell: Json = json.loads(v4.writes(holder))["cells"][0]
    return cell
