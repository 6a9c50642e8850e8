"""Routes every tool call through the access policy.

Only the hook sees every call, sub-agents' included, and overrules the user's allow-rules. But a
hook times out, so it merely says "ask", and the waiting for a person is done in `can_use_tool`.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)
from claude_agent_sdk.types import PreToolUseHookSpecificOutput

from paddock_jupyter.engines.claude.calls import Calls
from paddock_jupyter.engines.claude.tool_calls import action
from paddock_jupyter.engines.seam import Action, Listener, SessionSpec

# The first change waits for its checkpoint, which in a large new folder takes minutes.
_HOOK_SECONDS = 3600


class Permissions:
    def __init__(self, spec: SessionSpec, calls: Calls, listener: Listener) -> None:
        self._cwd = spec.folder
        self._secret_names = spec.secret_names
        self._calls = calls
        self._listener = listener

    def guard(self, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
        hook = HookMatcher(hooks=[self._before_tool], on_failure="block", timeout=_HOOK_SECONDS)
        return replace(options, hooks={"PreToolUse": [hook]}, can_use_tool=self._can_use_tool)

    async def _before_tool(
        self, call: HookInput, _call_id: str | None, _context: HookContext
    ) -> HookJSONOutput:
        assert call["hook_event_name"] == "PreToolUse"
        self._cwd = Path(call["cwd"])
        wanted = self._action(call["tool_use_id"], call["tool_name"], call["tool_input"])
        answer = await self._listener.judge(wanted)
        output: PreToolUseHookSpecificOutput = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask" if not answer else "allow" if answer.allowed else "deny",
        }
        if answer and not answer.allowed:
            self._calls.refuse(wanted.call_id)
            output["permissionDecisionReason"] = answer.reason
        elif wanted.tool == "Grep":
            output["updatedInput"] = self._without_secrets(call["tool_input"])
        return {"hookSpecificOutput": output}

    def _without_secrets(self, search: dict[str, Any]) -> dict[str, Any]:
        """Grep splits its `glob` at spaces, and a later pattern overrules an earlier one."""
        exclusions = " ".join(f"!{name}" for name in self._secret_names)
        return {**search, "glob": f"{search.get('glob') or ''} {exclusions}".strip()}

    async def _can_use_tool(
        self, name: str, arguments: dict[str, Any], context: ToolPermissionContext
    ) -> PermissionResult:
        """An exception here reaches Claude Code as an error, which it treats as a denial."""
        call_id = context.tool_use_id or ""
        await self._calls.announced(call_id, name, arguments)
        wanted = self._action(call_id, name, arguments)
        answer = await self._listener.ask(wanted)
        if not answer.allowed:
            self._calls.refuse(call_id)
            return PermissionResultDeny(message=answer.reason)
        if wanted.questions:
            asked = [question.text for question in wanted.questions]
            arguments = {**arguments, "answers": dict(zip(asked, answer.answers, strict=True))}
        return PermissionResultAllow(updated_input=arguments)

    def _action(self, call_id: str, name: str, arguments: dict[str, Any]) -> Action:
        parts = (call_id, name, arguments)
        wanted = self._calls.own.action(*parts) or action(*parts, self._cwd)
        if wanted.kind in ("read", "search") and wanted.target in self._calls.output_files:
            return replace(wanted, harmless=True)
        return wanted
