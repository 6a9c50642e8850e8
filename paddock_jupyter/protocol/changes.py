"""Changes to files and variables, as the panel shows them."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model

Status = Literal["added", "modified", "deleted", "renamed"]


class ChangedFile(Model):
    path: str
    status: Status
    old_path: str | None = None


class ChangeList(Model):
    """`count` is the number of changed files. `files` may list only the first of them."""

    files: list[ChangedFile]
    count: int


class Review(ChangeList):
    is_repository: bool
    branch: str | None = None


class DiffLine(Model):
    """One line of a diff.

    `number` is the old line number for a removed line, and the new one for any other. The mark "@"
    stands for lines that are left out.
    """

    mark: Literal["+", "-", " ", "@"]
    number: int
    text: str


class TextPart(Model):
    text: str
    differs: bool


class Shown(Model):
    """A cell's outputs, or a picture file. Each picture is a `data:` URL.

    `parts` is the text as it is set beside the other version. Of a long text, it has the lines that
    differ. `differing_pictures` are indexes into `pictures`.
    """

    text: str = ""
    parts: list[TextPart] = Field(default_factory=list)
    pictures: list[str] = Field(default_factory=list)
    differing_pictures: list[int] = Field(default_factory=list)


class Difference(Model):
    """`before` and `after` are given only where they differ."""

    note: str = ""
    lines: list[DiffLine] = Field(default_factory=list)
    before: Shown | None = None
    after: Shown | None = None


class CellDiff(Difference):
    """`number` is the old position of a deleted cell, and the new position of any other.

    `revert_key` names this change in a request to revert it. It is null for a cell that only moved.
    """

    number: int
    cell_id: str | None
    status: Status
    is_output_only: bool = False
    revert_key: str | None = None


class CellRevertPlan(Model):
    """How the cell now stands to the diff. `number` is null if it is not in the notebook.

    `seen` identifies its present content, which is all that the revert may replace.
    """

    state: Literal["as_shown", "changed_since", "run_since", "reverted"]
    number: int | None
    source: str
    seen: str


class FileDiff(Difference):
    cells: list[CellDiff] = Field(default_factory=list)


class Restoration(Model):
    """What a rewind would do to one file. `doubt` says why it may undo someone else's work."""

    path: str
    action: Literal["restore", "delete", "bring back"]
    doubt: str = ""


class LeftOut(Model):
    path: str
    reason: str
    has_changed: bool


class VariableRestoration(Model):
    """What a rewind would do to one variable of the notebook at `path`.

    `doubt` says why that may undo someone else's work. `note` is anything else worth knowing.
    """

    path: str
    name: str
    action: Literal["restore", "delete", "bring back"]
    doubt: str = ""
    note: str = ""


class VariableLeftOut(Model):
    path: str
    name: str
    reason: str


class VariablePlan(Model):
    """`kernel_settings` are random generators and libraries' options, under names for the user.

    Each of `variable_notes` is a sentence on why a kernel's variables cannot be restored.
    """

    variables: list[VariableRestoration] = Field(default_factory=list)
    variables_left_out: list[VariableLeftOut] = Field(default_factory=list)
    kernel_settings: list[VariableRestoration] = Field(default_factory=list)
    variable_notes: list[str] = Field(default_factory=list)


class RewindPlan(VariablePlan):
    files: list[Restoration]
    left_out: list[LeftOut]


class RestoreOffer(Model):
    """A snapshot from an earlier life of a notebook's kernel. `at` is in milliseconds since 1970.

    `replaces` are the variables in it that cells have made anew in the present kernel.
    """

    snapshot: str
    at: int
    variables: list[str]
    variables_left_out: list[VariableLeftOut]
    replaces: list[str]


class RestoreStatus(Model):
    offer: RestoreOffer | None


class RestoredVariables(Model):
    variables: list[str]
    variables_left_out: list[VariableLeftOut]


class RewindableSteps(Model):
    """The ids of the chat's turns and rewinds whose checkpoints have not been deleted."""

    ids: list[str]


class PullRequestPlan(Model):
    """What a pull request would publish.

    `branch` is null if a new branch is needed. `commits` are those that the remote lacks. `missing`
    says what must be set up first.
    """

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
    """What removing a chat's worktree would lose. It is kept if a fork shares it (`is_shared`)."""

    files: int = 0
    commits: int = 0
    is_shared: bool = False
