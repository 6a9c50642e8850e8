"""Finds a finished turn in a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from paddock_jupyter.protocol.errors import ConflictError, NotFoundError
from paddock_jupyter.protocol.events import Event, TurnEnded, TurnStarted, UserMessage


@dataclass(frozen=True)
class FinishedTurn:
    """`events` run from the turn's message, if it has one, to its end. `earlier` come before."""

    id: str
    earlier: Sequence[Event]
    events: Sequence[Event]


def finished_turn(conversation: Sequence[Event], turn_id: str) -> FinishedTurn:
    start = None
    for index, event in enumerate(conversation):
        if isinstance(event, TurnStarted) and event.turn_id == turn_id:
            has_message = isinstance(conversation[index - 1], UserMessage)
            start = index - 1 if has_message else index
        elif isinstance(event, TurnEnded) and event.turn_id == turn_id and start is not None:
            return FinishedTurn(turn_id, conversation[:start], conversation[start : index + 1])
    if start is None:
        raise NotFoundError("This chat has no such turn. It may have been reverted.")
    raise ConflictError("This turn is still running. Ask for a second opinion when it has ended.")
