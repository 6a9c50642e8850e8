"""What the server sends over the socket."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.events import Event
from paddock_jupyter.protocol.resources import Chat, Project, ServerOptions


class Hello(Model):
    """The first frame. `now` lets a browser with a wrong clock show true durations."""

    type: Literal["hello"] = "hello"
    now: int
    options: ServerOptions
    chats: list[Chat]
    projects: list[Project]
    reads: dict[str, int]


class ChatChanged(Model):
    type: Literal["chat"] = "chat"
    chat: Chat
    project: Project | None


class ChatDeleted(Model):
    type: Literal["deleted"] = "deleted"
    chat_id: str


class Read(Model):
    """This user has read the chat as far as `seq`. A chat that is marked unread has -1."""

    type: Literal["read"] = "read"
    chat_id: str
    seq: int


class ProjectMoved(Model):
    type: Literal["project"] = "project"
    project: Project


class NotesChanged(Model):
    type: Literal["notes"] = "notes"
    project_id: str


class Events(Model):
    """The events that directly follow the one numbered `after`."""

    type: Literal["events"] = "events"
    chat_id: str
    after: int
    events: list[Event]


class Page(Model):
    """Whole turns: the conversation's events after `after` and up to `through`.

    It also includes the results of those turns' background calls, even if they came after
    `through`.
    """

    after: int
    through: int
    events: list[Event]


class Latest(Model):
    """Replaces all that the client holds of the chat.

    Unless `after` is 0, there are older pages. It is sent when a client begins to watch, after a
    revert, and if the client holds text that was lost in a crash.
    """

    type: Literal["latest"] = "latest"
    chat_id: str
    after: int
    events: list[Event]


class OutputLine(Model):
    """For a progress bar, `progress` is from 0 to 1, and `text` is what stands beside the bar."""

    text: str
    progress: float | None = None


class RunningCell(Model):
    """The `position`th of the `total` cells that a call runs, or its throw-away code.

    `path` is from the Jupyter root, and null where Jupyter cannot open the notebook. `since` is
    when the cell began to run or, with `is_waiting`, to wait for the kernel.
    """

    call_id: str
    notebook: str
    path: str | None
    cell_id: str | None
    number: int | None
    position: int
    total: int
    is_waiting: bool
    since: int
    lines: list[OutputLine]


class Running(Model):
    """Replaces what the client holds of a chat's running cells. It is not part of the log."""

    type: Literal["running"] = "running"
    chat_id: str
    cells: list[RunningCell]


class Heartbeat(Model):
    type: Literal["heartbeat"] = "heartbeat"


WorkAction = Literal["create", "change", "run"]


class Working(Model):
    """A watched chat's agent has created an empty notebook, changed one or is about to run a cell.

    `path` is from the Jupyter root, and `number` counts from 1. It is not part of the log.
    """

    type: Literal["working"] = "working"
    chat_id: str
    action: WorkAction
    path: str
    cell_id: str | None = None
    number: int | None = None


class Refused(Model):
    """The last frame, before the server closes the socket."""

    type: Literal["refused"] = "refused"
    message: str


Frame = Annotated[
    Hello
    | ChatChanged
    | ChatDeleted
    | Read
    | ProjectMoved
    | NotesChanged
    | Events
    | Latest
    | Working
    | Running
    | Heartbeat
    | Refused,
    Field(discriminator="type"),
]


def with_events(frame: Events | Latest | Page, lines: Iterable[str]) -> str:
    """Return the frame as JSON, with stored events spliced in so that they need no parsing."""
    return f"{frame.to_json().removesuffix('[]}')}[{','.join(lines)}]}}"
