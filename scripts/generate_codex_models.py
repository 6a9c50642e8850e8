"""Copies the models that Paddock uses out of the `openai-codex` package.

Paddock cannot import them at run time. The package depends on Codex's binary, which is hundreds
of megabytes, and `PaddockApp.codex_path` must work without it.

The copies keep the package's names, aliases and types, but only the fields that are listed below.
So a Codex of another version may add or drop any other field without breaking a reply.
"""

import subprocess
import sys
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from openai_codex.generated import v2_all as package
from openai_codex.generated.notification_registry import NOTIFICATION_MODELS
from pydantic import BaseModel, RootModel
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

TARGET = Path(__file__).parents[1] / "paddock_jupyter/engines/codex/models.py"

_THREAD_SETTINGS = "cwd sandbox approval_policy approvals_reviewer config"

# The fields to copy, by model. A model must come after the models that its fields refer to.
_SENT = {
    "ClientInfo": "name version",
    "InitializeCapabilities": "experimental_api",
    "InitializeParams": "client_info capabilities",
    "ConfigReadParams": "cwd",
    "GetAccountParams": "",
    "ModelListParams": "",
    "SkillsListParams": "cwds",
    "ReadOnlySandboxPolicy": "type",
    "DangerFullAccessSandboxPolicy": "type",
    "CommandExecParams": "command sandbox_policy",
    "FunctionDynamicToolNamespaceTool": "type name description input_schema",
    "NamespaceDynamicToolSpec": "type name description tools",
    "ThreadStartParams": (
        f"{_THREAD_SETTINGS} model ephemeral base_instructions developer_instructions"
    ),
    "ThreadResumeParams": f"thread_id {_THREAD_SETTINGS} exclude_turns",
    "ThreadForkParams": "thread_id last_turn_id cwd sandbox exclude_turns",
    "ThreadRevertParams": "thread_id before_turn_id",
    "ThreadTurnsListParams": "thread_id limit items_view",
    "ThreadUnsubscribeParams": "thread_id",
    "ThreadDeleteParams": "thread_id",
    "ThreadCompactStartParams": "thread_id",
    "OutputTextContentItem": "type text",
    "MessageResponseItem": "type role content",
    "ThreadInjectItemsParams": "thread_id items",
    "TextUserInput": "type text",
    "LocalImageUserInput": "type path",
    "SkillUserInput": "type name path",
    "TurnStartParams": "thread_id input model effort summary sandbox_policy",
    "TurnSteerParams": "thread_id expected_turn_id input client_user_message_id",
    "TurnInterruptParams": "thread_id turn_id",
    "InputTextDynamicToolCallOutputContentItem": "type text",
    "InputImageDynamicToolCallOutputContentItem": "type image_url",
}
_RECEIVED = {
    "Config": "model model_context_window model_reasoning_summary",
    "ApiKeyAccount": "type",
    "ChatgptAccount": "type",
    "GetAccountResponse": "account requires_openai_auth",
    "ReasoningEffortOption": "reasoning_effort",
    "Model": "id display_name description is_default supported_reasoning_efforts",
    "ModelListResponse": "data",
    "SkillMetadata": "name description path enabled",
    "SkillsListEntry": "skills",
    "SkillsListResponse": "data",
    "CommandExecResponse": "exit_code stderr",
    "Thread": "id",
    "ThreadStartResponse": "thread",
    "ThreadForkResponse": "thread",
    "TurnError": "message additional_details codex_error_info",
    "Turn": "id status error",
    "ThreadTurnsListResponse": "data",
    "TurnStartResponse": "turn",
    "UserMessageThreadItem": "type id client_id",
    "AgentMessageThreadItem": "type id text",
    "ReasoningThreadItem": "type id",
    "ContextCompactionThreadItem": "type id",
    "CommandExecutionThreadItem": "type id command cwd status aggregated_output",
    "AddPatchChangeKind": "type",
    "DeletePatchChangeKind": "type",
    "UpdatePatchChangeKind": "type move_path",
    "FileUpdateChange": "path kind diff",
    "FileChangeThreadItem": "type id changes status",
    "McpToolCallResult": "content",
    "McpToolCallError": "message",
    "McpToolCallThreadItem": "type id server tool arguments status result error",
    "ImageViewThreadItem": "type id path",
    "TokenUsageBreakdown": "input_tokens total_tokens",
    "ThreadTokenUsage": "last total model_context_window",
    "TurnStartedNotification": "thread_id turn",
    "TurnCompletedNotification": "thread_id turn",
    "ItemStartedNotification": "thread_id turn_id item",
    "ItemCompletedNotification": "thread_id turn_id item",
    "AgentMessageDeltaNotification": "thread_id turn_id item_id delta",
    "ReasoningSummaryTextDeltaNotification": "thread_id turn_id item_id delta",
    "ReasoningSummaryPartAddedNotification": "thread_id turn_id item_id summary_index",
    "ThreadTokenUsageUpdatedNotification": "thread_id turn_id token_usage",
    "ErrorNotification": "thread_id turn_id error will_retry",
    "McpServerStatusUpdatedNotification": "thread_id name status",
    "RateLimitWindow": "used_percent resets_at",
    "RateLimitSnapshot": "primary secondary",
    "AccountRateLimitsUpdatedNotification": "rate_limits",
    "ServerRequestResolvedNotification": "thread_id request_id",
}
# These unions get a name. All others are written out where they are used.
_NAMED_UNIONS = {"UserInput": _SENT, "SandboxPolicy": _SENT, "ThreadItem": _RECEIVED}

_HEADER = '''\
"""Codex's messages, generated by scripts/generate_codex_models.py. Do not edit.

Derived from the models in OpenAI's `openai-codex` package (Apache-2.0), cut down to what is used.
"""

from typing import Any, Literal, TypeAlias

from pydantic import Field

from paddock_jupyter.engines.codex.base_models import CodexModel, RequestParams, UnknownVariant
'''


def generate() -> str:
    blocks = [_HEADER]
    defined_unions: set[str] = set()
    methods = _request_methods()
    for table in (_SENT, _RECEIVED):
        for name in table:
            source = _class_source(name, table, methods.get(name))
            for union, members in _NAMED_UNIONS.items():
                is_used = f": {union}" in source or f"[{union}]" in source
                if is_used and union not in defined_unions:
                    defined_unions.add(union)
                    blocks.append(_named_union_source(union, members))
            blocks.append(source)
    blocks.append(_notifications_source())
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    return subprocess.check_output(command, input="\n\n".join(blocks), text=True)


def _request_methods() -> dict[str, str]:
    """The JSON-RPC method of each request, by the name of its parameters' model."""
    methods = {}
    for request in get_args(package.ClientRequest.model_fields["root"].annotation):
        (method,) = get_args(request.model_fields["method"].annotation)
        if params := request.model_fields.get("params"):
            methods[_type_source(params.annotation, _SENT).removesuffix(" | None")] = method
    return methods


def _class_source(name: str, table: dict[str, str], method: str | None) -> str:
    lines = [f"class {name}(CodexModel):"]
    if method:
        lines = [f"class {name}(RequestParams):", f"    method = {method!r}"]
    fields = getattr(package, name).model_fields
    lines += [f"    {_field_source(field, fields[field], table)}" for field in table[name].split()]
    return "\n".join(lines)


def _field_source(name: str, field: FieldInfo, table: dict[str, str]) -> str:
    declaration = f"{name}: {_type_source(field.annotation, table)}"
    alias = field.alias or name
    if alias != to_camel(name):
        default = "" if field.is_required() else "default=None, "
        return f"{declaration} = Field({default}alias={alias!r})"
    if name == "type" and table is _SENT:
        return f"{declaration} = {get_args(field.annotation)[0]!r}"
    return declaration if field.is_required() else f"{declaration} = None"


def _named_union_source(name: str, table: dict[str, str]) -> str:
    members = getattr(package, name).model_fields["root"].annotation
    return f"{name}: TypeAlias = {_type_source(members, table)}"


def _type_source(annotation: Any, table: dict[str, str]) -> str:
    """Returns "" for a model that is not copied."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _union_source(arguments, table)
    if origin is Literal:
        return f"Literal{list(arguments)!r}"
    if origin:
        return f"{origin.__name__}[{', '.join(_type_source(one, table) for one in arguments)}]"
    if annotation is NoneType:
        return "None"
    name: str = annotation.__name__
    if annotation is Any or name in _NAMED_UNIONS:
        return name
    if issubclass(annotation, RootModel):
        return _type_source(annotation.model_fields["root"].annotation, table)
    if issubclass(annotation, BaseModel):
        return name if name in table else ""
    if issubclass(annotation, Enum):
        # Another version of Codex may send values that the package does not list.
        is_open = table is _RECEIVED or issubclass(annotation, str)
        return "str" if is_open else f"Literal{[member.value for member in annotation]!r}"
    return name


def _union_source(members: tuple[Any, ...], table: dict[str, str]) -> str:
    sources = [_type_source(member, table) for member in members]
    is_tagged = all("type" in getattr(member, "model_fields", ()) for member in members)
    if is_tagged and table is _RECEIVED:
        sources.append("UnknownVariant")
    return " | ".join(source for source in sources if source)


def _notifications_source() -> str:
    names = {
        method: model.__name__
        for method, model in NOTIFICATION_MODELS.items()
        if model.__name__ in _RECEIVED
    }
    entries = "".join(f"{method!r}: {name}," for method, name in names.items())
    return (
        f"Notification: TypeAlias = {' | '.join(names.values())}\n\n"
        f"NOTIFICATIONS: dict[str, type[Notification]] = {{{entries}}}\n"
    )


if __name__ == "__main__":
    TARGET.write_text(generate(), encoding="utf-8")
