"""Where the figures that an agent wrote came from."""

from typing import Literal

from paddock_jupyter.protocol.base import Model

ClaimState = Literal["in_cell", "throwaway", "outdated", "not_found"]


class MarkdownCell(Model):
    """The cell that holds a figure, and the chat that wrote it."""

    chat_id: str
    path: str | None
    id: str
    number: int


class Claim(Model):
    """One figure. `start` is its place in the message or Markdown cell, in Unicode code points.

    `path` and `cell_id` name its source. For a figure in a Markdown cell, `message_id` is that of
    the message that began the turn.
    """

    message_id: str
    text: str
    start: int
    state: ClaimState
    note: str
    path: str | None
    cell_id: str | None
    cell_number: int | None
    output_id: str | None
    can_keep: bool
    markdown_cell: MarkdownCell | None


class ClaimList(Model):
    claims: list[Claim]


class SourceOutput(Model):
    """The code that gave a figure, and its output at that time."""

    code: str
    text: str


class KeptCell(Model):
    path: str | None
    cell_id: str
    cell_number: int
    summary: str
