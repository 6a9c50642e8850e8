"""A tool is one class: its name, description and arguments, a `prepare` step and a `run` step."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply, ToolSpec
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.events import ToolKind
from paddock_jupyter.tools.schemas import compact

# The services that a family of tools works with, and the chat that calls them.
Context = TypeVar("Context")
Call = TypeVar("Call", bound=PreparedCall)

# An engine moves a longer reply into a file, and shows the model only its beginning.
MAX_REPLY_CHARACTERS = 16_000


class Tool(BaseModel, Generic[Context, Call]):
    """The fields are the tool's arguments, and the docstring is the description for the model.

    Either step can raise a PaddockError. The model then gets its message as a failed result.
    """

    model_config = ConfigDict(extra="forbid")

    tool_name: ClassVar[str]
    # Decides the icon in the transcript and, unless `prepare` changes it, the access rules.
    tool_kind: ClassVar[ToolKind]
    # For the transcript, where the call's path follows it: "Edit a cell of".
    tool_title: ClassVar[str]

    @abstractmethod
    async def prepare(self, call: PreparedCall, context: Context) -> Call:
        """Fill in what the call would touch and run, for the policy and the approval.

        This happens before the call is allowed, so it must change nothing.
        """

    @abstractmethod
    async def run(self, call: Call, context: Context) -> ToolReply:
        """Carry out the call that `prepare` returned, now that it is allowed."""

    def finishes_despite_stop(self, call: Call) -> bool:
        """True for a short change, which a Stop must not leave half done."""
        return self.tool_kind in ("edit", "other") and call.kind != "run"

    @classmethod
    def spec(cls) -> ToolSpec:
        schema = compact(cls.model_json_schema())
        description = " ".join(schema.pop("description").split())
        return ToolSpec(cls.tool_name, cls.tool_kind, cls.tool_title, description, schema)

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            faults = map(_describe_fault, error.errors())
            raise BadInputError(f"The arguments are wrong. {'; '.join(faults)}.") from None

    def new_call(self, call_id: str, turn_id: str | None) -> PreparedCall:
        return PreparedCall(
            id=call_id,
            turn_id=turn_id,
            tool=self.tool_name,
            title=self.tool_title,
            kind=self.tool_kind,
            arguments=self,
        )


def _describe_fault(fault: Mapping[str, Any]) -> str:
    message: str = fault["msg"].removeprefix("Value error, ")
    field = ".".join(map(str, fault["loc"]))
    return f"{field}: {message}" if field else message.capitalize()
