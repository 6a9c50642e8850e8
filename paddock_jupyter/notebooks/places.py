"""Where a notebook is, as the disk knows it and as Jupyter does."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Place:
    """`file` has no links, and identifies the notebook.

    `path` is from the Jupyter root. It is None where Jupyter cannot see, as in a scratch folder.
    """

    file: Path
    path: str | None

    @property
    def name(self) -> str:
        return self.file.name


@dataclass(frozen=True)
class Places:
    root: Path
    scratch: Path

    def of(self, spelled: Path | str) -> Place:
        """From an absolute path, or one from the Jupyter root. Blocks."""
        plain = Path(os.path.normpath(self.root / spelled))
        file = Path(os.path.realpath(plain))
        seen_as = next((path for path in (plain, file) if path.is_relative_to(self.root)), None)
        if seen_as is None or file.is_relative_to(self.scratch):
            return Place(file, None)
        return Place(file, seen_as.relative_to(self.root).as_posix())
