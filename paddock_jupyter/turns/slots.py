"""Lets only so many unattended turns have an engine at once, in the order that they came."""

import asyncio
from dataclasses import dataclass, field

from paddock_jupyter.chats.writer import ChatWriter


@dataclass(eq=False)
class Ticket:
    """`called` is set when the turn may go on, or has ended."""

    writer: ChatWriter
    turn_id: str
    called: asyncio.Event = field(default_factory=asyncio.Event)


class Slots:
    """Each depth of spawning has its own.

    A turn that waits for other chats holds none, and one that waits for the user holds up only
    its siblings.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._line: list[Ticket] = []

    def join(self, writer: ChatWriter, turn_id: str) -> Ticket:
        self._line.append(ticket := Ticket(writer, turn_id))
        self.update()
        return ticket

    def leave(self, writer: ChatWriter) -> None:
        self._line = [ticket for ticket in self._line if ticket.writer is not writer]
        self.update()

    def update(self) -> None:
        """After any chat has changed."""
        for ticket in list(self._line):
            if ticket.turn_id not in ticket.writer.state.open_turns:
                self._line.remove(ticket)
                ticket.called.set()
        admitted = [ticket for ticket in self._line if ticket.called.is_set()]
        for ticket in self._line:
            if not ticket.called.is_set() and _ahead_of(ticket, admitted) < self._size:
                ticket.called.set()
                admitted.append(ticket)


def _ahead_of(ticket: Ticket, admitted: list[Ticket]) -> int:
    spawners = ticket.writer.state.spawners
    return sum(
        len(other.spawners) == len(spawners)
        if other.status == "running"
        else bool(spawners) and other.spawners == spawners
        for other in (one.writer.state for one in admitted)
        if not other.waits
    )
