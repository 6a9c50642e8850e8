"""Which of a notebook's results are still true."""

from typing import Literal

from paddock_jupyter.protocol.base import Model

CellStateName = Literal["fresh", "edited", "stale", "not_run", "unknown"]


class CellStatus(Model):
    """`reason` is a phrase with no full stop, with names in backticks. A fresh cell has none."""

    id: str
    state: CellStateName
    reason: str


class NotebookStatus(Model):
    """The states of the code cells, in order. `note` says what cannot be known, if anything.

    `checksum` lets a browser tab tell whether these states are about its own copy of the notebook.
    """

    cells: list[CellStatus]
    can_run_stale: bool
    is_running_stale: bool
    note: str
    checksum: int


class StaleRun(Model):
    """How Run stale cells ended."""

    summary: str
    failed_cell_id: str | None


class SavedReport(Model):
    """`path` is the HTML file's, from the Jupyter root."""

    path: str
    has_warnings: bool
