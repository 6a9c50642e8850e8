"""The events that begin a turn, and those that close what an engine left open."""

from uuid import uuid4

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Attachment, Failure, Outcome
from paddock_jupyter.protocol.resources import QueuedMessage


def opening(message_id: str, text: str, attachments: list[Attachment]) -> list[events.Event]:
    return [
        events.UserMessage(message_id=message_id, text=text, attachments=attachments),
        events.TurnStarted(turn_id=str(uuid4()), origin="user"),
    ]


def opening_from_queue(items: list[QueuedMessage]) -> list[events.Event]:
    """Queued messages as one message, which takes the first item's id."""
    text = "\n\n".join(item.text for item in items if item.text.strip())
    attachments = {file.id: file for item in items for file in item.attachments}
    taken = [events.MessageUnqueued(message_id=item.id) for item in items]
    return [*taken, *opening(items[0].id, text, list(attachments.values()))]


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
