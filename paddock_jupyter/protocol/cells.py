"""A notebook's cells and variables, as the panel links to them and completes them."""

from paddock_jupyter.protocol.base import Model


class CellPlace(Model):
    """Where a cell is now. `path` is from the Jupyter root, and `number` counts from 1."""

    path: str
    id: str
    number: int


class CellChoice(Model):
    id: str
    number: int
    first_line: str


class VariableChoice(Model):
    """`detail` is its type or, if the kernel was not asked, the cell that assigns it."""

    name: str
    detail: str


class NotebookChoices(Model):
    """What `@` offers of a notebook. `path` is the notebook's path as the agent would give it."""

    path: str
    cells: list[CellChoice]
    variables: list[VariableChoice]
