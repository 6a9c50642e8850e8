"""Second opinions: who gives one, what it found, and how the panel shows it."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import EngineName, Failure, Model, Outcome
from paddock_jupyter.protocol.commands import Command, ModelId


class Reviewer(Model):
    """`name` is for the user, such as "Codex" or "Claude Code (Sonnet)"."""

    engine: EngineName
    model: str
    name: str


class Finding(Model):
    """One problem that a reviewer reported.

    `path` is from the chat's folder. The place holds only the parts that existed when it was
    checked, and `cell_number` counts from 1.
    """

    title: str
    detail: str
    path: str | None = None
    cell_id: str | None = None
    cell_number: int | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        """The place in words, or an empty string."""
        if self.cell_number:
            return f"{self.path}, cell {self.cell_number}"
        if self.line:
            return f"{self.path}, line {self.line}"
        return self.path or ""


class ShownFinding(Model):
    """`lab_path` is the file's path from the Jupyter root, if Lab can open the place now."""

    finding: Finding
    place: str
    lab_path: str | None
    is_gone: bool
    is_sent: bool


class SecondOpinion(Model):
    """Only with the status "completed" does an empty `findings` mean that nothing was found."""

    id: str
    turn_id: str
    reviewer: Reviewer
    status: Literal["running"] | Outcome
    failure: Failure | None = None
    summary: str = ""
    findings: list[ShownFinding] = Field(default_factory=list)


class SecondOpinionList(Model):
    opinions: list[SecondOpinion]


class ReviewerList(Model):
    """The best reviewer comes first. `notes` say why an engine offers none."""

    reviewers: list[Reviewer]
    notes: list[str]


class AskOpinion(Command):
    """The client names the reviewer that the user saw, so that nothing goes to another vendor."""

    engine: EngineName
    model: ModelId


class SendFinding(Command):
    index: int = Field(ge=0)
