"""Changes to files, as the panel shows them."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model

Status = Literal["added", "modified", "deleted", "renamed"]


class ChangedFile(Model):
    path: str
    status: Status
    old_path: str | None = None


class ChangeList(Model):
    """`count` is of all the files, of which the first are listed."""

    files: list[ChangedFile]
    count: int


class Review(ChangeList):
    is_repository: bool
    branch: str | None = None


class DiffLine(Model):
    """`number` is a removed line's before, and any other's after. "@" stands for lines left out."""

    mark: Literal["+", "-", " ", "@"]
    number: int
    text: str


class Shown(Model):
    """Outputs, or a picture file. Each picture is a `data:` address."""

    text: str = ""
    pictures: list[str] = Field(default_factory=list)


class Difference(Model):
    """`before` and `after` are given only where they differ."""

    note: str = ""
    lines: list[DiffLine] = Field(default_factory=list)
    before: Shown | None = None
    after: Shown | None = None


class CellDiff(Difference):
    """`number` is a deleted cell's before, and any other's after."""

    number: int
    cell_id: str | None
    status: Status


class FileDiff(Difference):
    cells: list[CellDiff] = Field(default_factory=list)


class Restoration(Model):
    """With a `doubt`, restoring the file may undo what someone else did."""

    path: str
    action: Literal["restore", "delete", "bring back"]
    doubt: str = ""


class LeftOut(Model):
    path: str
    reason: str
    has_changed: bool


class RewindPlan(Model):
    files: list[Restoration]
    left_out: list[LeftOut]


class PullRequestPlan(Model):
    """`branch` is null where a new one is needed. `commits` are those that the remote lacks."""

    missing: list[str]
    remote: str
    address: str
    branch: str | None
    base: str
    files: list[str]
    file_count: int
    commits: list[str]
    commit_count: int


class WorktreeState(Model):
    """What removing a chat's worktree would lose. One that `is_shared` with a fork stays."""

    files: int = 0
    commits: int = 0
    is_shared: bool = False
