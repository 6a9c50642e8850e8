"""Identifies a notebook's cells and outputs, so that a check counts only for what was checked."""

import hashlib
import json
from contextlib import suppress

from paddock_jupyter.notebooks.charts.equality import as_in_browser, plotly_without_view
from paddock_jupyter.notebooks.charts.finding import PLOTLY_TYPE, looks_like_chart
from paddock_jupyter.notebooks.checks.findings import tags_of
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.protocol.notebooks import Json


def fingerprint(notebook: Snapshot) -> str:
    """It is not changed by opening or saving the notebook, or by a tab that draws its charts.

    `notebook` must have been read with `whole=True`. This blocks.
    """
    digest = hashlib.sha256()
    for cell in notebook.cells:
        if cell.source.strip() or cell.outputs:
            outputs = [_contents(output) for output in cell.outputs]
            parts = [cell.index, cell.type, cell.source, tags_of(cell), outputs]
            digest.update(json.dumps(parts, sort_keys=True).encode())
    return digest.hexdigest()


def _contents(output: Json) -> object:
    data = dict(output.get("data") or {})
    if looks_like_chart(data):
        data.pop("image/png", None)
    with suppress(
        AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError
    ):
        if PLOTLY_TYPE in data:
            data[PLOTLY_TYPE] = plotly_without_view(data[PLOTLY_TYPE])
        data = as_in_browser(data)
    return [data, *(output.get(key) for key in ("name", "text", "ename", "evalue"))]
