"""What Lab and the server exchange for Edit here and inline completion."""

from typing import Annotated, Literal

from pydantic import Field

from paddock_jupyter.protocol.base import EngineName, Model
from paddock_jupyter.protocol.commands import Command, ModelId, Words

Purpose = Literal["edit", "completion"]
CellType = Literal["code", "markdown", "raw"]
Instruction = Annotated[Words, Field(max_length=2000)]


class AssistTarget(Command):
    """Who is asked, and about which notebook. `path` is from the Jupyter root.

    `engine` and `model` are those of the user's chat. Null stands for the server's default.
    """

    path: str | None = Field(None, max_length=4096, pattern=r"^[^\x00]*$")
    engine: EngineName | None = None
    model: ModelId | None = None


class WarmAssist(AssistTarget):
    purpose: Purpose


class NearbyCell(Command):
    cell_type: CellType
    source: str


class CellRequest(AssistTarget):
    """`above` and `below` begin with the nearest cell.

    `before` and `after` are the cell's text on either side of the cursor or the selection.
    """

    cell_type: CellType = "code"
    language: str = Field("", max_length=40)
    before: str = ""
    after: str = ""
    above: list[NearbyCell] = Field(default_factory=list, max_length=20)
    below: list[NearbyCell] = Field(default_factory=list, max_length=20)


class EditRequest(CellRequest):
    """Asks for a text to replace `selected`.

    The last instruction is the new one. `proposal` is what the earlier ones led to.
    """

    selected: str = ""
    instructions: list[Instruction] = Field(min_length=1, max_length=20)
    proposal: str | None = None


class Spent(Model):
    """`cost_usd` is 0 if the engine reports no prices."""

    tokens: int
    cost_usd: float


class AssistReady(Model):
    """`today` is what this purpose has used since the server's midnight."""

    engine_name: str
    today: Spent


class AnswerText(Model):
    """More of the answer. With `restart`, it replaces what came before."""

    type: Literal["text"] = "text"
    text: str
    restart: bool


class AnswerEnd(Model):
    """The last line of an answer. `text` is the whole of it, and is empty if there is a problem."""

    type: Literal["end"] = "end"
    text: str
    problem: str | None
    engine_name: str
    spent: Spent
    today: Spent
