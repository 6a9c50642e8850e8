"""Cutting a log at a message, for a fork or a revert. Pure: `log` is always the whole of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.seam import Memory, MemoryCut
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Context
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.resources import Tail

Log = Sequence[events.Event]

# About the chat as a whole, and no part of what was said in it.
HOUSEKEEPING = (
    events.MessageQueued
    | events.MessageUnqueued
    | events.Titled
    | events.Starred
    | events.Archived
    | events.Retired
)
_OF_FILES = events.Unprotected | events.FilesChanged | events.Rewound
_UNHEARD_BY_THE_AGENT = (
    HOUSEKEEPING | _OF_FILES | events.SettingChanged | events.ContextMeasured | events.Usage
)
_MESSAGE = events.UserMessage | events.Text
_NEW_BEGINNINGS = events.UserMessage | events.MemoryChange | events.Forked
_OUTLASTS_A_REVERT = (
    events.Rewound | events.SettingChanged | events.Promoted | events.Reverted | events.Forked
)


@dataclass(frozen=True)
class Cut:
    """Keeps the events up to `after`. `memory` is the same place in the engine's memory."""

    after: int
    memory: MemoryCut


def conversation(log: Log, through: int | None = None) -> list[events.Event]:
    """The events that no revert had taken out, as of the one numbered `through` or as of now."""
    kept: list[events.Event] = []
    for event in log:
        if through is not None and event.seq > through:
            break
        if isinstance(event, events.Reverted):
            tail = []
            while kept and kept[-1].seq > event.after:
                tail.append(kept.pop())
            spared = set(event.spared)
            kept += [earlier for earlier in reversed(tail) if earlier.seq in spared]
        kept.append(event)
    return kept


def between_turns(log: Log, after: int) -> Cut:
    return Cut(after, MemoryCut(_turns_after(log, after)))


def at_end(log: Log) -> Cut:
    """All of an idle chat. During a turn, as far as the last message that is whole."""
    if not fold(ChatState(id=""), *log).open_turns:
        return between_turns(log, log[-1].seq)
    heard = [event for event in conversation(log) if not isinstance(event, _UNHEARD_BY_THE_AGENT)]
    growing = heard[-1].message_id if isinstance(heard[-1], events.Text) else None
    messages = (e.message_id for e in reversed(heard) if isinstance(e, _MESSAGE))
    whole = next((message_id for message_id in messages if message_id != growing), None)
    return to_fork_at(log, whole) if whole else between_turns(log, log[0].seq)


def to_fork_at(log: Log, message_id: str) -> Cut:
    index = _last_piece(log, message_id)
    if isinstance(log[index], events.UserMessage):
        return _inside_turn(log, log[index + 1].seq, prose_id=None)
    after, has_ended = log[index].seq, False
    for event in log[index + 1 :]:
        if has_ended and isinstance(event, _NEW_BEGINNINGS):
            break
        if not isinstance(event, _UNHEARD_BY_THE_AGENT | events.TurnEnded):
            return _inside_turn(log, after, message_id)
        if not has_ended:
            after, has_ended = event.seq, isinstance(event, events.TurnEnded)
    return between_turns(log, after) if has_ended else _inside_turn(log, after, message_id)


def to_revert_to(log: Log, message_id: str) -> Cut:
    """A message of the user's own goes too."""
    kept = conversation(log)
    message = kept[_last_piece(kept, message_id)]
    if isinstance(message, events.UserMessage):
        return between_turns(log, message.seq - 1)
    return to_fork_at(log, message_id)


def tail(log: Log, cut: Cut) -> Tail:
    going = [event for event in conversation(log) if event.seq > cut.after]
    messages = {e.message_id for e in going if isinstance(e, _MESSAGE)}
    messages -= {e.message_id for e in going if isinstance(e, events.Withdrawn)}
    calls = sum(isinstance(event, events.ToolCall) for event in going)
    cleared = any(isinstance(event, events.ContextCleared) for event in going)
    return Tail(messages=len(messages), tool_calls=calls, undoes_clear=cleared)


def takes_nothing(log: Log, cut: Cut) -> bool:
    going = (event for event in conversation(log) if event.seq > cut.after)
    return all(isinstance(event, _UNHEARD_BY_THE_AGENT | _OUTLASTS_A_REVERT) for event in going)


def spared(log: Log, cut: Cut) -> list[int]:
    """What stays of the tail: changes that still hold, and the ends of what began before it."""
    kept = conversation(log)
    at_cut = fold(ChatState(id=""), *(event for event in kept if event.seq <= cut.after))

    def stays(event: events.Event) -> bool:
        match event:
            case events.TurnEnded() | events.FilesChanged():
                return event.turn_id in at_cut.open_turns
            case events.ToolResult():
                return event.call_id in at_cut.background
            case events.RequestClosed():
                return any(request.id == event.request_id for request in at_cut.pending)
        return isinstance(event, _OUTLASTS_A_REVERT)

    return [event.seq for event in kept if event.seq > cut.after and stays(event)]


def steps_in_tail(log: Log, cut: Cut) -> list[str]:
    """The ids of the turns and rewinds that changed files wholly after the cut, in order."""
    later_turns = _turns_after(log, cut.after)
    steps = []
    for event in log:
        if isinstance(event, events.FilesChanged) and event.turn_id in later_turns:
            steps.append(event.turn_id)
        elif isinstance(event, events.Rewound) and event.seq > cut.after:
            steps.append(event.id)
    return steps


def context_at(log: Log, cut: Cut) -> Context | None:
    """A model's window may have been reported only after the cut."""
    windows = {e.model: e.window for e in log if isinstance(e, events.ContextMeasured) and e.window}
    for event in reversed(conversation(log, cut.after)):
        match event:
            case events.ContextMeasured():
                window = event.window or windows.get(event.model)
                return Context(tokens=event.tokens, window=window) if window else None
            case events.ContextCleared() | events.Marker(kind="compacted"):
                break
    return None


def memory_at(log: Log, cut: Cut, chat_id: str) -> Memory:
    """The memory that holds the conversation up to the cut."""
    for event in log:
        if isinstance(event, events.MemoryChange) and event.seq > cut.after:
            return Memory(chat_id, event.earlier_memory_id)
    return fold(ChatState(id=chat_id), *log).memory


def _last_piece(log: Log, message_id: str) -> int:
    for index in reversed(range(len(log))):
        event = log[index]
        if isinstance(event, _MESSAGE) and event.message_id == message_id:
            return index
    raise NotFoundError(f"This chat has no message {message_id}.")


def _turns_after(log: Log, seq: int) -> frozenset[str]:
    return frozenset(e.turn_id for e in log if isinstance(e, events.TurnStarted) and e.seq > seq)


def _inside_turn(log: Log, after: int, prose_id: str | None) -> Cut:
    turn_id = None
    pieces: dict[str, list[str]] = {}
    for event in conversation(log, after):
        match event:
            case events.TurnStarted(origin="user"):
                turn_id, pieces = event.turn_id, {}
            case events.Text():
                pieces.setdefault(event.message_id, []).append(event.text)
            case events.Withdrawn() if event.message_id != prose_id:
                pieces.pop(event.message_id, None)
    said = tuple("".join(parts) for parts in pieces.values())
    return Cut(after, MemoryCut(_turns_after(log, after), turn_id, said))
