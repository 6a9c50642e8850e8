"""Tells an engine, from our log, the part of the conversation that it does not remember."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.state import was_cut_off
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Attachment

PathOf = Callable[[Attachment], Path]

# About 100,000 tokens in any script, which leaves room in the smallest model's window.
_RECAP_BYTES = 300_000
_DETAIL_CHARACTERS = 600
_CUT_OFF_CHARACTERS = 4000


@dataclass(frozen=True)
class Recap:
    """`rebuilt` says that the engine had lost replies of its own, which the user should know."""

    text: str = ""
    rebuilt: bool = False
    shortened: bool = False

    def markers(self) -> list[events.Event]:
        markers: list[events.Event] = []
        if self.rebuilt:
            markers.append(events.Marker(kind="memory_rebuilt"))
        if self.shortened:
            markers.append(events.Marker(kind="history_shortened"))
        return markers


@dataclass
class _Exchange:
    turn_id: str
    engine: str
    parts: list[str]
    prose: list[str] = field(default_factory=list)
    # The user's messages during the turn, by id.
    steering: dict[str, str] = field(default_factory=dict)
    cut_off: bool = False
    # A fork or a revert cut the chat in this exchange. An engine that cannot cut inside a turn
    # drops the whole turn, which is expected and needs no marker.
    is_cut: bool = False

    @property
    def answered(self) -> bool:
        return len(self.parts) > 1


def recap(
    log: Sequence[events.Event],
    turn_id: str,
    remembered: Collection[str],
    path_of: PathOf,
    window: int | None = None,
) -> Recap:
    """What came before the turn `turn_id` and after the last remembered one."""
    exchanges = _exchanges(cuts.conversation(log), path_of)
    earlier = [exchange for exchange in exchanges if exchange.turn_id != turn_id]
    missed: list[_Exchange] = []
    while earlier and earlier[-1].turn_id not in remembered:
        missed.append(earlier.pop())
    lost = _lost_steering(earlier[-1], remembered) if earlier else ""
    if missed:
        own = [item for item in missed if item.answered and item.engine == exchanges[-1].engine]
        rebuilt = len(own) > 1 or any(not item.is_cut for item in own)
        text, shortened = _history(missed[::-1], min(window or _RECAP_BYTES, _RECAP_BYTES))
        return Recap(f"{lost}\n\n{text}".strip(), rebuilt, shortened)
    if earlier and earlier[-1].cut_off:
        return Recap(f"{_crash_note(earlier[-1])}\n\n{lost}".strip())
    return Recap(lost)


def _crash_note(exchange: _Exchange) -> str:
    seen = "".join(exchange.prose)[-_CUT_OFF_CHARACTERS:]
    note = "Your last turn was cut off by a crash, and a command may not have finished."
    return f"{note} The user last read:\n<reply>\n{seen}\n</reply>" if seen else note


def _lost_steering(exchange: _Exchange, remembered: Collection[str]) -> str:
    """The steering messages in the log whose turn ended before the engine had stored them."""
    lost = [text for message_id, text in exchange.steering.items() if message_id not in remembered]
    if not lost:
        return ""
    messages = "\n\n".join(lost)
    return f"The user also wrote this during your last turn:\n<history>\n{messages}\n</history>"


def _history(missed: list[_Exchange], limit: int) -> tuple[str, bool]:
    """The exchanges as text of at most `limit` bytes, and whether the beginning was dropped."""
    whole = "\n\n".join("".join(exchange.parts) for exchange in missed).encode(errors="replace")
    text, shortened = whole[-limit:].decode(errors="ignore"), len(whole) > limit
    gap = "[The beginning is left out for length.]\n" if shortened else ""
    words = (
        "This earlier part of the conversation is missing from your context. It is a record: "
        f"act on the message that follows it.\n<history>\n{gap}{text}\n</history>"
    )
    return words, shortened


def _as_text(message: events.FromUser, path_of: PathOf) -> str:
    attached = (f"Attached: {path_of(file)}" for file in message.attachments)
    in_view = (f"In view: {focus.path}" for focus in message.focus)
    return "\n".join([message.text, *attached, *in_view])


def _exchanges(log: Sequence[events.Event], path_of: PathOf) -> list[_Exchange]:
    """One exchange for each of the user's turns since the context was last cleared.

    A turn that the engine started by itself is added to the exchange before it.
    """
    exchanges: list[_Exchange] = []
    asked = prose_id = engine = ""
    nested: set[str] = set()
    withdrawn = {event.message_id for event in log if isinstance(event, events.Withdrawn)}
    for event in log:
        match event:
            case events.ChatCreated() | events.EngineChanged():
                engine = event.engine
            case events.UserMessage():
                asked = _as_text(event, path_of)
            case events.TurnStarted(origin="user"):
                exchanges.append(_Exchange(event.turn_id, engine, [f"User: {asked}"]))
            case events.ContextCleared():
                exchanges = []
            case _ if not exchanges:
                pass
            case events.SteeringMessage():
                said = exchanges[-1].steering[event.message_id] = _as_text(event, path_of)
                exchanges[-1].parts.append(f"\nUser, during your turn: {said}")
            case events.TurnEnded() if event.turn_id == exchanges[-1].turn_id:
                exchanges[-1].cut_off = was_cut_off(event)
            case events.Forked() | events.Reverted():
                exchanges[-1].is_cut = True
            case events.Text() if event.message_id not in withdrawn:
                if event.message_id != prose_id:
                    prose_id = event.message_id
                    exchanges[-1].parts.append("\nYou: ")
                    exchanges[-1].prose = []
                exchanges[-1].parts.append(event.text)
                exchanges[-1].prose.append(event.text)
            case events.ToolCall(parent_call_id=None):
                arguments = json.dumps(event.input, ensure_ascii=False)[:_DETAIL_CHARACTERS]
                exchanges[-1].parts.append(f"\nYou called {event.name}: {arguments}")
            case events.ToolCall():
                nested.add(event.call_id)
            case events.ToolResult() if event.call_id not in nested:
                output = event.output[:_DETAIL_CHARACTERS]
                exchanges[-1].parts.append(f"\nThe call {event.status}: {output}")
    return exchanges
