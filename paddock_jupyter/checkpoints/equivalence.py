"""Tells a person's change to a notebook from what Lab writes by itself. Everything here blocks."""

from typing import Any

from paddock_jupyter.checkpoints.objects import Entry, Objects
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.errors import NotebookError

# Lab writes these when a notebook is opened, its kernel starts or the view changes.
_AUTOMATIC_METADATA = {"kernelspec", "language_info", "widgets", "orig_nbformat"}
_AUTOMATIC_CELL_METADATA = {"trusted", "collapsed", "scrolled", "jupyter", "execution"}
# Lab's property inspector writes these defaults into a cell when it is merely shown.
_DEFAULT_CELL_METADATA = {"editable": True, "tags": [], "slideshow": {"slide_type": ""}}


def hold_same_work(path: str, one: Entry | None, other: Entry | None, objects: Objects) -> bool:
    """Whether two versions of a path are equal, apart from what Lab wrote by itself."""
    if one == other:
        return True
    if not (one and other and one.kind == other.kind == "file" and one.mode == other.mode):
        return False
    if not path.lower().endswith(".ipynb"):
        return False
    try:
        return _work_in(objects.get(one.ref)) == _work_in(objects.get(other.ref))
    except (NotebookError, UnicodeError):
        return False


def _work_in(content: bytes) -> tuple[dict[str, Any], list[tuple[object, ...]]]:
    notebook = StoredNotebook(content.decode("utf-8-sig"), "").notebook
    metadata = {k: v for k, v in notebook.metadata.items() if k not in _AUTOMATIC_METADATA}
    # Lab gives an empty notebook one empty cell.
    cells = [cell for cell in notebook.cells if cell["source"] or cell.get("outputs")]
    return metadata, list(map(_work_in_cell, cells))


def _work_in_cell(cell: dict[str, Any]) -> tuple[object, ...]:
    metadata = {
        key: value
        for key, value in cell["metadata"].items()
        if key not in _AUTOMATIC_CELL_METADATA and value != _DEFAULT_CELL_METADATA.get(key)
    }
    attachments = cell.get("attachments") or None
    return cell["cell_type"], cell["source"], cell.get("outputs"), attachments, metadata
