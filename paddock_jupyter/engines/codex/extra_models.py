"""Messages and fields for which the `openai-codex` package has no model.

These are the experimental parts of the protocol, and the requests that Codex sends to us.
"""

from typing import Any, Literal, TypeAlias

from pydantic import ConfigDict, Field

from paddock_jupyter.engines.codex import models
from paddock_jupyter.engines.codex.base_models import CodexModel, Json, RequestParams


class Config(models.Config):
    mcp_servers: dict[str, Json] | None = Field(default=None, alias="mcp_servers")


class StoredItem(CodexModel):
    """Any kind of item. Only a message that was sent into a turn has an id from Paddock."""

    client_id: str | None = None


class StoredTurn(CodexModel):
    items: list[StoredItem]


class StoredTurnsResponse(CodexModel):
    data: list[StoredTurn]


class ConfigReadResponse(CodexModel):
    config: Config


class ExperimentalThreadStartParams(models.ThreadStartParams):
    dynamic_tools: list[models.NamespaceDynamicToolSpec] | None = None
    environments: list[Json] | None = None


class BackgroundTerminalsCleanParams(RequestParams):
    method = "thread/backgroundTerminals/clean"
    thread_id: str


class DynamicToolCallParams(CodexModel):
    call_id: str
    tool: str
    arguments: Any


class DynamicToolCallResponse(CodexModel):
    success: bool
    content_items: list[
        models.InputTextDynamicToolCallOutputContentItem
        | models.InputImageDynamicToolCallOutputContentItem
    ]


class ApprovalParams(CodexModel):
    """For a command or a patch. Only a command has `command` and `cwd`."""

    item_id: str
    command: str | None = None
    cwd: str | None = None


class ApprovalResponse(CodexModel):
    decision: Literal["accept", "decline"]


class UserInputOption(CodexModel):
    label: str
    description: str = ""


class UserInputQuestion(CodexModel):
    # The other fields are kept, because the transcript shows the whole question as a call's input.
    model_config = ConfigDict(extra="allow")

    id: str
    question: str
    options: list[UserInputOption] | None = None


class UserInputParams(CodexModel):
    item_id: str
    questions: list[UserInputQuestion]


class UserInputAnswer(CodexModel):
    answers: list[str]


class UserInputResponse(CodexModel):
    answers: dict[str, UserInputAnswer]


class ElicitationMeta(CodexModel):
    model_config = ConfigDict(alias_generator=None)

    codex_approval_kind: str | None = None
    tool_name: str | None = None
    tool_params: Any = None


class ElicitationParams(CodexModel):
    server_name: str
    meta: ElicitationMeta | None = Field(default=None, alias="_meta")


class ElicitationResponse(CodexModel):
    action: Literal["accept", "decline"]
    content: Json | None = None


ServerRequest: TypeAlias = (
    DynamicToolCallParams | ApprovalParams | UserInputParams | ElicitationParams
)

SERVER_REQUESTS: dict[str, type[ServerRequest]] = {
    "item/tool/call": DynamicToolCallParams,
    "item/tool/requestUserInput": UserInputParams,
    "item/commandExecution/requestApproval": ApprovalParams,
    "item/fileChange/requestApproval": ApprovalParams,
    "mcpServer/elicitation/request": ElicitationParams,
}
