"""What an engine is told at the start of a turn."""

import asyncio
from dataclasses import dataclass

from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines import seam
from paddock_jupyter.protocol.base import Attachment
from paddock_jupyter.turns import handoff


@dataclass(frozen=True)
class Order:
    """A turn that waits to be handed to the engine. `before` is the chat as it was just before."""

    turn_id: str
    before: ChatState
    text: str
    attachments: tuple[Attachment, ...] = ()
    compact: bool = False


class Prompter:
    def __init__(self, log: ChatLog, attachments: Attachments) -> None:
        self._log = log
        self._path_of = attachments.path

    async def recap(self, order: Order, session: seam.Session) -> handoff.Recap:
        remembered = await session.remembered_turns()
        previous = order.before.last_user_turn
        is_up_to_date = previous is None or previous in remembered
        if order.compact or (is_up_to_date and not order.before.memory_in_doubt):
            return handoff.Recap()
        log = await self._log.events(order.before.id)
        return await asyncio.to_thread(handoff.recap, log, order.turn_id, remembered, self._path_of)

    def prompt(self, order: Order, recap: handoff.Recap) -> seam.Prompt:
        files = (seam.AttachedFile(self._path_of(f), f.image_type) for f in order.attachments)
        return seam.Prompt(
            turn_id=order.turn_id,
            text=order.text,
            recap=recap.text,
            model=order.before.model,
            effort=order.before.effort,
            files=tuple(files),
            compact=order.compact,
        )
