"""Limits how many unattended turns run at once. The rest wait, in the order that they came."""

import asyncio
from dataclasses import dataclass, field

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import ChatWriter


@dataclass(eq=False)
class Ticket:
    """`admitted` is set when the turn may begin, and also if it ends while it waits."""

    writer: ChatWriter
    turn_id: str
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


class Slots:
    """Routines, their children and their grandchildren each have `size` slots of their own.

    Otherwise parents could fill every slot, and wait for children that can never start.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._queue: list[Ticket] = []

    def join(self, writer: ChatWriter, turn_id: str) -> Ticket:
        ticket = Ticket(writer, turn_id)
        self._queue.append(ticket)
        self.update()
        return ticket

    def leave(self, writer: ChatWriter) -> None:
        self._queue = [ticket for ticket in self._queue if ticket.writer is not writer]
        self.update()

    def update(self) -> None:
        """Admit the turns that have room now. Call this whenever any chat has changed."""
        for ticket in list(self._queue):
            if ticket.turn_id not in ticket.writer.state.open_turns:
                self._queue.remove(ticket)
                ticket.admitted.set()
        admitted = [ticket.writer.state for ticket in self._queue if ticket.admitted.is_set()]
        for ticket in self._queue:
            if ticket.admitted.is_set():
                continue
            chat = ticket.writer.state
            if sum(_takes_slot_from(other, chat) for other in admitted) < self._size:
                ticket.admitted.set()
                admitted.append(chat)


def _takes_slot_from(admitted: ChatState, waiting: ChatState) -> bool:
    # A turn that waits for other chats holds no slot.
    if admitted.waits:
        return False
    if admitted.status == "running":
        return len(admitted.spawners) == len(waiting.spawners)
    # A turn that waits for the user holds up only the other children of its own parent.
    return bool(waiting.spawners) and admitted.spawners == waiting.spawners
