"""A notebook's JSON, changed in place, so that all but the change is written back as it was."""

import json
import re
from typing import Any

import nbformat
from nbformat import v4

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.protocol.notebooks import Json

_FIRST_MINOR_WITH_IDS = 5


class StoredNotebook:
    """Every method blocks, for as long as the notebook is large."""

    def __init__(self, text: str, name: str) -> None:
        try:
            self._json = _parse(text)
            self.notebook = self._joined()
        except (ValueError, TypeError, KeyError, AttributeError, nbformat.ValidationError) as error:
            is_json = not isinstance(error, json.JSONDecodeError)
            fault = f"is not a notebook ({error!r})" if is_json else f"is not valid JSON ({error})"
            raise NotebookError(f"“{name}” {fault}. It was left as it is.") from None
        layout = re.match(r"\W*?\{(\r?\n)([ \t]+)", text)
        self._newline, self._indent = layout.groups() if layout else ("\n", " ")
        self._ending = text[text.rfind("}") + 1 :]

    def apply(self, change: wire.Change) -> None:
        cells = self._json["cells"]
        match change:
            case wire.InsertCell():
                cells.insert(change.index, self._new_cell(change))
            case wire.EditCell():
                cell, lines = cells[change.index], change.source.splitlines(keepends=True)
                cell["source"] = change.source if isinstance(cell["source"], str) else lines
            case wire.MoveCell():
                cells.insert(change.to, cells.pop(change.index))
            case wire.DeleteCell():
                del cells[change.index]
            case wire.SetOutputs():
                ran = _as_jupyter_writes({"cell_type": "code", "outputs": change.outputs})
                cells[change.index]["outputs"] = ran["outputs"]
                cells[change.index]["execution_count"] = change.execution_count
        self.notebook = self._joined()

    def text(self) -> str:
        written = json.dumps(self._json, indent=self._indent, ensure_ascii=False)
        # Half an emoji, which UTF-8 cannot hold, is written as JSON's own escape.
        written = written.encode(errors="backslashreplace").decode()
        return written.replace("\n", self._newline) + self._ending

    def _joined(self) -> nbformat.NotebookNode:
        notebook: nbformat.NotebookNode = v4.to_notebook(self._json)
        for cell in notebook.cells:
            if not (isinstance(cell["source"], str) and isinstance(cell["cell_type"], str)):
                raise TypeError("a cell's source and type must be text")
        return notebook

    def _new_cell(self, change: wire.InsertCell) -> Json:
        cell: Json = {"cell_type": change.cell_type, "source": change.source}
        if self._json.get("nbformat_minor", 0) >= _FIRST_MINOR_WITH_IDS:
            cell["id"] = change.cell_id
        if change.cell_type == "code":
            cell |= {"execution_count": None, "outputs": []}
        return _as_jupyter_writes(cell)


def empty_notebook(kernelspec: Json) -> str:
    return f"{v4.writes(v4.new_notebook(metadata={'kernelspec': kernelspec}))}\n"


def _parse(text: str) -> Any:
    parsed = json.loads(text.encode())
    if parsed["nbformat"] >= v4.nbformat:
        return parsed
    # As Jupyter does on opening it, but without the random ids, which would differ at each reading.
    upgraded = nbformat.reads(text, as_version=v4.nbformat)
    upgraded.nbformat_minor = _FIRST_MINOR_WITH_IDS - 1
    for cell in upgraded.cells:
        cell.pop("id", None)
    return json.loads(v4.writes(upgraded))


def _as_jupyter_writes(fields: Json) -> Json:
    """A cell's fields, with their keys sorted and their text as lists of lines."""
    holder = nbformat.from_dict({"metadata": {}, "cells": [{"metadata": {}, **fields}]})
    cell: Json = json.loads(v4.writes(holder))["cells"][0]
    return cell
