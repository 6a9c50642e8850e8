"""What clients send. A wrong type or an unknown field is refused, never guessed at."""

import json
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from paddock_jupyter.protocol.base import Access, Effort, EngineName, Focus
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.validation import in_plain_words

MAX_SEQ = 2**53


def canonical_id(text: str) -> str:
    """Return the standard spelling of a UUID. Ids name files, so each must have only one."""
    try:
        return str(UUID(text))
    except ValueError:
        raise ValueError("must be a UUID") from None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


Id = Annotated[str, AfterValidator(canonical_id)]
Words = Annotated[str, AfterValidator(_not_blank)]
Title = Annotated[Words, Field(max_length=200), AfterValidator(_one_line)]
Seq = Annotated[int, Field(ge=0, le=MAX_SEQ)]
Branch = Annotated[Words, Field(max_length=200)]
ModelId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][!-~]*$", max_length=300)]


class Command(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    @classmethod
    def parse(cls, body: bytes | str) -> Self:
        try:
            return cls.model_validate_json(body or "{}")
        except ValidationError as error:
            raise BadInputError(in_plain_words(error)) from None

    def changed_by(self, body: bytes) -> Self:
        """Return a copy in which the fields of the JSON object `body` replace the current ones."""
        try:
            fields = self.model_dump() | json.loads(body or "{}")
        except (ValueError, TypeError, RecursionError):
            raise BadInputError("The body: must be a JSON object") from None
        return self.parse(json.dumps(fields))


class Settings(Command):
    engine: EngineName | None = None
    access: Access | None = None
    model: ModelId | None = None
    effort: Effort | None = None
    dont_ask: bool | None = None


class SendMessage(Settings):
    """With `replaces`, the chat is first reverted to that message of the user's.

    With `branch`, a new chat gets a worktree of its own. With `steer`, a message that finds a turn
    running goes into that turn at its next tool result.
    """

    id: Id
    text: str
    attachments: list[Id] = Field(default_factory=list)
    focus: Focus | None = None
    replaces: Id | None = None
    project_id: Id | None = None
    branch: Branch | None = None
    agent_id: Id | None = None
    steer: bool = False

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not (self.text.strip() or self.attachments):
            raise ValueError("text must not be empty")
        return self


class ChangeChat(Settings):
    title: Title | None = None
    starred: bool | None = None
    archived: bool | None = None


class ForkChat(Command):
    """Forks a chat at a message. Without `message_id`, the whole chat is copied."""

    message_id: Id | None = None


class VariableName(Command):
    path: str
    name: str


class VariableChoice(Command):
    """A variable that the plan gives a `doubt` for stays, unless it is to be overwritten."""

    overwrite_variables: list[VariableName] = Field(default_factory=list)
    keep_variables: list[VariableName] = Field(default_factory=list)


class RestoreVariables(Command):
    """`snapshot` is from an offer. Without it, the notebook's last snapshot is loaded."""

    path: str
    snapshot: str | None = None


class Rewind(VariableChoice):
    """Each file that the plan gives a `doubt` for must be listed in `overwrite` or in `keep`.

    The kernel is left alone unless `variables` is true.
    """

    overwrite: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)
    variables: bool = False


class RevertChat(Command):
    """Reverts a chat to a message. With `rewind`, the removed turns' files are restored too."""

    message_id: Id
    rewind: Rewind | None = None


class Discard(Command):
    file: str


class RevertCell(Command):
    """`key` is the `revert_key` of the cell's diff, and `seen` is from the revert's plan."""

    file: str
    key: str
    seen: str


class Publish(Command):
    """Asks for a pull request.

    `id` is the id for the new message. `project_id` is needed only for a chat that has not begun.
    """

    id: Id
    branch: Branch
    project_id: Id | None = None


class RestoreTail(Command):
    """`seq` is that of the `reverted` event."""

    seq: Seq


class CompactChat(Command):
    instructions: str = ""


class PromoteChat(Command):
    path: str


class ChooseNotebook(Command):
    """`path` is from the Jupyter root."""

    path: str


class RunStaleCells(ChooseNotebook):
    """With `names`, only the cells that make those variables run, even if they are fresh."""

    names: list[str] | None = None


class Enhance(Command):
    text: Words
    engine: EngineName | None = None


class MarkRead(Command):
    """Marks a chat as read up to event `seq`. Null marks it unread."""

    seq: Seq | None


class EditQueued(Command):
    """A `held` message is not sent at the end of a turn."""

    text: Words | None = None
    held: bool | None = None


class AnswerRequest(Command):
    """`answers` holds one text for each of a request's questions, in their order."""

    decision: Literal["allow", "deny"]
    scope: Literal["once", "chat"] = "once"
    reason: str = ""
    answers: list[Words] = Field(default_factory=list)


class WarmChat(Command):
    """Starts an engine early.

    For a chat that has not begun, `path` is the folder that it would work in, or null for scratch.
    """

    path: str | None = None
    engine: EngineName | None = None
    agent_id: Id | None = None


class OpenProject(Command):
    path: str
    trusted: bool | None = None


class MoveProject(Command):
    path: str


class LocateFiles(Command):
    names: list[str] = Field(max_length=200)


class Watch(Command):
    """Asks the socket for this chat's events after `after`.

    With 0, they begin at the chat's latest page. Null ends the subscription.
    """

    chat_id: Id
    after: Seq | None


class PlaceKernel(Command):
    """Asks where a kernel's chat works.

    `folder` is the kernel's working directory. `project` is the folder that the user chose, from
    the Jupyter root.
    """

    chat_id: Id
    kernel_id: str
    folder: str
    project: str | None = None
