"""Keeps the last check from the top of each notebook, in one small file."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.notebooks import CheckFinding


class StoredCheck(Model):
    """`at` is in seconds since 1970, and `fingerprint` identifies what the notebook held."""

    at: float
    fingerprint: str
    summary: str
    findings: list[CheckFinding]


class CheckFiles:
    """Its methods block. A check that is lost or damaged counts as never made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, notebook: Path) -> StoredCheck | None:
        try:
            return StoredCheck.model_validate_json(self._file_of(notebook).read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, notebook: Path, check: StoredCheck) -> None:
        # Only the verdicts are kept, and nothing that a cell printed.
        verdicts = [
            finding.model_copy(update={"error": "", "old": "", "new": ""})
            for finding in check.findings
        ]
        text = check.model_copy(update={"findings": verdicts}).to_json()
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._file_of(notebook).write_text(text, encoding="utf-8")

    def rename(self, old: Path, new: Path) -> None:
        with suppress(OSError):
            self._file_of(old).replace(self._file_of(new))

    def _file_of(self, notebook: Path) -> Path:
        return self._folder / f"{hashlib.sha256(os.fsencode(notebook)).hexdigest()}.json"
