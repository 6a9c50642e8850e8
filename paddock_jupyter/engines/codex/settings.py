"""Builds the parameters that start a thread or a turn."""

import sys

from paddock_jupyter.engines.codex import failures, home, models
from paddock_jupyter.engines.codex.account import Account
from paddock_jupyter.engines.codex.base_models import Json
from paddock_jupyter.engines.codex.extra_models import Config, ExperimentalThreadStartParams
from paddock_jupyter.engines.interface import EngineError, Prompt, SessionSpec
from paddock_jupyter.engines.processes import TAG_VARIABLE
from paddock_jupyter.engines.tool_events import OWN_SERVER
from paddock_jupyter.protocol.agents import Connection
from paddock_jupyter.protocol.base import Effort

# These features act without a request that the access policy could judge, or start their own turns.
_DISABLED_FEATURES = (
    "multi_agent",
    "goals",
    "apps",
    "plugins",
    "browser_use",
    "computer_use",
    "image_generation",
    "sleep_tool",
    # With this, a steering message makes the model go on without its running command's result.
    "instant_interrupt",
)
_BASE_CONFIG: Json = {
    **{f"features.{name}": False for name in _DISABLED_FEATURES},
    "agents.enabled": False,
    "web_search": "disabled",
    # The project's notes do this job, where the user can read and correct them.
    "features.memories": False,
    "suppress_unstable_features_warning": True,
}
_NO_TOOLS_CONFIG: Json = _BASE_CONFIG | {
    **{f"features.{name}": False for name in ("shell_tool", "unified_exec", "view_image", "hooks")},
    "tools.experimental_request_user_input.enabled": False,
    "project_doc_max_bytes": 0,
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_READING_COMMANDS = (
    "Get-Content, Get-ChildItem, Select-Object and rg, with no wildcard, comma, -Recurse or "
    "-Filter (use rg --files -g to find files)"
    if sys.platform == "win32"
    else "cat, head, tail, ls, wc, nl, rg and sed -n"
)
_INSTRUCTIONS = (
    "You are working in JupyterLab, through a chat panel that shows Markdown with tables and "
    "LaTeX maths. The user may have to approve each shell command, except plain uses of "
    f"{_READING_COMMANDS}, alone or piped, with no variable or substitution. "
    "A search that would reach credentials needs approval too. To avoid that, name the folders to "
    "search, or pass rg a filter such as -g '*.py'. "
    "Change files with apply_patch."
)


def new_thread_params(spec: SessionSpec, user_config: Config) -> ExperimentalThreadStartParams:
    """This blocks, because it reads the folder's own Codex settings."""
    tools = [
        models.FunctionDynamicToolNamespaceTool(
            name=tool.name, description=tool.description, input_schema=tool.schema
        )
        for tool in spec.tools
    ]
    namespace = models.NamespaceDynamicToolSpec(name=OWN_SERVER, description="Jupyter", tools=tools)
    return ExperimentalThreadStartParams(
        cwd=str(spec.folder),
        # If a thread starts with write access, Codex marks its folder as trusted.
        sandbox="read-only",
        # With these two, Codex asks us before every command and patch.
        approval_policy="untrusted",
        approvals_reviewer="user",
        config=_chat_config(spec, user_config),
        developer_instructions=f"{_INSTRUCTIONS}\n\n{spec.instructions}",
        dynamic_tools=[namespace],
    )


def resume_params(thread_id: str, new: models.ThreadStartParams) -> models.ThreadResumeParams:
    """A resumed thread gets the settings of a new one, but keeps its instructions and tools."""
    return models.ThreadResumeParams(
        thread_id=thread_id,
        cwd=new.cwd,
        sandbox=new.sandbox,
        approval_policy=new.approval_policy,
        approvals_reviewer=new.approvals_reviewer,
        config=new.config,
        exclude_turns=True,
    )


def one_shot_thread_params(
    model: str, instructions: str, user_config: Config
) -> ExperimentalThreadStartParams:
    disabled_servers = {name: {"enabled": False} for name in user_config.mcp_servers or {}}
    return ExperimentalThreadStartParams(
        model=model,
        ephemeral=True,
        # The patch tool cannot be disabled, but without an environment it has nowhere to write.
        environments=[],
        sandbox="read-only",
        approval_policy="untrusted",
        base_instructions=instructions,
        config=_NO_TOOLS_CONFIG | {"mcp_servers": disabled_servers},
    )


def responder_thread_params(
    model: str, instructions: str, user_config: Config, skills: list[models.SkillMetadata]
) -> ExperimentalThreadStartParams:
    params = one_shot_thread_params(model, instructions, user_config)
    params.config = {
        **(params.config or {}),
        "features.code_mode": False,
        "features.code_mode_only": False,
        # With this feature, the instructions are sent twice.
        "features.incremental_tools": False,
        "features.shell_snapshot": False,
        "include_collaboration_mode_instructions": False,
        "include_environment_context": False,
        "include_permissions_instructions": False,
        "skills.include_instructions": False,
        # Otherwise code such as R's `df$price` would load the skill named "price".
        "skills.config": [{"name": skill.name, "enabled": False} for skill in skills],
        # The user's program for notifications would be run with the text of every request.
        "notify": [],
    }
    return params


def turn_params(
    thread_id: str, prompt: Prompt, account: Account, skills: list[models.SkillMetadata]
) -> models.TurnStartParams:
    model = account.resolve_model(prompt.model)
    # Only Plan uses the sandbox. When the sandbox blocks part of an approved command, Codex runs
    # the whole command again outside it, so the command's first part would run twice.
    sandbox: models.SandboxPolicy = models.DangerFullAccessSandboxPolicy()
    if account.has_sandbox and prompt.access == "plan":
        sandbox = models.ReadOnlySandboxPolicy()
    return models.TurnStartParams(
        thread_id=thread_id,
        input=turn_input(prompt, skills),
        model=model,
        effort=_clamp_effort(prompt.effort, account.supported_efforts(model)),
        # OpenAI refuses summaries to an unverified organisation, whose users have to set "none".
        summary=None if account.has_summary_setting else "auto",
        sandbox_policy=sandbox,
    )


def _clamp_effort(wanted: Effort | None, supported: set[str]) -> str | None:
    """The highest supported effort up to `wanted`. Codex does not check the value itself."""
    if wanted is None:
        return None
    up_to_wanted = _EFFORTS[: _EFFORTS.index(wanted) + 1]
    return next((effort for effort in reversed(up_to_wanted) if effort in supported), wanted)


def turn_input(prompt: Prompt, skills: list[models.SkillMetadata]) -> list[models.UserInput]:
    inputs: list[models.UserInput] = [
        models.LocalImageUserInput(path=str(file.path)) for file in prompt.files if file.image_type
    ]
    paths = "\n".join(str(file.path) for file in prompt.files)
    attachments = f"The user attached:\n{paths}" if paths else ""
    for text in (prompt.recap, attachments, prompt.setting, prompt.text):
        if text.strip():
            inputs.append(models.TextUserInput(text=text))
    skills_by_name = {skill.name: skill for skill in skills}
    if skill := skills_by_name.get(_slash_command(prompt.text)):
        inputs.append(models.SkillUserInput(name=skill.name, path=skill.path))
    return inputs


def _slash_command(text: str) -> str:
    """The first word after a leading slash, or "" if there is none."""
    if not text.startswith("/"):
        return ""
    words = text.removeprefix("/").split(maxsplit=1)
    return words[0] if words else ""


def _chat_config(spec: SessionSpec, user_config: Config) -> Json:
    is_trusted = spec.trusted and not home.has_rules(spec.folder)
    trust = {"trust_level": "trusted" if is_trusted else "untrusted"}
    return {
        **_BASE_CONFIG,
        # Otherwise the model could type into a running terminal, which needs no approval.
        "features.unified_exec_tty": False,
        "features.default_mode_request_user_input": True,
        # If the model called our tools from JavaScript, their pictures would reach it as text.
        "features.code_mode.direct_only_tool_namespaces": [OWN_SERVER],
        f"shell_environment_policy.set.{TAG_VARIABLE}": spec.tag,
        "projects": {str(folder): trust for folder in (spec.folder, *spec.folder.parents)},
        "mcp_servers": _mcp_servers(spec, user_config, is_trusted=is_trusted),
    }


def _mcp_servers(spec: SessionSpec, user_config: Config, *, is_trusted: bool) -> Json:
    configured = dict(user_config.mcp_servers or {})
    if is_trusted:
        configured |= home.project_mcp_servers(spec.folder)
    servers = {name: _always_ask(server) for name, server in configured.items()}
    for connection in spec.connections:
        # Codex would merge the settings of two servers that have the same name.
        if connection.name in configured:
            message = (
                f"Codex's own settings have a server named “{connection.name}”, as this agent does."
            )
            raise EngineError(failures.other(message, "Rename one of the two."))
        servers[connection.name] = _connection_config(connection, spec.tag) | _always_ask({})
    return servers


def _always_ask(server: Json) -> Json:
    """Overrides that make every tool of an MCP server ask for approval."""
    tools = {name: {"approval_mode": "prompt"} for name in server.get("tools") or {}}
    return {"default_tools_approval_mode": "prompt", "tools": tools}


def _connection_config(connection: Connection, tag: str) -> Json:
    if connection.url:
        return {"url": connection.url, "http_headers": connection.secrets}
    env = {**connection.secrets, TAG_VARIABLE: tag}
    return {"command": connection.command, "args": connection.args, "env": env}
