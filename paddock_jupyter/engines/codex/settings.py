"""How a thread and a turn are started."""

from typing import Any

from paddock_jupyter.engines.codex import failures, home
from paddock_jupyter.engines.codex.app_server import Json
from paddock_jupyter.engines.processes import TAG_VARIABLE
from paddock_jupyter.engines.seam import EngineError, Prompt, SessionSpec
from paddock_jupyter.engines.wording import OWN_SERVER
from paddock_jupyter.protocol.agents import Connection

# They act with no request that the access policy could judge, or start turns of their own.
_OFF = (
    "multi_agent",
    "goals",
    "apps",
    "plugins",
    "browser_use",
    "computer_use",
    "image_generation",
    "sleep_tool",
)
BARE: Json = {
    **{f"features.{name}": False for name in _OFF},
    "agents.enabled": False,
    "web_search": "disabled",
    "suppress_unstable_features_warning": True,
}
# Its patch tool cannot be taken away. With no environment, it has nowhere to write.
WITHOUT_TOOLS: Json = BARE | {
    **{f"features.{name}": False for name in ("shell_tool", "unified_exec", "view_image", "hooks")},
    "tools.experimental_request_user_input.enabled": False,
    "project_doc_max_bytes": 0,
}
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_SETTING = (
    "You are working in JupyterLab, through a chat panel that shows Markdown with tables and "
    "LaTeX maths. The user may have to approve each shell command, except plain uses of cat, head, "
    "tail, ls, wc, nl, rg and sed -n, alone or piped, with no wildcard. "
    "Change files with apply_patch."
)


def of_thread(spec: SessionSpec, configured: Json) -> Json:
    """Every command and patch asks us. Started wider than read-only, Codex trusts the folder."""
    is_trusted = spec.trusted and not home.has_rules(spec.folder)
    level = {"trust_level": "trusted" if is_trusted else "untrusted"}
    known = (configured.get("mcp_servers") or {}) | (
        home.own_servers(spec.folder) if is_trusted else {}
    )
    # Codex would merge the two.
    if taken := [one.name for one in spec.connections if one.name in known]:
        words = f"Codex's own settings have a server named “{taken[0]}”, as this agent does."
        raise EngineError(failures.other(words, "Rename one of the two."))
    servers = {name: _asking(own) for name, own in known.items()}
    servers |= {one.name: _server(one, spec.tag) for one in spec.connections}
    return {
        "cwd": str(spec.folder),
        "sandbox": "read-only",
        "approvalPolicy": "untrusted",
        "approvalsReviewer": "user",
        "config": {
            **BARE,
            # What it types into a terminal that is running would pass no approval.
            "features.unified_exec_tty": False,
            "features.default_mode_request_user_input": True,
            # Called from its JavaScript instead, our tools' pictures would reach the model as text.
            "features.code_mode.direct_only_tool_namespaces": [OWN_SERVER],
            f"shell_environment_policy.set.{TAG_VARIABLE}": spec.tag,
            "projects": {str(place): level for place in (spec.folder, *spec.folder.parents)},
            "mcp_servers": servers,
        },
    }


def of_new_thread(spec: SessionSpec) -> Json:
    tools = [
        {"type": "function", "name": t.name, "description": t.description, "inputSchema": t.schema}
        for t in spec.tools
    ]
    namespace = {"type": "namespace", "name": OWN_SERVER, "description": "Jupyter", "tools": tools}
    return {
        "developerInstructions": f"{_SETTING}\n\n{spec.instructions}",
        "dynamicTools": [namespace],
    }


def of_turn(prompt: Prompt, model: Json, *, has_sandbox: bool) -> Json:
    """Only Plan has the sandbox. Codex runs an allowed command again, whole, if that refuses it."""
    sandbox = {
        "type": "readOnly" if has_sandbox and prompt.access == "plan" else "dangerFullAccess"
    }
    offered = {one["reasoningEffort"] for one in model.get("supportedReasoningEfforts", [])}
    lower = _EFFORTS[: _EFFORTS.index(prompt.effort) + 1] if prompt.effort else ()
    effort = next((name for name in reversed(lower) if name in offered), prompt.effort)
    return {"model": model["id"], "effort": effort, "summary": "auto", "sandboxPolicy": sandbox}


def input_of(prompt: Prompt, skills: dict[str, str]) -> list[Json]:
    files = "\n".join(str(file.path) for file in prompt.files)
    texts = (prompt.recap, files and f"The user attached:\n{files}", prompt.setting, prompt.text)
    items = [{"type": "localImage", "path": str(f.path)} for f in prompt.files if f.image_type]
    items += [{"type": "text", "text": text} for text in texts if text.strip()]
    name = prompt.text.removeprefix("/").split(maxsplit=1)[:1] if prompt.text[:1] == "/" else []
    return items + [{"type": "skill", "name": n, "path": skills[n]} for n in name if n in skills]


def _asking(server: Json) -> Json:
    tools = {name: {"approval_mode": "prompt"} for name in server.get("tools") or {}}
    return {"default_tools_approval_mode": "prompt", "tools": tools}


def _server(connection: Connection, tag: str) -> Json:
    place: dict[str, Any] = {"url": connection.url, "http_headers": connection.secrets}
    if not connection.url:
        env = {**connection.secrets, TAG_VARIABLE: tag}
        place = {"command": connection.command, "args": connection.args, "env": env}
    return place | _asking({})
