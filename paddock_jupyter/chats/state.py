"""A chat's summary, as a pure fold of its events."""

import re
from collections.abc import Iterable

from pydantic import Field

from paddock_jupyter.engines.interface import Memory
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Access, Attachment, Context, Outcome, Publishing
from paddock_jupyter.protocol.resources import Chat, PendingRequest, QueuedMessage

# What the composer sends for a cell or a variable that was picked with `@`.
_MENTION_LINK = re.compile(r"\[([^][\n]+)\]\([^()\n#:]+\.ipynb#(?:cell-id|variable)=[^()\s]+\)")
_TITLE_CHARACTERS = 60
_FIRST_MESSAGE_CHARACTERS = 300


class ChatState(Chat):
    """A chat's public summary, plus the fields that only the server needs.

    `memory_in_doubt` means that the engine may lack the end of the conversation. `rewound_paths`
    are the files that were restored since the user's last message.
    """

    open_turns: list[str] = Field(default_factory=list)
    # The ids of the tool calls in which this chat is waiting for other chats.
    waits: list[str] = Field(default_factory=list)
    grants: list[str] = Field(default_factory=list)
    context_model: str | None = None
    last_user_turn: str | None = None
    first_message_seq: int | None = None
    last_message_id: str = ""
    last_message_seq: int = 0
    memory_in_doubt: bool = False
    later_memory_id: str | None = None
    attachment_ids: list[str] = Field(default_factory=list)
    completed_turns: int = 0
    is_titled: bool = False
    is_title_generated: bool = False
    is_unattended: bool = False
    was_restricted: bool = False
    is_plan_approved: bool = False
    publishing: Publishing | None = None
    unprotected: str = ""
    rewound_paths: list[str] = Field(default_factory=list)
    is_variant: bool = False
    # Both of these last until the user's next message.
    is_new_fork: bool = False
    untold_adoptions: list[events.Adopted] = Field(default_factory=list)
    has_opinions: bool = False
    # The second opinions that are running: by its id, the id of the turn that each reviews.
    open_opinions: dict[str, str] = Field(default_factory=dict)
    deleted: bool = False

    @property
    def exists(self) -> bool:
        return self.seq > 0 and not self.deleted

    @property
    def open_turn(self) -> str | None:
        """The id of the turn that runs now."""
        return self.open_turns[-1] if self.open_turns else None

    @property
    def access_now(self) -> Access:
        """Guided counts as Edit once the plan is approved."""
        return "edit" if self.access == "guided" and self.is_plan_approved else self.access

    @property
    def memory(self) -> Memory:
        return Memory(self.id, self.later_memory_id or self.id)

    @property
    def spawners(self) -> list[str]:
        return self.origin.spawners if self.origin else []

    @property
    def is_reviewer(self) -> bool:
        """Whether this is the hidden chat that gives a second opinion on its parent's turn."""
        return self.origin is not None and self.origin.kind == "second_opinion"

    @property
    def payer_id(self) -> str:
        """The id of the chat whose allowance this one uses: its first ancestor, or itself."""
        return self.spawners[0] if self.spawners else self.id

    def public(self) -> Chat:
        return Chat.model_construct(**{name: getattr(self, name) for name in Chat.model_fields})


def fold(before: ChatState, *new_events: events.Event) -> ChatState:
    # A shallow copy is enough, since `_apply` replaces lists and never changes one.
    state = before.model_copy()
    for event in new_events:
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
            state.effort, state.created_at, state.worktree = event.effort, event.at, event.worktree
            state.agent, state.was_restricted = event.agent, event.access != "edit"
            state.origin = event.origin
            state.parent_id = state.spawners[-1] if state.spawners else None
        case events.EngineChanged():
            state.engine, state.model, state.context = event.engine, None, None
        case events.AccessChanged():
            state.access, state.was_restricted, state.is_plan_approved = event.access, True, False
        case events.ModelChanged():
            state.model = event.model
        case events.EffortChanged():
            state.effort = event.effort
        case events.DontAskChanged():
            state.dont_ask = event.dont_ask
        case events.MessageQueued():
            _enqueue(state, event)
        case events.MessageUnqueued():
            state.queue = [item for item in state.queue if item.id != event.message_id]
            _unmark_queued(state, event.message_id)
        case events.UserMessage():
            _note_message(state, event)
        case events.SteeringMessage():
            # A Stop or a crash can come between this event and the engine's storing the message.
            state.memory_in_doubt = True
            _note_attachments(state, event.attachments)
        case events.TurnStarted():
            _start_turn(state, event)
        case events.TurnEnded():
            _end_turn(state, event)
        case events.RequestOpened():
            state.pending = [*state.pending, PendingRequest(id=event.request_id, kind=event.kind)]
            state.news_seq = event.seq
        case events.RequestClosed():
            if PendingRequest(id=event.request_id, kind="plan") in state.pending:
                state.is_plan_approved = event.outcome == "allowed"
            state.pending = [item for item in state.pending if item.id != event.request_id]
            if event.granted:
                state.grants = [*state.grants, event.granted.key]
        case events.ToolBackgrounded():
            state.background = [*state.background, event.call_id]
        case events.ToolCall(kind="wait"):
            state.waits = [*state.waits, event.call_id]
        case events.ToolResult():
            state.waits = [call for call in state.waits if call != event.call_id]
            state.background = [call for call in state.background if call != event.call_id]
        case events.ContextMeasured():
            _measure(state, event)
        case events.Usage():
            state.total_tokens += event.tokens
            state.cost_usd = round(state.cost_usd + event.cost_usd, 8)
        case events.OpinionStarted() | events.OpinionEnded():
            _note_opinion(state, event)
        case events.Marker(kind="compacted"):
            state.context = None
        case _:
            _apply_history(state, event)


def _apply_history(state: ChatState, event: events.Event) -> None:
    match event:
        case events.ContextCleared():
            state.later_memory_id, state.context = event.memory_id, None
            state.last_user_turn, state.memory_in_doubt = None, False
        case events.Reverted():
            state.later_memory_id, state.context = event.memory_id, event.context
            state.memory_in_doubt, state.context_model = True, None
            state.updated_at = event.at
            if event.after < (state.first_message_seq or 0):
                _forget_first_message(state)
        case events.Forked():
            state.parent_id, state.context = event.parent_id, event.context
            state.later_memory_id, state.memory_in_doubt = None, True
            state.total_tokens, state.cost_usd, state.news_seq = 0, 0, 0
            state.created_at = state.updated_at = event.at
            state.is_new_fork, state.is_variant = True, event.variant is not None
        case events.Adopted():
            state.untold_adoptions = [*state.untold_adoptions, event]
        case events.Unprotected():
            state.unprotected = event.reason
        case events.FilesChanged():
            state.unprotected = ""
        case events.Rewound():
            state.untold_adoptions = [a for a in state.untold_adoptions if a.id not in event.undone]
            state.rewound_paths = list(dict.fromkeys([*state.rewound_paths, *event.paths]))
        case events.Promoted():
            state.project_id, state.updated_at = event.project_id, event.at
        case events.Retired():
            state.retired = state.archived = True
        case events.Titled():
            state.title, state.is_titled = event.title, True
            state.is_title_generated = event.is_generated
        case events.Starred():
            state.starred = event.starred
        case events.Archived():
            state.archived = event.archived
            if not event.archived:
                state.updated_at = event.at


def one_line(text: str, characters: int = _TITLE_CHARACTERS) -> str:
    line = " ".join(text.split(maxsplit=characters)[:characters])
    if len(line) <= characters:
        return line
    return line[: characters - 1].rstrip() + "…"


def _note_message(state: ChatState, message: events.UserMessage) -> None:
    if state.first_message_seq is None:
        state.first_message_seq = message.seq
        text = _MENTION_LINK.sub(r"\1", message.text).strip()
        text = text or ", ".join(file.name for file in message.attachments)
        state.first_message = one_line(text, _FIRST_MESSAGE_CHARACTERS)
        if not state.is_titled:
            state.title = one_line(text)
    state.publishing, state.is_plan_approved = message.publishing, message.publishing is not None
    state.rewound_paths, state.is_unattended = [], bool(message.sender)
    state.is_new_fork, state.untold_adoptions = False, []
    state.last_message_id, state.last_message_seq = message.message_id, message.seq
    _note_attachments(state, message.attachments)


def _forget_first_message(state: ChatState) -> None:
    """The next message names the chat afresh, unless someone has chosen its title."""
    state.first_message_seq, state.completed_turns = None, 0
    if state.is_title_generated:
        state.is_titled = state.is_title_generated = False


def _note_attachments(state: ChatState, attachments: list[Attachment]) -> None:
    if new := [file.id for file in attachments if file.id not in state.attachment_ids]:
        state.attachment_ids = [*state.attachment_ids, *new]


def _note_opinion(state: ChatState, event: events.OpinionStarted | events.OpinionEnded) -> None:
    state.has_opinions, state.open_opinions = True, dict(state.open_opinions)
    if isinstance(event, events.OpinionStarted):
        state.open_opinions[event.opinion_id] = event.turn_id
    else:
        state.open_opinions.pop(event.opinion_id, None)
        state.total_tokens += event.tokens
        state.cost_usd = round(state.cost_usd + event.cost_usd, 8)


def _enqueue(state: ChatState, event: events.MessageQueued) -> None:
    message = QueuedMessage(
        id=event.message_id, text=event.text, attachments=event.attachments, focus=event.focus
    )
    if any(item.id == message.id for item in state.queue):
        state.queue = [message if item.id == message.id else item for item in state.queue]
    else:
        state.queue = [*state.queue, message]
    _unmark_queued(state, message.id)
    if event.held:
        state.held = [*state.held, message.id]
    if event.steer:
        state.steering = [*state.steering, message.id]
    _note_attachments(state, event.attachments)


def _unmark_queued(state: ChatState, message_id: str) -> None:
    state.held = [other for other in state.held if other != message_id]
    state.steering = [other for other in state.steering if other != message_id]


def _start_turn(state: ChatState, event: events.TurnStarted) -> None:
    state.open_turns = [*state.open_turns, event.turn_id]
    state.updated_at = event.at
    if event.origin == "user":
        state.last_user_turn = event.turn_id
        state.memory_in_doubt = False


def _end_turn(state: ChatState, event: events.TurnEnded) -> None:
    state.open_turns = [turn for turn in state.open_turns if turn != event.turn_id]
    state.updated_at, state.news_seq, state.last_outcome = event.at, event.seq, event.outcome
    state.waits = []
    if not state.open_turns:
        state.steering = []
    if event.outcome != "completed":
        state.held = [item.id for item in state.queue if item.id not in state.steering]
    if event.turn_id == state.last_user_turn:
        state.memory_in_doubt = state.memory_in_doubt or was_cut_off(event)
        state.publishing = None
        if event.outcome == "completed":
            state.completed_turns += 1


def outcomes_in(new_events: Iterable[events.Event]) -> list[Outcome]:
    return [event.outcome for event in new_events if isinstance(event, events.TurnEnded)]


def was_cut_off(ending: events.TurnEnded) -> bool:
    """Whether a crash ended the turn, in which case the engine has lost the end of it."""
    engine_died = ending.failure is not None and ending.failure.cause == "engine_exited"
    return engine_died or ending.outcome == "interrupted"


def _measure(state: ChatState, event: events.ContextMeasured) -> None:
    window = event.window
    if window is None and state.context and state.context_model == event.model:
        window = state.context.window
    state.context = Context(tokens=event.tokens, window=window) if window else None
    state.context_model = event.model
