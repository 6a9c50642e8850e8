"""The base of everything that the server sends, and the words that all of it shares."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Access = Literal["plan", "guided", "edit"]
EngineName = Literal["claude", "codex"]
Effort = Literal["low", "medium", "high", "max"]
Billing = Literal["subscription", "api_key", "cloud"]
Outcome = Literal["completed", "stopped", "failed", "interrupted"]
RequestKind = Literal["approval", "question", "plan", "budget"]
Trigger = Literal["schedule", "webhook", "event", "manual"]


def as_sent(text: str) -> str:
    """Half an emoji in a tool's cut output, or a stray byte in a file's name, becomes "?"."""
    return text.encode(errors="replace").decode()


class Model(BaseModel):
    # Defaults are always sent, so the generated types need not mark them optional.
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    def to_json(self) -> str:
        """One line of JSON."""
        return as_sent(json.dumps(self.model_dump(), ensure_ascii=False, separators=(",", ":")))


class Failure(Model):
    """What went wrong, and what the user can do about it."""

    cause: Literal[
        "sign_in", "engine_missing", "engine_exited", "service", "too_long", "limit", "other"
    ]
    message: str
    remedy: str


class Context(Model):
    tokens: int
    window: int


class Attachment(Model):
    """`image_type` is the media type of a picture that a model can see, judged by its bytes."""

    id: str
    name: str
    size: int
    image_type: str | None


class Focus(Model):
    """What the user was looking at. `path` is a notebook's, from the Jupyter root.

    `cell_number` counts from 1, and a cell of an old file has no id.
    """

    path: str = Field(max_length=4096)
    cell_id: str | None = Field(None, max_length=200)
    cell_number: int | None = Field(None, ge=1, le=2**31)
    selection: str = Field("", max_length=20_000)


class Worktree(Model):
    """`top` is its absolute path, and `folder` that of the project's twin in it."""

    branch: str
    top: str
    folder: str


class Publishing(Model):
    """What the user has confirmed that one turn may push to."""

    remote: str
    branch: str


class PinnedAgent(Model):
    id: str
    version: int
    name: str


class TurnLimits(Model):
    """Of a turn's working time and its text. 0 is no limit."""

    seconds: int = 0
    output_bytes: int = 0


class Origin(Model):
    """Of a chat that no person began.

    `spawners` are the chats that it descends from, the first of which pays for all. `causes` are
    the routines that led to it. `limits` stand in for the server's limits on unattended turns.
    """

    kind: Trigger | Literal["spawned", "outside"]
    routine_id: str | None = None
    routine_name: str = ""
    spawners: list[str] = Field(default_factory=list)
    causes: list[str] = Field(default_factory=list)
    limits: TurnLimits | None = None
