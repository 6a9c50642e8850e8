"""The routes of Share as a report."""

import asyncio
from pathlib import PurePosixPath

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.results import SavedReport
from paddock_jupyter.results.report.saving import save_report
from paddock_jupyter.results.report.service import Report, make_report
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Download, Request
from paddock_jupyter.web.result_routes import document_at


async def get_report(backend: Backend, request: Request) -> Download:
    document = await document_at(backend, request.query.get("path", ""))
    name = f"{document.location.file.stem}.report.html"
    report = await _report_of(backend, document)
    return Download(name, "text/html; charset=utf-8", report.html, is_page=True)


async def write_report(backend: Backend, request: Request) -> SavedReport:
    path = commands.ChooseNotebook.parse(request.body).path
    document = await document_at(backend, path)
    report = await _report_of(backend, document)
    notebook = PurePosixPath(document.location.path or path)
    root = backend.notebooks.locator.root
    try:
        file = await asyncio.to_thread(save_report, root / notebook, report.html)
    except OSError as error:
        message = f"The report could not be saved beside the notebook: {error.strerror}."
        raise NotebookError(message) from None
    return SavedReport(path=str(notebook.with_name(file.name)), has_warnings=report.has_warnings)


async def _report_of(backend: Backend, document: Document) -> Report:
    return await make_report(document, backend.notebooks, backend.results, backend.evidence)
