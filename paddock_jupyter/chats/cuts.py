"""Where a fork or a revert cuts a chat's log, and what lies on each side of the cut.

These are pure functions. `log` is always the whole log, including what earlier reverts removed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from paddock_jupyter.chats.event_rules import rule_for
from paddock_jupyter.chats.opinions import opinions_in
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.interface import Memory, MemoryCut, SteeringCut
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Context
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.resources import Tail

Log = Sequence[events.Event]

_MESSAGE = events.FromUser | events.Text
_TURN_STEP = events.FilesChanged | events.VariablesChanged
_STARTS_SOMETHING_NEW = events.UserMessage | events.MemoryChange | events.Forked


@dataclass(frozen=True)
class Cut:
    """Keeps the events up to `after`. `memory` is the same place in the engine's memory."""

    after: int
    memory: MemoryCut


def conversation(log: Log, through: int | None = None) -> list[events.Event]:
    """The events that no revert has removed. With `through`, as it was at that event number."""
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
    """A cut that keeps all of an idle chat or, during a turn, up to its last complete message."""
    if not fold(ChatState(id=""), *log).open_turns:
        return between_turns(log, log[-1].seq)
    said = [event for event in conversation(log) if rule_for(event).is_conversation]
    still_streaming = said[-1].message_id if isinstance(said[-1], events.Text) else None
    for event in reversed(said):
        if isinstance(event, _MESSAGE) and event.message_id != still_streaming:
            return to_fork_at(log, event.message_id)
    return between_turns(log, log[0].seq)


def to_fork_at(log: Log, message_id: str) -> Cut:
    """A cut just after the message. If nothing followed it in its turn, the turn's end is kept."""
    index = _last_piece(log, message_id)
    if isinstance(log[index], events.UserMessage):
        return _inside_turn(log, log[index + 1].seq, prose_id=None)
    if isinstance(log[index], events.SteeringMessage):
        return _at_steering(log, log[index].seq, SteeringCut(message_id, keeps_message=True))
    after, has_ended = log[index].seq, False
    for event in log[index + 1 :]:
        if has_ended and isinstance(event, _STARTS_SOMETHING_NEW):
            break
        if rule_for(event).is_conversation and not isinstance(event, events.TurnEnded):
            return _inside_turn(log, after, message_id)
        if not has_ended:
            after, has_ended = event.seq, isinstance(event, events.TurnEnded)
    return between_turns(log, after) if has_ended else _inside_turn(log, after, message_id)


def to_revert_to(log: Log, message_id: str) -> Cut:
    """Reverting to one of the user's own messages removes that message too."""
    kept = conversation(log)
    message = kept[_last_piece(kept, message_id)]
    if isinstance(message, events.UserMessage):
        return between_turns(log, message.seq - 1)
    if isinstance(message, events.SteeringMessage):
        return _at_steering(log, message.seq - 1, SteeringCut(message_id, keeps_message=False))
    return to_fork_at(log, message_id)


def tail(log: Log, cut: Cut) -> Tail:
    removed = [event for event in conversation(log) if event.seq > cut.after]
    messages = {e.message_id for e in removed if isinstance(e, _MESSAGE)}
    messages -= {e.message_id for e in removed if isinstance(e, events.Withdrawn)}
    calls = sum(isinstance(event, events.ToolCall) for event in removed)
    cleared = any(isinstance(event, events.ContextCleared) for event in removed)
    return Tail(messages=len(messages), tool_calls=calls, undoes_clear=cleared)


def removes_nothing(log: Log, cut: Cut) -> bool:
    rules = (rule_for(event) for event in conversation(log) if event.seq > cut.after)
    return all(rule.survives_revert or not rule.is_conversation for rule in rules)


def spared(log: Log, cut: Cut) -> list[int]:
    """The numbers of the events after the cut that a revert keeps.

    They are the changes that are still in effect, the endings of whatever was open at the cut, and
    the second opinions on turns that had ended by then.
    """
    kept = conversation(log)
    at_cut = fold(ChatState(id=""), *(event for event in kept if event.seq <= cut.after))
    ended_turns = _turns_ended_by(kept, cut.after)
    opinions = {s.opinion_id for s, _ in opinions_in(kept) if s.turn_id in ended_turns}

    def stays(event: events.Event) -> bool:
        match event:
            case (
                events.TurnEnded()
                | events.FilesChanged()
                | events.VariablesChanged()
                | events.VariablesNotSaved()
            ):
                return event.turn_id in at_cut.open_turns
            case events.ToolResult():
                return event.call_id in at_cut.background
            case events.OpinionStarted() | events.OpinionEnded():
                return event.opinion_id in opinions
            case events.RequestClosed():
                return any(request.id == event.request_id for request in at_cut.pending)
        return rule_for(event).survives_revert

    return [event.seq for event in kept if event.seq > cut.after and stays(event)]


def opinions_to_fork(log: Log, cut: Cut) -> list[events.Event]:
    """The events of the finished second opinions on turns that had ended by the cut."""
    kept = conversation(log, cut.after)
    ended_turns = _turns_ended_by(kept, cut.after)
    copied: list[events.Event] = []
    # The cut may lie in a part of the log that a later revert removed.
    for started, ended in opinions_in([*kept, *conversation(log)]):
        if ended and started.turn_id in ended_turns:
            copied += [started, ended]
    return copied


def steps_in_tail(log: Log, cut: Cut) -> list[str]:
    """The ids of the turns and rewinds that changed files or variables after the cut, in order."""
    later_turns = _turns_after(log, cut.after)
    steps = []
    for event in log:
        if isinstance(event, _TURN_STEP) and event.turn_id in later_turns:
            steps.append(event.turn_id)
        elif isinstance(event, events.Rewound | events.Adopted) and event.seq > cut.after:
            steps.append(event.id)
    return list(dict.fromkeys(steps))


def context_at(log: Log, cut: Cut) -> Context | None:
    """The context's size at the cut. The model's window may have been reported only later."""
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


def _turns_ended_by(log: Log, seq: int) -> frozenset[str]:
    return frozenset(e.turn_id for e in log if isinstance(e, events.TurnEnded) and e.seq <= seq)


def _at_steering(log: Log, after: int, steering: SteeringCut) -> Cut:
    inside = _inside_turn(log, after, prose_id=None)
    return Cut(after, replace(inside.memory, steering=steering))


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
