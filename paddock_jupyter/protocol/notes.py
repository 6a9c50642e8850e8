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
    """`problem` says why the last sweep wrote nothing. The totals are of all its sweeps."""

    notes: list[Note]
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
