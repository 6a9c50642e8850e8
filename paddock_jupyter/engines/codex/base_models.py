"""The base classes of Codex's messages, both the generated ones and our own."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

# For data that Codex's protocol leaves untyped: its configuration, and a tool's arguments.
Json = dict[str, Any]


class CodexModel(BaseModel):
    """Fields that the model does not declare are ignored."""

    # With `defer_build`, a server that never runs Codex does not pay for building validators.
    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, defer_build=True, protected_namespaces=()
    )

    def to_wire(self) -> Json:
        return self.model_dump(by_alias=True, exclude_none=True)

    def as_received(self) -> Json:
        return self.model_dump(by_alias=True, exclude_unset=True)


class RequestParams(CodexModel):
    """The parameters of a request that we send, with the name of its JSON-RPC method."""

    method: ClassVar[str]


class UnknownVariant(CodexModel):
    """Stands in for a member of a union that Paddock does not use, or cannot read."""

    type: str
