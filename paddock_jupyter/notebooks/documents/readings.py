"""A notebook as it was just read, together with the place that a change to it must go to."""

from dataclasses import dataclass

from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.documents.tabs import Tab
from paddock_jupyter.notebooks.documents.versions import SavedVersion


@dataclass(frozen=True)
class InTab:
    snapshot: Snapshot
    tab: Tab
    path: str
    version: int
    is_trusted: bool


@dataclass(frozen=True)
class InFile:
    snapshot: Snapshot
    saved: SavedVersion
    # The saved notebook with the changes that have not been saved yet.
    draft: StoredNotebook


Reading = InTab | InFile
