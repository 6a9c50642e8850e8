"""A project's overview and changelog."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.commands import Command

NoteName = Literal["OVERVIEW.md", "CHANGELOG.md"]


class Note(Model):
    name: NoteName
    text: str
    is_in_project: bool


class ProjectNotes(Model):
    """`problem` says why the last sweep wrote nothing. `tokens` and `cost_usd` total all sweeps.

    The overview is also given in two parts: `user_text`, which every sweep keeps, and `sweep_text`.
    """

    notes: list[Note]
    user_text: str
    sweep_text: str
    sweep: bool
    keep_in_project: bool
    swept_at: int | None
    problem: str
    tokens: int
    cost_usd: float


class NoteEdit(Command):
    """`based_on` is the text that the edit began from."""

    name: NoteName
    text: str = Field(max_length=1_000_000)
    based_on: str


class ChangeNotes(Command):
    sweep: bool | None = None
    keep_in_project: bool | None = None
    edit: NoteEdit | None = None
