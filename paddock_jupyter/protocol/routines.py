"""Routines: prompts that run in fresh chats, on a schedule or when something happens."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model, Outcome, Trigger
from paddock_jupyter.protocol.commands import Id, Settings, Title, Words

RoutineEvent = Literal["chat_archived", "turn_failed"]


class RoutineDefinition(Settings):
    """What a routine does, and when.

    `schedule` is a cron line, or empty. A limit of null takes the server's limit, and 0 means no
    limit.
    """

    name: Title
    prompt: Words
    project_id: Id | None = None
    agent_id: Id | None = None
    enabled: bool = False
    schedule: str = Field("", max_length=200)
    timezone: str = Field("UTC", max_length=100)
    event: RoutineEvent | None = None
    limit_seconds: int | None = Field(None, ge=0, le=2**31)
    limit_output_bytes: int | None = Field(None, ge=0, le=2**40)


class Routine(Model, RoutineDefinition):
    """`next_run_at` is in milliseconds since 1970."""

    id: str
    schedule_words: str
    next_run_at: int | None
    has_webhook: bool


class RoutineList(Model):
    """`problems` says, by id, why a routine cannot run as it is."""

    routines: list[Routine]
    problems: dict[str, str]


class Run(Model):
    """One run of a routine. A run that could not start has a `problem` and no chat."""

    at: int
    trigger: Trigger
    chat_id: str | None
    status: Outcome | Literal["running", "waiting", "deleted"] | None
    problem: str


class RunList(Model):
    runs: list[Run]


class SchedulePreview(Model):
    words: str
    next_runs: list[int]


class WebhookKey(Model):
    key: str
