"""The text files that Jupytext pairs with a notebook. Everything here blocks.

Jupytext is optional and slow to import, so each function imports what it needs.
"""

import ast
import copy
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from paddock_jupyter.notebooks.documents.cell_ids import CellIds
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol.notebooks import Json

IS_INSTALLED = find_spec("jupytext") is not None

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextFile:
    """One paired file, which may not exist yet. `format` and `config` are Jupytext's."""

    file: Path
    format: Json
    config: Any

    def text_of(self, stored: StoredNotebook) -> str:
        import jupytext

        with self._reporting_failure():
            return str(jupytext.writes(_copy_of(stored), dict(self.format), config=self.config))

    def merged_into(self, stored: StoredNotebook, text: str) -> StoredNotebook:
        """The notebook with the cells of this text and its own outputs, as Lab would open it."""
        import jupytext
        from jupytext.combine import combine_inputs_with_outputs

        # A text format may not hold a cell exactly, such as the blank lines at its end.
        if text == self.text_of(stored):
            return stored
        with self._reporting_failure():
            inputs = jupytext.reads(text, dict(self.format), config=self.config)
            # Jupytext gives these cells random ids, which would differ at each reading.
            for cell in inputs.cells:
                cell.pop("id", None)
            merged = combine_inputs_with_outputs(inputs, _copy_of(stored), dict(self.format))
            merged.metadata.get("jupytext", {}).pop("text_representation", None)
            if stored.has_cell_ids:
                for cell, cell_id in zip(merged.cells, CellIds().of(merged.cells), strict=True):
                    cell["id"] = cell_id
            return stored.with_cells(merged.cells).with_metadata(stored.metadata | merged.metadata)

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise NotebookError(
                f"Jupytext pairs this notebook with “{self.file.name}”, and cannot convert between "
                f"the two: {error!r}. Both were left as they are."
            ) from None


def paired_text_files(notebook: Path, metadata: Json, contents: Any) -> list[TextFile]:
    """A pairing that Jupytext cannot make sense of counts as none."""
    from jupytext.config import notebook_formats
    from jupytext.paired_paths import find_base_path_and_format, paired_paths

    try:
        config, path = _config_for(notebook, contents), str(notebook)
        formats = notebook_formats({"metadata": copy.deepcopy(metadata)}, config, path)
        _, own_format = find_base_path_and_format(path, formats)
        paths = paired_paths(path, own_format, formats)
    except Exception as error:
        _log.debug("Jupytext cannot pair %s: %r", notebook, error)
        return []
    return [
        TextFile(Path(path), fmt, config) for path, fmt in paths if fmt["extension"] != ".ipynb"
    ]


def _config_for(notebook: Path, contents: Any) -> Any:
    from jupytext import config

    file = config.find_jupytext_configuration_file(notebook.parent)
    if file and str(file).endswith(".py"):
        # Loading this file would run code that nobody approved, so Jupytext is given it as JSON.
        options = json.dumps(_literal_options(Path(file).read_bytes()))
        return config.load_jupytext_configuration_file(f"{file}.json", options)
    if file:
        return config.load_jupytext_configuration_file(file)
    # Jupytext's contents manager holds the options that were set in Jupyter's own configuration.
    return contents if isinstance(contents, config.JupytextConfiguration) else None


def _literal_options(program: bytes) -> Json:
    """The options that lines such as `c.formats = "ipynb,py"` set. Computed ones are left out."""
    options = {}
    for statement in ast.parse(program).body:
        match statement:
            case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="c"), attr=name)]):
                with suppress(ValueError):
                    options[name] = ast.literal_eval(statement.value)
    return options


def _copy_of(stored: StoredNotebook) -> NotebookNode:
    """Jupytext modifies the cells and the metadata that it is given, but not the outputs."""
    notebook = stored.notebook
    notebook["metadata"] = copy.deepcopy(notebook.metadata)
    notebook["cells"] = [
        NotebookNode({**cell, "metadata": copy.deepcopy(cell.metadata)}) for cell in notebook.cells
    ]
    return notebook
