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
from paddock_jupyter.protocol.opinions import Finding, Reviewer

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
    """The base of all events.

    The log sets both fields. `at` is in milliseconds since 1970, by the server's clock.
    """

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
    """The chat changed its engine, which resets its model to that engine's default."""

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
    """Adds a message to the queue, or changes one that is in it.

    With `steer`, the message is to go into the running turn at its next tool result.
    """

    type: Literal["message_queued"] = "message_queued"
    message_id: str
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    focus: list[Focus] = Field(default_factory=list)
    held: bool = False
    steer: bool = False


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


class SteeringMessage(Stamped):
    """A message that the agent was given here, in the middle of a turn. It starts no turn."""

    type: Literal["steering_message"] = "steering_message"
    message_id: str
    turn_id: str
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    focus: list[Focus] = Field(default_factory=list)


class TurnStarted(Stamped):
    """A turn began.

    The engine may start and end a turn of its own inside a user's turn, before it begins to answer
    the user.
    """

    type: Literal["turn_started"] = "turn_started"
    turn_id: str
    origin: Literal["user", "engine", "compaction"]


class TurnEnded(Stamped):
    """With `is_cut`, nobody stopped the turn: this chat is a fork from the middle of it."""

    type: Literal["turn_ended"] = "turn_ended"
    turn_id: str
    outcome: Outcome
    failure: Failure | None = None
    model: str | None = None
    billing: Billing | None = None
    is_cut: bool = False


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
    """Discards this text or thinking: the connection to the model broke, and it starts again."""

    type: Literal["withdrawn"] = "withdrawn"
    message_id: str


class CellMention(Model):
    """`text` stands at `start` in the reply, counted in Unicode code points.

    `path` is the notebook's, from the Jupyter root.
    """

    start: int
    text: str
    path: str
    cell_id: str


class CellsMentioned(Stamped):
    """The cells that a finished reply names outside links, as they were numbered at that time."""

    type: Literal["cells_mentioned"] = "cells_mentioned"
    message_id: str
    mentions: list[CellMention]


class SubagentNote(Stamped):
    """One complete piece of a sub-agent's text or thinking. These are not streamed."""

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
    """The turn waits for the user.

    `code` is what the call would run in a kernel, by cell. `cell_numbers` are those cells' places,
    from 1, and `language` is that of the code. Either is empty if it is not known.
    """

    type: Literal["request_opened"] = "request_opened"
    request_id: str
    kind: RequestKind
    call_id: str
    reason: str = ""
    grant: Grant | None = None
    questions: list[Question] = Field(default_factory=list)
    code: list[str] = Field(default_factory=list)
    cell_numbers: list[int] = Field(default_factory=list)
    language: str = ""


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


class SilenceBegan(Stamped):
    """The turn has waited for its model for this many seconds, and nothing has come."""

    type: Literal["silence_began"] = "silence_began"
    seconds: int


class SilenceEnded(Stamped):
    type: Literal["silence_ended"] = "silence_ended"


class LimitNear(Stamped):
    """Most of a subscription's allowance is used. A field is null if the service did not say."""

    type: Literal["limit_near"] = "limit_near"
    percent_used: int | None
    resets_at: int | None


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
    """Comes directly before the end of a turn that changed files.

    `count` is their number, and `paths` lists the first of them, relative to the chat's folder.
    """

    type: Literal["files_changed"] = "files_changed"
    turn_id: str
    count: int
    paths: list[str]


class VariablesChanged(Stamped):
    """Comes before the end of a turn that changed a kernel's variables, or its settings.

    `count` is their number, and `names` lists the first of them. The count is null if the kernel
    was still being saved when the turn ended.
    """

    type: Literal["variables_changed"] = "variables_changed"
    turn_id: str
    count: int | None
    names: list[str]


class VariablesNotSaved(Stamped):
    """Rewinding the turn cannot restore the variables of the notebook with this name."""

    type: Literal["variables_not_saved"] = "variables_not_saved"
    turn_id: str
    notebook: str
    reason: str


class Rewound(Stamped):
    """The turns or rewinds in `undone` had their files restored. To undo this, rewind `id`.

    With `brings_back`, it undid a rewind, so the files are again as the turn left them. `count` is
    the number of files, and `variables` names the variables that were restored or removed.
    """

    type: Literal["rewound"] = "rewound"
    id: str
    undone: list[str]
    count: int
    paths: list[str]
    is_complete: bool
    brings_back: bool = False
    variables: list[str] = Field(default_factory=list)


class OpinionStarted(Stamped):
    """A second opinion on a finished turn began. Other turns may run while it does."""

    type: Literal["opinion_started"] = "opinion_started"
    opinion_id: str
    turn_id: str
    reviewer: Reviewer


class OpinionEnded(Stamped):
    """Unless the outcome is "completed", an empty `findings` says nothing about the turn."""

    type: Literal["opinion_ended"] = "opinion_ended"
    opinion_id: str
    outcome: Outcome
    failure: Failure | None = None
    summary: str = ""
    findings: list[Finding] = Field(default_factory=list)
    tokens: int = 0
    cost_usd: float = 0


class MemoryChange(Stamped):
    """The engine continues from a new memory. The earlier one is kept unchanged, for forks."""

    memory_id: str
    earlier_memory_id: str


class ContextCleared(MemoryChange):
    type: Literal["context_cleared"] = "context_cleared"


class Reverted(MemoryChange):
    """Removes the events between `after` and this one from the conversation, except `spared`."""

    type: Literal["reverted"] = "reverted"
    after: int
    spared: list[int]
    messages: int
    tool_calls: int
    context: Context | None


class MissingVariable(Model):
    name: str
    reason: str


class VariantStart(Model):
    """`notebook` is the copy's file name and `original` the original's, as they were then."""

    notebook: str
    original: str
    variables_left_out: list[MissingVariable]


class Forked(Stamped):
    """Every earlier event is a copy from the parent. Their cost counts only in the parent."""

    type: Literal["forked"] = "forked"
    parent_id: str
    context: Context | None
    variant: VariantStart | None = None


class Adopted(Stamped):
    """A variant's cells and variables were brought into `notebook`. To undo this, rewind `id`.

    Both notebooks' paths are from the chat's folder. `cells` counts the cells that changed. What
    is kept had changed in both notebooks, and `kept_cells` are cell numbers, from 1.
    """

    type: Literal["adopted"] = "adopted"
    id: str
    notebook: str
    variant: str
    cells: int
    variables: list[str]
    kept_cells: list[int]
    kept_variables: list[str]


class Promoted(Stamped):
    type: Literal["promoted"] = "promoted"
    project_id: str


class Retired(Stamped):
    type: Literal["retired"] = "retired"


class Titled(Stamped):
    type: Literal["titled"] = "titled"
    title: str
    is_generated: bool = False


class Starred(Stamped):
    type: Literal["starred"] = "starred"
    starred: bool


class Archived(Stamped):
    type: Literal["archived"] = "archived"
    archived: bool


Piece = Text | Thinking
FromUser = UserMessage | SteeringMessage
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
    | SteeringMessage
    | TurnStarted
    | TurnEnded
    | Text
    | Thinking
    | Withdrawn
    | CellsMentioned
    | SubagentNote
    | OpinionStarted
    | OpinionEnded
    | ToolCall
    | ToolBackgrounded
    | ToolResult
    | RequestOpened
    | RequestClosed
    | Retrying
    | SilenceBegan
    | SilenceEnded
    | LimitNear
    | ContextMeasured
    | Usage
    | Marker
    | Unprotected
    | FilesChanged
    | VariablesChanged
    | VariablesNotSaved
    | Rewound
    | ContextCleared
    | Reverted
    | Forked
    | Adopted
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
