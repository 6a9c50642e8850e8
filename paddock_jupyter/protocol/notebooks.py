"""What passes between the server and a browser tab that has notebooks or other files open."""

from typing import Annotated, Any, Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.commands import Command
from paddock_jupyter.protocol.frames import Heartbeat, Refused

Json = dict[str, Any]


class InsertCell(Model):
    type: Literal["insert"] = "insert"
    index: int
    cell_id: str
    cell_type: Literal["code", "markdown", "raw"]
    source: str


class EditCell(Model):
    """`expected` is the source that it replaces."""

    type: Literal["edit"] = "edit"
    index: int
    expected: str
    source: str


class MoveCell(Model):
    """`to` is the index that the cell ends at."""

    type: Literal["move"] = "move"
    index: int
    to: int


class DeleteCell(Model):
    type: Literal["delete"] = "delete"
    index: int
    expected: str


class SetOutputs(Model):
    type: Literal["outputs"] = "outputs"
    index: int
    outputs: list[Json]
    execution_count: int | None
    running: bool


class SetKernel(Model):
    """The notebook's session now has this kernel. An empty `language_info` keeps the old one."""

    type: Literal["kernel"] = "kernel"
    kernel_id: str
    kernelspec: dict[str, str]
    language_info: Json


Change = InsertCell | EditCell | MoveCell | DeleteCell | SetOutputs | SetKernel


class TabHello(Model):
    type: Literal["hello"] = "hello"


class ReadNotebook(Model):
    """Unless `whole`, the outputs come without their contents.

    Unless `as_shown`, the tab first merges in any changes that were made to the file.
    """

    type: Literal["read"] = "read"
    id: int = 0
    path: str
    whole: bool
    as_shown: bool


class ChangeNotebook(Model):
    """`version` is the notebook's version in the reading that the change was planned on."""

    type: Literal["change"] = "change"
    id: int = 0
    path: str
    version: int
    change: Change


class SaveNotebook(Model):
    type: Literal["save"] = "save"
    id: int = 0
    path: str


class SaveEditor(Model):
    """Asks to save a text editor's edits, unless the file has changed on disk."""

    type: Literal["save_editor"] = "save_editor"
    id: int = 0
    path: str


class FileDeleted(Model):
    """A rewind or a discard deleted the file."""

    type: Literal["deleted"] = "deleted"
    path: str


class UndoFailed(Model):
    type: Literal["undo_failed"] = "undo_failed"
    message: str


class LookAtFile(Model):
    """An agent did something that may have changed the file."""

    type: Literal["look"] = "look"
    path: str


class Mark(Model):
    """An agent's change to a cell, which the user has not yet accepted.

    `before` is null for a new cell. `message_id` and `seq` identify the message that began the
    turn.
    """

    cell_id: str
    before: str | None
    after: str
    diff: list[str]
    chat_id: str
    message_id: str
    seq: int


class AgentsWork(Model):
    """What agents did in a notebook.

    `written` is the file's modification time after Paddock's tools last saved it, or null if they
    never have.
    """

    type: Literal["work"] = "work"
    path: str
    written: str | None
    marks: list[Mark]


FindingKind = Literal["failed", "different", "not_compared", "skipped"]


class CheckFinding(Model):
    """What a check found in one cell. `why` is a sentence. Each of the texts may be empty."""

    kind: FindingKind
    cell_id: str
    cell_number: int
    why: str
    error: str = ""
    old: str = ""
    new: str = ""


class Checked(Model):
    """The result of a check from the top. `findings` has the failures first.

    `details` and `cell_number`, which counts from 1, are those of the first failure or difference.
    """

    type: Literal["checked"] = "checked"
    path: str
    passed: bool
    summary: str
    details: str = ""
    cell_number: int | None = None
    findings: list[CheckFinding] = Field(default_factory=list)


TabRequest = ReadNotebook | ChangeNotebook | SaveNotebook | SaveEditor
TabFrame = Annotated[
    TabHello
    | TabRequest
    | LookAtFile
    | FileDeleted
    | AgentsWork
    | UndoFailed
    | Checked
    | Heartbeat
    | Refused,
    Field(discriminator="type"),
]


class HeldFile(Command):
    path: str
    dirty: bool


class Holding(Command):
    """Lists the tab's open files. It is sent on each change, and when the tab gets focus."""

    type: Literal["holding"]
    notebooks: list[HeldFile]
    editors: list[HeldFile] = Field(default_factory=list)


class TabAnswer(Command):
    """`stale` says that nothing was done, as the notebook is no longer as it was read."""

    type: Literal["answer"]
    id: int
    error: str = ""
    stale: bool = False
    version: int = 0
    notebook: Json | None = None
    # Whether Lab trusts every code cell of the notebook that was read.
    is_trusted: bool = False


class MarkCommand(Command):
    """Keeps the changes, undoes them, or hides the marks of those undone in another way."""

    type: Literal["drop_mark", "undo_mark", "hide_mark"]
    path: str
    cell_ids: list[str]


class UserEdited(Command):
    """The user edited the notebook while an agent's cell was running, so it should be saved."""

    type: Literal["edited"]
    path: str


class CheckFromTop(Command):
    type: Literal["start_check", "cancel_check"]
    path: str


class FromTab(Command):
    message: Holding | TabAnswer | MarkCommand | UserEdited | CheckFromTop
