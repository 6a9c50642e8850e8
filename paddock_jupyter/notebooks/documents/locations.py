"""Where a notebook is, as the disk knows it and as Jupyter does."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class NotebookLocation:
    """Where one notebook is.

    `file` is absolute with its links resolved, and identifies the notebook. `path` is relative to
    the Jupyter root. It is None where Jupyter cannot see the file, as in a scratch folder.
    """

    file: Path
    path: str | None

    @property
    def name(self) -> str:
        return self.file.name


@dataclass(frozen=True)
class NotebookLocator:
    root: Path
    scratch: Path

    def locate(self, given: Path | str) -> NotebookLocation:
        """Resolve a path that is absolute or relative to the Jupyter root. This blocks."""
        plain = Path(os.path.normpath(self.root / given))
        file = Path(os.path.realpath(plain))
        seen_as = next((path for path in (plain, file) if path.is_relative_to(self.root)), None)
        if seen_as is None or file.is_relative_to(self.scratch):
            return NotebookLocation(file, None)
        return NotebookLocation(file, seen_as.relative_to(self.root).as_posix())
