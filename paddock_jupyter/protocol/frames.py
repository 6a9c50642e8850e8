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


class ChatChanged(Model):
    type: Literal["chat"] = "chat"
    chat: Chat
    project: Project | None


class Events(Model):
    """The events that directly follow the one numbered `after`."""

    type: Literal["events"] = "events"
    chat_id: str
    after: int
    events: list[Event]


class Diverged(Model):
    """The client holds text that a crash kept from the disk. The chat follows from its start."""

    type: Literal["diverged"] = "diverged"
    chat_id: str


class Heartbeat(Model):
    type: Literal["heartbeat"] = "heartbeat"


class Refused(Model):
    """The last frame, before the server closes the socket."""

    type: Literal["refused"] = "refused"
    message: str


Frame = Annotated[
    Hello | ChatChanged | Events | Diverged | Heartbeat | Refused, Field(discriminator="type")
]


def events_frame(chat_id: str, after: int, lines: Iterable[str]) -> str:
    """An `Events` frame from stored lines, which a long replay should not have to parse."""
    events = ",".join(lines)
    return f'{{"type":"events","chat_id":"{chat_id}","after":{after},"events":[{events}]}}'
