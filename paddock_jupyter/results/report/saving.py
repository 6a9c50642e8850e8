"""Writes a report beside its notebook, in place of nothing but an earlier report."""

from itertools import count
from pathlib import Path
from uuid import uuid4

# The template begins with this.
_BEGINNING = b'<!doctype html>\n<html lang="en" data-generator="Paddock report">'


def save_report(notebook: Path, html: bytes) -> Path:
    """Returns the file. If another file has its name, it gets a number. This blocks."""
    draft = notebook.with_name(f".paddock-{uuid4().hex}")
    try:
        draft.write_bytes(html)
        return draft.replace(_claim_name(notebook))
    finally:
        draft.unlink(missing_ok=True)


def _claim_name(notebook: Path) -> Path:
    numbers = count(2)
    file = notebook.with_name(f"{notebook.stem}.report.html")
    while not _is_report(file):
        try:
            file.touch(exist_ok=False)
            break
        except FileExistsError:
            file = notebook.with_name(f"{notebook.stem}.report-{next(numbers)}.html")
    return file


def _is_report(file: Path) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    try:
        with file.open("rb") as opened:
            return opened.read(len(_BEGINNING)) == _BEGINNING
    except OSError:
        return False
