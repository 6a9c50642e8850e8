"""What clients send. A wrong type or an unknown field is refused, never guessed at."""

import json
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from paddock_jupyter.protocol.base import Access, Effort, EngineName, Focus
from paddock_jupyter.protocol.errors import BadInputError

MAX_SEQ = 2**53


def canonical_id(text: str) -> str:
    """Ids name files too, so each has one spelling."""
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
            causes = (
                f"{'.'.join(map(str, problem['loc'])) or 'The body'}: "
                f"{problem['msg'].removeprefix('Value error, ')}"
                for problem in error.errors()[:5]
            )
            raise BadInputError("; ".join(causes)) from None

    def changed_by(self, body: bytes) -> Self:
        """With the fields that a JSON object gives."""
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

    With `branch`, a new chat gets a worktree of its own.
    """

    id: Id
    text: str
    attachments: list[Id] = Field(default_factory=list)
    focus: Focus | None = None
    replaces: Id | None = None
    project_id: Id | None = None
    branch: Branch | None = None
    agent_id: Id | None = None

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
    """Without a message, the whole chat."""

    message_id: Id | None = None


class Rewind(Command):
    """Each file that is in doubt must be named in one of the two."""

    overwrite: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)


class RevertChat(Command):
    """With `rewind`, the files of the turns that go are restored too."""

    message_id: Id
    rewind: Rewind | None = None


class Discard(Command):
    file: str


class Publish(Command):
    """The id is the message's, and the project is for a chat that has not begun."""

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


class Enhance(Command):
    text: Words
    engine: EngineName | None = None


class MarkRead(Command):
    """Read as far as `seq`. Null marks the chat unread."""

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
    """For a chat that has not begun: the folder that it would work in, or none for scratch."""

    path: str | None = None
    engine: EngineName | None = None
    agent_id: Id | None = None


class OpenProject(Command):
    path: str
    trusted: bool | None = None


class LocateFiles(Command):
    names: list[str] = Field(max_length=200)


class Watch(Command):
    """Over the socket: send this chat's events after `after`, or with null, no longer.

    With 0 they begin at the chat's latest page.
    """

    chat_id: Id
    after: Seq | None


class PlaceKernel(Command):
    """`folder` is where the kernel works. `project` is the user's choice, from the Jupyter root."""

    chat_id: Id
    kernel_id: str
    folder: str
    project: str | None = None
