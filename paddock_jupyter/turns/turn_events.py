"""The events that begin a turn, and those that close what an engine left open."""

import re
from itertools import takewhile
from typing import Any
from uuid import uuid4

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome, Publishing
from paddock_jupyter.protocol.resources import QueuedMessage

_SLASH_COMMAND = re.compile(r"/[^\s/]+(\s|\Z)")


def start(
    message: QueuedMessage, publishing: Publishing | None = None, sender: str = ""
) -> list[events.Event]:
    return [
        events.UserMessage(
            message_id=message.id, publishing=publishing, sender=sender, **_content(message)
        ),
        events.TurnStarted(turn_id=str(uuid4()), origin="user"),
    ]


def enqueue(message: QueuedMessage, *, held: bool = False, steer: bool = False) -> events.Event:
    return events.MessageQueued(message_id=message.id, held=held, steer=steer, **_content(message))


def steered(message: QueuedMessage, turn_id: str) -> list[events.Event]:
    """Move a message from the queue into the running turn."""
    return [
        events.MessageUnqueued(message_id=message.id),
        events.SteeringMessage(message_id=message.id, turn_id=turn_id, **_content(message)),
    ]


def _content(message: QueuedMessage) -> dict[str, Any]:
    return {"text": message.text, "attachments": message.attachments, "focus": message.focus}


def start_from_queue(items: list[QueuedMessage]) -> list[events.Event]:
    """Start one turn with as many of these queued messages as can be joined, from the first on.

    The joined message takes the first id. The others stay in the queue.
    """
    items = _joinable(items)
    text = "\n\n".join(item.text for item in items if item.text.strip())
    attachments = {file.id: file for item in items for file in item.attachments}
    focus = {place.to_json(): place for item in items for place in item.focus}
    whole = QueuedMessage(
        id=items[0].id, text=text, attachments=[*attachments.values()], focus=[*focus.values()]
    )
    return [*(events.MessageUnqueued(message_id=item.id) for item in items), *start(whole)]


def release_queue(items: list[QueuedMessage]) -> list[events.Event]:
    """Start a turn from the queue, and stop holding the messages that have to wait for it."""
    later = items[len(_joinable(items)) :]
    return [*map(enqueue, later), *start_from_queue(items)]


def _joinable(items: list[QueuedMessage]) -> list[QueuedMessage]:
    """A slash command goes alone. It works only at the start, and takes the rest as arguments."""
    before_command = list(takewhile(lambda item: not _SLASH_COMMAND.match(item.text), items))
    return before_command or items[:1]


def lost_background(state: ChatState) -> list[events.Event]:
    summary = "Ended with the agent's process"
    return [
        events.ToolResult(call_id=call_id, status="stopped", summary=summary)
        for call_id in state.background
    ]


def close_everything(
    state: ChatState, outcome: Outcome, failure: Failure | None = None
) -> list[events.Event]:
    """The events that end every open request, background call and turn, leaving the chat idle."""
    expired = [events.RequestClosed(request_id=r.id, outcome="expired") for r in state.pending]
    ended = [
        events.TurnEnded(turn_id=turn_id, outcome=outcome, failure=failure)
        for turn_id in reversed(state.open_turns)
    ]
    return [*expired, *lost_background(state), *ended]
