"""The base class of everything that the server sends, and the types that are shared."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Access = Literal["plan", "guided", "edit"]
EngineName = Literal["claude", "codex"]
Effort = Literal["low", "medium", "high", "max"]
Billing = Literal["subscription", "api_key", "cloud", "self_hosted"]
Outcome = Literal["completed", "stopped", "failed", "interrupted"]
RequestKind = Literal["approval", "question", "plan", "budget"]
Trigger = Literal["schedule", "webhook", "event", "manual"]

ENGINE_NAMES: dict[EngineName, str] = {"claude": "Claude Code", "codex": "Codex"}


def as_sent(text: str) -> str:
    """Return the text as clients get it, with "?" for each character that UTF-8 cannot encode.

    That is half an emoji in a tool's cut output, or a stray byte in a file's name.
    """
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
    """An uploaded file. `image_type` is set if its bytes are a picture that a model can see."""

    id: str
    name: str
    size: int
    image_type: str | None


class Focus(Model):
    """What the user was looking at.

    `path` is the notebook's path from the Jupyter root. `cell_number` counts from 1. `cell_id` is
    null in an old notebook whose cells have no ids.
    """

    path: str = Field(max_length=4096)
    cell_id: str | None = Field(None, max_length=200)
    cell_number: int | None = Field(None, ge=1, le=2**31)
    selection: str = Field("", max_length=20_000)


class Worktree(Model):
    """A chat's git worktree.

    `top` is its absolute path, and `folder` is the project's folder inside it.
    """

    branch: str
    top: str
    folder: str


class Publishing(Model):
    """The remote and branch that the user has allowed one turn to push to."""

    remote: str
    branch: str


class PinnedAgent(Model):
    id: str
    version: int
    name: str


class TurnLimits(Model):
    """Limits on a turn's working time and on the size of its output. 0 means no limit."""

    seconds: int = 0
    output_bytes: int = 0


class Origin(Model):
    """Where a chat came from, if no person began it.

    `spawners` are the ids of its ancestor chats, the oldest first, whose allowance they all use.
    `causes` are the ids of the routines that led to it. `limits` replace the server's limits on
    unattended turns.
    """

    kind: Trigger | Literal["spawned", "outside", "second_opinion"]
    routine_id: str | None = None
    routine_name: str = ""
    spawners: list[str] = Field(default_factory=list)
    causes: list[str] = Field(default_factory=list)
    limits: TurnLimits | None = None
