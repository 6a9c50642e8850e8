"""Gathers what a report needs, and has a worker write the page."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from paddock_jupyter.notebooks.checks.fingerprint import fingerprint
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.notebooks.workers import run_in_worker
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.report import notices
from paddock_jupyter.results.service import Results

_MAX_SECONDS = 300


@dataclass(frozen=True)
class Report:
    html: bytes
    # Whether it tells its reader that some results are in doubt.
    has_warnings: bool


async def make_report(
    document: Document, notebooks: Notebooks, results: Results, evidence: Evidence
) -> Report:
    """Of the notebook as it is now, with any unsaved edits. It runs no cell."""
    claims = await evidence.in_markdown_of(document)
    notebook, is_trusted = await document.read_with_trust()
    assessed = await results.assess(document, notebook)
    check = await notebooks.checks.last(document)
    is_current = bool(check and check.fingerprint == await asyncio.to_thread(fingerprint, notebook))
    notes = notices.cell_notes(assessed, check if is_current else None, claims)
    at_top = [
        notices.on_check(check, is_current=is_current),
        *notices.on_states(assessed),
        *notices.on_errors(notebook),
        *notices.on_figures(notebook, claims),
    ]
    root, file = notebooks.locator.root, document.location.file
    arguments = {
        "name": Path(notebook.name).stem,
        "cells": [vars(cell) | {"notes": notes.get(cell.id, [])} for cell in notebook.cells],
        "language": notebook.language or "python",
        "is_trusted": is_trusted,
        "folder": str((root / (document.location.path or file)).parent),
        "root": str(root),
        "made_at": notices.as_date(datetime.now()),
        "notices": list(map(vars, at_top)),
    }
    try:
        html: str = await run_in_worker(f"{__package__}.page.write_page", arguments, _MAX_SECONDS)
    except NotebookError as error:
        raise NotebookError(f"The report could not be made. {error}") from None
    encoded = await asyncio.to_thread(html.encode, errors="replace")
    return Report(encoded, has_warnings=any(notice.is_warning for notice in at_top))
