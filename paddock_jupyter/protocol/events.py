"""The vocabulary of a chat's log.

Events are stored as they are sent, so a released field keeps its name and meaning for good,
and a new field needs a default.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from paddock_jupyter.protocol.base import (
    Access,
    Attachment,
    Billing,
    Context,
    Effort,
    EngineName,
    Failure,
    Focus,
    Model,
    Origin,
    Outcome,
    PinnedAgent,
    Publishing,
    RequestKind,
    Worktree,
)

ToolKind = Literal[
    "read",
    "search",
    "edit",
    "command",
    "run",
    "web",
    "agent",
    "todo",
    "question",
    "plan",
    "wait",
    "other",
]
ToolStatus = Literal["succeeded", "failed", "rejected", "stopped"]
RequestOutcome = Literal["allowed", "denied", "cancelled", "expired"]


class Stamped(Model):
    """The log sets both fields. `at` is in milliseconds since 1970, by the server's clock."""

    seq: int = 0
    at: int = 0


class ChatCreated(Stamped):
    type: Literal["chat_created"] = "chat_created"
    project_id: str | None
    engine: EngineName
    access: Access
    model: str | None
    effort: Effort | None = None
    dont_ask: bool
    worktree: Worktree | None = None
    agent: PinnedAgent | None = None
    origin: Origin | None = None


class EngineChanged(Stamped):
    """The model is then the new engine's default."""

    type: Literal["engine_changed"] = "engine_changed"
    engine: EngineName


class AccessChanged(Stamped):
    type: Literal["access_changed"] = "access_changed"
    access: Access


class ModelChanged(Stamped):
    type: Literal["model_changed"] = "model_changed"
    model: str


class EffortChanged(Stamped):
    type: Literal["effort_changed"] = "effort_changed"
    effort: Effort


class DontAskChanged(Stamped):
    type: Literal["dont_ask_changed"] = "dont_ask_changed"
    dont_ask: bool


class MessageQueued(Stamped):
    """Adds a message to the queue, or gives new text to one that is in it."""

    type: Literal["message_queued"] = "message_queued"
    message_id: str
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    focus: list[Focus] = Field(default_factory=list)
    held: bool = False


class MessageUnqueued(Stamped):
    type: Literal["message_unqueued"] = "message_unqueued"
    message_id: str


class UserMessage(Stamped):
    """Always directly before the `turn_started` of the turn that answers it.

    `sender` says what sent it, if no person did. Its turn is then unattended.
    """

    type: Literal["user_message"] = "user_message"
    message_id: str
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    focus: list[Focus] = Field(default_factory=list)
    publishing: Publishing | None = None
    sender: str = ""


class TurnStarted(Stamped):
    """A turn of the engine's own may start and end inside a user's turn that is not yet begun."""

    type: Literal["turn_started"] = "turn_started"
    turn_id: str
    origin: Literal["user", "engine", "compaction"]


class TurnEnded(Stamped):
    type: Literal["turn_ended"] = "turn_ended"
    turn_id: str
    outcome: Outcome
    failure: Failure | None = None
    model: str | None = None
    billing: Billing | None = None


class Text(Stamped):
    """A piece of the agent's prose. The pieces of one `message_id`, in order, make the whole."""

    type: Literal["text"] = "text"
    message_id: str
    text: str


class Thinking(Stamped):
    """A piece of one pass of thinking."""

    type: Literal["thinking"] = "thinking"
    message_id: str
    text: str


class Withdrawn(Stamped):
    """The link to the model broke during this prose or thinking, and it is being said anew."""

    type: Literal["withdrawn"] = "withdrawn"
    message_id: str


class SubagentNote(Stamped):
    """What a sub-agent said or thought, whole."""

    type: Literal["subagent_note"] = "subagent_note"
    parent_call_id: str
    thinking: bool
    text: str


class ToolCall(Stamped):
    type: Literal["tool_call"] = "tool_call"
    call_id: str
    parent_call_id: str | None = None
    name: str
    kind: ToolKind
    title: str
    subject: str = ""
    description: str = ""
    input: dict[str, Any]
    diff: list[str] = Field(default_factory=list)


class ToolBackgrounded(Stamped):
    """The call goes on beside the conversation, and its result may come after its turn."""

    type: Literal["tool_backgrounded"] = "tool_backgrounded"
    call_id: str


class TodoChange(Model):
    id: str
    text: str | None = None
    status: Literal["pending", "in_progress", "completed", "deleted"] | None = None


class ToolResult(Stamped):
    type: Literal["tool_result"] = "tool_result"
    call_id: str
    status: ToolStatus
    summary: str = ""
    output: str = ""
    diff: list[str] = Field(default_factory=list)
    todo: TodoChange | None = None
    images: list[Attachment] = Field(default_factory=list)


class Choice(Model):
    label: str
    description: str = ""


class Question(Model):
    text: str
    choices: list[Choice]
    multiple: bool = False


class Grant(Model):
    """What "Allow for this chat" would cover: `key` for the policy, `label` for the user."""

    key: str
    label: str


class RequestOpened(Stamped):
    """`code` is what a call would run in a kernel, a text for each cell."""

    type: Literal["request_opened"] = "request_opened"
    request_id: str
    kind: RequestKind
    call_id: str
    reason: str = ""
    grant: Grant | None = None
    questions: list[Question] = Field(default_factory=list)
    code: list[str] = Field(default_factory=list)


class RequestClosed(Stamped):
    type: Literal["request_closed"] = "request_closed"
    request_id: str
    outcome: RequestOutcome
    reason: str = ""
    granted: Grant | None = None
    answers: list[str] = Field(default_factory=list)


class Retrying(Stamped):
    type: Literal["retrying"] = "retrying"
    attempt: int
    max_attempts: int
    cause: str


class ContextMeasured(Stamped):
    """The size of the last top-level request. The window is null until the engine reports it."""

    type: Literal["context"] = "context"
    tokens: int
    window: int | None
    model: str


class Usage(Stamped):
    """What was spent since the previous such event, sub-agents included, at list prices."""

    type: Literal["usage"] = "usage"
    tokens: int
    input_tokens: int = 0
    cost_usd: float
    purpose: Literal["turn", "title", "enhance"] = "turn"


class Marker(Stamped):
    type: Literal["marker"] = "marker"
    kind: Literal["compacted", "memory_rebuilt", "history_shortened", "waits_its_turn"]


class Unprotected(Stamped):
    """No checkpoint can be taken, for this reason."""

    type: Literal["unprotected"] = "unprotected"
    reason: str


class FilesChanged(Stamped):
    """Directly before its turn's end. `paths` are the first of them, from the chat's folder."""

    type: Literal["files_changed"] = "files_changed"
    turn_id: str
    count: int
    paths: list[str]


class Rewound(Stamped):
    """The files of the turns or rewinds in `undone` were restored. `id` rewinds this in turn."""

    type: Literal["rewound"] = "rewound"
    id: str
    undone: list[str]
    count: int
    paths: list[str]
    is_complete: bool


class MemoryChange(Stamped):
    """The engine goes on from a new memory. The earlier one is kept as it was, for forks."""

    memory_id: str
    earlier_memory_id: str


class ContextCleared(MemoryChange):
    type: Literal["context_cleared"] = "context_cleared"


class Reverted(MemoryChange):
    """Takes the events between `after` and this one out of the conversation, but for `spared`."""

    type: Literal["reverted"] = "reverted"
    after: int
    spared: list[int]
    messages: int
    tool_calls: int
    context: Context | None


class Forked(Stamped):
    """All before this is a copy. What the copy cost is counted in the parent alone."""

    type: Literal["forked"] = "forked"
    parent_id: str
    context: Context | None


class Promoted(Stamped):
    type: Literal["promoted"] = "promoted"
    project_id: str


class Retired(Stamped):
    type: Literal["retired"] = "retired"


class Titled(Stamped):
    type: Literal["titled"] = "titled"
    title: str


class Starred(Stamped):
    type: Literal["starred"] = "starred"
    starred: bool


class Archived(Stamped):
    type: Literal["archived"] = "archived"
    archived: bool


Piece = Text | Thinking
SettingChanged = EngineChanged | AccessChanged | ModelChanged | EffortChanged | DontAskChanged

Event = Annotated[
    ChatCreated
    | EngineChanged
    | AccessChanged
    | ModelChanged
    | EffortChanged
    | DontAskChanged
    | MessageQueued
    | MessageUnqueued
    | UserMessage
    | TurnStarted
    | TurnEnded
    | Text
    | Thinking
    | Withdrawn
    | SubagentNote
    | ToolCall
    | ToolBackgrounded
    | ToolResult
    | RequestOpened
    | RequestClosed
    | Retrying
    | ContextMeasured
    | Usage
    | Marker
    | Unprotected
    | FilesChanged
    | Rewound
    | ContextCleared
    | Reverted
    | Forked
    | Promoted
    | Retired
    | Titled
    | Starred
    | Archived,
    Field(discriminator="type"),
]

_EVENTS: TypeAdapter[Event] = TypeAdapter(Event)


def parse_event(line: str) -> Event:
    return _EVENTS.validate_json(line)
