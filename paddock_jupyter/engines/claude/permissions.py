"""Routes every tool call through the access policy.

Only a PreToolUse hook sees every call, including a sub-agent's, and overrules the user's own
allow-rules. But a hook has a time limit. So where a person must decide, the hook answers "ask",
and Claude Code then calls `can_use_tool`, which can wait for as long as it takes.
"""

import re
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
from paddock_jupyter.engines.claude.temporary_files import is_bundled_skill_file
from paddock_jupyter.engines.claude.tool_calls import action
from paddock_jupyter.engines.interface import Action, Listener, SessionSpec, ToolRequest

# The first change waits for its checkpoint, which in a large new folder takes minutes.
_HOOK_SECONDS = 3600


def _in_any_case(pattern: str) -> str:
    """Grep's patterns are sensitive to case, so `*.pem` alone would not exclude `PROD.PEM`."""
    return re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", pattern)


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
        request = self._request(call["tool_use_id"], call["tool_name"], call["tool_input"])
        answer = await self._listener.judge(request)
        output: PreToolUseHookSpecificOutput = {"hookEventName": "PreToolUse"}
        if answer and not answer.allowed:
            self._calls.refuse(request.call_id)
            output["permissionDecision"] = "deny"
            output["permissionDecisionReason"] = answer.reason
            return {"hookSpecificOutput": output}
        output["permissionDecision"] = "allow" if answer else "ask"
        if request.tool == "Grep":
            output["updatedInput"] = self._without_secrets(call["tool_input"])
        return {"hookSpecificOutput": output}

    def _without_secrets(self, search: dict[str, Any]) -> dict[str, Any]:
        """Grep splits its `glob` at spaces, and a later pattern overrules an earlier one."""
        exclusions = " ".join(f"!{_in_any_case(name)}" for name in self._secret_names)
        return {**search, "glob": f"{search.get('glob') or ''} {exclusions}".strip()}

    async def _can_use_tool(
        self, name: str, arguments: dict[str, Any], context: ToolPermissionContext
    ) -> PermissionResult:
        """An exception here reaches Claude Code as an error, which it treats as a denial."""
        call_id = context.tool_use_id or ""
        await self._calls.wait_for_event(call_id, name, arguments)
        request = self._request(call_id, name, arguments)
        answer = await self._listener.ask(request)
        if not answer.allowed:
            self._calls.refuse(call_id)
            return PermissionResultDeny(message=answer.reason)
        if isinstance(request, Action) and request.questions:
            asked = [question.text for question in request.questions]
            arguments = {**arguments, "answers": dict(zip(asked, answer.answers, strict=True))}
        return PermissionResultAllow(updated_input=arguments)

    def _request(self, call_id: str, name: str, arguments: dict[str, Any]) -> ToolRequest:
        if own_call := self._calls.own.request(call_id, name, arguments):
            return own_call
        request = action(call_id, name, arguments, self._cwd)
        if request.kind in ("read", "search") and self._is_engines_own_file(request.target):
            return replace(request, harmless=True)
        return request

    def _is_engines_own_file(self, path: str) -> bool:
        return path in self._calls.output_files or is_bundled_skill_file(path)
