"""A short text form of a conversation, for a model to read."""

from collections.abc import Iterable, Iterator

from paddock_jupyter.protocol import events

_DETAIL_CHARACTERS = 300
_MESSAGE_CHARACTERS = 3000


def digest(conversation: Iterable[events.Event]) -> str:
    return "".join(_pieces(list(conversation))).strip()


def last_reply(conversation: Iterable[events.Event]) -> str:
    """Return the agent's last text since the user's last message, followed by any failure."""
    prose_id, pieces = "", list[str]()
    for event in conversation:
        match event:
            case events.UserMessage() | events.SteeringMessage():
                pieces = []
            case events.Text():
                if event.message_id != prose_id:
                    prose_id, pieces = event.message_id, []
                pieces.append(event.text)
            case events.TurnEnded() if event.failure:
                pieces.append(f"\n[{event.failure.message}]")
    return "".join(pieces).strip()


def tail_of(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    return f"[The beginning is left out.]\n{text[-characters:]}"


def _pieces(conversation: list[events.Event]) -> Iterator[str]:
    withdrawn = {e.message_id for e in conversation if isinstance(e, events.Withdrawn)}
    prose_id = ""
    for event in conversation:
        match event:
            case events.UserMessage():
                yield f"\n\n{event.sender or 'User'}: {event.text[:_MESSAGE_CHARACTERS]}"
            case events.SteeringMessage():
                yield f"\nUser, during the turn: {event.text[:_MESSAGE_CHARACTERS]}"
            case events.Text() if event.message_id not in withdrawn:
                if event.message_id != prose_id:
                    yield "\nAgent: "
                yield event.text
                prose_id = event.message_id
            case events.ToolCall(parent_call_id=None):
                yield f"\n[{event.title} {event.subject[:_DETAIL_CHARACTERS]}]"
            case events.ToolResult() if event.status == "failed":
                yield f"\n[It failed: {event.summary}]"
            case events.FilesChanged():
                yield f"\n[Changed: {', '.join(event.paths)[:_DETAIL_CHARACTERS]}]"
            case events.Rewound():
                undone = ", ".join([*event.paths, *event.variables])
                yield f"\n[The user undid changes to {undone[:_DETAIL_CHARACTERS]}]"
            case events.Adopted():
                yield f"\n[The user adopted the variant {event.variant} into {event.notebook}]"
            case events.TurnEnded() if event.outcome != "completed":
                cause = event.failure.message if event.failure else ""
                yield f"\n[Ended as {event.outcome}. {cause}]"
