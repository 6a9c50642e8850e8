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


class Events(Model):
    """The events that directly follow the one numbered `after`."""

    type: Literal["events"] = "events"
    chat_id: str
    after: int
    events: list[Event]


class Page(Model):
    """Whole turns: the conversation's events after `after` and up to `through`.

    The results of its background calls are among the events, though they came later.
    """

    after: int
    through: int
    events: list[Event]


class Latest(Model):
    """Replaces all that the client holds of the chat. Older pages lie before `after`, unless 0.

    It is sent first, after a revert, and if the client holds text that a crash kept from the disk.
    """

    type: Literal["latest"] = "latest"
    chat_id: str
    after: int
    events: list[Event]


class Heartbeat(Model):
    type: Literal["heartbeat"] = "heartbeat"


class Refused(Model):
    """The last frame, before the server closes the socket."""

    type: Literal["refused"] = "refused"
    message: str


Frame = Annotated[
    Hello | ChatChanged | ChatDeleted | Read | Events | Latest | Heartbeat | Refused,
    Field(discriminator="type"),
]


def with_events(frame: Events | Latest | Page, lines: Iterable[str]) -> str:
    """The frame as JSON, filled with stored lines, which a long replay should not have to parse."""
    return f"{frame.to_json().removesuffix('[]}')}[{','.join(lines)}]}}"
