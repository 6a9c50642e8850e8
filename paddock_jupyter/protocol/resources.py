"""What the routes reply with."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Access, Billing, EngineName, Failure, Model, RequestKind


class Context(Model):
    tokens: int
    window: int


class QueuedMessage(Model):
    id: str
    text: str


class PendingRequest(Model):
    id: str
    kind: RequestKind


class Chat(Model):
    """A chat as of its event `seq`.

    `held` are the ids of the queued messages that go only when the user says so, and `background`
    those of the calls that run on.
    """

    id: str
    seq: int = 0
    title: str = ""
    project_id: str | None = None
    parent_id: str | None = None
    engine: EngineName = "claude"
    access: Access = "edit"
    model: str | None = None
    dont_ask: bool = False
    status: Literal["idle", "running", "waiting"] = "idle"
    context: Context | None = None
    total_tokens: int = 0
    cost_usd: float = 0
    queue: list[QueuedMessage] = Field(default_factory=list)
    held: list[str] = Field(default_factory=list)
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
    """Any folder, project or not. `agent_settings` are its files that load only with trust."""

    path: str
    trusted: bool
    agent_settings: list[str]


class LocatedFiles(Model):
    """For each name that is a file under the Jupyter root, its path from that root."""

    paths: dict[str, str]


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


class ServerOptions(Model):
    demo: bool
    allow_dont_ask: bool
    max_message_bytes: int
