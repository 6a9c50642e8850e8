"""What passes between the server and a browser tab that has notebooks open."""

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


Change = InsertCell | EditCell | MoveCell | DeleteCell | SetOutputs


class TabHello(Model):
    type: Literal["hello"] = "hello"


class ReadNotebook(Model):
    """Unless `whole`, the outputs come without their contents."""

    type: Literal["read"] = "read"
    id: int = 0
    path: str
    whole: bool


class ChangeNotebook(Model):
    """`version` is that of the reading in which the change's index was counted."""

    type: Literal["change"] = "change"
    id: int = 0
    path: str
    version: int
    change: Change


class SaveNotebook(Model):
    type: Literal["save"] = "save"
    id: int = 0
    path: str


class LookAtFile(Model):
    """An agent did something that may have changed the file."""

    type: Literal["look"] = "look"
    path: str


class Mark(Model):
    """An agent's change to a cell that the user has not kept yet. `before` is null for a new one.

    `message_id` and `seq` are those of the message that began the turn.
    """

    cell_id: str
    before: str | None
    after: str
    diff: list[str]
    chat_id: str
    message_id: str
    seq: int


class AgentsWork(Model):
    """`written` is the file's time of change when Paddock's tools last saved it, if they have."""

    type: Literal["work"] = "work"
    path: str
    written: str | None
    marks: list[Mark]


class Checked(Model):
    """The end of a check from the top. `cell_number`, from 1, is where it found a fault."""

    type: Literal["checked"] = "checked"
    path: str
    passed: bool
    summary: str
    details: str = ""
    cell_number: int | None = None


TabRequest = ReadNotebook | ChangeNotebook | SaveNotebook
TabFrame = Annotated[
    TabHello | TabRequest | LookAtFile | AgentsWork | Checked | Heartbeat | Refused,
    Field(discriminator="type"),
]


class HeldNotebook(Command):
    path: str
    dirty: bool


class Holding(Command):
    """All that the tab has open. It is sent again on each change, and when the tab gets focus."""

    type: Literal["holding"]
    notebooks: list[HeldNotebook]


class TabAnswer(Command):
    """`stale` says that nothing was done, as the notebook is no longer as it was read."""

    type: Literal["answer"]
    id: int
    error: str = ""
    stale: bool = False
    version: int = 0
    notebook: Json | None = None


class DropMark(Command):
    type: Literal["drop_mark"]
    path: str
    cell_id: str


class CheckFromTop(Command):
    type: Literal["start_check", "cancel_check"]
    path: str


class FromTab(Command):
    message: Holding | TabAnswer | DropMark | CheckFromTop
