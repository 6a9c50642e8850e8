"""What the routes reply with."""

from typing import Literal

from pydantic import Field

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
    RequestKind,
    TurnLimits,
    Worktree,
)


class QueuedMessage(Model):
    id: str
    text: str
    attachments: list[Attachment] = Field(default_factory=list)
    focus: list[Focus] = Field(default_factory=list)


class PendingRequest(Model):
    id: str
    kind: RequestKind


class Chat(Model):
    """A chat as of its event `seq`.

    `held` are the ids of the queued messages that are sent only when the user says so, and
    `steering` those that go into the running turn at its next tool result. `background` are the ids
    of the tool calls that are running in the background. `news_seq` is the last event that needs
    the user's attention.
    """

    id: str
    seq: int = 0
    news_seq: int = 0
    title: str = ""
    first_message: str = ""
    project_id: str | None = None
    parent_id: str | None = None
    worktree: Worktree | None = None
    agent: PinnedAgent | None = None
    origin: Origin | None = None
    engine: EngineName = "claude"
    access: Access = "edit"
    model: str | None = None
    effort: Effort | None = None
    dont_ask: bool = False
    starred: bool = False
    archived: bool = False
    retired: bool = False
    status: Literal["idle", "running", "waiting"] = "idle"
    last_outcome: Outcome | None = None
    context: Context | None = None
    total_tokens: int = 0
    cost_usd: float = 0
    queue: list[QueuedMessage] = Field(default_factory=list)
    held: list[str] = Field(default_factory=list)
    steering: list[str] = Field(default_factory=list)
    pending: list[PendingRequest] = Field(default_factory=list)
    background: list[str] = Field(default_factory=list)
    created_at: int = 0
    updated_at: int = 0


class ChatList(Model):
    chats: list[Chat]


class Project(Model):
    id: str
    path: str
    name: str
    trusted: bool


class ProjectList(Model):
    projects: list[Project]


class Folder(Model):
    """Any folder, project or not.

    `agent_settings` are its files that load only if it is trusted.
    """

    path: str
    trusted: bool
    agent_settings: list[str]


class KernelPlace(Model):
    """Where a kernel's chat works, or will work.

    `seq` is the number of the chat's last event, or 0 for a new chat. `notebook` is the path of the
    kernel's notebook, from the Jupyter root.
    """

    project_id: str | None
    folder: str
    notebook: str | None
    seq: int


class LocatedFiles(Model):
    """For each name that is a file under the Jupyter root, its path from that root."""

    paths: dict[str, str]


class FileList(Model):
    """One path a line, which is quicker to send and to parse than a list of 100,000."""

    paths: str
    is_cut: bool


class SearchHit(Model):
    """A message that holds the words. `before`, `match` and `after` are an excerpt of it."""

    chat_id: str
    message_id: str
    seq: int
    before: str
    match: str
    after: str


class SearchHits(Model):
    hits: list[SearchHit]
    has_more: bool


class Tail(Model):
    """What a revert would take out of a chat."""

    messages: int
    tool_calls: int
    undoes_clear: bool


class PlainText(Model):
    text: str


class SlashCommand(Model):
    name: str
    description: str
    argument_hint: str


class SlashCommands(Model):
    commands: list[SlashCommand]


class ModelChoice(Model):
    id: str
    name: str
    tier: Literal["Powerful", "Balanced", "Quick"] | None
    description: str


class EngineStatus(Model):
    """Without a `problem`, the engine is ready for a message."""

    problem: Failure | None = None
    login_command: str | None = None
    billing: Billing | None = None
    models: list[ModelChoice] = Field(default_factory=list)


class SpeechModel(Model):
    """The state of the dictation model. `progress` is that of its download, from 0 to 1."""

    status: Literal["loading", "ready"]
    progress: float = 0
    max_seconds: int


class ServerOptions(Model):
    """What the server's settings allow.

    The first of `engines` and of `access` is the default. An engine that is not a key of `models`
    may use any model. With `lock_budgets`, no routine may exceed the limits in `unattended`.
    """

    demo: bool
    allow_dont_ask: bool
    engines: list[EngineName]
    access: list[Access]
    models: dict[str, list[str]]
    default_models: dict[str, str]
    unattended: TurnLimits
    lock_budgets: bool
    sweep: bool
    self_management: bool
    has_git: bool
    root: str
    max_message_bytes: int
    max_attachments: int = 12
    max_attachment_bytes: int = 25 * 2**20
