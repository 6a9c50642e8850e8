"""The name and the text of a variant's notebook. Everything here blocks."""

import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

import nbformat

from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.documents.stored import StoredNotebook, empty_notebook
from paddock_jupyter.protocol.notebooks import Json

_NUMBER = re.compile(r"-variant-\d+$")
_NUMBER_IN_TITLE = re.compile(r" \(variant \d+\)$")


def free_names(original: Path, taken: Collection[Path]) -> Iterator[Path]:
    """Yield `NAME-variant-1.ipynb` and so on, beside the original.

    A name is passed over if any file has its stem, since Jupytext might pair the two.
    """
    stem = _NUMBER.sub("", original.stem)
    siblings = [file.name.lower() for file in original.parent.iterdir()]
    for number in count(1):
        file = original.with_name(f"{stem}-variant-{number}.ipynb")
        prefix = f"{file.stem.lower()}."
        if file not in taken and not any(name.startswith(prefix) for name in siblings):
            yield file


def copy_of(notebook: Snapshot, metadata: Json, kernelspec: Json) -> StoredNotebook:
    """Every cell of the copy stores its id, even if the original's file has no ids."""
    # Without Jupytext's metadata, the copy is not paired just because the original is.
    kept = {name: value for name, value in metadata.items() if name != "jupytext"}
    empty = StoredNotebook(empty_notebook(kernelspec), notebook.name)
    cells = [nbformat.from_dict(cell.as_json(with_id=True)) for cell in notebook.cells]
    return empty.with_cells(cells).with_metadata(kept | {"kernelspec": kernelspec})


def chat_title(parent_title: str, copy: Path) -> str:
    """For example, "Late flights (variant 2)"."""
    number = copy.stem.rpartition("-")[2]
    return f"{_NUMBER_IN_TITLE.sub('', parent_title)} (variant {number})"
