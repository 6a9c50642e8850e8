"""What the routes for variants take and reply with. Every path is from the Jupyter root."""

from typing import Literal

from pydantic import Field

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.commands import Command, Id, Settings
from paddock_jupyter.protocol.events import MissingVariable
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.protocol.resources import Chat


class StartVariant(Command):
    """Without `message_id`, the variant starts from the chat and the notebook as they are now."""

    path: str
    message_id: Id | None = None


class StartVariantWithoutChat(Settings):
    """Makes an empty chat for the original notebook first, with these settings."""

    path: str
    project_id: Id
    agent_id: Id | None = None


class StartedVariant(Model):
    """`path` is the copy's."""

    chat: Chat
    path: str
    variables_left_out: list[MissingVariable]


class Variant(Model):
    """`id` is that of the variant's chat. The variants of one notebook have the same `group_id`."""

    id: str
    group_id: str
    path: str
    original_path: str
    original_chat_id: str


class VariantList(Model):
    variants: list[Variant]


class NotebookPaths(Model):
    paths: list[str]


class ComparedCell(Model):
    """`changed_lines` count from 0. `warning` says why the outputs may be out of date."""

    id: str
    number: int
    type: str
    source: str
    changed_lines: list[int]
    outputs: list[Json]
    warning: str


class ComparedNotebook(Model):
    """`variant_id` is null for the original. `is_trusted` says whether outputs may run scripts."""

    path: str
    variant_id: str | None
    is_trusted: bool


class ComparedRow(Model):
    """One cell in each of the notebooks, or null where a notebook lacks it."""

    cells: list[ComparedCell | None]


class Comparison(Model):
    """The original comes first. `same_cells` counts the cells that are left out of `rows`."""

    notebooks: list[ComparedNotebook]
    rows: list[ComparedRow]
    same_cells: int


class AdoptedCell(Model):
    """With `is_conflict`, the original's cell has changed too, and stays unless it is chosen."""

    id: str
    number: int
    first_line: str
    action: Literal["add", "change", "update outputs", "delete"]
    is_conflict: bool


class AdoptedVariable(Model):
    """With `is_conflict`, the original's variable has changed too, and stays unless chosen."""

    name: str
    is_removed: bool
    is_conflict: bool


class AdoptionPlan(Model):
    """`note` tells the user of anything unusual, such as a kernel that has ended."""

    cells: list[AdoptedCell]
    moves_cells: bool
    variables: list[AdoptedVariable]
    variables_left_out: list[MissingVariable]
    note: str


class Adopt(Command):
    """The conflicts in which the variant wins: cells by id, and variables by name."""

    overwrite_cells: list[str] = Field(default_factory=list)
    overwrite_variables: list[str] = Field(default_factory=list)
