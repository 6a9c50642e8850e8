"""A chat's summary, as a pure fold of its events."""

from pydantic import Field

from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.resources import Chat, Context, PendingRequest, QueuedMessage

_TITLE_CHARACTERS = 60


class ChatState(Chat):
    """The public summary, and what only the server needs."""

    open_turns: list[str] = Field(default_factory=list)
    grants: list[str] = Field(default_factory=list)
    context_model: str | None = None
    last_user_turn: str | None = None
    last_user_turn_cut_off: bool = False

    @property
    def exists(self) -> bool:
        return self.seq > 0

    def public(self) -> Chat:
        return Chat.model_construct(**{name: getattr(self, name) for name in Chat.model_fields})


def fold(before: ChatState, *news: events.Event) -> ChatState:
    # A shallow copy is enough, since `_apply` replaces lists and never changes one.
    state = before.model_copy()
    for event in news:
        _apply(state, event)
        state.seq = event.seq
    if state.pending:
        state.status = "waiting"
    else:
        state.status = "running" if state.open_turns else "idle"
    return state


def _apply(state: ChatState, event: events.Event) -> None:
    match event:
        case events.ChatCreated():
            state.project_id, state.engine = event.project_id, event.engine
            state.access, state.model, state.dont_ask = event.access, event.model, event.dont_ask
            state.created_at = event.at
        case events.ModelChanged():
            state.model = event.model
        case events.DontAskChanged():
            state.dont_ask = event.dont_ask
        case events.MessageQueued():
            _enqueue(state, QueuedMessage(id=event.message_id, text=event.text))
        case events.MessageUnqueued():
            state.queue = [item for item in state.queue if item.id != event.message_id]
            state.held = [held for held in state.held if held != event.message_id]
        case events.UserMessage():
            state.title = state.title or _title(event.text)
        case events.TurnStarted():
            _start_turn(state, event)
        case events.TurnEnded():
            _end_turn(state, event)
        case events.RequestOpened():
            state.pending = [*state.pending, PendingRequest(id=event.request_id, kind=event.kind)]
        case events.RequestClosed():
            state.pending = [item for item in state.pending if item.id != event.request_id]
            if event.granted:
                state.grants = [*state.grants, event.granted.key]
        case events.ToolBackgrounded():
            state.background = [*state.background, event.call_id]
        case events.ToolResult():
            state.background = [call for call in state.background if call != event.call_id]
        case events.ContextMeasured():
            _measure(state, event)
        case events.Usage():
            state.total_tokens += event.tokens
            state.cost_usd = round(state.cost_usd + event.cost_usd, 8)
        case events.Marker(kind="compacted"):
            state.context = None


def _title(text: str) -> str:
    line = " ".join(text.split(maxsplit=_TITLE_CHARACTERS)[:_TITLE_CHARACTERS])
    if len(line) <= _TITLE_CHARACTERS:
        return line
    return line[: _TITLE_CHARACTERS - 1].rstrip() + "…"


def _enqueue(state: ChatState, message: QueuedMessage) -> None:
    if any(item.id == message.id for item in state.queue):
        state.queue = [message if item.id == message.id else item for item in state.queue]
    else:
        state.queue = [*state.queue, message]


def _start_turn(state: ChatState, event: events.TurnStarted) -> None:
    state.open_turns = [*state.open_turns, event.turn_id]
    state.updated_at = event.at
    if event.origin == "user":
        state.last_user_turn = event.turn_id
        state.last_user_turn_cut_off = False


def _end_turn(state: ChatState, event: events.TurnEnded) -> None:
    state.open_turns = [turn for turn in state.open_turns if turn != event.turn_id]
    state.updated_at = event.at
    if event.outcome != "completed":
        state.held = [item.id for item in state.queue]
    if event.turn_id == state.last_user_turn:
        engine_died = event.failure is not None and event.failure.cause == "engine_exited"
        state.last_user_turn_cut_off = engine_died or event.outcome == "interrupted"


def _measure(state: ChatState, event: events.ContextMeasured) -> None:
    window = event.window
    if window is None and state.context and state.context_model == event.model:
        window = state.context.window
    state.context = Context(tokens=event.tokens, window=window) if window else None
    state.context_model = event.model
