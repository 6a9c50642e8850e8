"""The events that begin a turn, and those that close what an engine left open."""

from typing import Any
from uuid import uuid4

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome, Publishing
from paddock_jupyter.protocol.resources import QueuedMessage


def opening(
    message: QueuedMessage, publishing: Publishing | None = None, sender: str = ""
) -> list[events.Event]:
    return [
        events.UserMessage(
            message_id=message.id, publishing=publishing, sender=sender, **_content(message)
        ),
        events.TurnStarted(turn_id=str(uuid4()), origin="user"),
    ]


def queueing(message: QueuedMessage, *, held: bool = False) -> events.Event:
    return events.MessageQueued(message_id=message.id, held=held, **_content(message))


def _content(message: QueuedMessage) -> dict[str, Any]:
    return {"text": message.text, "attachments": message.attachments, "focus": message.focus}


def opening_from_queue(items: list[QueuedMessage]) -> list[events.Event]:
    """Queued messages as one message, which takes the first item's id."""
    text = "\n\n".join(item.text for item in items if item.text.strip())
    attachments = {file.id: file for item in items for file in item.attachments}
    focus = {place.to_json(): place for item in items for place in item.focus}
    whole = QueuedMessage(
        id=items[0].id, text=text, attachments=[*attachments.values()], focus=[*focus.values()]
    )
    return [*(events.MessageUnqueued(message_id=item.id) for item in items), *opening(whole)]


def lost_background(state: ChatState) -> list[events.Event]:
    summary = "Ended with the agent's process"
    return [
        events.ToolResult(call_id=call_id, status="stopped", summary=summary)
        for call_id in state.background
    ]


def without_engine(
    state: ChatState, outcome: Outcome, failure: Failure | None = None
) -> list[events.Event]:
    """Leaves the chat idle, now that its engine is gone."""
    expired = [events.RequestClosed(request_id=r.id, outcome="expired") for r in state.pending]
    ended = [
        events.TurnEnded(turn_id=turn_id, outcome=outcome, failure=failure)
        for turn_id in reversed(state.open_turns)
    ]
    return [*expired, *lost_background(state), *ended]
