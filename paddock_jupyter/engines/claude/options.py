"""Builds the options that start Claude Code."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

from paddock_jupyter.engines import processes
from paddock_jupyter.engines.claude.model_server import ModelServer
from paddock_jupyter.engines.claude.tool_calls import names_of
from paddock_jupyter.engines.environment import blanked_secrets
from paddock_jupyter.engines.interface import ResponderSpec, SessionSpec
from paddock_jupyter.protocol.agents import Connection

# The default of 1 MB is less than one image, and a longer line ends the reader.
_LINE_CHARACTERS = 64 << 20

_DISALLOWED_TOOLS = [
    # They would change the chat's access or folder behind the policy's back.
    "EnterPlanMode",
    "ExitPlanMode",
    "EnterWorktree",
    "ExitWorktree",
    # They schedule work for later, but Paddock ends a process that is idle.
    "CronCreate",
    "CronDelete",
    "CronList",
    "ScheduleWakeup",
    "Monitor",
    "Workflow",
]


@dataclass(frozen=True)
class Launcher:
    program: Path
    memory: Path
    jupyter_token: str
    model_server: ModelServer | None = None

    @property
    def is_priced(self) -> bool:
        """Claude Code prices a model that it does not know as if it were one of Anthropic's."""
        return self.model_server is None

    def for_status(self, tag: str) -> ClaudeAgentOptions:
        """A process that reports the sign-in and the models, and runs nothing."""
        return replace(
            self._common(tag),
            cwd=self.memory.parent,
            setting_sources=["user"],
            strict_mcp_config=True,
            settings=self._settings_argument({"disableAllHooks": True}),
        )

    def for_one_shot(self, tag: str, instructions: str) -> ClaudeAgentOptions:
        """The user's settings are still loaded, since they may hold the sign-in."""
        options = self.for_status(tag)
        return replace(
            options,
            model="haiku",
            tools=[],
            max_turns=1,
            system_prompt=instructions,
            verbatim_prompts=True,
            extra_args={"no-session-persistence": None},
            env={
                **options.env,
                "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
                "CLAUDE_CODE_MAX_RETRIES": "1",
            },
        )

    def for_responder(self, tag: str, spec: ResponderSpec) -> ClaudeAgentOptions:
        settings: dict[str, object] = {"disableAllHooks": True, "autoMemoryEnabled": False}
        if spec.allowed_models:
            settings["availableModels"] = spec.allowed_models
        model = spec.model or _cheapest_model(spec.allowed_models)
        return replace(
            self.for_one_shot(tag, spec.instructions),
            model=None if model == "default" else model,
            effort="low",
            settings=self._settings_argument(settings),
            include_partial_messages=True,
            # /clear must work. Each question is marked as verbatim instead.
            verbatim_prompts=False,
        )

    def for_chat(
        self, spec: SessionSpec, transcript: Path, instructions: str
    ) -> ClaudeAgentOptions:
        """This blocks, because it writes a file."""
        settings: dict[str, object] = {
            # Otherwise Claude Code may compact at 40% of its window, long before the meter warns.
            "autoCompactWindow": 1_000_000,
            # The project's notes do this job, where the user can read and correct them.
            "autoMemoryEnabled": False,
        }
        if spec.models:
            settings["availableModels"] = spec.models
        options = self._common(spec.tag)
        if processes.HIDES_ENVIRONMENTS:
            # Claude Code runs this script before each command, in the same shell.
            script = processes.write_tag_script(spec.tag, os.environ.get("CLAUDE_ENV_FILE", ""))
            options.env["CLAUDE_ENV_FILE"] = str(script)
        return replace(
            options,
            cwd=spec.folder,
            system_prompt={
                "type": "preset",
                "preset": "claude_code",
                "append": instructions,
                "snapshot": True,
            },
            setting_sources=["user", "project", "local"] if spec.trusted else ["user"],
            # Overrides the mode in the user's settings, so that permission requests reach us.
            permission_mode="default",
            settings=self._settings_argument(settings),
            disallowed_tools=[*_DISALLOWED_TOOLS, *names_of(spec.withheld)],
            include_partial_messages=True,
            forward_subagent_text=True,
            extra_args={
                # The SDK's `resume` option refuses a Windows path that has any of & % ! ^ in it.
                "resume": str(transcript),
                **_mcp_arguments(spec, transcript.with_name("connections.json")),
                # These two tools exist only if named here. Our hook still judges each call.
                "allowedTools": "Glob,Grep",
                "thinking-display": "summarized",
            },
        )

    def _settings_argument(self, settings: dict[str, object]) -> str:
        if self.model_server:
            return str(self.model_server.write_settings(settings, self.memory))
        return json.dumps(settings)

    def _common(self, tag: str) -> ClaudeAgentOptions:
        server = self.model_server
        return ClaudeAgentOptions(
            cli_path=self.program,
            max_buffer_size=_LINE_CHARACTERS,
            env={
                **blanked_secrets(os.environ, self.jupyter_token),
                **(server.variables() if server else {}),
                processes.TAG_VARIABLE: tag,
                "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            },
        )


def _cheapest_model(allowed: tuple[str, ...]) -> str:
    if not allowed:
        return "haiku"
    by_price = (model for family in ("haiku", "sonnet") for model in allowed if family in model)
    return next(by_price, allowed[0])


def _mcp_arguments(spec: SessionSpec, file: Path) -> dict[str, str]:
    """The servers' secrets go in a file, since any user of the machine can read a command line."""
    servers = {connection.name: _mcp_server(connection) for connection in spec.connections}
    if not servers:
        return {}
    file.touch(mode=0o600)
    file.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    return {"mcp-config": str(file)}


def _mcp_server(connection: Connection) -> dict[str, object]:
    if connection.url:
        return {"type": "http", "url": connection.url, "headers": connection.secrets}
    return {"command": connection.command, "args": connection.args, "env": connection.secrets}
