"""Agents: named sets of instructions, settings, tools and connections."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from paddock_jupyter.protocol.base import Access, EngineName, Model
from paddock_jupyter.protocol.commands import Command, ModelId, Title

# The tools that an agent can be given. Reading the chat's folder is always allowed.
ToolGroup = Literal["files", "commands", "notebooks", "web", "chats"]
ALL_TOOLS: list[ToolGroup] = ["files", "commands", "notebooks", "web", "chats"]

_SecretName = Annotated[str, Field(pattern=r"^[A-Za-z_][\w-]*$", max_length=100)]


class Connection(Command):
    """An MCP server.

    `secrets` are the environment variables of its command, or the HTTP headers for its URL. Their
    values are never sent to a client. When a client saves an empty value, the stored one is kept.
    """

    name: str = Field(max_length=30)
    command: str = Field("", pattern=r"^[^\x00]*$")
    args: list[str] = Field(default_factory=list)
    url: str = ""
    secrets: dict[_SecretName, str] = Field(default_factory=dict, repr=False)

    @model_validator(mode="after")
    def _is_valid(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url")
        if not re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", self.name):
            raise ValueError("its name takes small letters, digits and _, as in my_server")
        if not re.fullmatch(r"(https?://\S+)?", self.url):
            raise ValueError("its address must begin with http:// or https://")
        if self.name == "paddock":
            raise ValueError("the name paddock is taken")
        return self


class AgentDefinition(Command):
    """What an agent is made of. A setting that is null takes the server's default."""

    name: Title
    instructions: str = Field("", max_length=20_000)
    engine: EngineName | None = None
    model: ModelId | None = None
    access: Access | None = None
    tools: list[ToolGroup] = Field(default_factory=lambda: list(ALL_TOOLS))
    connections: list[Connection] = Field(default_factory=list, max_length=20)

    @model_validator(mode="after")
    def _has_distinct_connections(self) -> Self:
        if len({one.name for one in self.connections}) < len(self.connections):
            raise ValueError("two connections have the same name")
        return self

    def without_secrets(self) -> Self:
        blanked = [
            c.model_copy(update={"secrets": dict.fromkeys(c.secrets, "")}) for c in self.connections
        ]
        return self.model_copy(update={"connections": blanked})


class AgentFile(Command):
    paddock_agent: Literal[1]
    agent: AgentDefinition


class Published(Model):
    """The latest published version of an agent, with the settings that a new chat gets."""

    version: int
    name: str
    engine: EngineName | None
    model: str | None
    access: Access | None


class Agent(Model):
    """`draft` is what the editor shows. `failure` says why the last attempt to publish failed."""

    id: str
    draft: AgentDefinition
    published: Published | None
    has_changes: bool
    is_building: bool
    failure: str


class AgentList(Model):
    agents: list[Agent]
